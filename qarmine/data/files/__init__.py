"""From a file or a pipe to its bytes, and from those to text."""
