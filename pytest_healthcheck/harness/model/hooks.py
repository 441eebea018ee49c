"""The hooks in settings files, in plugins, and in the frontmatter of skills and agents."""

import re
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any, Literal

from msgspec import Struct

from pytest_healthcheck.core.errors import did_you_mean
from pytest_healthcheck.core.evidence import gatherer
from pytest_healthcheck.core.finding import Location
from pytest_healthcheck.core.opaque import Opaque
from pytest_healthcheck.core.yamltree import Node, YamlList, YamlMapping
from pytest_healthcheck.harness.files.jsonfile import JsonFile
from pytest_healthcheck.harness.files.tree import Tree
from pytest_healthcheck.harness.model.harness import (
    PROJECT,
    Command,
    Harness,
    Scope,
    Skill,
    Subagent,
)
from pytest_healthcheck.harness.model.plugins import Plugins
from pytest_healthcheck.harness.model.shapes import COMMENT_PREFIXES, mismatches
from pytest_healthcheck.harness.text.vocabulary import claude_code

Locate = Callable[..., Location]
"""Returns the location of the value under the given keys."""

Source = Literal["settings", "plugin", "skill", "agent"]


class Matcher(Struct, frozen=True):
    event: str
    pattern: str
    at: Location


class Handler(Struct, frozen=True):
    """A well-formed hook."""

    event: str
    fields: Mapping[str, Any]
    source: Source
    scope: Scope
    at: Locate


class HookProblem(Opaque, Struct, frozen=True):
    subject: str
    message: str
    at: Location
    written: str = ""
    """The faulty entry, which distinguishes it from another of the same event."""


class Hooks(Struct, frozen=True):
    declared: bool
    files: tuple[JsonFile, ...]
    """The plugins' hook files."""
    handlers: tuple[Handler, ...]
    matchers: tuple[Matcher, ...]
    malformed: tuple[HookProblem, ...]
    unknown_names: tuple[HookProblem, ...]


@gatherer
def read_hooks(harness: Harness, published: Plugins, tree: Tree) -> Hooks:
    parser, files = _Parser(), {}
    for settings in harness.settings:
        parser.read(settings.get("hooks"), "settings", PROJECT, partial(settings.at, "hooks"))
    for plugin in published.plugins:
        scope = Scope(plugin.folder, is_plugin=True)
        for inline in plugin.declared("hooks"):
            if isinstance(inline.value, dict):
                parser.read(inline.value, "plugin", scope, inline.at)
        for path in plugin.paths("hooks"):
            if path.endswith(".json") and (file := tree.json(path)):
                files[path] = file
                parser.read(file.get("hooks"), "plugin", scope, partial(file.at, "hooks"))
    # Claude Code ignores the hooks of a plugin's agents.
    agents = [agent for agent in harness.agents if not agent.scope.is_plugin]
    owners: list[Skill | Command | Subagent] = [*harness.skills, *harness.commands, *agents]
    for owner in owners:
        head = owner.document.frontmatter
        if head.loads and head.is_set("hooks") and (node := head.fields.get("hooks")):
            source: Source = "agent" if isinstance(owner, Subagent) else "skill"
            at = partial(_locate, owner.document.path, node)
            parser.read(_to_json(node), source, owner.scope, at)
    return Hooks(
        parser.declared or bool(files),
        tuple(files.values()),
        tuple(parser.handlers),
        tuple(parser.matchers),
        tuple(parser.malformed),
        tuple(parser.unknown_names),
    )


class _Parser:
    def __init__(self) -> None:
        self.declared = False
        self.handlers: list[Handler] = []
        self.matchers: list[Matcher] = []
        self.malformed: list[HookProblem] = []
        self.unknown_names: list[HookProblem] = []

    def read(self, table: Any, source: Source, scope: Scope, at: Locate) -> None:
        self.declared |= table is not None
        if table is None or (table == [] and source != "plugin"):
            return
        if not isinstance(table, dict):
            self._reject("hooks", "is not an object of events", at())
            return
        events = claude_code("hooks", "events")
        for event, groups in table.items():
            subject = f"hooks.{event}"
            if event == "hooks":
                self._reject(subject, "is nested one level too deep", at(event))
            elif event.startswith(COMMENT_PREFIXES):
                continue
            elif event not in events:
                message = f"is not a known event{did_you_mean(event, events)}"
                self.unknown_names.append(HookProblem(subject, message, at(event)))
            elif not isinstance(groups, list):
                self._reject(subject, "is not a list", at(event))
            else:
                for index, group in enumerate(groups):
                    for fields, here in self._group(event, group, partial(at, event, index)):
                        self.handlers.append(Handler(event, fields, source, scope, here))

    def _group(self, event: str, group: Any, at: Locate) -> Iterator[tuple[Any, Locate]]:
        subject = f"hooks.{event}"
        if not (isinstance(group, dict) and isinstance(group.get("hooks"), list)):
            self._reject(subject, 'has an entry without a "hooks" list', at(), group)
            return
        if isinstance(matcher := group.get("matcher"), str):
            self.matchers.append(Matcher(event, matcher, at("matcher")))
        elif matcher is not None:
            self._reject(subject, "has a matcher that is not a string", at(), matcher)
        for key in group.keys() & {"if", "timeout", "async"}:
            message = "is ignored next to the matcher: it belongs in each handler"
            self.unknown_names.append(HookProblem(f"key {key}", message, at(key)))
        for index, fields in enumerate(group["hooks"]):
            if self._is_valid(subject, fields, here := partial(at, "hooks", index)):
                yield fields, here

    def _is_valid(self, subject: str, fields: Any, at: Locate) -> bool:
        found = list(mismatches(fields, "hook"))
        if invalid := next((each for each in found if each.kind == "invalid"), None):
            part = f'whose "{invalid.name}"' if invalid.keys else "that"
            message = f"has a handler {part} {invalid.problem}"
            self._reject(subject, message, at(*invalid.keys), fields)
            return False
        for each in found:
            name = f"key {each.name}" if each.kind == "unknown-key" else f"type {fields['type']}"
            self.unknown_names.append(HookProblem(name, each.problem, at(*each.keys)))
        return all(each.kind == "unknown-key" for each in found)

    def _reject(self, subject: str, message: str, at: Location, entry: object = None) -> None:
        self.malformed.append(HookProblem(subject, message, at, repr(entry)))


def _to_json(node: Node) -> Any:
    if isinstance(node, YamlMapping):
        return {key.text: _to_json(value) for key, value in node.pairs}
    if isinstance(node, YamlList):
        return [_to_json(item) for item in node.items]
    if node.plain and node.text.lower() in ("true", "false"):
        return node.text.lower() == "true"
    if node.plain and re.fullmatch(r"-?\d+(\.\d+)?", node.text):
        return float(node.text)
    return None if node.is_null else node.text


def _locate(path: str, node: Node, *keys: str | int) -> Location:
    for key in keys:
        if isinstance(node, YamlList) and isinstance(key, int):
            node = node.items[key]
        elif isinstance(node, YamlMapping):
            node = node.get(str(key)) or node
    return Location(path, node.line)
