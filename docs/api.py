"""The page on Python's interface, made from the docstrings of the names that qarmine exports."""

import inspect
import re
import textwrap
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

import qarmine
from qarmine.data.options import OPTIONS
from qarmine.sklearn import RuleFeatures

PAGE = Path(__file__).parent / "api.md"

_OPENING = """\
# Python interface

This page is made from the docstrings. Every name is imported from `qarmine`, except `RuleFeatures`,
which is in `qarmine.sklearn`. The package is typed, so editors and mypy know them too.
"""
_SECTION = re.compile(r"^(\w[\w ]*)\n-{3,}\n", re.MULTILINE)
_ENTRY = re.compile(r"^(\S.*)((?:\n {4}.*)*)", re.MULTILINE)


def page() -> str:
    named = {name: getattr(qarmine, name) for name in qarmine.__all__ if name != "kit"}
    named["RuleFeatures"] = RuleFeatures
    names = sorted(named, key=lambda name: (name[0].isupper(), name))
    contents = ", ".join(f"[`{name}`](#{name.lower()})" for name in names)
    parts = (part for name in names for part in _described(name, named[name]))
    return "\n\n".join([_OPENING + "\n" + textwrap.fill(contents, 100), *parts]) + "\n"


def _described(name: str, thing: Any) -> Iterator[str]:
    """Yield the paragraphs on a public name, and on each documented member of a class."""
    yield f"## {name}"
    if not (inspect.isclass(thing) or inspect.isfunction(thing)):  # an annotated type
        yield "A number from 0 to 1, as a parameter's type."
        return
    if inspect.isfunction(thing) or name == "RuleFeatures":
        call = textwrap.fill(name + _arguments(thing), 96, subsequent_indent="    ")
        yield f"```text\n{call}\n```"
    yield from _prose(thing.__doc__)
    for own, member in vars(thing).items() if inspect.isclass(thing) else ():
        is_method = inspect.isfunction(member)
        is_offered = is_method or isinstance(member, property | cached_property)
        if is_offered and member.__doc__ and not own.startswith(("_", "set_")):
            yield f"### `{name}.{own}{_arguments(member) if is_method else ''}`"
            yield from _prose(member.__doc__)


def _arguments(function: Any) -> str:
    """Write a function's arguments. Their types are left to the editor."""
    given = inspect.signature(function).parameters.values()
    bare = [own.replace(annotation=own.empty) for own in given if own.name != "self"]
    return str(inspect.Signature(bare))


def _prose(docstring: str | None) -> Iterator[str]:
    """Yield a docstring in NumPy's style as paragraphs of Markdown."""
    opening, *sections = _SECTION.split(inspect.cleandoc(docstring or ""))
    opening, prompt, example = opening.partition(">>> ")
    yield opening.strip()
    if example:
        yield f"```pycon\n{prompt}{example.strip()}\n```"
    for title, text in zip(sections[::2], sections[1::2], strict=True):
        if title == "Examples":
            yield f"```pycon\n{text.strip()}\n```"
        elif title in ("Parameters", "Attributes"):
            entries = dict(_ENTRY.findall(text))
            if entries.keys() >= OPTIONS.keys():
                entries = {own: entries[own] for own in entries if own not in OPTIONS}
                entries["..."] = "The [reading options](data-formats.md#options)."
            rows = (f"| `{names}` | {_cell(meaning)} |" for names, meaning in entries.items())
            yield "\n".join([f"| {title} | |", "|---|---|", *rows])
        elif title == "Returns":
            yield "Returns {}: {}".format(*map(_cell, _ENTRY.findall(text)[0]))
        else:
            yield text.strip()


def _cell(text: str) -> str:
    return " ".join(text.split()).replace("|", r"\|")
