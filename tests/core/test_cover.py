"""The index, covers and tightening, against plain comparisons of every value."""

import naive
import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from qarmine.core import bitmap
from qarmine.core.compile import kernel
from qarmine.core.cover import EVERY_ROW, add_to, narrow, new_cover
from qarmine.core.gene import GENE, count_rows, gene_key, new_genes
from qarmine.core.index import build_index
from qarmine.evolution.intervals.tighten import tighten


@kernel
def cover_and_tighten(index, cover, genes, bits, gene_sizes):
    size = EVERY_ROW
    for column in range(len(genes)):
        size = narrow(index, cover, size, genes[column])
    add_to(cover, size, bits)
    for column in range(len(genes)):
        gene_sizes[column] = count_rows(index, genes[column])
        if size:
            tighten(index, cover, size, genes[column])
    return size


@kernel
def key_of(index, gene):
    return gene_key(index, gene)


def holds(gene, values):
    is_known = ~np.isnan(values) | (len(set(values[~np.isnan(values)])) == 1)
    return ((values >= gene["low"]) & (values <= gene["high"]) != gene["negated"]) & is_known


@st.composite
def cases(draw):
    rng = np.random.default_rng(draw(st.integers(0, 10**6)))
    n_rows, n_columns = draw(st.sampled_from([1, 5, 64, 65, 300, 1500])), draw(st.integers(1, 3))
    is_in_order = draw(st.booleans())  # the columns then agree, and leave long stretches uncovered
    columns, genes = {}, new_genes(1, np.arange(n_columns))[0]
    for i, gene in enumerate(genes):
        offset, unit = draw(
            st.sampled_from([(0, 1.0), (0, 1e-9), (1e15, 0.125), (-1e15, 0.125), (-40, 1)])
        )
        steps = rng.integers(draw(st.sampled_from([1, 3, 40, 10**4])), size=n_rows)
        cells = (offset + unit * (np.sort(steps) if is_in_order else steps)).tolist()
        bounds = sorted(rng.choice(cells, 2) + unit * rng.choice([-0.5, 0, 0, 0.5], 2))
        gene["low"], gene["high"], gene["negated"] = *bounds, draw(st.booleans())
        missing = rng.random(n_rows) < draw(st.sampled_from([0, 0, 0.2, 1]))
        columns[f"c{i}"] = [None if gone else c for c, gone in zip(cells, missing, strict=True)]
    return naive.table(**columns), genes, draw(st.sampled_from([0, 1 << 20]))


@settings(max_examples=600)
@given(cases())
def test_covers_and_tightening_match_a_scan(case):
    dataset, genes, bitmap_bytes = case  # with no bytes to spare, prefixes are far apart
    each = [holds(gene, values) for gene, values in zip(genes, dataset.values, strict=True)]
    expected, before = np.all(each, axis=0), genes.copy()

    bits, gene_sizes = bitmap.new_bitmap(dataset.n_rows), np.zeros(len(genes), int)
    index = build_index(dataset, bitmap_bytes)
    size = cover_and_tighten(index, new_cover(dataset.n_rows), genes, bits, gene_sizes)

    rows = np.flatnonzero(np.unpackbits(bits.view(np.uint8), bitorder="little"))
    assert (size, rows.tolist()) == (expected.sum(), np.flatnonzero(expected).tolist())
    assert gene_sizes.tolist() == np.sum(each, axis=1).tolist()
    for old, new, values in zip(before, genes, dataset.values, strict=True) if size else ():
        covered = values[expected]
        if old["negated"]:
            under = covered[covered < old["low"]].max(initial=-np.inf)
            over = covered[covered > old["high"]].min(initial=np.inf)
            inside = (values > under) & (values < over)
            assert (holds(new, values) == ~inside & (~np.isnan(values) | holds(old, values))).all()
        else:
            assert (new["low"], new["high"]) == (covered.min(), covered.max())
        levels = index.levels[new["first"] : new["stop"]]
        assert set(levels) == set(values[(values >= new["low"]) & (values <= new["high"])])


def test_a_negation_at_one_end_has_the_key_of_its_mirror_image():
    index = build_index(naive.table(x=[1, 2, 3, 4, 5]))
    genes = np.zeros(4, GENE)
    genes[["low", "high", "negated"]] = [(1, 2, True), (3, 5, False), (2, 2, True), (1, 2, False)]
    negated, mirror, *others = (key_of(index, gene) for gene in genes)
    assert negated == mirror
    assert len({negated, *others}) == 3
