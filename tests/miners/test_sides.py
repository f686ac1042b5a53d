import naive
import pytest

from qarmine.algorithms.constraints.sides import (
    AntecedentColumns,
    ConsequentColumns,
    allowed_columns,
)
from qarmine.algorithms.parameters import BaseParameters
from qarmine.algorithms.task import Task
from qarmine.errors import InputError

TABLE = naive.table(**{name: [1, 2] for name in ("age", "size, net", "2020", "plan")})


class Parameters(BaseParameters):
    left: AntecedentColumns = ()
    right: ConsequentColumns = ()


def allowed(target=None, **values):
    params = Parameters.checked(values)
    return allowed_columns(Task(TABLE, 1, target), params.left, params.right)


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ({}, ([0, 1, 2, 3], [0, 1, 2, 3])),
        ({"left": "plan, age,", "right": None}, ([0, 3], [0, 1, 2, 3])),
        ({"left": 'age, "size, net"', "right": [2020, "plan"]}, ([0, 1], [2, 3])),
        ({"left": 2020}, ([2], [0, 1, 3])),
        ({"target": 3}, ([0, 1, 2], [3])),
    ],
)
def test_names_become_positions(given, expected):
    assert allowed(**given) == expected


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"left": "agee"}, "did you mean 'age'"),
        ({"right": "age", "target": 3}, "not among consequent_columns"),
        ({"left": "plan", "target": 3}, "only column allowed"),
    ],
)
def test_impossible_sides_are_refused(given, message):
    with pytest.raises(InputError, match=message):
        allowed(**given)
