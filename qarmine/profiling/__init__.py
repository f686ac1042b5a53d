"""What a table is like: its suspect columns, its structure, and how its rows depend on others."""
