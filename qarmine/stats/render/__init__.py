"""A finished report as files, as one page, and as text for the terminal."""
