"""Tables of noise, and tables with a rule planted among 15 columns, for judging the sieve."""

import naive
import numpy as np

SHAPES = {
    "narrow band": lambda x: (x[3] > 0.613) & (x[3] < 0.661),
    "two bands": lambda x: (abs(x[2] - 0.2) < 0.04) | (abs(x[2] - 0.71) < 0.05),
    "both tails": lambda x: (x[5] < 0.08) | (x[5] > 0.91),
    "two conditions": lambda x: (abs(x[1] - 0.45) < 0.17) & (x[8] > 0.63),
    "three conditions": lambda x: (x[0] < 0.52) & (abs(x[4] - 0.5) < 0.26) & (x[9] > 0.45),
    "either of two": lambda x: ((x[0] < 0.3) & (x[1] > 0.6)) | (x[7] > 0.9),
    "exclusive or": lambda x: (x[6] > 0.5) != (x[11] > 0.5),
    "band exclusive or": lambda x: (abs(x[6] - 0.5) < 0.25) != (x[11] > 0.5),
    "parity of three": lambda x: (x[2] > 0.5) ^ (x[7] > 0.5) ^ (x[12] > 0.5),
}


def planted_table(shape, n_rows, seed):
    """Give a table whose `y` is "yes" on a shape's rows, but for 10% of flips, and the rows."""
    rng = np.random.default_rng(seed)
    uniform = rng.random((14, n_rows))
    planted = SHAPES[shape](uniform)
    scales = [lambda u: 100 * u, lambda u: -np.log1p(-u), lambda u: np.log(u / (1 - u))]
    columns = {f"x{i}": scales[i % 3](u).tolist() for i, u in enumerate(uniform)}
    outcome = np.where(planted != (rng.random(n_rows) < 0.1), "yes", "no").tolist()
    return naive.table(**columns, y=outcome), set(np.flatnonzero(planted).tolist())


def recovered_share(found, dataset, planted):
    """The Jaccard index of the planted rows and those of the confident rules for y = yes."""
    rows = set()
    for rule, confidence in zip(found, found.measures()["confidence"], strict=True):
        outcome = rule.consequent[0]
        if outcome.attribute == "y" and outcome.values == ("yes",) and confidence >= 0.7:
            rows |= naive.rows_of_side(rule.antecedent, dataset)
    return len(rows & planted) / len(rows | planted)


def noise_table(seed, sizes=(20, 50, 200, 1000)):
    """Independent columns: normal, skewed, tied, nominal, or with gaps."""
    rng = np.random.default_rng(seed)
    n = sizes[seed % len(sizes)]
    kinds = [
        lambda: rng.normal(size=n).tolist(),
        lambda: rng.lognormal(sigma=2, size=n).tolist(),
        lambda: rng.poisson(0.7, n).tolist(),
        lambda: rng.choice(list("abcde"), n, p=[0.5, 0.25, 0.15, 0.07, 0.03]).tolist(),
        lambda: [None if value < 0.2 else value for value in rng.random(n).tolist()],
    ]
    chosen = rng.integers(len(kinds), size=rng.integers(2, 16))
    return naive.table(**{f"c{i}": kinds[kind]() for i, kind in enumerate(chosen)})
