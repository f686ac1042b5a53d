"""Tables that are too long to hold, and are read in blocks.

A first pass keeps a sample of the rows (`sample`), and each column's few cells that could change
how it is read (`witnesses`). The usual readers then settle kinds and labels from those, as they
would from the whole table. Each later pass reads blocks in just that way (`table`).
"""
