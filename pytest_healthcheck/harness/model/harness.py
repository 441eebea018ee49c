"""The parsed model of a harness, which the checks judge."""

from collections.abc import Iterable

from msgspec import Struct

from pytest_healthcheck.core.errors import Skip
from pytest_healthcheck.harness.files.jsonfile import JsonFile
from pytest_healthcheck.harness.markdown.document import Document

SETTINGS = ".claude/settings.json"
LOCAL_SETTINGS = ".claude/settings.local.json"


class Scope(Struct, frozen=True):
    """What a component belongs to: the project, a package with its own .claude/, or a plugin."""

    folder: str = ""
    is_plugin: bool = False


PROJECT = Scope()


class RuleFile(Struct, frozen=True):
    document: Document

    @property
    def paths(self) -> tuple[str, ...]:
        """The globs of the files for which it loads. With none, it always loads."""
        return self.document.frontmatter.values("paths")


class Skill(Struct, frozen=True):
    folder: str
    document: Document
    """Its SKILL.md, which may be missing or unreadable."""
    entries: tuple[str, ...]
    """The names directly in the folder."""
    scope: Scope = PROJECT
    nested: tuple[str, ...] = ()
    """If it has no SKILL.md, those in its subfolders, which do not load."""

    @property
    def name(self) -> str:
        return self.folder.rpartition("/")[2]

    @property
    def names(self) -> frozenset[str]:
        """The names that invoke it: the folder's, and the one in its frontmatter."""
        return frozenset({self.name, self.document.frontmatter.text("name") or self.name})


class Command(Struct, frozen=True):
    document: Document
    scope: Scope = PROJECT

    @property
    def name(self) -> str:
        return self.document.file_name.removesuffix(".md")

    @property
    def names(self) -> frozenset[str]:
        """The names that invoke it: ``build``, and ``ci:build`` if it is in the folder ci."""
        nested = self.document.path.split("commands/", 1)[-1].removesuffix(".md")
        return frozenset({self.name, nested.replace("/", ":")})


class Subagent(Struct, frozen=True):
    document: Document
    scope: Scope = PROJECT

    @property
    def name(self) -> str:
        """Its identity, or empty. Only in a plugin does the file's name serve as a default."""
        default = self.document.file_name.removesuffix(".md") if self.scope.is_plugin else ""
        return self.document.frontmatter.text("name") or default


class Harness(Struct, frozen=True):
    memory: tuple[Document, ...]
    """CLAUDE.md and .claude/CLAUDE.md, or AGENTS.md in their place."""
    instructions: tuple[Document, ...]
    """The memory files, then what they import."""
    rules: tuple[RuleFile, ...]
    skills: tuple[Skill, ...]
    """Like commands and agents: the project's, then those of its packages and plugins."""
    commands: tuple[Command, ...]
    agents: tuple[Subagent, ...]
    settings: tuple[JsonFile, ...]
    """settings.json, then settings.local.json, where they exist."""
    mcp: JsonFile | None
    wiki: tuple[Document, ...]
    """The Markdown files in Docs/. Read only where conventions apply."""
    publishes_plugins: bool
    """Its root is a plugin or a marketplace."""
    wiki_layout: bool
    conventions: bool
    """The wiki layout is in use, or the settings apply its conventions to every project."""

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


def documents_of(parts: Iterable[RuleFile | Skill | Command | Subagent]) -> tuple[Document, ...]:
    return tuple(part.document for part in parts)


def is_user_only(skill: Document) -> bool:
    """Whether only the user can invoke a skill or command, and the model never sees it."""
    return skill.frontmatter.text("disable-model-invocation").lower() in ("true", "yes", "on", "1")
