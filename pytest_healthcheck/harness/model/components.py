"""Finds the skills, commands and agents of the project, its packages and its plugins."""

import posixpath
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import TypeVar

from msgspec import Struct

from pytest_healthcheck.core.evidence import gatherer
from pytest_healthcheck.harness.files.gitignore import GitIgnore
from pytest_healthcheck.harness.files.inventory import Inventory
from pytest_healthcheck.harness.files.tree import NEVER_WALKED, Tree
from pytest_healthcheck.harness.markdown.document import Document
from pytest_healthcheck.harness.model.harness import Command, Scope, Skill, Subagent
from pytest_healthcheck.harness.model.packages import folders_with
from pytest_healthcheck.harness.model.plugins import Plugin, Plugins
from pytest_healthcheck.harness.text.vocabulary import claude_code, path_words

_GIVES_A_ROLE = re.compile(r"^\W*You are\b", re.MULTILINE)

Component = TypeVar("Component", Skill, Command, Subagent)


class Components(Struct, frozen=True):
    skills: tuple[Skill, ...]
    commands: tuple[Command, ...]
    agents: tuple[Subagent, ...]


@gatherer
def find_components(
    tree: Tree, ignore: GitIgnore, inventory: Inventory, published: Plugins
) -> Components:
    skills: list[Skill] = []
    commands: list[Command] = []
    agents: list[Subagent] = []
    for package in folders_with(".claude", tree, inventory):
        home, scope = posixpath.join(package, ".claude"), Scope(package)
        if package and ignore.ignores(f"{home}/"):
            continue
        skills += _skills_in(f"{home}/skills", scope, tree, ignore)
        commands += (Command(file, scope) for file in tree.markdown_in(f"{home}/commands"))
        agents += (Subagent(file, scope) for file in _agents_in(f"{home}/agents", tree))
    for plugin in published.plugins:
        scope = Scope(plugin.folder, is_plugin=True)
        skills += _plugin_skills(plugin, scope, tree, ignore)
        for path in plugin.paths("commands"):
            commands += (Command(file, scope) for file in _documents_at(path, tree))
        for path in plugin.paths("agents"):
            agents += (Subagent(file, scope) for file in _agents_in(path, tree))
    return Components(_distinct(skills, tree), _distinct(commands, tree), _distinct(agents, tree))


def _distinct(components: Iterable[Component], tree: Tree) -> tuple[Component, ...]:
    """Drop a package's or plugin's link to a file that is already listed."""
    kept, seen = [], set()
    for component in components:
        real = tree.real(component.document.path)
        if component.scope == Scope() or real not in seen:
            kept.append(component)
        seen.add(real)
    return tuple(kept)


def _skills_in(parent: str, scope: Scope, tree: Tree, ignore: GitIgnore) -> Iterator[Skill]:
    for name, entry in tree.entries(parent).items():
        folder = posixpath.join(parent, name)
        if name.startswith((".", "_")) or name in NEVER_WALKED or ignore.ignores(f"{folder}/"):
            continue
        if tree.is_folder(folder):
            yield _skill(folder, scope, tree)
        elif entry.is_symlink() and not tree.exists(folder):
            yield Skill(folder, tree.document(folder), (), scope)


def _skill(folder: str, scope: Scope, tree: Tree) -> Skill:
    entries = tuple(tree.entries(folder))
    document = next(iter(tree.unlisted(folder)), tree.document(posixpath.join(folder, "SKILL.md")))
    files = () if "SKILL.md" in entries else tree.files(folder)
    nested = sorted(path for path in files if path.endswith("/SKILL.md"))
    return Skill(folder, document, entries, scope, tuple(nested))


def _plugin_skills(plugin: Plugin, scope: Scope, tree: Tree, ignore: GitIgnore) -> list[Skill]:
    paths = [path for path in plugin.paths("skills") if tree.is_folder(path)]
    if not paths and "SKILL.md" in tree.entries(plugin.folder):
        paths = [plugin.folder]
    found: list[Skill] = []
    for path in paths:
        is_skill = "SKILL.md" in tree.entries(path)
        found += [_skill(path, scope, tree)] if is_skill else _skills_in(path, scope, tree, ignore)
    loaded = {skill.document.path for skill in found}
    # A plugin may keep shared files beside its skills, or group the skills that it declares.
    return [
        skill
        for skill in found
        if "skill.md" in map(str.lower, skill.entries)
        or (skill.nested and loaded.isdisjoint(skill.nested))
    ]


def _documents_at(path: str, tree: Tree) -> Sequence[Document]:
    if path and tree.is_folder(path):
        return tree.markdown_in(path)
    return [tree.document(path)] if path.endswith(".md") and tree.exists(path) else []


def _agents_in(path: str, tree: Tree) -> Iterator[Document]:
    """Return the agents, without the documentation files among them."""
    documents = _documents_at(path, tree)
    agent_folders = {document.folder for document in documents if _is_declared(document)}
    for document in documents:
        # If agents are declared elsewhere, a subfolder without any holds reference material.
        is_apart = bool(agent_folders) and document.folder not in {path, *agent_folders}
        is_notes = (
            is_apart and _lacks_agent_keys(document) and not _GIVES_A_ROLE.search(document.text)
        )
        if _is_declared(document) or not (is_notes or _is_named_as_documentation(document, path)):
            yield document


def _lacks_agent_keys(document: Document) -> bool:
    """Whether it has no frontmatter, or one with none of an agent's keys."""
    head = document.frontmatter
    has_keys = any(map(head.is_set, claude_code("frontmatter", "agent")))
    return not document.unreadable and (head.state == "absent" or (head.loads and not has_keys))


def _is_declared(document: Document) -> bool:
    return bool(document.frontmatter.text("name") or document.frontmatter.text("description"))


def _is_named_as_documentation(document: Document, parent: str) -> bool:
    *folders, stem = document.path.removeprefix(parent).removesuffix(".md").split("/")
    names = path_words("names", "documentation")
    is_documentation = any(
        name.startswith("_") or name.lower() in names for name in (*folders, stem)
    )
    return is_documentation or stem.isupper()
