import numpy as np
import pytest

from qarmine import read_dataset


@pytest.fixture
def read(tmp_path):
    """Read lines separated by " / " as a file."""

    def read(text, file="t.csv", encoding="utf-8", **options):
        path = tmp_path / file
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(text.replace(" / ", "\n").encode(encoding))
        return read_dataset(path, **options)

    return read


@pytest.fixture
def shown():
    """Write a dataset's columns as text, with ? for a missing cell."""

    def shown(dataset):
        return {
            attribute.name: " ".join("?" if np.isnan(v) else attribute.show(v) for v in column)
            for attribute, column in zip(dataset.attributes, dataset.values, strict=True)
        }

    return shown
