"""Permission rules, and which of them covers which."""

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase

from msgspec import Struct

from pytest_healthcheck.core.evidence import gatherer
from pytest_healthcheck.core.finding import Location
from pytest_healthcheck.harness.files.jsonfile import JsonFile
from pytest_healthcheck.harness.model.harness import Harness
from pytest_healthcheck.harness.text.vocabulary import data

DECISIONS = ("allow", "ask", "deny")

_TOOLS = data("claude_code")["tools"]
_RULE = re.compile(r"([\w*.:-]+)(?:\((.+)\))?", re.DOTALL)


class ToolRule(Struct, frozen=True):
    """``Tool`` or ``Tool(specifier)``."""

    tool: str
    specifier: str = ""
    """Empty for the whole tool."""

    @property
    def family(self) -> str:
        """The tool whose path rules apply to this one."""
        return str(_TOOLS["covered-by"].get(self.tool, self.tool))

    @property
    def is_ignored(self) -> bool:
        """A path rule that Claude Code accepts and never consults."""
        return bool(self.specifier) and self.family != self.tool

    def matches_tool(self, other: "ToolRule") -> bool:
        """Whether it applies to the other rule's tool, whatever the specifier."""
        if self.tool.startswith("mcp__") and self.tool.count("__") == 1:
            return fnmatchcase(other.tool, self.tool) or other.tool.startswith(f"{self.tool}__")
        if other.tool.count("__") == 1 and self.tool == f"{other.tool}__*":
            return True
        return fnmatchcase(other.tool, self.tool) or self.tool == other.family == "Edit"

    def covers(self, other: "ToolRule") -> bool:
        """Whether it matches every call that the other does."""
        if self.is_ignored or not self.matches_tool(other):
            return False
        if not (self.specifier and other.specifier):
            return not self.specifier
        if self.tool in _TOOLS["take-paths"]:
            return _covers_path(self.specifier, other.specifier)
        # `git *` matches `git` alone too.
        patterns = {self.specifier, self.specifier.removesuffix(" *")}
        return any(fnmatchcase(other.specifier, re.sub(r"[?\[]", r"[\g<0>]", p)) for p in patterns)


def parse_rule(text: str) -> ToolRule | None:
    if not (found := _RULE.fullmatch(text.strip())):
        return None
    tool, specifier = _TOOLS["renamed"].get(found[1], found[1]), found[2] or ""
    if tool in _TOOLS["take-commands"] and specifier.endswith(":*"):
        specifier = f"{specifier.removesuffix(':*').rstrip()} *"
    return ToolRule(tool, "" if specifier.strip() in ("*", "domain:*") else specifier)


def _covers_path(outer: str, inner: str) -> bool:
    outer, inner = outer.removeprefix("./"), inner.removeprefix("./")
    if outer == "**":
        return not inner.startswith(("~", "//", ".."))
    if outer.endswith("/**") and "*" not in outer[:-2]:
        return inner.startswith(outer[:-2])
    return outer == inner or ("*" not in inner and "/" not in inner and fnmatchcase(inner, outer))


class Permission(Struct, frozen=True):
    decision: str
    """``allow``, ``ask`` or ``deny``."""
    written: object
    rule: ToolRule | None
    """None if it is malformed."""
    at: Location


class Permissions(Struct, frozen=True):
    entries: tuple[Permission, ...]
    mode: str

    def covering(self, decision: str, wanted: ToolRule) -> Permission | None:
        entries = (entry for entry in self.entries if entry.decision == decision)
        return next((entry for entry in entries if entry.rule and entry.rule.covers(wanted)), None)

    def allows_some(self, wanted: ToolRule) -> bool:
        """Whether an allow rule covers the tool, or some of its uses."""
        rules = (entry.rule for entry in self.entries if entry.decision == "allow" and entry.rule)
        return any(
            rule.covers(wanted)
            or (wanted.covers(rule) and not rule.is_ignored)
            or (rule.matches_tool(wanted) and not (wanted.specifier or rule.is_ignored))
            for rule in rules
        )


@gatherer
def read_permissions(harness: Harness) -> Permissions:
    modes = [file.get("permissions", "defaultMode") for file in harness.settings]
    return Permissions(
        tuple(entry for file in harness.settings for entry in _entries(file)),
        next((mode for mode in reversed(modes) if isinstance(mode, str)), "default"),
    )


def _entries(file: JsonFile) -> Iterator[Permission]:
    for decision in DECISIONS:
        listed = file.get("permissions", decision)
        for index, written in enumerate(listed if isinstance(listed, list) else ()):
            rule = parse_rule(written) if isinstance(written, str) else None
            yield Permission(decision, written, rule, file.at("permissions", decision, index))
