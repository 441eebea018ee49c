"""Finds the manifests, lock files and task files that apply to a part of the project."""

import posixpath
from collections.abc import Iterable, Iterator

from pytest_healthcheck.core.evidence import gatherer
from pytest_healthcheck.core.textfile import FileUnreadable
from pytest_healthcheck.harness.files.inventory import Inventory
from pytest_healthcheck.harness.files.tree import Tree

_NOT_OWN = frozenset({"__fixtures__", "fixtures", "node_modules", "testdata"})


class Manifests:
    def __init__(self, tree: Tree, inventory: Inventory) -> None:
        self._tree, self.inventory = tree, inventory
        self._by_name: dict[str, list[str]] = {}
        self._texts: dict[str, str | None] = {}

    def named(self, names: Iterable[str]) -> list[str]:
        """Find the files with these names. ``*.ext`` stands for any name with that extension."""
        return [path for name in names for path in self._named(name)]

    def text(self, path: str) -> str | None:
        """Return None for a file that is missing or unreadable."""
        if path not in self._texts:
            try:
                self._texts[path] = self._tree.read(path).text
            except FileUnreadable:
                self._texts[path] = None
        return self._texts[path]

    def above(self, folder: str, names: Iterable[str]) -> Iterator[str]:
        """Find the files with these names in a folder and those above it, nearest first."""
        names = tuple(names)
        while True:
            paths = (posixpath.join(folder, name) for name in names)
            yield from filter(self._tree.exists, paths)
            if not folder:
                return
            folder = posixpath.dirname(folder)

    def _named(self, name: str) -> list[str]:
        if name not in self._by_name:
            if name.startswith("*"):
                found = [path for path in self.inventory.paths if path.endswith(name[1:])]
            else:
                found = [p for p in self.inventory.named(name) if posixpath.basename(p) == name]
            self._by_name[name] = list(filter(is_own, found))
        return self._by_name[name]


def is_own(path: str) -> bool:
    """A manifest in a dot folder belongs to a tool, and one among fixtures to a test."""
    return not any(part.startswith(".") or part in _NOT_OWN for part in path.split("/")[:-1])


@gatherer
def find_manifests(tree: Tree, inventory: Inventory) -> Manifests:
    return Manifests(tree, inventory)
