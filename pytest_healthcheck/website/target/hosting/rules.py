"""Redirects, rewrites and headers, in the form that every host's syntax is compiled to."""

import re
from typing import Literal
from urllib.parse import unquote

from msgspec import Struct

HeaderAction = Literal["set", "default", "append", "merge", "unset"]

GONE = 410
"""The status of a page that was removed on purpose. Its rule needs no target."""

_PLACEHOLDER = re.compile(r"\{(/?)(\w+)\}")
# PCRE and JavaScript name a group without the P.
_NAMED_GROUP = re.compile(r"\(\?<(?=\w)")


class Rule(Struct, frozen=True):
    """A redirect, or with any other status a rewrite."""

    pattern: str
    """A regular expression, which is searched for in the decoded path."""
    target: str
    """``{g}`` inserts the group g, by name or number. ``{/g}`` adds a slash unless it is empty."""
    status: int
    is_forced: bool = False
    """The rule applies even when a file exists at the path."""
    prefix: str = ""
    """The literal start of every matching path, which rules out most of a long list cheaply."""

    def target_of(self, path: str) -> str | None:
        found = _search(self.pattern, path)
        if found is None:
            return None
        groups = {str(n): text for n, text in enumerate((found[0], *found.groups("")))}
        groups |= found.groupdict("")
        url = _PLACEHOLDER.sub(lambda m: groups.get(m[2], "") and m[1] + groups[m[2]], self.target)
        return url if url.startswith(("/", "http:", "https:")) else f"/{url}"


class HeaderRule(Struct, frozen=True):
    pattern: str
    name: str
    value: str = ""
    action: HeaderAction = "set"
    """``append`` adds to what earlier rules have set, ``merge`` does so unless the value is there,
    and ``default`` yields to them. Like ``set``, each replaces the host's default."""

    def applies_to(self, path: str) -> bool:
        return _search(self.pattern, path) is not None


def _search(pattern: str, path: str) -> re.Match[str] | None:
    try:
        return re.search(_NAMED_GROUP.sub("(?P<", pattern), unquote(path))
    except (re.error, OverflowError):
        return None
