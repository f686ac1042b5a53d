import pickle

import pytest

import qarmine
from qarmine import InputError


def parts(error):
    return error.place, error.problem, error.remedy


def test_a_plain_message_is_kept_whole():
    error = InputError("here: wrong; mend it")
    assert (str(error), parts(error)) == ("here: wrong; mend it", ("", "here: wrong; mend it", ""))
    assert str(error.at("ours.py")) == "ours.py: here: wrong; mend it"


def test_the_parts_survive_the_way_back_from_a_worker():
    error = pickle.loads(pickle.dumps(InputError("wrong", place="line 3", remedy="mend it")))
    assert (str(error), *parts(error)) == ("line 3: wrong; mend it", "line 3", "wrong", "mend it")


def test_a_wrong_cell_keeps_its_parts_whatever_signs_it_holds(tmp_path):
    file = tmp_path / "a; b.csv"
    file.write_text('x,y\n1,2\n3,"no: 4; 5"\n')
    with pytest.raises(InputError) as caught:
        qarmine.read_dataset(file, types={"y": "real"})
    assert caught.value.place == f"{file}: line 3, column 'y'"
    assert caught.value.problem == "'no: 4; 5' is not a number"
    assert caught.value.remedy.startswith("mend it")


def test_places_add_up_from_the_outside_in(tmp_path):
    file = tmp_path / "rules.txt"
    file.write_text("# mine\nalcohol > 13 -> prolin > 1000\n")
    with pytest.raises(InputError) as caught:
        qarmine.score("wine", file)
    place = f"{file}: line 2, column 17"
    assert parts(caught.value) == (place, "unknown column 'prolin'", "did you mean 'proline'?")


def test_an_experiments_mistake_keeps_its_parts(tmp_path):
    file = tmp_path / "study.yaml"
    file.write_text("datasets: [{path: wine, seperator: x}]\nalgorithms: sieve\n")
    with pytest.raises(InputError) as caught:
        qarmine.run(file, dry_run=True)
    place = f"{file}: datasets[0]"
    assert parts(caught.value) == (place, "unknown key 'seperator'", "did you mean 'separator'?")
