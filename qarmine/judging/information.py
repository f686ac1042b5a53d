"""Information: the bits a row that a run's ten best findings save in telling their consequents."""

from collections.abc import Iterator

import numpy as np

from qarmine.judging.findings import REPEAT, Form, Shortlist

MOST_CHOSEN = 10


def bits_saved(searched: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """The log-loss that each rule saves on all the rows of `counts`, beside one rate for them all.

    A rule predicts by its rates inside and outside its antecedent on the `searched` rows. Both
    arrays hold n, x, y and xy, in the shape (4, rules).

    The one rate is the mean of those predictions. So a rule never saves more than the mutual
    information of its two sides. Beside the base rate of the searched rows it could: one that lists
    their values on both sides rightly predicts that other rows have other values.
    """
    n, x, y, xy = searched
    base = (y + 1) / (n + 2)
    inside, outside = (xy + 2 * base) / (x + 2), (y - xy + 2 * base) / (n - x + 2)
    n, x, y, xy = counts
    share = x / np.maximum(n, 1)
    usual = share * inside + (1 - share) * outside

    def saved(rows: np.ndarray, hits: np.ndarray, rate: np.ndarray) -> np.ndarray:
        return hits * np.log2(rate / usual) + (rows - hits) * np.log2((1 - rate) / (1 - usual))

    return saved(x, xy, inside) + saved(n - x, y - xy, outside)


def by_saving(rules: Shortlist) -> Iterator[tuple[int, Form]]:
    """Yield the findings that save anything on the searched rows, from the most down.

    Repeats stay, as those who choose among them have stricter tests.
    """
    saved = bits_saved(rules.counts, rules.counts).round(9)  # so that ties fall alike everywhere
    order = np.argsort(-saved, kind="stable")[: np.count_nonzero(saved > 0)]
    judged = rules.faults(order.tolist())
    return ((place, form) for place, form, fault in judged if fault in ("", REPEAT))


def best_findings(rules: Shortlist) -> list[int]:
    """Choose up to ten places, with no consequent's column twice and no rule turned round."""
    chosen: dict[int, Form] = {}
    for place, new in by_saving(rules):
        is_taken = any(new.then & old.then for old in chosen.values())
        is_turned = any(new.then & old.given and new.given & old.then for old in chosen.values())
        if not (is_taken or is_turned):
            chosen[place] = new
        if len(chosen) == MOST_CHOSEN:
            break
    return list(chosen)


def information(rules: Shortlist, *parts: tuple[np.ndarray, int]) -> list[float]:
    """Measure the best findings on parts of a table, each given as their counts and its rows.

    A rule saves nothing on the rows that its blanks leave out, or else a handful of filled rows
    would count as much as the whole table.
    """
    best = best_findings(rules)
    return [
        float(bits_saved(rules.counts[:, best], counts[:, best]).sum() / n_rows)
        for counts, n_rows in parts
    ]
