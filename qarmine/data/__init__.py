"""Tables in memory, the readers of their files, and the catalogue of benchmark datasets."""
