"""Experiments: the file that describes one, its plan, and its execution."""
