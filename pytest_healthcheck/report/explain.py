"""Explains checks: why they matter, their thresholds, and how to fix what they find."""

import json
import textwrap
import tomllib
from collections.abc import Iterator, Mapping
from functools import cache
from importlib.resources import files

from msgspec import Struct

from pytest_healthcheck.core.configured_check import ConfiguredCheck

_WIDTH = 96

# Only the snippets for other generators are hidden: any generator can run on any server.
_GENERATORS = ("hugo", "astro", "nextjs")
_GENERATOR_OF = {"hugo": "hugo", "astro": "astro", "astro-starlight": "astro", "nextjs": "nextjs"}


class Recipe(Struct, frozen=True):
    steps: tuple[str, ...]
    snippets: Mapping[str, str]
    """By what they apply to: a generator, a server or a kind of file."""


@cache
def recipes() -> dict[str, Recipe]:
    found = {}
    for file in (files(__package__) / "recipes").iterdir():
        for check, table in tomllib.loads(file.read_text("utf-8")).items():
            found[check] = Recipe(tuple(table["steps"]), table.get("snippets", {}))
    return found


def explanation(configured: ConfiguredCheck, stack: str | None) -> Iterator[str]:
    check, recipe = configured.check, recipes().get(configured.check.id)
    yield f"{check.id}: {check.name}"
    yield from _paragraph("Why", check.reason)
    yield from _paragraph("Expected", configured.expected)
    for number, (code, label) in enumerate(check.codes.items()):
        impact = f" ({check.impacts[code]})" if code in check.impacts else ""
        yield from _paragraph("" if number else "Finds", f"{code}{impact}: {label}")
    yield from _paragraph("Fix", check.fix)
    for number, step in enumerate(recipe.steps if recipe else (), 1):
        yield from _paragraph("", f"{number}. {step}")
    generator = _GENERATOR_OF.get(stack or "")
    for name, snippet in recipe.snippets.items() if recipe else ():
        if generator is None or name == generator or name not in _GENERATORS:
            yield f"\n  {name}:"
            yield textwrap.indent(snippet.strip("\n"), " " * 6)
    yield f'\n  Settings, under [checks."{check.id}"]:'
    yield from (f"      {line}" for line in settings_of(configured))
    yield '      # severity = "warn", "fail" or "off"\n'


def settings_of(configured: ConfiguredCheck) -> list[str]:
    """Return the thresholds as lines of TOML. An unset one becomes a comment."""
    return [
        f"# {key} is not set" if value is None else f"{key} = {_toml(value)}"
        for key, value in configured.values.items()
    ]


def _toml(value: object) -> str:
    if isinstance(value, Mapping):
        return "{ " + ", ".join(f"{_toml(k)} = {_toml(v)}" for k, v in value.items()) + " }"
    return json.dumps(value, ensure_ascii=False, default=str)


def _paragraph(label: str, text: str) -> list[str]:
    prefix = f"  {f'{label}:' if label else '':<10}"
    indent = " " * (len(prefix) + (0 if label else 3))
    return textwrap.wrap(
        text, _WIDTH, initial_indent=prefix, subsequent_indent=indent, break_on_hyphens=False
    )
