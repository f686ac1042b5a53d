"""Step 1: choosing the columns, cutting them into bins, and learning what the table is like."""
