"""Which of the paths that plugins and marketplaces declare are wrong."""

import posixpath
from collections.abc import Iterator

from msgspec import Struct

from pytest_healthcheck.core.evidence import gatherer
from pytest_healthcheck.harness.evidence.paths.locator import Locator
from pytest_healthcheck.harness.files.tree import Tree
from pytest_healthcheck.harness.model.plugins import METADATA_FOLDER, DeclaredPath, Plugin, Plugins
from pytest_healthcheck.harness.text.vocabulary import claude_code


class BadPath(Struct, frozen=True):
    declared: DeclaredPath
    problem: str
    may_be_built: bool = False
    """It is git-ignored or in a submodule, so it may exist where the plugin is published."""


class PluginFiles(Struct, frozen=True):
    bad_paths: tuple[BadPath, ...]
    unloaded: tuple[tuple[str, str], ...]
    """Each component that exists but is not read, with the reason."""


@gatherer
def inspect_plugin_files(published: Plugins, tree: Tree, locator: Locator) -> PluginFiles:
    declared = [source for marketplace in published.marketplaces for source in marketplace.sources]
    for plugin in published.plugins:
        for key in claude_code("plugins", "path-keys"):
            # The manifest's shape already rejects a path that does not start with a dot.
            declared += (p for p in plugin.declared_paths(key) if p.written.value.startswith("."))
    return PluginFiles(
        tuple(bad for path in declared if (bad := _bad_path(path, tree, locator))),
        tuple(found for plugin in published.plugins for found in _unloaded(plugin, tree)),
    )


def _bad_path(declared: DeclaredPath, tree: Tree, locator: Locator) -> BadPath | None:
    path = declared.path
    if path is None:
        return BadPath(declared, "must start with ./ and must not contain ..")
    if not tree.exists(path):
        return BadPath(declared, locator.absence(path), locator.is_absent_by_design(path))
    if declared.key in ("skills", "source") and not tree.is_folder(path):
        return BadPath(declared, "is a file, but must be a folder")
    return None


def _unloaded(plugin: Plugin, tree: Tree) -> Iterator[tuple[str, str]]:
    keys = claude_code("plugins", "path-keys")
    declared = [f"{found.path}/" for key in keys for found in plugin.declared_paths(key)]
    suspects = {
        f"{METADATA_FOLDER}/{name}": f"is inside {METADATA_FOLDER}/, not at the plugin's root"
        for name in (*claude_code("plugins", "components"), "hooks.json")
    }
    if not tree.exists(posixpath.join(plugin.folder, "hooks/hooks.json")):
        suspects["hooks.json"] = "must be at hooks/hooks.json"
    if not plugin.manifest:
        suspects["plugin.json"] = f"must be in {METADATA_FOLDER}/"
    for key in {"agents", "commands"} & set(plugin.manifest.data if plugin.manifest else ()):
        suspects[key] = f'is not read, because the manifest\'s "{key}" replaces it'
    for name in tree.entries(posixpath.join(plugin.folder, "skills")):
        if name.endswith(".md") and not name.removesuffix(".md").isupper():
            suspects[f"skills/{name}"] = "must be a folder with a SKILL.md"
    for name, reason in suspects.items():
        path = posixpath.join(plugin.folder, name)
        if tree.exists(path) and not any(d.startswith(f"{path}/") for d in declared):
            yield path, reason
