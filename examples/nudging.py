"""A mutation for the thesis's miners: it nudges a condition that the rule already has."""

from qarmine import kit


@kit.inline
def nudge(work, population, slot):
    if kit.random(work.rng) < work.settings.mutation_probability:
        for gene in population.genes[slot]:
            column = work.index.columns[gene.column]
            if gene.role != kit.UNUSED and not column.nominal:
                shift = kit.normal(work.rng) * (column.high - column.low) / 20
                kit.set_bounds(gene, gene.low + shift, gene.high + shift)
