"""The compiled core: row index, covers, counts, measures and random numbers."""
