"""Drawing, recombining and mutating the genomes of `encoding`."""

from typing import NamedTuple

import numpy as np

from qarmine.compiling.references import by_reference
from qarmine.core.compile import inline, routine
from qarmine.core.rng import Rng, below, coin, random
from qarmine.evolution.workspace import Settings
from qarmine.miners.gep.encoding import (
    AND,
    FIRST_ITEM,
    NOT,
    OR,
    Reader,
    arity,
    move_node,
    read,
    write,
)
from qarmine.miners.gep.wheel import next_hit

_N_FUNCTIONS = FIRST_ITEM  # their symbols come before the items'


@by_reference
class Terminals(NamedTuple):
    """The items that an antecedent may test: all but those of its consequent's column."""

    n_allowed: int
    first_barred: int  # a column's items are numbered in a row
    n_barred: int


@inline
def draw_terminal(rng: Rng, terminals: Terminals) -> int:
    item = below(rng, terminals.n_allowed)
    return FIRST_ITEM + item + terminals.n_barred * (item >= terminals.first_barred)


@inline
def draw_symbol(rng: Rng, terminals: Terminals, in_head: bool) -> int:
    """Draw a terminal or, half the time in the head, a function."""
    function = below(rng, 2 * _N_FUNCTIONS)
    terminal = draw_terminal(rng, terminals)
    return function if in_head & (function < _N_FUNCTIONS) else terminal


@inline
def recombine(rng: Rng, settings: Settings, first: np.ndarray, second: np.ndarray) -> None:
    """Perhaps swap the symbols after one cut, or between two."""
    if random(rng) < settings.crossover_probability:
        cut, other = below(rng, len(first)), below(rng, len(first))
        other = other if coin(rng) else len(first)
        for gene in range(len(first)):
            is_swapped = (gene >= cut) != (gene >= other)
            a, b = first[gene], second[gene]
            first[gene], second[gene] = b if is_swapped else a, a if is_swapped else b


@inline
def mutate(rng: Rng, settings: Settings, terminals: Terminals, genome: np.ndarray) -> None:
    """Mutate symbols, then perhaps transpose a run into the head or to the root."""
    head_length, n_genes = settings.head_length, len(genome)
    gene = next_hit(rng, settings.mutation_probability, 0, n_genes)
    while gene < n_genes:
        genome[gene] = draw_symbol(rng, terminals, gene < head_length)
        gene = next_hit(rng, settings.mutation_probability, gene + 1, n_genes)

    if random(rng) < settings.transposition_probability:
        source = below(rng, n_genes)
        _transpose(rng, genome, head_length, source, 1 + below(rng, head_length - 1))
    if random(rng) < settings.transposition_probability:
        source = below(rng, head_length)
        while source < head_length and genome[source] >= FIRST_ITEM:
            source += 1
        if source < head_length:
            _transpose(rng, genome, head_length, source, 0)


@routine
def _transpose(rng: Rng, genome: np.ndarray, head_length: int, source: int, target: int) -> None:
    """Insert a copy of one to three symbols. The head shifts right and loses its overflow."""
    last = len(genome) - 1
    run = genome[source], genome[min(source + 1, last)], genome[min(source + 2, last)]
    length = min(1 + below(rng, 3), len(genome) - source, head_length - target)
    for gene in range(head_length - 1, target + length - 1, -1):
        genome[gene] = genome[gene - length]
    for i in range(length):
        genome[target + i] = run[i]


@routine
def graft(
    rng: Rng,
    settings: Settings,
    terminals: Terminals,
    reader: Reader,
    genome: np.ndarray,
    mate: np.ndarray,
) -> None:
    """Edit one place of the tree and leave the rest of its meaning alone.

    Either replace a function by one of its arguments, or join a new test or the mate's whole tree
    to a subtree with AND or OR. A result that does not fit the genome is not written.
    """
    nodes = reader.nodes
    length = read(reader, genome)
    at = below(rng, length)
    if genome[at] < FIRST_ITEM and below(rng, 4) == 0:
        move_node(reader, at, nodes[at].child + below(rng, arity(genome[at])))
    else:
        # The new function's arguments go after the tree: the old part, then what is added to it.
        added = length + 1
        if below(rng, 4) == 0:  # the mate's tree, at the root
            at, child = 0, added + 1
            for gene in range(len(mate)):
                nodes[added + gene].symbol, nodes[added + gene].child = mate[gene], child
                child += arity(mate[gene])
        else:  # a new test, which takes the place of this NOT unless it is to be negated
            nodes[added].symbol, nodes[added].child = NOT, added + 1
            terminal = draw_terminal(rng, terminals)
            is_negated = below(rng, 4) == 0
            nodes[added + is_negated].symbol = terminal
        move_node(reader, length, at)
        nodes[at].symbol, nodes[at].child = AND if coin(rng) else OR, length
    write(reader, genome, settings.head_length)
