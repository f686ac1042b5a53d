"""Rules as features for scikit-learn, which the extra `sklearn` installs."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Self

import numpy as np
import pandas as pd

from qarmine.algorithms.driver import check_minable
from qarmine.api.mining import mine
from qarmine.api.reading import read_dataset
from qarmine.data.read import as_pandas
from qarmine.data.readers.table import name_columns
from qarmine.errors import InputError
from qarmine.rules.covering import mark_rows
from qarmine.rules.rule import renamed, side_text
from qarmine.rules.single import ScoredRule

try:
    from sklearn.base import BaseEstimator, TransformerMixin
    from sklearn.utils import Tags
    from sklearn.utils.validation import (
        check_array,
        check_consistent_length,
        check_is_fitted,
        column_or_1d,
        validate_data,
    )
except ImportError as error:
    raise ImportError(
        "RuleFeatures needs scikit-learn 1.6 or later: pip install -U scikit-learn"
    ) from error

NO_RULE = "no rule"
_MOST_CLASSES = 20  # a y of whole numbers with more values is an amount


class RuleFeatures(TransformerMixin, BaseEstimator):
    """Mine rules in `fit`, and give a column of 0 and 1 for each antecedent in `transform`.

    X may have numbers, labels, dates and blanks, as a table of pandas, polars or Arrow or as an
    array. With y, the rules are about y; a y of a few whole numbers is taken for classes. No column
    is left out as structure, and unconfirmed rules count too. If no rule is found, there is one
    column of zeros named "no rule", so that the next step of a pipeline has something to fit.

    Parameters
    ----------
    algorithm
        One of the names that `qarmine algorithms` lists.
    top
        The most rules to keep.
    max_length
        The most conditions in a rule, its consequent included; by default the algorithm's.
    parameters
        The algorithm's other parameters, as a dict.
    reading
        The options of `read_dataset`, as a dict.
    seed
        The same seed gives the same rules.

    Attributes
    ----------
    rules_
        A `ScoredRule` for each column. No two have the same antecedent, and none holds any data.
    notes_
        The notes that `qarmine mine` would print.

    Examples
    --------
    >>> from sklearn.linear_model import LogisticRegression
    >>> from sklearn.pipeline import make_pipeline
    >>> wines = read_dataset("wine").to_pandas()
    >>> X, y = wines.drop(columns="cultivar"), wines["cultivar"]
    >>> model = make_pipeline(RuleFeatures(top=3), LogisticRegression()).fit(X, y)
    >>> model[0].get_feature_names_out()[0], model.score(X, y) > 0.9
    ('flavanoids <= 1.4 and color_intensity > 3.8', True)
    """

    def __init__(
        self,
        algorithm: str = "sieve",
        *,
        top: int | None = 10,
        max_length: int | None = None,
        parameters: Mapping[str, Any] | None = None,
        reading: Mapping[str, Any] | None = None,
        seed: int = 1,
    ) -> None:
        self.algorithm = algorithm
        self.top = top
        self.max_length = max_length
        self.parameters = parameters
        self.reading = reading
        self.seed = seed

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Find rules about y or, without it, among the columns of X.

        `sample_weight` has sampling weights, so a weight of 2 is not evidence of a second row.
        """
        table, target = self._table(X, reset=True), None
        if y is not None:
            check_consistent_length(table, y)
            (*_, target), _ = name_columns([*table, str(getattr(y, "name", None) or "y")])
            table[target] = y.array if isinstance(y, pd.Series) else column_or_1d(y, warn=True)
        weight = None
        if sample_weight is not None:
            check_consistent_length(table, weights := column_or_1d(sample_weight, dtype=float))
            (*_, weight), _ = name_columns([*table, "sample_weight"])
            table[weight] = weights
        reading = dict(self.reading or {})
        if target is not None and _has_classes(table[target]):
            reading["types"] = {target: "nominal"} | dict(reading.get("types") or {})
        dataset = read_dataset(table, **reading)
        self.rules_: list[ScoredRule] = []
        try:
            check_minable(dataset)
        except InputError as error:
            self.notes_ = [f"no rules: {error.problem}"]
            return self
        length = {} if self.max_length is None else {"max_length": self.max_length}
        # Whatever predicts y is a feature, even a copy of it.
        keeps_all = {"keep_structure": True} if self.algorithm == "sieve" else {}
        own = {**length, **keeps_all, **(self.parameters or {})}
        found = mine(
            dataset,
            self.algorithm,
            seed=self.seed,
            target=target,
            weight=weight,
            top=self.top,
            **own,
        )
        by_antecedent: dict[frozenset, ScoredRule] = {}
        for rule in found.shown():
            by_antecedent.setdefault(frozenset(rule.antecedent), rule)
        self.rules_ = list(by_antecedent.values())
        self.notes_ = [*dataset.notes, *found.notes]
        return self

    def transform(self, X: Any) -> np.ndarray:
        """Give 1 where a row satisfies a rule's antecedent, and 0 elsewhere."""
        check_is_fitted(self)
        table = self._table(X, reset=False)
        if not self.rules_:
            return np.zeros((len(table), 1))
        return mark_rows(table, self.rules_, self.reading or {}).rows.T.astype(float)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Name each column by its antecedent. An array's columns are x0, x1 and so on.

        `input_features` may name an array's columns, as an earlier step of a pipeline does.
        """
        check_is_fitted(self)
        own = self._names()
        given = own if input_features is None else list(map(str, input_features))
        if len(given) != len(own):
            raise ValueError(f"input_features should have length equal to {len(own)}")
        if hasattr(self, "feature_names_in_") and given != own:
            raise ValueError("input_features is not equal to feature_names_in_")
        names = dict(zip(own, given, strict=True))
        texts = [side_text(renamed(rule.antecedent, names)) for rule in self.rules_]
        return np.array(texts or [NO_RULE], object)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags

    def _table(self, X: Any, *, reset: bool) -> pd.DataFrame:
        """Give a DataFrame of our own, with the names that the rules use."""
        if hasattr(X, "__arrow_c_stream__") and not isinstance(X, pd.DataFrame | pd.Series):
            X = as_pandas(X)
        elif not isinstance(X, pd.DataFrame):
            X = check_array(X, dtype=None, ensure_all_finite=False, estimator=self)
        validate_data(self, X, reset=reset, skip_check_array=True)
        return pd.DataFrame(X).set_axis(self._names(), axis=1)

    def _names(self) -> list[str]:
        numbered = (f"x{position}" for position in range(self.n_features_in_))
        return list(getattr(self, "feature_names_in_", numbered))


def _has_classes(y: pd.Series) -> bool:
    return pd.api.types.is_integer_dtype(y) and y.nunique() <= _MOST_CLASSES
