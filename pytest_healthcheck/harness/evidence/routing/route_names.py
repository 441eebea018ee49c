"""Finds the names of agents and skills in a route, which may be a chain of names or prose."""

import re
from collections.abc import Iterator
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from pytest_healthcheck.harness.text.english import phrases, word_lists
from pytest_healthcheck.harness.text.vocabulary import claude_code

Kind = Literal["agent", "skill", ""]

_NAME = r"[A-Za-z][A-Za-z0-9]*(?:[-_:]+[A-Za-z0-9]+)*"
_PARENTHETICAL = re.compile(r"\([^()]*\)|\[[^\[\]]*\]|<[^<>]*>|\{[^{}]*\}|\"[^\"]*\"|(?<!\S)#.*")
_SLASHED = re.compile(rf"(?<![^\s`(>→])/({_NAME})(?![\w/*:<{{\[-]|\.\w)")
_ARROW = re.compile(r"-+>|=>|→|⇒")
_SEPARATOR = re.compile(r"[,;+&∥‖|·—–]|\.(?!\w)|\s[/-]\s|\b(?<!-)(?:then|or|and)(?!-)\b")
_STEP = re.compile(
    rf"""(?P<verb>(?:delegate|route|escalate|hand(?:\ off)?|send|fall\ back)\ to[ ]
           |spawn\ |invoke\ )?
         (?:use\ |run\ |call\ |load\ )?(?:the\ )?
         (?P<mark>`?@?)(?:(?<=@)agent-)?(?P<name>{_NAME})`?
         (?:\ (?P<noun>agent|subagent|skill))?
         (?P<rest>\ .*)?""",
    re.VERBOSE | re.IGNORECASE,
)
_ROLE_NOUN = re.compile(r"[a-z]{3,}(?:er|or|ist|yst|tect)")
_TITLE = re.compile(r"(?:[A-Z][\w-]* ){1,3}[A-Z][a-z]+(?:er|or|ist|yst|tect)")


class RouteName(Struct, frozen=True):
    text: str
    kind: Kind
    """Empty if the route does not say which."""
    slashed: bool = False
    may_be_step: bool = False
    """A plain word in a chain, which may be a step rather than a name: "triage -> reviewer"."""

    def __str__(self) -> str:
        return f"/{self.text}" if self.slashed else self.text


def slug(name: str) -> str:
    return re.sub(r"[\s_]+", "-", name.strip().casefold())


BUILT_IN = frozenset(
    (
        *map(slug, claude_code("agents", "built-in")),
        *claude_code("commands", "built-in"),
        *claude_code("commands", "bundled-skills"),
    )
)


def names_in(route: str, kind: Kind, terse: bool) -> Iterator[RouteName]:
    """Find a route's names. If ``terse``, a single lower-case word counts as a name."""
    route = _PARENTHETICAL.sub(" ", route)
    for name in _SLASHED.findall(route):
        yield RouteName(name, "skill", slashed=True)
    links = _ARROW.split(route)
    for link in links:
        steps = [" ".join(step.split()) for step in _SEPARATOR.split(link) if step.strip()]
        only_names = all(" " not in step for step in steps)
        for step in steps:
            found = _name(step, kind, terse and only_names)
            if found and slug(found.text) not in phrases(word_lists("routing")["not-names"]):
                is_plain = step == found.text and step.isalpha() and not _ROLE_NOUN.fullmatch(step)
                yield replace(found, may_be_step=is_plain and len(links) > 1)


def _name(step: str, kind: Kind, terse: bool) -> RouteName | None:
    if kind == "agent" and _TITLE.fullmatch(step):
        return RouteName(step, kind)
    if not (match := _STEP.fullmatch(step)):
        return None
    name, noun = match["name"], (match["noun"] or "").lower().removeprefix("sub")
    if name.startswith("mcp__") or (match["mark"] == "`" and f"`{name}`" not in step):
        return None
    looks_like_name = bool(match["mark"] or "-" in name or _ROLE_NOUN.fullmatch(name))
    if match["rest"]:
        is_name = looks_like_name and bool(noun or match["verb"] or (kind and match["mark"]))
    else:
        is_name = looks_like_name or (
            name.islower() and (bool(match["verb"]) or (terse and not noun))
        )
    return (
        RouteName(name, "agent" if noun == "agent" else "skill" if noun else kind)
        if is_name
        else None
    )
