"""Cells that list the options which someone ticked, such as "Bus, Bike"."""

from collections.abc import Sequence

LIST_SEPARATORS = ";|,"  # the likeliest to occur inside an option comes last
_TRIED_LABELS = 2000


def list_separator(labels: Sequence[str]) -> str:
    """Give what separates options if these labels are lists of them, and else "".

    An option comes first in some lists and later in others, unlike the parts of an address.

    >>> list_separator(["Bus, Bike", "Bike", "Bus"]), list_separator(["Rome, Italy", "Pisa, Italy"])
    (',', '')
    """
    labels = labels[:: len(labels) // _TRIED_LABELS + 1]
    text = "\n".join(labels)
    for separator in filter(text.__contains__, LIST_SEPARATORS):
        lists = [[option.strip() for option in label.split(separator)] for label in labels]
        moving = {own[0] for own in lists} & {option for own in lists for option in own[1:]}
        options = [option for own in lists if len(own) > 1 for option in own if option]
        n_moving = sum(option in moving and not option.isdigit() for option in options)
        if len(labels) > 2 and 2 * n_moving >= len(options) >= len(labels) / 2:
            return separator
    return ""


def likeliest_separator(labels: Sequence[str]) -> str:
    """Give the separator of labels that are known to be lists."""
    text = "\n".join(labels)
    return list_separator(labels) or next(filter(text.__contains__, LIST_SEPARATORS), ",")
