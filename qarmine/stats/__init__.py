"""Statistical tests, tables, figures and the report."""
