"""Step 2: quick, rough looks at many columns, to find where a search is worth it."""
