import pickle

import naive
import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils import estimator_checks

import qarmine
from qarmine.sklearn import RuleFeatures

EXCUSED = {"check_sample_weight_equivalence_on_dense_data": "a weight of 2 is no second row"}


@pytest.fixture(scope="module")
def customers():
    rng, n = np.random.default_rng(0), 600
    X = pd.DataFrame(
        {
            "age": np.where(rng.random(n) < 0.1, np.nan, 5 * rng.integers(4, 16, n)),
            "plan": rng.choice(["basic", "plus", "gold"], n),
            "y": rng.normal(size=n),
        },
        index=rng.permutation(n),
    )
    return X, ((X.age <= 35) | (X.plan == "gold")) ^ (rng.random(n) < 0.05)


@estimator_checks.parametrize_with_checks(
    [RuleFeatures()], expected_failed_checks=lambda _: EXCUSED
)
def test_scikit_learns_own_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize(
    "name",
    [
        "dataframe_column_names_consistency",
        "transformer_get_feature_names_out",
        "transformer_get_feature_names_out_pandas",
        "get_feature_names_out_error",
        "set_output_transform",
        "set_output_transform_pandas",
        "set_output_transform_polars",
    ],
)
@pytest.mark.filterwarnings("ignore:X .*feature names")
def test_its_checks_of_names(name):
    getattr(estimator_checks, f"check_{name}")("RuleFeatures", RuleFeatures())


def test_features_are_the_antecedents_also_on_new_labels(customers):
    X, y = customers
    features = RuleFeatures().set_output(transform="pandas").fit(X, y)
    later = X.assign(plan=X.plan.replace("plus", "new"))
    table, dataset = features.transform(later), qarmine.read_dataset(later)
    assert set(table.columns) >= {"age <= 35", "plan = gold"}
    assert table.index.equals(X.index)
    for rule, column in zip(features.rules_, table.T.values, strict=True):
        assert set(np.flatnonzero(column)) == naive.rows_of_side(rule.antecedent, dataset)
    assert features.transform(later[3:4]).equals(table[3:4])
    assert (features.transform(pl.from_pandas(later)).values == table.values).all()
    assert list(X.columns) == ["age", "plan", "y"]
    assert len(pickle.dumps(features)) < 4000  # none of the data


@pytest.mark.parametrize("name", ["has  left ", "age ", " "])
def test_the_outcome_may_have_any_name(customers, name):
    X, y = customers
    names = RuleFeatures().fit(X, y.rename(name)).get_feature_names_out()
    assert names.tolist() == RuleFeatures().fit(X, y).get_feature_names_out().tolist()


def test_on_baskets_the_rules_are_about_y_wherever_its_name_sorts():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.random((1000, 3)) < 0.3, columns=["beer", "tea", "wine"])
    X["wine"] |= X.tea
    y = (X.beer | (rng.random(1000) < 0.05)).rename("churn")
    features = RuleFeatures(reading={"baskets": True}).fit(X, y)
    assert list(map(str, features.rules_)) == ["beer -> churn"]


def test_a_grid_search_over_a_pipeline(customers):
    pipeline = make_pipeline(RuleFeatures(), LogisticRegression())
    search = GridSearchCV(pipeline, {"rulefeatures__top": [1, 5]}, cv=3).fit(*customers)
    assert search.best_params_ == {"rulefeatures__top": 5}
    assert search.best_score_ > 0.9


def test_an_earlier_step_names_the_columns_of_its_array(customers):
    X, y = customers
    pipeline = make_pipeline(SimpleImputer(), RuleFeatures()).fit(X[["y", "age"]], y)
    assert pipeline.get_feature_names_out()[0] == "age < 40"


def test_without_rules_a_pipeline_still_fits(customers):
    X, y = customers
    pipeline = make_pipeline(RuleFeatures(), LogisticRegression()).fit(X[["y"]], y)
    assert pipeline[0].get_feature_names_out().tolist() == ["no rule"]
    assert len(set(pipeline.predict(X[["y"]]))) == 1


@pytest.mark.parametrize(
    "outcome", [lambda x, _: x > 0.3, lambda x, noise: 2 * x + 0.2 * noise], ids=["cut", "slope"]
)
def test_a_column_that_all_but_gives_y_is_used(outcome):
    X = np.random.default_rng(0).normal(size=(500, 4))
    names = RuleFeatures().fit(X[:, :3], outcome(X[:, 0], X[:, 3])).get_feature_names_out()
    assert {name.split()[0] for name in names} == {"x0"}


def test_ten_classes_that_are_integers_each_get_a_rule():
    rng = np.random.default_rng(0)
    y = rng.integers(10, size=1000)
    features = RuleFeatures().fit(np.eye(10)[y] + rng.normal(size=(1000, 10)) / 4, y)
    assert {str(rule.consequent[0]) for rule in features.rules_} == {f"y = {k}" for k in range(10)}
