"""Reads tree diagrams and file listings in fences, and finds the folder that each one shows."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterator, Sequence

from msgspec import Struct, field
from msgspec.structs import replace

from pytest_healthcheck.harness.evidence.paths.mentions import Mention
from pytest_healthcheck.harness.evidence.paths.shape import is_file_name, is_placeholder
from pytest_healthcheck.harness.files.inventory import Inventory
from pytest_healthcheck.harness.files.tree import Tree, join
from pytest_healthcheck.harness.markdown.blocks import Block
from pytest_healthcheck.harness.model.briefing import InstructionFile
from pytest_healthcheck.harness.text.vocabulary import path_words

_LINE = re.compile(
    r"(?P<indent>(?:[\s│┃├└┣┗─━📁📂📄]|[|`+\\]-+|\|(?=\s|$)|[-*](?=\s))*+)"
    r"(?P<name>[^\s#←→（]+)(?P<remark>.*)"
)
_BRANCH = re.compile(r"[├└┣┗]|[|`+\\]--")
_COMMENT = ("//", "<!--")
_MIN_SHARE_OF_PATHS = 0.6
_MAX_DEPTH = 30
_MAX_NAMESAKES = 50


class _Entry(Struct, frozen=True, eq=False):
    name: str
    remark: str
    line: int
    children: list["_Entry"] = field(default_factory=list)

    @property
    def is_path(self) -> bool:
        return self.name.endswith("/") or is_file_name(self.name)


def entries_in(file: InstructionFile, tree: Tree, inventory: Inventory) -> Iterator[Mention]:
    """Yield each entry with its path from the root. What is below a missing folder is left out."""
    for block in file.document.blocks:
        if block.kind == "code" and (tops := _parse(block)):
            yield from _Diagram(block, file.folders, tree, inventory).mentions(tops)


def _parse(block: Block) -> list[_Entry]:
    is_drawn = bool(_BRANCH.search(block.text.source))
    if not is_drawn and block.language not in ("", *path_words("diagrams", "languages")):
        return []
    root = _Entry("", "", 0)
    stack, paths, lines = [(-1, root)], 0, 0
    for number, line in block.numbered_lines():
        found = _LINE.match(line.expandtabs(4))
        if not found or found["name"].startswith(_COMMENT):
            continue
        entry = _Entry(found["name"].strip("`").rstrip(":,"), found["remark"], number)
        while stack[-1][0] >= found.end("indent") or len(stack) > _MAX_DEPTH:
            stack.pop()
        stack[-1][1].children.append(entry)
        stack.append((found.end("indent"), entry))
        paths, lines = paths + entry.is_path, lines + 1
    # Flow charts and call graphs are drawn with the same characters.
    return root.children if paths >= max(2, lines * _MIN_SHARE_OF_PATHS) else []


class _Diagram(Struct, frozen=True):
    block: Block
    folders: tuple[str, ...]
    tree: Tree
    inventory: Inventory

    def mentions(self, tops: list[_Entry]) -> Iterator[Mention]:
        own, shared = self.folders[0], self._home(tops)
        for top in tops:
            path = join(shared or "", top.name.lstrip("/"))
            if top.name.startswith(("~", "$", "%", "../")) or path is None:
                continue
            if is_placeholder(top.name) and top.children and not self.tree.exists(path):
                continue
            # A top line may be the name of the clone, or a folder anywhere in the project.
            is_placed = self.tree.exists(path) and self._score(path, top.children)
            if not is_placed and own and f"/{own}".endswith(f"/{top.name.strip('/')}"):
                yield from self._below("", [replace(top, name=f"{own}/")])
            elif not is_placed and (home := self._home(top.children, top.name)) is not None:
                yield from self._below(home, top.children)
            elif not top.name.startswith("/"):
                yield from self._below(own if shared is None else shared, [top])

    def _below(self, folder: str, entries: Sequence[_Entry]) -> Iterator[Mention]:
        for entry in entries:
            path = join(folder, entry.name.strip("/"))
            if path is None:
                continue
            is_folder = entry.name.endswith("/") or (entry.children and not entry.is_path)
            is_path = entry.is_path or any(child.is_path for child in entry.children)
            if path and (is_path or self.tree.exists(path)):
                written, remark = path + "/" * bool(is_folder), entry.remark
                yield Mention(written, "entry", entry.line, self.block, after=remark, folder=folder)
            if self.tree.is_folder(path):
                yield from self._below(path, entry.children)

    def _home(self, entries: Sequence[_Entry], title: str = "") -> str | None:
        """Return the folder in which most of the entries exist, or None if no folder fits."""
        votes = Counter(
            found.removesuffix("/").rsplit("/", name.count("/") + 1)[0]
            for name in (entry.name.strip("/") for entry in entries)
            for found in self.inventory.ending_in(name)[:_MAX_NAMESAKES]
            if found.removesuffix("/").count("/") > name.count("/")
        )
        titled = self.inventory.ending_in(title.strip("/"))[:_MAX_NAMESAKES] if title else []
        likely = [*(path.removesuffix("/") for path in titled), *self.folders]
        own = f"{self.folders[0]}/".lstrip("/")
        others = [folder for folder, _ in votes.most_common() if folder.startswith(own)][:5]
        # A title that names no folder is the clone's name, or stands for any module.
        others = [] if title else others
        scores = {folder: self._score(folder, entries) for folder in (*likely, *others)}
        # One or two common names in some other folder are a coincidence.
        fitting = [each for each, score in scores.items() if score > (0 if each in likely else 2)]
        return max(fitting, key=scores.__getitem__, default=None)

    def _score(self, folder: str, entries: Sequence[_Entry]) -> int:
        paths = ((posixpath.join(folder, entry.name.strip("/")), entry) for entry in entries)
        return sum(
            1 + self._score(path, entry.children) for path, entry in paths if self.tree.exists(path)
        )
