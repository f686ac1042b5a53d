"""Tables of delimited text, as spreadsheets and scripts save them."""

from qarmine.data.readers.delimited.table import read_delimited

__all__ = ["read_delimited"]
