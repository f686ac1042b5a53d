"""The parts of the thesis's methods, whose rules have a gene for every column."""
