"""Notes as a colleague can use them. Advice on options and on the search stays in the terminal."""

import re
from collections.abc import Iterable, Iterator

_ADVICE = re.compile(r"[;:] [^;:]*(?:(?<!\S)--\w|`|JSON|score them|drop them).*")
_OF_THE_DATA = re.compile(  # the notes of a search that are kept
    r"left out |no rules: |rows are not |no (row|basket) has |the rules(' own| answered| were)"
    r"|.*(cannot be compared|so drop them|in column .*|selects no row .*)$"
)
_PLAINLY = {
    r"^rows are not independent: (.*); the tests .*": (
        r"some rows resemble each other, as \1. That makes them weaker evidence, which the figures "
        "allow for"
    ),
    r"^no rules: .*(\b(min|max)_|these settings).*": "no rule met the limits set for the search",
    r"^no rules: ": "",
    r"^left out (.*), which is an identifier": r"the column \1 is left out, as it only names rows",
    r"^the rules were mined from (the .*|these rows)[;,].*": r"the rules were found in \1",
    r"is a monotone copy of": "rises or falls in step with",
    r"are each a monotone copy of": "each rise or fall in step with",
    r" \(rank correlation [^)]*\)": "",
}


def plainly(text: str) -> str:
    """Reword a note or a fact.

    >>> plainly("column 'age' mixes numbers with text; --missing names text for no value")
    "column 'age' mixes numbers with text"
    """
    for pattern, plain in _PLAINLY.items():
        text = re.sub(pattern, plain, text)
    return _ADVICE.sub("", text)


def remarks_on(of_table: Iterable[str], of_search: Iterable[str]) -> Iterator[str]:
    return map(plainly, [*of_table, *filter(_OF_THE_DATA.match, of_search)])
