"""The plugins and marketplaces that a repository publishes, and where their components are."""

import posixpath
from collections.abc import Iterator
from typing import Any

from msgspec import Struct

from pytest_healthcheck.core.evidence import gatherer
from pytest_healthcheck.harness.files.inventory import Inventory
from pytest_healthcheck.harness.files.jsonfile import JsonFile, JsonValue
from pytest_healthcheck.harness.files.tree import Tree, join
from pytest_healthcheck.harness.model.packages import folders_with
from pytest_healthcheck.harness.text.vocabulary import claude_code

METADATA_FOLDER = ".claude-plugin"

_DEFAULT_PATHS = {
    "agents": "agents",
    "commands": "commands",
    "skills": "skills",
    "hooks": "hooks/hooks.json",
    "mcpServers": ".mcp.json",
}
_REPLACE_THE_DEFAULT = ("agents", "commands")


class DeclaredPath(Struct, frozen=True):
    key: str
    """``skills``, ``agents``, ``source`` and so on."""
    written: JsonValue
    path: str | None
    """From the project's root. None if it leaves the plugin or the marketplace."""


class Plugin(Struct, frozen=True):
    folder: str
    manifest: JsonFile | None
    entries: tuple[JsonValue, ...]
    """The marketplace entries that publish it, which may declare components too."""

    def declared(self, key: str) -> Iterator[JsonValue]:
        """Return each path or inline definition under a key of the manifest or an entry."""
        manifests = [self.manifest.root] if self.manifest else []
        for owner in (*manifests, *self.entries):
            for found in (owner[key], owner["experimental"][key]):
                if found.value is not None:
                    yield from found.items() if isinstance(found.value, list) else [found]

    def declared_paths(self, key: str) -> Iterator[DeclaredPath]:
        for found in self.declared(key):
            # Commands may also be an object: {"name": {"source": "./file.md"}}.
            sources = [item["source"] for item in found.items()] if key == "commands" else []
            for written in (found, *sources):
                if isinstance(written.value, str) and "://" not in written.value:
                    yield DeclaredPath(key, written, _inside(self.folder, written.value))

    def paths(self, key: str) -> list[str]:
        """Return the files and folders that Claude Code reads for one kind of component."""
        paths = [found.path for found in self.declared_paths(key) if found.path is not None]
        if not (key in _REPLACE_THE_DEFAULT and self.manifest and key in self.manifest.data):
            paths.insert(0, posixpath.join(self.folder, _DEFAULT_PATHS[key]))
        return list(dict.fromkeys(paths))


class Marketplace(Struct, frozen=True):
    file: JsonFile
    sources: tuple[DeclaredPath, ...]
    """Those in this repository."""

    @property
    def is_official(self) -> bool:
        return self.file.get("name") in claude_code("plugins", "official-marketplaces")


class Plugins(Struct, frozen=True):
    plugins: tuple[Plugin, ...]
    marketplaces: tuple[Marketplace, ...]


@gatherer
def find_plugins(tree: Tree, inventory: Inventory) -> Plugins:
    marketplaces = []
    entries: dict[str, list[JsonValue]] = {}
    for folder in folders_with(METADATA_FOLDER, tree, inventory):
        if tree.entry(_metadata(folder, "plugin.json")):
            entries.setdefault(folder, [])
        if file := tree.json(_metadata(folder, "marketplace.json")):
            local = [e for e in file.root["plugins"].items() if isinstance(e["source"].value, str)]
            base = file.get("metadata", "pluginRoot")
            sources = [_source(folder, entry["source"], base) for entry in local]
            marketplaces.append(Marketplace(file, tuple(sources)))
            for entry, source in zip(local, sources, strict=True):
                if source.path is not None and tree.is_folder(source.path):
                    entries.setdefault(source.path, []).append(entry)
    plugins = (
        Plugin(folder, tree.json(_metadata(folder, "plugin.json")), tuple(listed))
        for folder, listed in entries.items()
    )
    return Plugins(tuple(plugins), tuple(marketplaces))


def _metadata(folder: str, name: str) -> str:
    return posixpath.join(folder, METADATA_FOLDER, name)


def _source(folder: str, written: JsonValue, plugin_root: Any) -> DeclaredPath:
    text = written.value
    if isinstance(plugin_root, str) and "/" not in text and text != ".":
        text = posixpath.join(".", plugin_root, text)
    is_relative = text == "." or text.startswith("./")
    return DeclaredPath("source", written, _inside(folder, text) if is_relative else None)


def _inside(folder: str, relative: str) -> str | None:
    return None if ".." in relative.split("/") else join(folder, relative)
