"""The two halves of NIGAR's distance between rules, which also measures a set's diversity."""

from qarmine.core.compile import inline


@inline
def interval_distance(
    low: float, high: float, other_low: float, other_high: float, same_sign: bool
) -> float:
    """Compare two conditions on one column: 0 for nested intervals of one sign, 1 for disjoint."""
    common = min(high, other_high) - max(low, other_low)
    shorter = min(high - low, other_high - other_low)
    overlap = 0.0 if common < 0 else common / shorter if common < shorter else 1.0
    return 1 - overlap if same_sign else overlap


@inline
def cover_distance(n_common: int, n_rows: int, other_n_rows: int) -> float:
    """Give the share of the smaller cover that lies outside the larger; 1 if one is empty."""
    smaller = min(n_rows, other_n_rows)
    return 1 - n_common / smaller if smaller else 1.0
