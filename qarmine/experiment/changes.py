"""Describe what has changed between two records of an experiment."""

from qarmine.store.records import AlgorithmRecord, DatasetRecord, Manifest
from qarmine.store.table import RunKey


class Changes:
    """Explains why a run must be done again, or why it no longer gives its recorded result."""

    def __init__(self, old: Manifest, new: Manifest) -> None:
        datasets = {dataset.name: dataset for dataset in old.datasets}
        algorithms = {algorithm.label: algorithm for algorithm in old.algorithms}
        self.by_dataset = {d.name: _in_dataset(datasets.get(d.name), d) for d in new.datasets}
        self._in_blanks = {
            (d.name, a.label): _in_blanks(datasets.get(d.name), d) if d.blanks_matter_to(a) else ""
            for d in new.datasets
            for a in new.algorithms
        }
        self._by_label = {
            a.label: _in_algorithm(algorithms.get(a.label), a) for a in new.algorithms
        }
        self._old_seeds = set(old.seeds)
        self._in_snapshots = "" if old.snapshots == new.snapshots else "the snapshots changed"

    def affecting(self, run: RunKey) -> str:
        """Name the changes that bear on a run; empty if there are none."""
        dataset, label, seed = run
        in_seed = "" if seed in self._old_seeds else "new seed"
        in_dataset = self.by_dataset[dataset] or self._in_blanks[dataset, label]
        changes = in_dataset, self._by_label[label], in_seed, self._in_snapshots
        return "; ".join(filter(None, changes))


def _in_dataset(old: DatasetRecord | None, new: DatasetRecord) -> str:
    if old is None:
        return f"new dataset {new.name}"
    if old.test_checksum != new.test_checksum and new.is_split and old.together != new.together:
        how = f"keeps {new.together} together" if new.together else "goes row by row"
        return f"the split of {new.fold_of or new.name} now {how}"
    if old.test_rows != new.test_rows or old.group != new.group:
        return f"the held-out rows of {new.name} changed"
    if (old.checksum, old.test_checksum) != (new.checksum, new.test_checksum):
        return f"the data of {new.name} changed, or is now read differently"
    return "" if old.target == new.target else f"the target of {new.name} changed"


def _in_blanks(old: DatasetRecord | None, new: DatasetRecord) -> str:
    if old is None or old.blanks == new.blanks:
        return ""
    if new.blanks == "absent":
        return f"in {new.name}, an item's negation now holds where the item is absent"
    return f"{new.name} has blanks, and a rule is now judged on its filled rows"


def _in_algorithm(old: AlgorithmRecord | None, new: AlgorithmRecord) -> str:
    if old is None:
        return f"new algorithm {new.label}"
    if (old.name, old.revision) != (new.name, new.revision):
        return f"the code of {new.label} changed (revision {old.revision} to {new.revision})"
    if old.budget != new.budget:
        return f"the budget changed (from {old.budget or 'none'} to {new.budget or 'none'})"
    changed = [
        f"{name} from {old.parameters.get(name)} to {new.parameters.get(name)}"
        for name in old.parameters | new.parameters
        if old.parameters.get(name) != new.parameters.get(name)
    ]
    return f"the parameters of {new.label} changed ({', '.join(changed)})" if changed else ""
