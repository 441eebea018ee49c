"""The parsed model of a harness, which the checks judge."""

from collections.abc import Iterable

from pytest_healthcheck.core.errors import Skip
from pytest_healthcheck.core.record import record
from pytest_healthcheck.harness.gather.document import Document
from pytest_healthcheck.harness.gather.jsonfile import JsonFile

SETTINGS = ".claude/settings.json"
LOCAL_SETTINGS = ".claude/settings.local.json"


@record
class Rule:
    document: Document

    @property
    def paths(self) -> tuple[str, ...]:
        """The globs of the files for which it loads. Without any, it always does."""
        return self.document.frontmatter.values("paths")


@record
class Skill:
    folder: str
    document: Document
    """Its SKILL.md, which may be missing or unreadable."""
    entries: tuple[str, ...]
    """The names directly in the folder."""

    @property
    def name(self) -> str:
        return self.folder.rpartition("/")[2]

    @property
    def names(self) -> frozenset[str]:
        """What may call it: its folder's name, and that in its frontmatter."""
        return frozenset({self.name, self.document.frontmatter.text("name") or self.name})


@record
class Command:
    document: Document

    @property
    def name(self) -> str:
        return self.document.file_name.removesuffix(".md")

    @property
    def names(self) -> frozenset[str]:
        """What may call it: ``build``, and ``ci:build`` if it stands in the folder ci."""
        nested = self.document.path.removeprefix(".claude/commands/").removesuffix(".md")
        return frozenset({self.name, nested.replace("/", ":")})


@record
class Agent:
    document: Document

    @property
    def name(self) -> str:
        """Its identity, whatever its file is called. Empty if it has none."""
        return self.document.frontmatter.text("name")


@record
class Harness:
    memory: tuple[Document, ...]
    """CLAUDE.md and .claude/CLAUDE.md, or AGENTS.md in their place."""
    instructions: tuple[Document, ...]
    """The memory files, then what they import."""
    rules: tuple[Rule, ...]
    skills: tuple[Skill, ...]
    commands: tuple[Command, ...]
    agents: tuple[Agent, ...]
    settings: tuple[JsonFile, ...]
    """settings.json, then settings.local.json, where they exist."""
    mcp: JsonFile | None
    wiki: tuple[Document, ...]
    """The Markdown files in Docs/. Read only where conventions apply."""
    wiki_layout: bool
    conventions: bool
    """The wiki layout shows, or the settings apply its conventions to every project."""

    @property
    def shared_settings(self) -> JsonFile | None:
        return next((file for file in self.settings if file.path == SETTINGS), None)

    @property
    def plugins(self) -> tuple[str, ...]:
        """The enabled plugins, which may supply agents, skills and commands that we cannot see."""
        enabled: dict[str, object] = {}
        for file in self.settings:
            if isinstance(table := file.get("enabledPlugins"), dict):
                enabled.update(table)
        return tuple(name for name, is_on in enabled.items() if is_on)

    @property
    def guidance(self) -> tuple[Document, ...]:
        """Instructions and rules, each once."""
        return tuple(dict.fromkeys((*self.instructions, *documents_of(self.rules))))

    @property
    def extensions(self) -> tuple[Document, ...]:
        """The files of skills, commands and agents."""
        return documents_of((*self.skills, *self.commands, *self.agents))

    def require_conventions(self) -> None:
        """Skip the calling check where conventions do not apply."""
        if not self.conventions:
            raise Skip("a convention of the wiki layout, which this project does not use")


def documents_of(parts: Iterable[Rule | Skill | Command | Agent]) -> tuple[Document, ...]:
    return tuple(part.document for part in parts)
