"""Reading YAML without its surprises.

YAML 1.1 reads `no` as false, `010` as 8 and `5e4` as text, and lets a repeated key win silently.
Here every value stays the text that was typed, and the field that it fills decides what it means.
"""

import re
from pathlib import Path
from typing import Any, ClassVar

import yaml

from qarmine.data.files.text import read_text
from qarmine.errors import InputError

MAX_BYTES = 1_000_000
_NULLS = ("", "~", "null", "Null", "NULL")


class _TextLoader(yaml.SafeLoader):
    yaml_implicit_resolvers: ClassVar = {"<": [("tag:yaml.org,2002:merge", re.compile("<<$"))]}  # type: ignore[misc]

    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        mapping, lines = super().compose_mapping_node(anchor), {}  # type: ignore[var-annotated]
        for key, value in mapping.value:
            if isinstance(value, yaml.ScalarNode) and not value.style and value.value in _NULLS:
                value.tag = "tag:yaml.org,2002:null"
            if isinstance(key, yaml.ScalarNode):
                if key.value in lines:
                    problem = f"the key {key.value!r} repeats that of line {lines[key.value]}"
                    raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
                lines[key.value] = key.start_mark.line + 1
        return mapping


def read_yaml(path: Path) -> Any:
    if path.is_file() and path.stat().st_size > MAX_BYTES:
        raise InputError(
            f"an experiment file is at most {MAX_BYTES:,} bytes", place=path, remedy="is it data?"
        )
    text = re.sub(r"(?<!\w)\xa0", " ", read_text(path))  # no-break spaces, pasted from a web page
    text = re.sub(r"(?<![ \t])[ \t]+$", "", text, flags=re.MULTILINE)
    try:
        return yaml.load(text, _TextLoader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise _explain(error).at(f"{path}: line {line}") from None
    except (yaml.YAMLError, RecursionError, ValueError) as error:
        raise InputError(f"not YAML: {str(error).splitlines()[0]}", place=path) from None


def _explain(error: yaml.MarkedYAMLError) -> InputError:
    problem, context = error.problem or "", error.context or ""
    if r"'\t'" in problem:
        return InputError("YAML allows no tab here", remedy="use spaces")
    if "alias" in problem + context:
        return InputError(
            problem, remedy='a pattern that begins with * needs quotes, as in "*.csv"'
        )
    if "double-quoted" in context and "escape" in problem:
        return InputError(problem, remedy="write paths with / or in single quotes")
    if context and error.context_mark:
        return InputError(f"{problem} ({context} from line {error.context_mark.line + 1})")
    return InputError(problem)
