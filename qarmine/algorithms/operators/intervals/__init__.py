"""Interval rules with one consequent, as the three methods of the thesis evolve them."""
