"""What the text of a cell means: a number, a date or a label."""
