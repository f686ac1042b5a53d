"""A logistic regression of some classes on a few rules. No search decides by it."""

import numpy as np

_MOST_STEPS = 100


def patterns_of(holds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Merge the rows on which the same rules hold, given as (rules, rows).

    Returns the groups' features, a 1 and then a mark for each rule, and each row's group.
    """
    bits, numbers = 1 << np.arange(len(holds)), np.zeros(holds.shape[1], np.int64)
    for bit, rows in zip(bits, holds, strict=True):
        numbers += bit * rows
    patterns, groups = np.unique(numbers, return_inverse=True)
    return np.column_stack([np.ones(len(patterns)), patterns[:, None] & bits > 0]), groups


def log_rates(scores: np.ndarray) -> np.ndarray:
    """Turn the scores of some classes, (rows, classes), into the logs of their chances."""
    scores = scores - scores.max(axis=1, keepdims=True)
    return scores - np.log(np.exp(scores).sum(axis=1, keepdims=True))


def fit_classes(features: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Find the likeliest weights, (1 + rules, classes), under a unit normal prior on the rules'.

    `counts` has each group's rows of each class, and no class is empty. The method is Newton's.
    """
    weights, sizes = np.zeros((features.shape[1], counts.shape[1])), counts.sum(axis=1)[:, None]
    weights[0], n_classes = np.log(counts.sum(axis=0) / counts.sum()), counts.shape[1]
    # Two classes have one weight between them, the difference of two.
    penalty = np.full(weights.shape, 2.0 if n_classes == 2 else 1.0)
    penalty[0] = 0

    def loss(own: np.ndarray) -> float:
        return float((penalty * own**2).sum() / 2 - (counts * log_rates(features @ own)).sum())

    for _ in range(_MOST_STEPS):
        rates = np.exp(log_rates(features @ weights))
        slope = features.T @ (sizes * rates - counts) + penalty * weights
        both = (features[:, :, None] * rates[:, None]).reshape(len(rates), -1)
        curvature = np.diag(penalty.ravel()) - both.T @ (sizes * both)
        curvature[:n_classes, :n_classes] += 1  # adding to every class's intercept changes nothing
        for own, of_class in enumerate(rates.T):
            curvature[own::n_classes, own::n_classes] += features.T * of_class @ (sizes * features)
        step = np.linalg.solve(curvature, slope.ravel()).reshape(weights.shape)
        while loss(weights - step) > loss(weights):
            step /= 2
        weights -= step
        if np.abs(step).max() < 1e-8:
            break
    return weights
