"""Hold-outs, folds and shares of a dataset, and the rows that they keep together."""
