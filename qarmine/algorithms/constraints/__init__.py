"""Holding any miner to a target, or to the columns that the user names for each side."""
