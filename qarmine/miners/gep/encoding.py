"""Boolean expressions over items, written as in gene expression programming.

A genome is read breadth first: its first symbol is the root, and each function in turn takes the
next unread symbols as its arguments. The rest are ignored. `OR AND NOT a b c` is therefore (a and
b) or not c. Functions stand only in the head, so the tail always has terminals enough.
"""

from typing import NamedTuple

import numpy as np

from qarmine.compiling.intrinsics import signed
from qarmine.compiling.references import by_reference
from qarmine.core.bitmap import count, count_common, intersect
from qarmine.core.compile import inline, kernel, routine
from qarmine.core.lists import copy_to
from qarmine.data.blanks import blanks_of
from qarmine.data.dataset import Dataset
from qarmine.evolution.items import Items, known_rows
from qarmine.rules.referee.scan import condition_bitmaps

AND, OR, NOT, FIRST_ITEM = 0, 1, 2, 3  # the symbol of item i is FIRST_ITEM + i
# Two scratch bitmaps stand just before the caller's own, so `find_rows` takes these as its `own`.
_ORIGINAL, SPARE = -1, -2

_NODE = np.dtype(
    [
        ("symbol", "u4"),
        ("child", "u4"),  # a function's arguments are the nodes `child` and `child + 1`
        ("negated", "u4"),  # an odd number of NOTs stand above it
        ("rows", "u4"),  # which bitmap holds its rows
        ("queue", "u4"),  # for `write`: the node that goes to this position of the genome
    ]
)


@by_reference
class Reader(NamedTuple):
    """The tree of the genome read last, and the bitmaps of expressions.

    `bitmaps` holds each item's rows, then the rows of each item's negation, then one for each node,
    then the caller's own. Negations are pushed down to the items. An expression holds only where
    all the columns that it tests are known.
    """

    nodes: np.ndarray  # _NODE, (2 × genes + 2,): room for a second tree, which a graft may join
    bitmaps: np.ndarray  # uint64, (bitmaps, words)
    n_items: int
    first_own: int  # the first of the caller's bitmaps
    known: np.ndarray  # uint64, (items, words): the rows each is judged on; no words if always all
    judged: np.ndarray  # the rows that `find_judged` found last; no words if `known` has none


def new_reader(items: Items, dataset: Dataset, n_genes: int, n_own: int) -> Reader:
    """Make a reader for genomes of `n_genes` symbols, with `n_own` bitmaps for the caller."""
    n_items = len(items.counts)
    first_own = 2 * n_items + n_genes + 2
    bitmaps = np.zeros((first_own + n_own, items.bitmaps.shape[1]), np.uint64)
    negations = items.conditions._replace(negated=np.ones(n_items, bool))
    flags = blanks_of(dataset).is_flag[negations.column]
    bitmaps[:n_items] = items.bitmaps
    bitmaps[n_items : 2 * n_items] = condition_bitmaps(negations, dataset.values, flags)
    known = known_rows(negations.column, dataset)
    return Reader(
        nodes=np.zeros(2 * n_genes + 2, _NODE),
        bitmaps=bitmaps,
        n_items=n_items,
        first_own=first_own,
        known=known,
        judged=np.zeros(known.shape[1], np.uint64),
    )


@inline
def arity(symbol: int) -> int:
    """Count a symbol's arguments: two for AND and OR, one for NOT, and none for an item."""
    return (symbol <= OR) + (symbol <= NOT)


@inline
def read(reader: Reader, genome: np.ndarray) -> int:
    """Build a genome's tree in `reader.nodes`, and count the symbols that it expresses."""
    nodes = reader.nodes
    at, length = np.uint64(0), np.uint64(1)
    nodes[0].negated = False
    while at < length:
        node, symbol = nodes[at], genome[at]
        node.symbol, node.child = symbol, length
        # To avoid branches, every node is treated both as a function and as an item. What does not
        # apply is overwritten later, or never read.
        negates_arguments = node.negated ^ (symbol == NOT)
        nodes[length].negated = nodes[length + np.uint64(1)].negated = negates_arguments
        node.rows = symbol - FIRST_ITEM + node.negated * reader.n_items
        at += np.uint64(1)
        length += np.uint64(arity(symbol))
    return signed(length)


@inline
def find_rows(reader: Reader, length: int, own: int) -> int:
    """Find the rows of the tree just read, and say which bitmap has them: an item's, or `own`."""
    nodes, bitmaps = reader.nodes, reader.bitmaps
    root = 0  # the first node that is not a NOT
    while nodes[root].symbol == NOT:
        root += 1
    for at in range(length - 2, -1, -1):
        node = nodes[np.uint64(at)]
        if node.symbol == NOT:
            node.rows = nodes[node.child].rows
        elif node.symbol < NOT:
            node.rows = reader.first_own + own if at == root else 2 * reader.n_items + at
            rows, first, second = node.rows, nodes[node.child].rows, nodes[node.child + 1].rows
            # All ones for an OR. By De Morgan's laws, a negation swaps AND and OR.
            either = np.uint64(0) - np.uint64(node.symbol ^ node.negated)
            for word in range(bitmaps.shape[1]):
                a, b = bitmaps[first, word], bitmaps[second, word]
                bitmaps[rows, word] = (a & b) | ((a | b) & either)
    if len(reader.judged):
        find_judged(reader, length)
        intersect(bitmaps[reader.first_own + own], bitmaps[nodes[0].rows], reader.judged)
        nodes[0].rows = reader.first_own + own
    return nodes[0].rows


@routine
def find_judged(reader: Reader, length: int) -> None:
    """Find the rows in which every item of the tree just read is known."""
    for word in range(len(reader.judged)):
        reader.judged[word] = ~np.uint64(0)
    for node in reader.nodes[:length]:
        if node.symbol >= FIRST_ITEM:
            intersect(reader.judged, reader.judged, reader.known[node.symbol - FIRST_ITEM])


@inline
def move_node(reader: Reader, target: int, source: int) -> None:
    """Put a node, with all below it, in another's place."""
    nodes = reader.nodes
    nodes[target].symbol, nodes[target].child = nodes[source].symbol, nodes[source].child


@routine
def write(reader: Reader, genome: np.ndarray, head_length: int) -> None:
    """Write the edited tree over the start of a genome.

    If a function would fall beyond the head, the genome is left as it was.
    """
    nodes = reader.nodes
    at, length = 0, 1
    nodes[0].queue = 0
    while at < length:
        node = nodes[nodes[at].queue]
        if node.symbol < FIRST_ITEM and at >= head_length:
            return
        for argument in range(arity(node.symbol)):
            nodes[length].queue = node.child + argument
            length += 1
        at += 1
    for at in range(length):
        genome[at] = nodes[nodes[at].queue].symbol


@kernel
def prune(reader: Reader, genomes: np.ndarray) -> None:
    """Drop every part of each expression that changes none of the rows that it is judged on.

    If a part alone tested a column with blanks, the rest is judged on more rows. Functions may end
    up beyond the head, so the results are not fit for breeding.
    """
    trial, judged = np.empty(genomes.shape[1], np.int32), np.empty_like(reader.judged)
    for genome in genomes:
        while _drop_a_part(reader, genome, judged, trial):
            copy_to(genome, trial)


@routine
def _drop_a_part(reader: Reader, genome: np.ndarray, judged: np.ndarray, trial: np.ndarray) -> bool:
    """Look for a function that one of its arguments can replace; the result is in `trial`."""
    rows = reader.bitmaps[find_rows(reader, read(reader, genome), _ORIGINAL)]
    n_rows = count(rows)
    copy_to(judged, reader.judged)
    for at in range(read(reader, genome)):
        for argument in range(arity(genome[at])):
            read(reader, genome)
            move_node(reader, at, reader.nodes[at].child + argument)
            write(reader, trial, len(trial))
            selected = reader.bitmaps[find_rows(reader, read(reader, trial), SPARE)]
            n_selected = count_common(selected, judged) if len(judged) else count(selected)
            if n_selected == n_rows and count_common(selected, rows) == n_rows:
                return True
    return False
