"""Compares the wiki's index and sub-indexes with its pages."""

import posixpath
import re
from collections.abc import Iterator

from msgspec import Struct

from pytest_healthcheck.core.errors import Skip
from pytest_healthcheck.core.evidence import gatherer
from pytest_healthcheck.core.finding import Location
from pytest_healthcheck.core.textfile import FileMissing
from pytest_healthcheck.harness.evidence.paths.locator import Locator
from pytest_healthcheck.harness.evidence.paths.mentions import mentions_in
from pytest_healthcheck.harness.evidence.paths.shape import is_placeholder, path_of
from pytest_healthcheck.harness.files.gitignore import GitIgnore
from pytest_healthcheck.harness.files.tree import Tree, join
from pytest_healthcheck.harness.markdown.document import Document
from pytest_healthcheck.harness.model.harness import Harness

INDEX = "Docs/index.md"

_NEED_NO_ENTRY = ("Docs/GETTING_STARTED.md", "Docs/Environment/", "Docs/Symbols/", "Docs/_working/")
_INDEX_NAMES = ("index.md", "readme.md", "_index.md")
_WIKI_LINK = re.compile(r"\[\[([^\[\]|#]+)[^\[\]]*\]\]")


class DeadEntry(Struct, frozen=True):
    path: str
    absence: str
    """Says that it is missing, and where it may have moved."""
    at: Location


class WikiIndex(Struct, frozen=True):
    indexes: tuple[Document, ...]
    dead_entries: tuple[DeadEntry, ...]
    unlisted: tuple[Document, ...]


@gatherer
def read_wiki_index(harness: Harness, tree: Tree, ignore: GitIgnore, locator: Locator) -> WikiIndex:
    harness.require_conventions()
    indexes = [tree.document(INDEX)]
    if isinstance(indexes[0].unreadable, FileMissing):
        raise Skip(f"no {INDEX} (see S7)")
    pages = {page.path: page for page in harness.wiki}
    listed, dead, exempt = set(), [], list(_NEED_NO_ENTRY)
    for index in indexes:
        listed.add(index.path)
        for path, line, is_link in _entries(index, tree, pages):
            listed.add(path)
            if not (tree.exists(path) or locator.is_absent_by_design(path)):
                dead.append(DeadEntry(path, locator.absence(path), index.at(line)))
            children = [posixpath.join(path, name) for name in tree.entries(path)]
            sub_indexes = [pages[p] for p in (path, *children) if p in pages and _is_index(p)]
            indexes += [page for page in sub_indexes if page not in indexes]
            # A link to a folder that has no index covers all of its pages.
            if is_link and children and not sub_indexes and path.startswith("Docs/"):
                exempt.append(f"{path}/")
    unlisted = (
        page
        for path, page in pages.items()
        if not (path in listed or path.startswith(tuple(exempt)) or ignore.ignores(path))
    )
    return WikiIndex(tuple(indexes), tuple(dead), tuple(unlisted))


def _is_index(path: str) -> bool:
    return posixpath.basename(path).lower() in _INDEX_NAMES


def _entries(
    index: Document, tree: Tree, pages: dict[str, Document]
) -> Iterator[tuple[str, int, bool]]:
    """Return each entry's path from the root, its line, and whether it is a link."""
    for written, line, is_link in _mentioned_paths(index):
        folders = ("",) if written.startswith("/") else (index.folder, "Docs", "")
        places = [path for folder in folders if (path := join(folder, written.lstrip("/")))]
        places += [f"{path}.md" for path in places]
        if not is_link:
            places += [path for path in pages if path.endswith((f"/{written}", f"/{written}.md"))]
        found = next(filter(tree.exists, places), None)
        is_entry = is_link or (written.endswith(".md") and written != "SKILL.md")
        if found or (places and is_entry and not is_placeholder(written)):
            yield found or places[0], line, is_link


def _mentioned_paths(index: Document) -> Iterator[tuple[str, int, bool]]:
    for mention in mentions_in(index):
        if mention.kind in ("link", "code", "prose") and (path := path_of(mention)):
            yield path, mention.line, mention.kind == "link"
    for block in index.blocks:
        for number, line in block.numbered_lines() if block.inlines else ():
            for name in _WIKI_LINK.findall(line):
                yield f"{name.strip().removesuffix('.md')}.md", number, False
