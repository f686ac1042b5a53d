"""Values that go with each other: a code for "not asked", or "no garage" and an area of 0."""

from collections import Counter, defaultdict
from typing import NamedTuple

import numpy as np

from qarmine.profiling.structure.relations import MOST_NAMED, Relations, components
from qarmine.profiling.structure.sample import FEW, FEWEST_ROWS, NEARLY, Sample, is_absent, products
from qarmine.wording import listed

# The rows in which two values may differ and yet be the same: as a share of theirs, or of the rest.
_DIFFERENT, _IF_SAME_LABEL = 0.08, 0.5  # the latter for a label that several columns have


class _Values(NamedTuple):
    """The common values of some columns."""

    columns: np.ndarray  # (values,)
    bins: np.ndarray
    holds: np.ndarray  # (values, rows)
    is_zero: np.ndarray  # it is the 0 of an amount
    is_binary: np.ndarray  # its column has two values


def find_shared_values(relations: Relations, sample: Sample, columns: np.ndarray) -> None:
    """Record the values that mark the same rows. At most one of each set is searched."""
    values = _common_values(sample, relations.kept(columns))
    owners, sizes = values.columns, values.holds.sum(axis=1)
    n_different = sizes[:, None] + sizes - 2 * products(values.holds, values.holds)
    words = np.array([_in_words(relations, sample, *v)[1] for v in zip(*values[:2], strict=True)])
    is_same_label = (words == words[:, None]) & ~sample.is_ordered[owners]  # such as "not known"
    allowed = np.where(is_same_label & (is_same_label.sum(axis=0) > 2), _IF_SAME_LABEL, _DIFFERENT)
    are_same = n_different <= allowed * np.minimum(sizes, len(sample.rows) - sizes)
    are_same &= are_same.T & ~(values.is_binary & values.is_binary[:, None])  # those are twins
    pairs = [pair for pair in np.argwhere(are_same).tolist() if relations.is_new(*owners[pair])]
    # A column that shares most of its values has twins or indicators, which are found later.
    n_shared = np.bincount(owners[list({i for i, _ in pairs})], minlength=len(sample.cuts))
    has_own = (2 * n_shared <= np.minimum(sample.n_values, FEW))[owners] | values.is_binary
    for group in components(pair for pair in pairs if has_own[pair].all()):
        _record_same_rows(relations, sample, values, group)


def _record_same_rows(
    relations: Relations, sample: Sample, values: _Values, group: list[int]
) -> None:
    columns, bins, _, is_zero, is_binary = (each[group].tolist() for each in values)
    facts = [_in_words(relations, sample, *value) for value in zip(columns, bins, strict=True)]
    much = "" if (values.holds[group] == values.holds[group[0]]).all() else "much "
    text = f"{listed(map(' '.join, facts), MOST_NAMED)} are {much}the same rows"
    relations.report("shared value", text, columns)
    relations.bar(np.compress(is_binary, columns).tolist(), columns)  # they say nothing else
    # Amounts that vanish together measure one thing, if that happens often or has a name.
    if not all(is_zero) or values.holds[group[0]].mean() >= NEARLY:
        relations.bar(*[np.compress(is_zero, columns).tolist()] * 2)
    if len(group) == 2 and any(is_zero) and any(is_binary):  # an amount, and whether there is any
        relations.join(columns)

    # A column of two values speaks for all, or else the label that the others do not repeat, or a
    # zero. Any other number is a code, which no bound should mix with real answers.
    repeated = [i for i in range(len(group)) if not is_binary[i]]
    telling = [i for i in repeated if is_zero[i] or not sample.is_amount[columns[i]]]
    if telling and not any(is_binary):
        n_uses = Counter(value for _, value in facts)
        repeated.remove(min(telling, key=lambda i: (is_zero[i], n_uses[facts[i][1]])))
    relations.repeated_values += [(columns[i], bins[i]) for i in repeated]


def find_implied_values(relations: Relations, sample: Sample, columns: np.ndarray) -> None:
    """Record the values that always bring a blank, a zero, or a value that they mostly make up."""
    columns = relations.kept(columns)
    values = _common_values(sample, columns)
    owners, _, holds, is_zero, is_binary = values
    sizes, is_filled = holds.sum(axis=1), sample.is_filled[owners]
    is_part = np.array([relations.is_blankness(c) for c in owners], bool)
    is_blank = is_part & (values.bins == 1)

    implies = _implications(holds, is_filled, holds, is_filled) & ~(is_part & is_part[:, None])
    is_most, is_code = 2 * sizes[:, None] > sizes, (sample.n_values[owners] <= FEW) | is_zero
    of_indicators = np.outer(is_binary & ~is_part, is_binary & ~is_part)
    excludes = implies & of_indicators & (values.bins[:, None] > values.bins)
    _record_exclusions(relations, sample, owners[np.argwhere(excludes)].tolist())
    is_telling = (
        is_blank
        | (is_part[:, None] & is_most)
        | of_indicators
        | (is_most & is_code & is_code[:, None] & ~is_binary)
    )
    implies &= is_telling | (is_zero & (is_most | (is_zero | is_binary)[:, None]))

    def record(cause: str, column: int, effects: np.ndarray) -> None:
        by_wording = defaultdict(list)
        for effect in effects.tolist():
            if relations.is_new(column, owners[effect]):
                name, value = _in_words(relations, sample, owners[effect], values.bins[effect])
                by_wording[value].append((name, owners[effect]))
        for value, members in by_wording.items():
            names, those = zip(*members, strict=True)
            verb = "is" if len(names) == 1 else "are"
            text = f"where {cause}, {listed(names, MOST_NAMED)} {verb} {value.split(' ', 1)[1]}"
            relations.record("shared value", text, [column], those)

    for i in np.argsort(-sizes, kind="stable").tolist():
        cause = " ".join(_in_words(relations, sample, owners[i], values.bins[i]))
        record(cause, owners[i], np.flatnonzero(implies[i]))
    # A column may also be blank for a whole end of a number, such as the years before it was asked.
    numbers = columns[sample.is_ordered[columns] & (sample.n_values[columns] > FEW)]
    ranks, blanks = sample.ranks[numbers], np.flatnonzero(is_blank)
    for word, signed in (("low", -ranks), ("high", ranks)):
        at_end = 2 * signed > signed.max(axis=1, keepdims=True)
        found = _implications(at_end, sample.is_filled[numbers], holds[blanks], is_filled[blanks])
        for column, is_implied in zip(numbers.tolist(), found, strict=True):
            record(f"{relations.name(column)} is {word}", column, blanks[is_implied])


def _implications(
    causes: np.ndarray, has_cause: np.ndarray, effects: np.ndarray, has_effect: np.ndarray
) -> np.ndarray:
    """Mark the causes that never come without an effect, where both their columns are filled."""
    fails = has_effect & ~effects
    share = products(has_cause, fails) / np.maximum(products(has_cause, has_effect), 1)
    return is_absent(products(causes, fails), products(causes, has_effect) * share)


def _record_exclusions(relations: Relations, sample: Sample, pairs: list[list[int]]) -> None:
    """Record the indicators that are never set together, given the pairs of which that is sure."""
    for group in components(pair for pair in pairs if relations.is_new(*pair)):
        relations.report("exclusion", f"{relations.name(*group)} exclude each other", group)
        is_set = sample.bins[group] == 1
        for column, n_common in zip(group, products(is_set, is_set), strict=True):
            relations.bar([column], np.compress(n_common == 0, group).tolist())


def _common_values(sample: Sample, columns: np.ndarray) -> _Values:
    """List the commonest labels or codes of each column, or a number's zero and its ends."""
    found = []
    for column in columns.tolist():
        cuts = sample.cuts[column]
        bins = set(range(min(cuts.n_bins, FEW)))
        if sample.is_ordered[column] and cuts.n_bins > FEW:
            bins = {0, cuts.n_bins - 1, *np.flatnonzero(cuts.smallest == 0).tolist()}
        single = [b for b in sorted(bins) if cuts.smallest[b] == cuts.largest[b]]
        found += [(column, b, cuts.smallest[b] == 0) for b in single]
    owners, numbers, is_zero = np.array(found, np.int64).reshape(-1, 3).T
    holds = sample.bins[owners] == numbers[:, None]
    sizes = holds.sum(axis=1)
    is_common = np.minimum(sizes, len(sample.rows) - sizes) >= FEWEST_ROWS
    is_zero, is_binary = (is_zero > 0) & sample.is_amount[owners], sample.n_values[owners] == 2
    return _Values(*(each[is_common] for each in (owners, numbers, holds, is_zero, is_binary)))


def _in_words(relations: Relations, sample: Sample, column: int, value_bin: int) -> tuple[str, str]:
    """Give a value's column, and what is said of it: "= 2", or "is missing"."""
    named, value = relations.columns[column], sample.cuts[column].smallest[value_bin]
    if relations.is_blankness(column) or named.is_flag:
        return named.attribute.name, "is filled" if bool(value) == named.is_flag else "is missing"
    return named.name, f"= {named.attribute.show(value)}"
