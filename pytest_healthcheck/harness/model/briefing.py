"""Everything that an agent is told, with the scope in which each file applies."""

import posixpath
from collections.abc import Iterator, Sequence
from typing import Literal

from msgspec import Struct

from pytest_healthcheck.core.evidence import gatherer
from pytest_healthcheck.harness.files.inventory import Inventory
from pytest_healthcheck.harness.files.tree import Tree
from pytest_healthcheck.harness.markdown.document import Document
from pytest_healthcheck.harness.model.harness import Command, Harness, RuleFile, Skill, Subagent
from pytest_healthcheck.harness.model.imports import with_imports
from pytest_healthcheck.harness.text.vocabulary import path_words

Role = Literal["memory", "import", "rule", "skill", "command", "agent"]

_RULES = ".claude/rules"
_MEMORY_NAMES = ("CLAUDE.md", "CLAUDE.local.md", "AGENTS.md")


class InstructionFile(Struct, frozen=True):
    document: Document
    role: Role
    folder: str = ""
    """The part of the project that it is about. Empty for the root."""
    patterns: tuple[str, ...] = ()
    """A rule's ``paths``, relative to the folder."""
    is_for_other_agents: bool = False
    """An AGENTS.md that Claude Code does not load, because a CLAUDE.md is beside it."""
    is_in_plugin: bool = False

    @property
    def is_memory(self) -> bool:
        return self.role in ("memory", "import")

    @property
    def is_guidance(self) -> bool:
        """It loads by itself, where a skill, command or agent has to be invoked."""
        return self.is_memory or self.role == "rule"

    @property
    def globs(self) -> tuple[str, ...]:
        """The files for which it applies. With none, it applies everywhere."""
        if not self.folder:
            return self.patterns
        return tuple(f"{self.folder}/{pattern}" for pattern in self.patterns or ("**",))

    @property
    def folders(self) -> tuple[str, ...]:
        """Its folder and those above it, nearest first."""
        parts = self.folder.split("/") if self.folder else []
        return tuple("/".join(parts[:depth]) for depth in range(len(parts), -1, -1))


class Briefing(Struct, frozen=True):
    files: tuple[InstructionFile, ...]
    """Each document once, starting with the root instructions."""

    @property
    def documents(self) -> tuple[Document, ...]:
        return tuple(file.document for file in self.files)

    @property
    def guidance(self) -> tuple[InstructionFile, ...]:
        """The instructions and rules that Claude Code loads, nested and local ones included."""
        return tuple(f for f in self.files if f.is_guidance and not f.is_for_other_agents)


@gatherer
def read_briefing(harness: Harness, tree: Tree, inventory: Inventory) -> Briefing:
    by_real_path: dict[str, InstructionFile] = {}
    for file in _files(harness, tree, inventory):
        by_real_path.setdefault(tree.real(file.document.path), file)
    return Briefing(tuple(by_real_path.values()))


def _files(harness: Harness, tree: Tree, inventory: Inventory) -> Iterator[InstructionFile]:
    for document in harness.instructions:
        yield InstructionFile(document, "memory" if document in harness.memory else "import")
    nested = (path[:-1] for path in inventory.ending_in(_RULES) if _is_own(_project_of(path)))
    for folder in (_RULES, *nested):
        for document in tree.markdown_in(folder):
            yield InstructionFile(document, "rule", _project_of(folder), RuleFile(document).paths)
    for path in (path for name in _MEMORY_NAMES for path in inventory.named(name)):
        folder, name = posixpath.split(path)
        if name not in _MEMORY_NAMES or not _is_own(folder):
            continue
        is_shadowed = name == "AGENTS.md" and tree.exists(posixpath.join(folder, "CLAUDE.md"))
        folder = f"/{folder}".removesuffix("/.claude")[1:]
        for document in with_imports(tree, [path]):
            role: Role = "memory" if document.path == path else "import"
            yield InstructionFile(document, role, folder, is_for_other_agents=is_shadowed)
    parts: dict[Role, Sequence[Skill | Command | Subagent]]
    parts = {"skill": harness.skills, "command": harness.commands, "agent": harness.agents}
    for role, of_role in parts.items():
        for part in of_role:
            scope = part.scope
            yield InstructionFile(part.document, role, scope.folder, is_in_plugin=scope.is_plugin)


def _project_of(path: str) -> str:
    """Return the folder that holds the .claude folder of a path."""
    folder, separator, _ = path.partition("/.claude/")
    return folder if separator else ""


def _is_own(folder: str) -> bool:
    """Whether instructions here are about this project: not a template, fixture or skill's."""
    parts = folder.removesuffix(".claude").split("/")
    foreign = path_words("names", "copy-folders", "vendor-folders")
    return foreign.isdisjoint(parts) and not any(part.startswith(".") for part in parts)
