"""The miners, one to a file, with the operators that they share and their registry."""
