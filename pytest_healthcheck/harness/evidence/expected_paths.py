"""The state of the files and folders that a harness has in fixed places."""

from msgspec import Struct

from pytest_healthcheck.core.evidence import gatherer
from pytest_healthcheck.harness.evidence.wiki.index import INDEX
from pytest_healthcheck.harness.files.gitignore import GitIgnore
from pytest_healthcheck.harness.files.tree import Tree
from pytest_healthcheck.harness.markdown.document import Document
from pytest_healthcheck.harness.model.harness import SETTINGS

STATE_FOLDER, RETRO_FOLDER = "Docs/_working/state", "Docs/_working/retro"


class PathState(Struct, frozen=True):
    exists: bool
    is_folder: bool
    is_ignored: bool
    other_case: str | None
    """An existing path that differs only in letter case."""


class ExpectedPaths(Struct, frozen=True):
    states: dict[str, PathState]
    wiki_index: Document
    top_level: frozenset[str]
    """The names in the project's root."""


@gatherer
def read_expected_paths(tree: Tree, ignore: GitIgnore) -> ExpectedPaths:
    folders = (STATE_FOLDER, RETRO_FOLDER)
    states = {
        path: PathState(
            tree.exists(path),
            tree.is_folder(path),
            ignore.ignores_content(path) if path in folders else ignore.ignores(path),
            tree.other_case(path),
        )
        for path in ("CLAUDE.md", SETTINGS, ".mcp.json", INDEX, *folders)
    }
    return ExpectedPaths(states, tree.document(INDEX), frozenset(tree.entries("")))
