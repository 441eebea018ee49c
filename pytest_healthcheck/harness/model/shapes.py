"""Compares a JSON value with one of the shapes in claude_code.toml.

A shape is a JSON type, ``any``, the name of another shape, a list of alternatives of different
types, or a table. A table has a ``type`` or ``extends`` another, and may have:

- for a string, ``pattern`` with a ``hint``, or ``one-of``; for a number, ``above``;
- for a list, ``items``; for an object with free keys, ``values``;
- for an object with fixed keys, ``required`` and ``fields``, which lists the keys of each shape.
  ``open`` accepts other keys. The key that ``chosen-by`` names selects one of the ``cases``.
"""

import re
from collections.abc import Iterator
from difflib import get_close_matches
from typing import Any, Literal

from msgspec import Struct

from pytest_healthcheck.core.errors import did_you_mean
from pytest_healthcheck.harness.files.jsonfile import Keys
from pytest_healthcheck.harness.text.vocabulary import data

COMMENT_PREFIXES = ("_", "$", "//", "#")
"""JSON has no comments, so people write them as keys."""

_SHAPES = data("claude_code")["shapes"]
_TYPES = {"string": str, "boolean": bool, "number": float, "object": dict, "list": list}


class Mismatch(Struct, frozen=True):
    kind: Literal["invalid", "unknown-key", "unknown-value"]
    """An unknown key or value may be valid in a newer Claude Code."""
    keys: Keys
    problem: str
    """Completes a sentence that starts with the value's name. It never quotes the value."""

    @property
    def name(self) -> str:
        """The keys, without list positions, which change when an item is added."""
        return ".".join(key for key in self.keys if isinstance(key, str))


def mismatches(value: Any, shape: Any, keys: Keys = ()) -> Iterator[Mismatch]:
    options = _alternatives(shape)
    rule = next((o for o in options if isinstance(value, _TYPES.get(o["type"], object))), None)
    if rule is None:
        names = (f"{'an' if o['type'] == 'object' else 'a'} {o['type']}" for o in options)
        yield Mismatch("invalid", keys, f"must be {' or '.join(names)}")
    elif "pattern" in rule and not re.fullmatch(rule["pattern"], value):
        yield Mismatch("invalid", keys, rule["hint"])
    elif "above" in rule and value <= rule["above"]:
        yield Mismatch("invalid", keys, f"must be greater than {rule['above']}")
    elif "one-of" in rule and value not in rule["one-of"].split():
        yield _unknown_value(keys, rule["one-of"].split())
    elif "items" in rule:
        for index, item in enumerate(value):
            yield from mismatches(item, rule["items"], (*keys, index))
    elif "values" in rule:
        for key, item in value.items():
            yield from mismatches(item, rule["values"], (*keys, key))
    elif rule.keys() & {"fields", "required", "cases"}:
        yield from _object_mismatches(value, rule, keys)


def _alternatives(shape: Any) -> list[dict[str, Any]]:
    if isinstance(shape, list):
        return [option for item in shape for option in _alternatives(item)]
    if isinstance(shape, str):
        return _alternatives(_SHAPES[shape]) if shape in _SHAPES else [{"type": shape}]
    return [{"type": "object", **shape}]


def _object_mismatches(value: dict[str, Any], rule: Any, keys: Keys) -> Iterator[Mismatch]:
    parts = [_SHAPES[rule["extends"]], rule] if "extends" in rule else [rule]
    if selector := rule.get("chosen-by"):
        case = value.get(selector, rule.get("default-case"))
        if not isinstance(case, str):
            yield Mismatch("invalid", keys, f'has no "{selector}"')
            return
        if case not in rule["cases"]:
            yield _unknown_value((*keys, selector), list(rule["cases"]))
            return
        parts.append(rule["cases"][case])
    fields = {
        key: shape
        for part in parts
        for shape, names in part.get("fields", {}).items()
        for key in names.split()
    }
    for key in (key for part in parts for key in part.get("required", "").split()):
        if key not in value:
            yield Mismatch("invalid", keys, f'has no "{key}"')
    for key, item in value.items():
        if key in fields:
            yield from mismatches(item, fields[key], (*keys, key))
        elif not (rule.get("open") or key == selector or key.startswith(COMMENT_PREFIXES)):
            hint = did_you_mean(key, get_close_matches(key, fields, cutoff=0.7))
            yield Mismatch("unknown-key", (*keys, key), f"is not a known key{hint}")


def _unknown_value(keys: Keys, known: list[str]) -> Mismatch:
    return Mismatch("unknown-value", keys, f"is not one of {', '.join(known)}")
