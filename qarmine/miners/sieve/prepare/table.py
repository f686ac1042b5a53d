"""All that the sieve learns of a table before it searches."""

from dataclasses import dataclass, replace

import numpy as np

from qarmine.algorithms.task import Task
from qarmine.data.blanks import is_item
from qarmine.miners.sieve.prepare.bins import Bins, bins_of
from qarmine.miners.sieve.prepare.columns import Sides, named_columns, usable_columns
from qarmine.profiling.cuts import Cuts, cut_column
from qarmine.profiling.dependence import Dependence, find_dependence
from qarmine.profiling.facts import Structure
from qarmine.profiling.features import Feature, parts_of
from qarmine.profiling.structure import find_structure
from qarmine.profiling.structure.relations import Relations
from qarmine.progress import step
from qarmine.threads import in_threads


@dataclass(frozen=True, eq=False)
class Prepared:
    """The searched features, in the order of their names. A *column* is a position among them.

    Attributes
    ----------
    bins
        Shape (columns, rows): the fine bin of every cell.
    own_bins
        The same, but blank where a value only repeats another column's, such as "not asked".
    antecedents, consequents
        Whether each column may stand on that side of a rule.
    topics
        A number for each column, which is the same for its family and for their parts.
    """

    features: list[Feature]
    cuts: list[Cuts]
    bins: np.ndarray
    own_bins: np.ndarray
    antecedents: np.ndarray
    consequents: np.ndarray
    topics: np.ndarray
    relations: Relations
    dependence: Dependence
    structure: tuple[Structure, ...]

    def is_number(self, column: int) -> bool:
        """Say whether a column has more than two values, and these in order."""
        return self.cuts[column].n_labels == 0 and self.cuts[column].n_bins > 2

    def share_of(self, bins: Bins, term: np.ndarray) -> float:
        """Give the share of its column's filled cells in which one term holds."""
        sizes = self.cuts[term["column"][0]].sizes
        return float(sizes @ bins_of(bins, term)[0, : len(sizes)] / sizes.sum())

    def causes_of(self, column: int) -> np.ndarray:
        """Mark the columns that may stand before the arrow when this one follows it."""
        return self.antecedents & ~self.relations.barred_from(column)


@step("preparing")
def prepare_table(task: Task, sides: Sides, group: str | None, *, keep_structure: bool) -> Prepared:
    """Choose the features, cut them into bins, and find what follows from what."""
    dataset, named = task.dataset, named_columns(task, sides)
    features, copies = usable_columns(task, sides, keep_structure)
    sources = [feature.source for feature in features]
    dependence = find_dependence(dataset, sources, group)
    left_out = dependence.units - named
    for key in sorted(dataset.names[key] for key in left_out):
        if key != group:
            task.note(f"left out {key!r}, which identifies groups of rows")
    features = [f for f in features if (f.antecedent or f.consequent) and f.source not in left_out]
    features += parts_of(dataset, features)
    features = [f for f in features if not f.attribute.separator]  # a list's options stand for it
    if task.whole_target is not None:
        # The target is a condition. The column that it tests joins, in no rule, so that the copies
        # of that column are found too.
        features = [
            replace(f, title="the outcome") if f.source == task.target else f for f in features
        ]
        features.append(Feature(*task.whole_target, antecedent=False, consequent=False))

    bins = np.empty((len(features), dataset.n_rows), np.uint16)
    cuts = list(in_threads(lambda c: cut_column(features[c], bins[c]), range(len(bins)), bins.size))
    relations = Relations(features, task.target)
    if not (keep_structure or all(map(is_item, dataset.attributes))):
        find_structure(relations, cuts, bins, dependence)
        relations.allow([c for c, f in enumerate(features) if f.source in named and not f.part])
    own_bins = bins.copy() if relations.repeated_values else bins
    for column, repeated in relations.repeated_values:
        own_bins[column, bins[column] == repeated] = cuts[column].n_bins
    is_kept = [c not in relations.left_out and own.n_bins > 1 for c, own in enumerate(cuts)]
    wholes = {f.source: column for column, f in reversed(list(enumerate(features)))}
    return Prepared(
        features,
        cuts,
        bins,
        own_bins,
        antecedents=np.array([f.antecedent for f in features], bool) & np.array(is_kept, bool),
        consequents=np.array([f.consequent for f in features], bool) & np.array(is_kept, bool),
        topics=relations.families[[wholes[feature.source] for feature in features]],
        relations=relations,
        dependence=dependence,
        structure=(*copies, *relations.findings),
    )
