import json
from dataclasses import replace

import numpy as np
import pytest

from qarmine import InputError, read_dataset

SHIPPED = ["balance", "ionosphere", "segment", "sonar", "vehicle", "vowel", "wdbc", "wine"]


def test_keel_and_arff_files_found_in_practice(shared):
    for file, expected in json.loads((shared / "formats/expected.json").read_text()).items():
        if "refuse" in expected:
            with pytest.raises(InputError, match=r"an interval|nested table|no KEEL"):
                read_dataset(shared / "formats" / file)
            continue
        dataset = read_dataset(shared / "formats" / file)
        assert dataset.names == expected["attributes"], file
        assert dataset.n_rows == expected["rows"], file
        assert np.isnan(dataset.values).sum() == expected["missing"], file
        for name, total in expected["sums"].items():
            assert np.nansum(dataset.values[dataset.position(name)]) == pytest.approx(total, 1e-9)
        for name, labels in expected["labels"].items():
            assert list(dataset.attributes[dataset.position(name)].labels) == labels, file


@pytest.mark.parametrize("name", SHIPPED)
def test_shipped_datasets_equal_the_study_s_but_for_names(shared, name):
    ours, theirs = read_dataset(name), read_dataset(shared / f"datasets/{name}.dat")
    assert np.array_equal(ours.values, theirs.values)
    assert [replace(a, name="") for a in ours.attributes] == [
        replace(a, name="") for a in theirs.attributes
    ]
