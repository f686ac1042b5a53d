"""What the pages of rules and of statistics share: a frame, a style sheet, and fonts."""

import re
from collections.abc import Callable, Mapping
from typing import Any

_Functions = Mapping[str, Callable[..., Any]]

# Words that run from right to left. Unless isolated, they turn "<= 37" after them into "37 =>".
_LETTER = "[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]"
RIGHT_TO_LEFT = re.compile(f"{_LETTER}(?:[ _\u200c\u200d-]*{_LETTER})*")


def _isolated(text: str) -> object:
    from markupsafe import Markup, escape

    return Markup(RIGHT_TO_LEFT.sub(r"<bdi>\g<0></bdi>", str(escape(text))))


def render(
    package: str,
    template: str,
    *,
    filters: _Functions | None = None,
    tests: _Functions | None = None,
    **values: Any,
) -> str:
    """Fill in a template from a package's `templates` folder, which may extend "base.html".

    Every value is escaped, so users' text stays text.
    """
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.ChoiceLoader([jinja2.PackageLoader(own) for own in (package, __name__)]),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.filters.update(filters or {}, isolated=_isolated)
    environment.tests.update(tests or {})
    return environment.get_template(template).render(values)
