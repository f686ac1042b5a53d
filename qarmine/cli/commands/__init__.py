"""A file for each command, with its options. It imports its work when it is called."""
