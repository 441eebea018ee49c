"""Files that look like configuration for Claude Code, but that it never reads."""

import posixpath
import re
from collections.abc import Iterator

from msgspec import Struct

from pytest_healthcheck.core.evidence import gatherer
from pytest_healthcheck.harness.files.gitignore import GitIgnore
from pytest_healthcheck.harness.files.inventory import Inventory
from pytest_healthcheck.harness.files.tree import Tree
from pytest_healthcheck.harness.model.briefing import Briefing
from pytest_healthcheck.harness.model.harness import Harness
from pytest_healthcheck.harness.model.permissions import Permissions
from pytest_healthcheck.harness.model.plugins import Plugins
from pytest_healthcheck.harness.text.vocabulary import claude_code

_MAY_NAME_A_FILE = re.compile(
    r"package\.json|Makefile|[Jj]ustfile|(?:scripts/)?[^/]+\.sh"
    r"|\.github/workflows/[^/]+|\.claude/hooks/[^/]+"
)


class UnreadFile(Struct, frozen=True):
    path: str
    fix: str
    doubt: str
    """Why it may not be lost configuration after all. Empty if nothing suggests that."""


class UnreadConfig(Struct, frozen=True):
    files: tuple[UnreadFile, ...]
    in_utf16: tuple[str, ...]
    """Claude Code decodes that only in its settings files."""


@gatherer
def find_unread_config(
    harness: Harness,
    briefing: Briefing,
    permissions: Permissions,
    published: Plugins,
    tree: Tree,
    ignore: GitIgnore,
    inventory: Inventory,
) -> UnreadConfig:
    loaded = {
        "hooks": any(file.get("hooks") for file in harness.settings),
        "servers": harness.mcp is not None,
        "settings": bool(harness.settings),
        "read-rules": any(
            entry.decision == "deny" and entry.rule and entry.rule.tool == "Read"
            for entry in permissions.entries
        ),
    }
    in_use = {document.path for document in (*harness.guidance, *harness.extensions)}
    for plugin in published.plugins:
        in_use.update(plugin.paths("hooks"), plugin.paths("mcpServers"))
    manifests = {".mcp.json", *(marketplace.file.path for marketplace in published.marketplaces)}
    manifests.update(plugin.manifest.path for plugin in published.plugins if plugin.manifest)
    stems = {_stem(path) for path in in_use} | {skill.name for skill in harness.skills}
    paths = [path for path in inventory.paths if path.startswith(".claude") and path not in in_use]
    found = list(_links_saved_as_files(tree))
    for rule in claude_code("unread", "files"):
        for path in filter(re.compile(rule["path"]).fullmatch, paths):
            is_configuration = re.search(rule["content"], tree.document(path).text)
            is_readme = _stem(path).startswith("_") or _stem(path).isupper()
            if ignore.ignores(path) or (is_readme and not is_configuration):
                continue
            if not is_configuration:
                if not path.startswith(".claude/skills/"):
                    continue
                doubt = "it has no frontmatter, so it may be a note"
            elif loaded.get(rule["kind"]) if "kind" in rule else _stem(path) in stems:
                doubt = "it may be a copy of configuration that does load"
            else:
                doubt = _mention_of(path, harness, tree, inventory)
            found.append(UnreadFile(path, rule["fix"], doubt))
    # A nested AGENTS.md may be meant for another tool.
    told = {each.path for each in briefing.documents if not each.path.endswith("/AGENTS.md")}
    return UnreadConfig(tuple(found), tuple(sorted(_in_utf16(in_use | manifests | told, tree))))


def _in_utf16(paths: set[str], tree: Tree) -> Iterator[str]:
    for path in paths:
        if tree.document(path).file.encoding.startswith(("utf-16", "utf-32")):
            yield path


def _stem(path: str) -> str:
    return posixpath.splitext(posixpath.basename(path))[0]


def _mention_of(path: str, harness: Harness, tree: Tree, inventory: Inventory) -> str:
    """A file that something names may be read on request, or passed on the command line."""
    name = path if path.endswith("/SKILL.md") else posixpath.basename(path)
    scripts = map(tree.document, filter(_MAY_NAME_A_FILE.fullmatch, inventory.paths))
    texts = {file.path: file.text for file in (*harness.guidance, *harness.extensions, *scripts)}
    texts |= {file.path: file.text for file in harness.settings}
    user = next((other for other, text in texts.items() if other != path and name in text), "")
    return f"{user} mentions it" if user else ""


def _links_saved_as_files(tree: Tree) -> Iterator[UnreadFile]:
    for name in ("skills", "agents", "commands", "rules"):
        if tree.exists(path := f".claude/{name}") and not tree.is_folder(path):
            fix = "Make it a folder. If it was a symbolic link, restore the link."
            yield UnreadFile(path, fix, "")
