"""A built folder's ``_redirects`` file, as Netlify, Cloudflare Pages and GitLab Pages read it."""

import re
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote, unquote

from pytest_healthcheck.core.settings import Limits
from pytest_healthcheck.core.textfile import Unreadable, read_text

# A rule with more fields depends on a query, a country or a role, so it matches no plain link.
_RULE = re.compile(
    r"^[ \t]*(/\S*)[ \t]+((?:/|https?:)\S*)(?:[ \t]+(\d{3})!?)?[ \t]*(?:#.*)?$", re.M
)
_PLACEHOLDER = re.compile(r":([A-Za-z]\w*)")
_KEPT = "".join(map(chr, range(0x21, 0x7F)))


class Rule(NamedTuple):
    source: tuple[str, ...]
    """The path's segments."""
    target: str
    status: int


def read_rules(root: Path) -> list[Rule]:
    try:
        text = read_text(root / "_redirects", Limits.file_bytes).text
    except Unreadable:
        return []
    return [
        Rule(_segments(source), target, int(status or 301))
        for source, target, status in _RULE.findall(text)
    ]


def first_match(rules: list[Rule], path: str) -> tuple[str, int] | None:
    """Give the target, with its placeholders filled, and the status."""
    segments = _segments(path)
    for rule in rules:
        if (values := _values(rule.source, segments, path.endswith("/"))) is not None:
            return quote(_filled(rule.target, values), _KEPT), rule.status
    return None


def _segments(path: str) -> tuple[str, ...]:
    return tuple(unquote(path).strip("/").split("/"))


def _values(source: tuple[str, ...], path: tuple[str, ...], slash: bool) -> dict[str, str] | None:
    values: dict[str, str] = {}
    for at, wanted in enumerate(source):
        if wanted.endswith("*"):
            rest = "/".join(path[at:])
            splat = rest.removeprefix(wanted[:-1]) + "/" * (slash and bool(rest))
            return values | {"splat": splat} if rest.startswith(wanted[:-1]) else None
        if at == len(path) or not (wanted == path[at] or wanted.startswith(":")):
            return None
        if wanted.startswith(":"):
            values[wanted[1:]] = path[at]
    return values if len(source) == len(path) else None


def _filled(target: str, values: dict[str, str]) -> str:
    return _PLACEHOLDER.sub(lambda name: values.get(name[1], name[0]), target)
