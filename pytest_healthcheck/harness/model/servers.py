"""The MCP servers of the project and of its plugins."""

from msgspec import Struct

from pytest_healthcheck.core.evidence import gatherer
from pytest_healthcheck.harness.files.jsonfile import JsonFile, JsonValue
from pytest_healthcheck.harness.files.tree import Tree
from pytest_healthcheck.harness.model.harness import Harness, Scope
from pytest_healthcheck.harness.model.plugins import Plugins
from pytest_healthcheck.harness.model.shapes import COMMENT_PREFIXES


class Server(Struct, frozen=True):
    name: str
    config: JsonValue
    scope: Scope


class Servers(Struct, frozen=True):
    files: tuple[JsonFile, ...]
    all: tuple[Server, ...]
    without_table: tuple[JsonFile, ...]
    """Files that load, but lack the "mcpServers" object that they need."""


@gatherer
def read_servers(harness: Harness, published: Plugins, tree: Tree) -> Servers:
    scopes = {harness.mcp.path: Scope()} if harness.mcp else {}
    tables = []
    for plugin in published.plugins:
        scope = Scope(plugin.folder, is_plugin=True)
        scopes |= {path: scope for path in plugin.paths("mcpServers") if path.endswith(".json")}
        tables += [(inline, scope) for inline in plugin.declared("mcpServers")]
    files = tuple(filter(None, map(tree.json, scopes)))
    without_table = []
    for file in files:
        scope = scopes[file.path]
        if isinstance(file.get("mcpServers"), dict):
            tables.append((file.root["mcpServers"], scope))
        elif scope.is_plugin:  # A plugin's file may list its servers at the top level.
            tables.append((file.root, scope))
        elif file.data:
            without_table.append(file)
    servers = (
        Server(str(config.keys[-1]), config, scope)
        for table, scope in tables
        for config in table.items()
        if not _is_placeholder(config, scope)
    )
    return Servers(files, tuple(servers), tuple(without_table))


def _is_placeholder(config: JsonValue, scope: Scope) -> bool:
    """Detect a comment in a project, or a server whose URL a plugin leaves for its user to fill."""
    if scope.is_plugin:
        return config.keys[-1] == "$schema" or config["url"].value == ""
    return str(config.keys[-1]).startswith(COMMENT_PREFIXES) and not isinstance(config.value, dict)
