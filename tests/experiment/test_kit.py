"""Plug-ins on the kit, and objectives of one's own."""

import re
import zipfile
from pathlib import Path

import numpy as np
import pytest

import qarmine
from qarmine import InputError
from qarmine.measures.formulas import FORMULAS
from qarmine.store.folder import ResultsFolder

THESIS = Path(qarmine.__file__).parent / "miners" / "thesis"
PARETO = ("nsga2", "qar-cip-nsga2", "mopnar")
MEASURES = """\
    def rate(hits, rows):
        return hits / rows

    def gain(n, x, y, xy):
        return rate(xy, x) - rate(y, n)
    """
ON_THE_KIT = """\
    from qarmine import kit
    import parts

    @kit.kernel
    def answer():
        return {}

    def search(task, params):
        task.note(str(answer()))
        return kit.as_rules(task, kit.new_population(0, 2).genes)

    ALGORITHM = kit.Algorithm("any", search, kit.Parameters)
    """


def mine(name, **values):
    return qarmine.mine("wine", name, max_evaluations=4000, **values)


def test_a_copy_of_a_miner_is_run_judged_and_packed_like_the_original(lab):
    lab.write("ours.py", (THESIS / "qar_cip_nsga2.py").read_text(encoding="utf-8"))
    more = "budget: {evaluations: 3000}\nholdout: 0.3"
    lab.study("sonar", "qar-cip-nsga2, ours.py", seeds=1, more=more)
    assert lab.run().exit_code == 0
    original, copy = lab.rows()
    assert [copy[key] for key in ("algorithm", "digest", "test_information")] == [
        "ours",
        original["digest"],
        original["test_information"],
    ]
    assert not ResultsFolder(lab.results).read_manifest().algorithms[1].is_ranked
    assert verifies_from_a_pack(lab, "ours.py")


def verifies_from_a_pack(lab, file):
    assert lab.command("pack", lab.results, "--output", "pack.zip").exit_code == 0
    (lab.folder / file).unlink()
    zipfile.ZipFile("pack.zip").extractall()
    return "all the same as recorded" in lab.command("verify", "pack", "--jobs", 1).output


def test_a_kernel_follows_an_edit_to_a_file_that_it_reaches(lab):
    lab.write("mine.py", ON_THE_KIT.format("parts.step()"))
    lab.write("parts.py", "from qarmine import kit\nimport far\nstep = kit.kernel(lambda: far.N)")
    for step in (1, 2):
        lab.write("far.py", f"N = {step}")
        assert mine("mine.py").notes[0] == str(step)


@pytest.mark.parametrize(
    ("call", "complaint"),
    [
        ("absent + 1", r"mine\.py: line 6: .*'absent' is not defined"),
        ("parts.step(1)", r"parts\.py: line 4: .*Unknown attribute 'lenght'"),
        ("parts.fine(1).rgn", r"mine\.py: line 6: .*Unknown attribute 'rgn'"),
        ("kit.below(1.5, 2)", r"mine\.py: line 6: cannot be compiled"),
    ],
)
def test_an_error_in_a_kernel_names_the_users_line(lab, call, complaint):
    lab.write("mine.py", ON_THE_KIT.format(call))
    step = "@kit.inline\ndef step(x):\n    return x.lenght"
    lab.write("parts.py", f"from qarmine import kit\n{step}\nfine = kit.inline(lambda x: x)")
    with pytest.raises(InputError, match=complaint) as raised:
        mine("mine.py")
    assert "\n" not in str(raised.value)


@pytest.mark.parametrize("name", PARETO)
def test_a_function_searches_as_the_measure_that_it_equals(name):
    def support(n, x, y, xy):
        return np.where(n > 0, xy / n, 0)

    by_name, own = (mine(name, objectives=["netconf", s, "length"]) for s in ("support", support))
    assert by_name.digest == own.digest != mine(name).digest
    assert mine(name, objectives="lift, performance, length").digest == mine(name).digest


@pytest.mark.parametrize("objective", [*FORMULAS, "conviction", "yules_q", "confidence"])
def test_every_measure_can_be_an_objective(objective):
    found = mine("mopnar", objectives=[objective, "support"])
    assert len(found) > 0
    assert found.evaluations >= 4000


def test_each_objective_is_pursued():
    def rarity(n, x, y, xy):
        return -y if xy >= 5 else None

    rare, common = (mine("nsga2", objectives=[own]) for own in (rarity, "support"))
    assert rare.counts[1].max() < 10 < 100 < common.counts[2].min()
    assert rare.counts[2].min() == 5


def test_a_fourth_objective_widens_the_front():
    three = ["lift", "performance", "length"]
    assert len(mine("mopnar", objectives=[*three, "support"])) > len(mine("mopnar"))


@pytest.mark.parametrize(
    ("values", "complaint"),
    [
        ({"objectives": ["netcnof"]}, "unknown measure 'netcnof'; did you mean 'netconf'"),
        ({"objectives": []}, "one to 6 different measures"),
        ({"objectives": "lift,lift"}, "one to 6 different measures"),
        ({"objectives": "support", "n_objectives": 1}, "not both"),
        ({"objectives": "absent.py:gain"}, "absent.py: cannot be read"),
        ({"objectives": "measures.py:gian"}, "did you mean 'gain'"),
        ({"objectives": "measures.py:rate"}, "measures.py: line 1: rate must take n, x, y and xy"),
        ({"objectives": "measures.py:wrong"}, "measures.py: line 7: cannot be compiled"),
    ],
)
def test_a_wrong_objective_gets_its_remedy(lab, values, complaint):
    lab.write("measures.py", MEASURES + "def wrong(n, x, y, xy):\n        return xy / z")
    with pytest.raises(InputError, match=re.escape(complaint)):
        mine("nsga2", **values)


def test_an_objectives_file_is_watched_and_travels_in_a_pack(lab):
    lab.write("measures.py", MEASURES)
    sweep = '{objectives: [[lift, support], ["measures.py:gain", support]]}'
    lab.study(algorithms=f"{{name: mopnar, max_evaluations: 2000, sweep: {sweep}}}", seeds=1)
    assert lab.run().exit_code == 0
    named, own = lab.rows()
    assert own["algorithm"] == "mopnar[objectives=gain+support]"
    lab.write("measures.py", MEASURES.replace(" - ", " / "))
    assert lab.run().exit_code == 0
    assert lab.rows()[0] == named
    assert lab.rows()[1]["digest"] != own["digest"]
    assert verifies_from_a_pack(lab, "measures.py")


def test_an_experiment_in_python_takes_a_function(lab):
    objectives = [lambda n, x, y, xy: xy / x, "support"]
    entry = {"name": "nsga2", "objectives": objectives, "max_evaluations": 4000}
    qarmine.run({"datasets": "wine", "algorithms": [entry], "seeds": 1}, output=lab.results)
    assert lab.rows()[0]["digest"] == mine("nsga2", objectives="confidence,support").digest
    assert "all the same" in lab.command("verify", lab.results, "--jobs", 1).output
