"""The words and signs of a typed rule."""

import json
import re
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from qarmine.errors import InputError
from qarmine.rules.words import BARE_WORD, KEYWORDS

ARROWS = r"-+>|=+>|[→⇒⟶⟹]"
_CURRENCIES = "¢-¥฿\u20a0-\u20cf"
_TOKEN = re.compile(
    rf"""\s*(?:
      (?P<end>\#.*|$)
    | (?P<arrow>{ARROWS})
    | (?P<sign><=|>=|==|!=|<>|[][(){{}}<>=,;!≤≥≠∈∧¬\u2228\u222a])
    | (?P<quoted>"(?:[^"\\]|\\.)*"|'[^']*'|`[^`]*`|“[^”]*”|\u2018[^’]*’)
    | (?P<word>[−-]?∞|\+∞|−?(?!-+>)(?:{BARE_WORD}|[{_CURRENCIES}])+)
    | (?P<other>.)
    )""",
    re.VERBOSE,
)
_SYNONYMS = {
    "==": "=",
    "<>": "!=",
    "≠": "!=",
    "≤": "<=",
    "≥": ">=",
    "∈": "in",
    "∧": "and",
    "\N{LOGICAL OR}": "or",
    "\N{UNION}": "u",
    "¬": "not",
    "!": "not",
    "then": "->",
    ";": ",",
}
# These are operators when they follow a word, and ordinary words elsewhere.
_SOFT_SIGNS = {"&": "and", "&&": "and", "|": "or", "||": "or", "u": "u"}
_TESTS = ("=", "!=", "<", "<=", ">", ">=", "in", "between", "not")
_AFTER_A_CONDITION = ("and", "or", ",", "->", ")", "end")
# What may follow "is", and whether it says that the cell is blank.
_STATES = {"filled": False} | dict.fromkeys(("missing", "blank", "empty", "null"), True)


class Token(NamedTuple):
    """A word or sign, with its text in the line and the column at which that begins.

    `sign` is its role in the grammar and `word` its use as a name or value; `&` has both.
    """

    sign: str | None
    word: str | None
    source: str
    column: int


class Tokens:
    """A line's tokens, read from left to right. The last has the sign "end"."""

    def __init__(self, line: str, start: int = 0) -> None:
        self._tokens = [_token(match) for match in _TOKEN.finditer(line, start)]
        self._line, self.position = line, 0

    @property
    def next(self) -> Token:
        return self._tokens[self.position]

    def take(self, *signs: str) -> str | None:
        """Pass the next token if it has one of these signs, and return that sign."""
        if (sign := self.next.sign) not in signs:
            return None
        self.position += 1
        return sign

    def expect(self, wanted: str, *signs: str) -> str:
        """Do as `take`, but raise if the sign is another. `wanted` names the signs for the user."""
        if (sign := self.take(*signs)) is None:
            raise self._unexpected(wanted)
        return sign

    def name(self) -> str:
        """Read a column's name, up to any `is missing` or `is high(`."""
        return self.phrase("a column's name", until=self.is_at_state)

    def bound(self) -> str:
        """Read a number or date that ends a condition. It may have commas, as in $1,200."""
        text = self.phrase("a number or date")
        while self._is_at_comma_in_number():
            before = self.position
            self.position += 1
            rest = self.phrase("a number")
            if self.next.sign in _TESTS:  # the comma was an "and", and this a name
                self.position = before
                break
            text += f",{rest}"
        return text

    def _is_at_comma_in_number(self) -> bool:
        at = self.next.column - 1
        return bool(re.fullmatch(r"\d,\d", self._line[at - 1 : at + 2]))

    def is_at_state(self) -> bool:
        """Say whether `is missing`, `is filled` or `is high(` comes next."""
        return self._state() is not None or self._is_at_fuzzy_label()

    def take_option(self) -> tuple[str, str] | None:
        """Pass `travel has Bike`, if that is a whole condition, and give its name and option."""
        start = self.position
        with suppress(InputError):
            name = self.phrase("", until=lambda: self.next.source.lower() == "has")
            if self.next.source.lower() == "has":
                self.position += 1
                option = self.phrase("", until=self.is_at_state)
                if self.next.sign in _AFTER_A_CONDITION:
                    return name, option
        self.position = start
        return None

    def take_fuzzy_label(self) -> str | None:
        """Pass `is high(` and give the label."""
        if not self._is_at_fuzzy_label():
            return None
        self.position += 3
        return self._tokens[self.position - 2].word

    def _is_at_fuzzy_label(self) -> bool:
        if self.position + 3 > len(self._tokens):
            return False
        verb, label, opening = self._tokens[self.position : self.position + 3]
        return verb.source.lower() == "is" and label.word is not None and opening.sign == "("

    def take_state(self) -> bool | None:
        """Pass `is missing` and give True, or `is filled` and give False. Either may have `not`."""
        if (state := self._state()) is None:
            return None
        is_missing, self.position = state
        return is_missing

    def _state(self) -> tuple[bool, int] | None:
        """Look ahead for a state: what it says, and where it ends. Quoted words are never one."""
        if self.next.source.lower() != "is":
            return None
        has_not = self._tokens[self.position + 1].sign == "not"
        at = self.position + 1 + has_not
        is_missing = _STATES.get(self._tokens[at].source.lower())
        if is_missing is None or self._tokens[at + 1].sign not in _AFTER_A_CONDITION:
            return None
        return is_missing != has_not, at + 1

    def phrase(self, wanted: str, until: Callable[[], bool] = lambda: False) -> str:
        """Read a name or value, which may be several words: up to a sign, or `until` is true."""
        words: list[str] = []
        while self.next.word is not None and not (words and (self.next.sign or until())):
            words.append(self.next.word)
            self.position += 1
        if not words:
            raise self._unexpected(wanted)
        return " ".join(words)

    def _unexpected(self, wanted: str) -> InputError:
        found = "the end of the line" if self.next.sign == "end" else repr(self.next.source)
        if self.next.sign == "other":
            found += "; put a name or label with such signs in double quotes, and close them"
        return InputError(f"expected {wanted}, found {found}")


def has_test(text: str) -> bool:
    """Tell a condition from a mere name."""
    tokens = Tokens(text)
    if tokens.take_option():
        return True
    while tokens.next.sign not in ("end", *_TESTS) and not tokens.is_at_state():
        tokens.position += 1
    return tokens.next.sign != "end"


def before_arrow(text: str) -> str:
    """Give the antecedent of a whole rule, and any other text as it is."""
    tokens = Tokens(text)
    while tokens.next.sign not in ("end", "->"):
        tokens.position += 1
    return text[: tokens.next.column - 1]


def _token(match: re.Match[str]) -> Token:
    kind = str(match.lastgroup)
    source, column = match[kind], match.start(kind) + 1
    if kind == "quoted":
        return Token(None, _unquoted(source), source, column)
    if kind == "sign" or source.lower() in KEYWORDS:
        return Token(_SYNONYMS.get(source.lower(), source.lower()), None, source, column)
    if kind == "word":
        word = source.replace("−", "-").replace("∞", "inf")
        return Token(_SOFT_SIGNS.get(source.lower()), word, source, column)
    return Token("->" if kind == "arrow" else kind, None, source, column)


def _unquoted(source: str) -> str:
    try:
        return json.loads(source)
    except ValueError:  # other quotes, or a backslash that is meant as itself
        return source[1:-1]
