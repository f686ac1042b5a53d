"""What Apriori, Eclat and FP-growth share: from a table to items, and from itemsets to rules."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable
from typing import Annotated, Literal, NamedTuple

import numpy as np
from pydantic import Field

from qarmine.algorithms.constraints.sides import (
    AntecedentColumns,
    ConsequentColumns,
    allowed_columns,
)
from qarmine.algorithms.parameters import BaseParameters, Count, Fraction
from qarmine.algorithms.task import Task
from qarmine.core.bitmap import new_bitmaps
from qarmine.data.dataset import Dataset
from qarmine.errors import LimitError
from qarmine.evolution.items import Binning, find_bins, known_rows, take_bins
from qarmine.evolution.itemsets.confidence import new_rows
from qarmine.evolution.itemsets.derivation import Wanted, derive_rules
from qarmine.evolution.itemsets.trie import Bounds, Step, Trie, depth_first_order, grow, list_items
from qarmine.miners.classic.closure import find_closed
from qarmine.miners.classic.criteria import JoinedLists, Judge, passing
from qarmine.miners.classic.database import Database, new_database
from qarmine.miners.classic.splitting import dictionary_order, split_itemsets
from qarmine.rules.referee.memory import long_array
from qarmine.rules.referee.scan import condition_bitmaps
from qarmine.rules.ruleset import Conditions, RuleSet, starts_of

ItemsetSearch = Callable[[Database, Bounds], Step]  # each algorithm's way to grow the trie
ItemsetKind = Literal["frequent", "closed", "maximal"]

Limit = Annotated[Count, Field(ge=1, le=10**9)]


class ItemsetParameters(BaseParameters):
    partitions: Count = Field(4, ge=1, le=10_000, description="Bins for each numeric column (K).")
    binning: Binning = Field("width", description="Whether bins have equal width or frequency.")
    min_support: Fraction = Field(0.1, description="The least support, inclusive.")
    max_item_support: Fraction = Field(
        1.0, description="Items in a greater share of the rows are left out."
    )
    itemsets: ItemsetKind = Field("frequent", description="Which itemsets to use.")
    max_length: Count | None = Field(None, ge=1, description="The most items in a rule or itemset.")
    max_itemsets: Limit = Field(5_000_000, description="Stop if there are more such itemsets.")


class RuleParameters(ItemsetParameters):
    min_confidence: Fraction = Field(0.8, description="The least confidence, inclusive.")
    max_consequent_length: Count = Field(1, ge=1, description="The most items in a consequent.")
    max_rules: Limit = Field(5_000_000, description="Stop if there are more rules.")
    min_lift: float = Field(0.0, ge=0, description="The least lift, inclusive.")
    prune_redundant: bool = Field(
        False, description="Leave out a rule if a part of its antecedent is at least as confident."
    )
    antecedent_columns: AntecedentColumns = ()
    consequent_columns: ConsequentColumns = ()

    unrecorded_defaults = (
        "min_lift",
        "prune_redundant",
        "antecedent_columns",
        "consequent_columns",
    )


class FrequentItems(NamedTuple):
    """The items that a search starts from, rarest first."""

    conditions: Conditions
    data: Database
    min_count: int
    notes: list[str]


def find_items(
    dataset: Dataset, params: ItemsetParameters, is_used: np.ndarray | None = None
) -> FrequentItems:
    """Find the frequent items of all columns, or of those that `is_used` marks."""
    n_rows = dataset.n_rows
    # Shares are compared as quotients: 7 / 25 >= 0.28 holds, but 7 >= 0.28 * 25 does not.
    sizes = range(n_rows + 1)
    min_count = bisect_left(sizes, params.min_support, lo=1, key=lambda n: n / n_rows)
    too_many = bisect_right(sizes, params.max_item_support, key=lambda n: n / n_rows)
    bins, counts = find_bins(dataset, params.partitions, params.binning)
    is_kept = (counts >= min_count) & (counts < too_many)
    kept = np.flatnonzero(is_kept if is_used is None else is_kept & is_used[bins.column])
    kept = kept[np.argsort(counts[kept], kind="stable")]
    conditions = take_bins(bins, kept)
    notes = _tied_bins(dataset, bins, counts, params) if params.binning == "frequency" else []
    data = new_database(dataset, conditions, counts[kept])
    return FrequentItems(conditions, data, min_count, notes)


def _tied_bins(
    dataset: Dataset, bins: Conditions, counts: np.ndarray, params: ItemsetParameters
) -> list[str]:
    """Give a note on the columns in which ties leave fewer bins than were asked for, if any."""
    n_bins = np.bincount(bins.column, counts > 0).astype(int)
    joined = np.unique(bins.column[(counts > 0) & (bins.low < bins.high)])
    short = [f"{dataset.names[c]!r} {n_bins[c]}" for c in joined if n_bins[c] < params.partitions]
    listed = ", ".join(short[:5]) + (", …" if len(short) > 5 else "")
    note = f"equal values stay together, which leaves fewer than {params.partitions} bins: {listed}"
    return [note] if short else []


def find_itemsets(
    items: FrequentItems, params: ItemsetParameters, method: ItemsetSearch
) -> JoinedLists:
    """List the itemsets that the parameters ask for. Those of one length are in order."""
    if params.itemsets == "frequent":
        trie = _grow_trie(items, params, method)
        return list_items(trie, depth_first_order(trie))
    bounds = Bounds(items.min_count, params.max_length or len(items.data.counts))
    return find_closed(items.data, bounds, params.itemsets == "maximal", params.max_itemsets)


def _grow_trie(
    items: FrequentItems,
    params: ItemsetParameters,
    method: ItemsetSearch,
    longest: int | None = None,
) -> Trie:
    too_long = params.max_itemsets.bit_length() + 1  # such an itemset has too many subsets
    longest = min(too_long, params.max_length or too_long, longest or too_long)
    step = method(items.data, Bounds(items.min_count, longest))
    return grow(items.data.counts, items.data.n_rows, step, params.max_itemsets)


def find_rules(task: Task, params: RuleParameters, method: ItemsetSearch) -> RuleSet:
    """Find the items, then the itemsets by an algorithm's method, and then the rules."""
    dataset = task.dataset
    sides = allowed_columns(task, params.antecedent_columns, params.consequent_columns)
    is_allowed = np.zeros((2, len(dataset.attributes)), bool)
    is_allowed[0, sides[0]] = is_allowed[1, sides[1]] = True
    # An item that no rule may hold still tells whether an itemset is closed or maximal.
    is_used = is_allowed[0] | is_allowed[1] if params.itemsets == "frequent" else None
    items = find_items(dataset, params, is_used)
    task.notes += items.notes
    columns = items.conditions.column
    may_follow = is_allowed[1][columns] & task.may_follow(items.conditions)
    wanted = Wanted(is_allowed[0][columns], may_follow, params.max_consequent_length)

    if params.itemsets == "frequent":
        trie = _grow_trie(items, params, method, len(sides[0]) + params.max_consequent_length)
        rules, lengths = _rules_in_trie(dataset, items, trie, wanted, params), trie["length"]
    else:
        itemsets = find_itemsets(items, params, method)
        rules = _rules_by_splitting(dataset, items, itemsets, wanted, params)
        lengths = np.diff(itemsets[1])
    if len(rules) == 0:
        task.why_empty = _why_no_rules(int(lengths.max(initial=0)), wanted, params)
    return rules


def _rules_in_trie(
    dataset: Dataset, items: FrequentItems, trie: Trie, wanted: Wanted, params: RuleParameters
) -> RuleSet:
    """Derive the rules of all frequent itemsets, each as the nodes of its two sides."""
    rows = new_rows(dataset, items.conditions, wanted.consequents, trie)
    has_criteria = params.min_lift or params.prune_redundant
    judge = _new_judge(dataset, items, wanted, params) if has_criteria else None
    parts, n_rules = [], 0
    for sides in derive_rules(trie, wanted, params.min_confidence, rows):
        if judge is not None:
            sides = sides[np.repeat(passing(judge, list_items(trie, sides)), 2)]
        parts.append(sides)
        n_rules += len(sides) // 2
        _check_number(n_rules, params)
    nodes = np.concatenate(parts, out=long_array((2 * n_rules,), np.uint32))
    return RuleSet(dataset.attributes, items.conditions, *list_items(trie, nodes))


def _rules_by_splitting(
    dataset: Dataset,
    items: FrequentItems,
    itemsets: JoinedLists,
    wanted: Wanted,
    params: RuleParameters,
) -> RuleSet:
    """Split closed or maximal itemsets into rules, and order them as those of a trie are."""
    judge = _new_judge(dataset, items, wanted, params)
    listed, sizes = [np.empty(0, np.int32)], [np.empty(0, np.int64)]
    for new_items, new_starts in split_itemsets(itemsets, wanted, judge):
        listed.append(new_items)
        sizes.append(np.diff(new_starts))
        _check_number(sum(map(len, sizes)) // 2, params)
    sides = np.concatenate(listed), starts_of(np.concatenate(sizes))
    del listed, sizes  # before sorting, which needs much memory itself
    return RuleSet(dataset.attributes, items.conditions, *sides).take(dictionary_order(sides))


def _new_judge(
    dataset: Dataset, items: FrequentItems, wanted: Wanted, params: RuleParameters
) -> Judge:
    data, known = items.data, known_rows(items.conditions.column, dataset)
    if known.size and data.is_sparse:  # blanks are counted only in bitmaps
        bitmaps = condition_bitmaps(items.conditions, dataset.values)
        data = data._replace(is_sparse=False, bitmaps=bitmaps)
    return Judge(
        data=data,
        known=known,
        complete=np.bitwise_and.reduce(known[wanted.consequents]),
        scratch=new_bitmaps(4, 0 if data.is_sparse else dataset.n_rows),
        picks=np.empty((2, len(data.counts) + 1), np.int32),
        min_confidence=params.min_confidence,
        min_lift=float(params.min_lift),
        prune_redundant=params.prune_redundant,
    )


def _check_number(n_rules: int, params: RuleParameters) -> None:
    if n_rules > params.max_rules:
        raise LimitError(
            f"there are more than {params.max_rules:,} rules; raise min_support or min_confidence, "
            "set max_length or prune_redundant, choose closed or maximal itemsets, or raise "
            "max_rules"
        )


def why_no_items(params: ItemsetParameters, what: str = "item") -> str:
    reason = f"no {what} reaches min_support = {params.min_support:g}"
    if params.max_item_support < 1:
        return f"{reason} within max_item_support = {params.max_item_support:g}; widen that range"
    return f"{reason}; lower it"


def _why_no_rules(longest: int, wanted: Wanted, params: RuleParameters) -> str:
    """Say which setting left no rule. `longest` is the length of the longest itemset found."""
    if len(wanted.consequents) == 0:
        return why_no_items(params)
    if not wanted.consequents.any():
        of = "consequent_columns" if params.consequent_columns else "the target"
        return why_no_items(params, f"item of {of}")
    if params.antecedent_columns and not wanted.antecedents.any():
        return why_no_items(params, "item of antecedent_columns")
    if params.max_length == 1:
        return "a rule has at least two items; raise max_length"
    if longest < 2 and params.itemsets != "frequent" and params.max_length:
        return f"no {params.itemsets} itemset of several items is within max_length"
    if longest < 2:
        return why_no_items(params, "pair of items")
    lift = f", with min_lift = {params.min_lift:g}" if params.min_lift else ""
    return (
        f"none reaches both min_support = {params.min_support:g} and min_confidence = "
        f"{params.min_confidence:g}{lift}; lower one of them"
    )
