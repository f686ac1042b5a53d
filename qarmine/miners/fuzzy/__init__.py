"""KEEL's fuzzy miners. They differ only in how they choose the numeric columns' labels."""
