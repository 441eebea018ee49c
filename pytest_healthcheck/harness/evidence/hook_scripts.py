"""The repository's own scripts that hooks, settings and MCP servers start."""

import os
import posixpath
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from msgspec import Struct

from pytest_healthcheck.core.evidence import gatherer
from pytest_healthcheck.core.finding import Location
from pytest_healthcheck.core.textfile import FileText, FileUnreadable
from pytest_healthcheck.harness.evidence.paths.locator import Locator
from pytest_healthcheck.harness.evidence.paths.shape import extension
from pytest_healthcheck.harness.files.tree import Tree, join
from pytest_healthcheck.harness.model.harness import PROJECT, Harness, Scope
from pytest_healthcheck.harness.model.hooks import Handler, Hooks
from pytest_healthcheck.harness.model.servers import Servers
from pytest_healthcheck.harness.model.shapes import mismatches
from pytest_healthcheck.harness.text.shell import (
    ShellCommand,
    command_of,
    commands_in,
    from_project_folder,
)
from pytest_healthcheck.harness.text.vocabulary import claude_code

_EXISTENCE_TESTS = ("[", "[[", "test", "if", "command", "which", "Test-Path")
_FOLDER_OPTIONS = ("--directory", "--cwd", "--dir", "--filter", "--prefix", "-C")
_PLUGIN_ROOT = re.compile(r"\$\{?CLAUDE_PLUGIN_ROOT(?::?-[^}]*)?\}?(?=[/\\]|$)")


class Script(Struct, frozen=True):
    path: str
    at: Location
    """Where it is started."""
    absence: str = ""
    """Says that it is missing, and where it may have moved. Empty if it exists."""
    text: str = ""
    lacks_run_bit: bool = False
    """It is run directly, but is not executable."""
    has_crlf_shebang: bool = False
    """It is run directly, and the system would look for an interpreter whose name ends in CR."""
    lacks_plugin_root: bool = False
    """A plugin starts it by a relative path, which resolves in the user's project."""


class HookScripts(Struct, frozen=True):
    by_handler: tuple[tuple[Handler, tuple[Script, ...]], ...]
    of_settings: tuple[Script, ...]
    has_command_settings: bool
    """Whether a setting such as ``statusLine`` runs a command."""


class ServerScripts(Struct, frozen=True):
    scripts: tuple[Script, ...]


@gatherer
def find_hook_scripts(harness: Harness, hooks: Hooks, tree: Tree, locator: Locator) -> HookScripts:
    settings = list(_command_settings(harness))
    of_settings = (
        script
        for line, at in settings
        for script in _Finder(tree, locator, PROJECT, at).scripts(commands_in(line))
    )
    by_handler = []
    for handler in hooks.handlers:
        if handler.fields["type"] == "command":
            finder = _Finder(tree, locator, handler.scope, handler.at("command"))
            by_handler.append((handler, tuple(finder.scripts(_commands(handler.fields)))))
    return HookScripts(tuple(by_handler), tuple(of_settings), bool(settings))


@gatherer
def find_server_scripts(servers: Servers, tree: Tree, locator: Locator) -> ServerScripts:
    scripts: list[Script] = []
    for server in servers.all:
        fields = server.config.value
        is_local = not any(mismatches(fields, "server")) and fields.get("type", "stdio") == "stdio"
        if is_local and "cwd" not in fields:
            finder = _Finder(tree, locator, server.scope, server.config.at())
            scripts += finder.scripts(_commands({"args": [], **fields}))
    return ServerScripts(tuple(scripts))


def _commands(fields: Mapping[str, Any]) -> Iterable[ShellCommand]:
    if "args" in fields:
        return [command_of([fields["command"], *fields["args"]])]
    return commands_in(fields["command"])


def _command_settings(harness: Harness) -> Iterator[tuple[str, Location]]:
    for file in harness.settings:
        for key in claude_code("settings", "commands"):
            for keys in ((key,), (key, "command")):
                if isinstance(command := file.get(*keys), str):
                    yield command, file.at(*keys)


class _Finder(Struct, frozen=True):
    tree: Tree
    locator: Locator
    scope: Scope
    at: Location

    @property
    def _project(self) -> str | None:
        """The folder in which commands start. None for a plugin, which runs in any project."""
        is_projects_too = self.at.where == ".mcp.json"
        return None if self.scope.is_plugin and not is_projects_too else ""

    def scripts(self, commands: Iterable[ShellCommand]) -> Iterator[Script]:
        folder, is_optional, has_moved = self._project, False, False
        for command in _unwrapped(commands):
            is_optional = is_optional or command.program in _EXISTENCE_TESTS
            if command.program == "cd":
                folder, has_moved = self._resolve(folder, command.words[-1]), True
            elif any(word.partition("=")[0] in _FOLDER_OPTIONS for word in command.wrappers):
                folder, has_moved = None, True
            word = command.script or next(filter(_is_rooted_script, command.words[1:3]), "")
            if not (extension(word, "source") or _relative(word).startswith((".", "bin/"))):
                continue
            if path := self._resolve(folder, word):
                is_direct = word == command.program and not command.wrappers
                yield from self._inspect(path, is_direct, is_optional)
            elif not has_moved:
                path = self._resolve(self.scope.folder, word)
                if path and self.tree.exists(path) and not self.tree.is_folder(path):
                    yield Script(path, self.at, lacks_plugin_root=True)

    def _resolve(self, folder: str | None, word: str) -> str | None:
        if _PLUGIN_ROOT.match(word):
            folder = self.scope.folder if self.scope.is_plugin else None
        elif _relative(word) != word:
            folder = self._project
        if folder is None or re.search(r"[$~%*<>{}`:@]", _relative(word)):
            return None
        return join(folder, _relative(word).replace("\\", "/"))

    def _inspect(self, path: str, is_direct: bool, is_optional: bool) -> Iterator[Script]:
        # A path in frontmatter may also be meant from the component's package or own folder.
        is_frontmatter = self.at.where.endswith(".md") and not self.scope.is_plugin
        folders = (self.scope.folder, posixpath.dirname(self.at.where)) if is_frontmatter else ()
        candidates = (posixpath.join(folder, path) for folder in ("", *folders))
        if not (found := next(filter(self.tree.exists, candidates), None)):
            if not (is_optional or self.locator.is_absent_by_design(path)):
                yield Script(path, self.at, self.locator.absence(path))
            return
        try:
            file = self.tree.read(found)
        except FileUnreadable:  # A compiled program, for one.
            file = FileText("")
        is_for_windows = os.name == "nt" or found.lower().endswith((".bat", ".cmd", ".exe", ".ps1"))
        is_executed = is_direct and not is_for_windows
        yield Script(
            found,
            self.at,
            text=file.text,
            lacks_run_bit=is_executed and not self.tree.disk_path(found).stat().st_mode & 0o111,
            has_crlf_shebang=is_executed and file.crlf and self._has_crlf_shebang(found),
        )

    def _has_crlf_shebang(self, path: str) -> bool:
        with self.tree.disk_path(path).open("rb") as file:
            line = file.readline(1000)
        return line.startswith(b"#!") and line.endswith(b"\r\n") and b" -S" not in line


def _unwrapped(commands: Iterable[ShellCommand]) -> Iterator[ShellCommand]:
    for command in commands:
        yield from commands_in(command.shell_code) if command.shell_code else [command]


def _relative(word: str) -> str:
    """Rewrite a path that starts at the project's or the plugin's folder as a relative one."""
    root = _PLUGIN_ROOT.match(word)
    return f".{word[root.end() :]}" if root else from_project_folder(word)


def _is_rooted_script(word: str) -> bool:
    return _relative(word) != word and extension(word) in ("py", "js", "mjs", "ts", "sh")
