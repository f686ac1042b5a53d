"""Where a column's labels lie: evenly over its range, at its quantiles, or where the user says."""

from typing import Annotated, Any, Literal

import numpy as np
import yaml
from pydantic import Field, FiniteFloat, PlainValidator, TypeAdapter, ValidationError

from qarmine.algorithms.task import Task
from qarmine.errors import InputError
from qarmine.miners.fuzzy.labels import Triangles, numeric_columns
from qarmine.rules.fuzzy import label_names, uniform_triangles

_LARGEST = np.finfo(float).max / 4  # of a vertex, so that no difference of two overflows
_FLAT = 100  # an outer foot lies at least so many times further out than the furthest value
_EXAMPLE = "{income: [1000, 3000, 6000], age: {young: [0, 20, 40]}, price: quantiles}"

_Spacing = Literal["uniform", "quantiles"]
_Given = _Spacing | dict[str, _Spacing | list[FiniteFloat] | dict[str, list[FiniteFloat]]]


def _checked(given: Any) -> Any:
    try:
        given = yaml.load(given, yaml.BaseLoader) if isinstance(given, str) else given
        adapter: TypeAdapter[Any] = TypeAdapter(_Given, config={"coerce_numbers_to_str": True})
        labels = adapter.validate_python(given)
    except (yaml.YAMLError, ValidationError):
        raise ValueError(f"must be uniform, quantiles, or by column, as in {_EXAMPLE}") from None
    for column, own in labels.items() if isinstance(labels, dict) else ():
        if isinstance(own, list) and (len(own) < 2 or own != sorted(set(own))):
            raise ValueError(f"{column!r} needs two or more rising peaks")
        for name, vertices in own.items() if isinstance(own, dict) else ():
            if not name or len(vertices) != 3 or vertices != sorted(vertices):
                raise ValueError(f"{name!r} of {column!r} needs [left foot, peak, right foot]")
    return labels


Labels = Annotated[
    Any,
    PlainValidator(_checked),
    Field(description="`uniform`, `quantiles`, or [your own](../fuzzy.md#choosing-labels)."),
]


class Scales:
    """The `columns` whose labels a miner places, each on a scale of 0 to 1, and the user's own.

    A scale runs evenly from a column's least value to its greatest, or else through some peaks.
    Beyond the outer peaks it is flat, and so are the outer labels.
    """

    def __init__(self, task: Task, labels: Any, n_labels: int) -> None:
        self._dataset, numeric = task.dataset, numeric_columns(task, n_labels)
        self._peaks: dict[int, np.ndarray] = {}
        self._own: dict[int, Triangles] = {}
        given = dict.fromkeys(numeric, "uniform" if isinstance(labels, dict) else labels)
        for name, own in labels.items() if isinstance(labels, dict) else ():
            column = self._dataset.position(name)
            if self._dataset.attributes[column].kind not in ("real", "integer"):
                raise InputError(
                    f"{name!r} holds no numbers", place="labels", remedy="leave it out"
                )
            given[column] = own
        self.columns = [column for column in numeric if isinstance(given[column], str)]
        for column, own in given.items():
            if own == "quantiles" and column in numeric:
                self._peaks[column] = _quantiles(self._filled(column), n_labels)
            elif isinstance(own, list):
                self._peaks[column] = np.array(own)
                self._own[column] = self._placed(column, uniform_triangles(len(own)), 12)
            elif isinstance(own, dict):
                self._own[column] = own

    def span(self, column: int) -> float:
        """Give the distance from 0 to 1 in the column's units."""
        attribute = self._dataset.attributes[column]
        return float(np.ptp(self._peaks.get(column, [attribute.low, attribute.high])))

    def scaled(self, column: int) -> np.ndarray:
        """Give a column's filled cells on its scale."""
        if (peaks := self._peaks.get(column)) is not None:
            return np.interp(self._filled(column), peaks, np.linspace(0, 1, len(peaks)))
        return (self._filled(column) - self._dataset.attributes[column].low) / self.span(column)

    def in_units(self, triangles: np.ndarray, n_digits: int) -> dict[int, Triangles]:
        """Name triangles of the shape (columns, labels, 3), and add the user's own."""
        placed = zip(self.columns, triangles, strict=True)
        return self._own | {column: self._placed(column, own, n_digits) for column, own in placed}

    def _placed(self, column: int, triangles: np.ndarray, n_digits: int) -> Triangles:
        """Turn triangles into a column's units, to `n_digits` digits of its scale."""
        attribute, span = self._dataset.attributes[column], self.span(column)
        with np.errstate(over="ignore"):
            if (peaks := self._peaks.get(column)) is None:
                vertices = attribute.low + span * triangles
            else:
                inside = np.interp(triangles, np.linspace(0, 1, len(peaks)), peaks)
                vertices = inside + span * (triangles - triangles.clip(0, 1))
                vertices[0, 0] = _far_foot(vertices[0, 1], attribute.low, -span)
                vertices[-1, 2] = _far_foot(vertices[-1, 1], attribute.high, span)
                span = np.diff(peaks).min()
        decimals = n_digits - 1 - int(f"{span:e}".partition("e")[2])
        listed = np.clip(vertices, -_LARGEST, _LARGEST).tolist()
        rounded = ([round(vertex, decimals) + 0.0 for vertex in own] for own in listed)
        return dict(zip(label_names(len(listed)), rounded, strict=True))

    def _filled(self, column: int) -> np.ndarray:
        cells = self._dataset.values[column]
        return cells[~np.isnan(cells)]


def _quantiles(cells: np.ndarray, n_labels: int) -> np.ndarray:
    """Give the middles of equal shares of the cells or, if those tie, of their distinct values."""
    shares = (np.arange(n_labels) + 0.5) / n_labels
    peaks = np.quantile(cells, shares, method="nearest")
    return peaks if np.diff(peaks).all() else np.quantile(np.unique(cells), shares)


def _far_foot(peak: float, end: float, span: float) -> float:
    """Give a round number so far out that values from `peak` to `end` have a degree near 1."""
    reach = _FLAT * max((end - peak) / span, 1) * span
    exponent = int(f"{min(abs(reach), _LARGEST):e}".partition("e")[2])
    return round(float(np.clip(peak + 2 * reach, -_LARGEST, _LARGEST)), -exponent)
