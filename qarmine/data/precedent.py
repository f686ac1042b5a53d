"""The type of `Rule.precedent`: the settled options of the table that a rule was counted on."""

from qarmine.data.options import ReadOptions

Precedent = ReadOptions
