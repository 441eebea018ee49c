"""What Claude Code loads into every session, before the first request."""

from collections.abc import Iterator

from msgspec import Struct

from pytest_healthcheck.core.evidence import gatherer
from pytest_healthcheck.harness.files.tree import Tree
from pytest_healthcheck.harness.markdown.document import Document
from pytest_healthcheck.harness.model.harness import (
    PROJECT,
    Command,
    Harness,
    Scope,
    Skill,
    is_user_only,
)
from pytest_healthcheck.harness.model.imports import MAX_HOPS, imported_files
from pytest_healthcheck.harness.text.vocabulary import claude_code


class ContextPart(Struct, frozen=True):
    name: str
    characters: int
    lines: int = 0


class SessionContext(Struct, frozen=True):
    documents: tuple[Document, ...]
    by_scope: dict[Scope, list[ContextPart]]
    """For the project, and for each plugin, which is installed on its own."""


@gatherer
def measure_context(harness: Harness, tree: Tree) -> SessionContext:
    unscoped = [rule.document for rule in harness.rules if not rule.paths]
    documents = _with_all_imports([*harness.memory, *unscoped], tree)
    by_scope = {PROJECT: [ContextPart(d.path, len(d.text), d.line_count) for d in documents]}
    totals: dict[tuple[Scope, str], int] = {}
    for scope, kind, characters in _descriptions(harness):
        # A package's own .claude/ loads only when the model works in that package.
        if scope == PROJECT or scope.is_plugin:
            totals[scope, kind] = totals.get((scope, kind), 0) + characters
    for (scope, kind), characters in totals.items():
        by_scope.setdefault(scope, []).append(ContextPart(f"{kind} descriptions", characters))
    return SessionContext(tuple(documents), {s: parts for s, parts in by_scope.items() if parts})


def _with_all_imports(documents: list[Document], tree: Tree) -> list[Document]:
    """Follow imports of every kind: ``@package.json`` takes up context as prose does."""
    found = {tree.real(document.path): document for document in documents}
    for _ in range(MAX_HOPS):
        paths = {tree.real(path): path for file in documents for path in _imported(file, tree)}
        documents = [tree.document(path) for real, path in paths.items() if real not in found]
        found |= {tree.real(document.path): document for document in documents}
    return list(found.values())


def _imported(document: Document, tree: Tree) -> Iterator[str]:
    return imported_files(tree, document) if document.path.endswith(".md") else iter(())


def _descriptions(harness: Harness) -> Iterator[tuple[Scope, str, int]]:
    skills: tuple[Skill | Command, ...] = (*harness.skills, *harness.commands)
    for skill in skills:
        head = skill.document.frontmatter
        if not (is_user_only(skill.document) or head.is_set("paths")):
            length = len(head.text("description") + head.text("when_to_use"))
            yield skill.scope, "skill", min(length, claude_code("frontmatter", "listed-characters"))
    for agent in harness.agents:
        yield agent.scope, "agent", len(agent.document.frontmatter.text("description"))
