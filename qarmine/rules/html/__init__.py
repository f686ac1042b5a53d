"""Rules for a browser: a page of their own, and a notebook's table."""
