"""Finds what a mention refers to: its possible places, and the change that removed it."""

import posixpath
import re
from collections import Counter
from collections.abc import Hashable, Iterable

from msgspec import Struct
from msgspec.structs import replace

from pytest_healthcheck.harness.evidence.paths import shape
from pytest_healthcheck.harness.evidence.paths.locator import Locator
from pytest_healthcheck.harness.evidence.paths.mentions import Mention
from pytest_healthcheck.harness.evidence.paths.namesakes import exists_deeper
from pytest_healthcheck.harness.evidence.paths.neighbours import is_entry, is_enumerated
from pytest_healthcheck.harness.files.history import History, Removal
from pytest_healthcheck.harness.files.inventory import Inventory
from pytest_healthcheck.harness.files.tree import Tree, join
from pytest_healthcheck.harness.markdown.inline import Inline
from pytest_healthcheck.harness.model.briefing import InstructionFile
from pytest_healthcheck.harness.text.vocabulary import path_words


class Located(Struct, frozen=True):
    mention: Mention
    written: str
    """Without a line number or an anchor."""
    places: tuple[str, ...]
    """Each path from the root that may be meant, the likeliest first."""
    exists: bool = False
    is_anchored: bool = False
    """Its first folder exists."""
    has_sibling: bool = False
    """It is given under a folder, like another path that is in that folder."""

    @property
    def name(self) -> str:
        return posixpath.basename(self.written.removesuffix("/"))


class Resolver(Struct, frozen=True):
    tree: Tree
    inventory: Inventory
    history: History
    locator: Locator

    def locate_all(self, mentions: Iterable[Mention], file: InstructionFile) -> list[Located]:
        """Locate the paths, also in a folder that their line, list or heading names before them."""
        paths = [path for mention in mentions if (path := self.locate(mention, file))]
        folders: dict[Inline, str] = {}
        filled: Counter[tuple[str, Hashable]] = Counter()
        missing: list[tuple[int, str, tuple[str, Hashable]]] = []
        for index, path in enumerate(paths):
            if path.mention.kind not in ("code", "prose"):
                continue
            block, is_listed = path.mention.block, is_entry(path.mention)
            above = (block.text, *(lead.text for lead in block.leads), *block.headings[::-1])
            folder = next((folders[text] for text in above if text in folders), "")
            folder = folder or file.folder * is_listed
            place = folder and join(folder, path.written)
            group = folder, block.headings if is_listed else block
            is_there = path.exists and self.tree.exists(path.places[0])
            if place and self.tree.exists(place):
                filled.update({group, (folder, block)})
                paths[index] = path = replace(path, places=(place,), exists=True)
            elif place and not is_there and (path.exists or not path.is_anchored):
                missing.append((index, place, group))
            # In "`a/`, `b/`" under a folder, the second is not in the first.
            is_peer = path.places[0] == place and is_enumerated(path.mention)
            if path.exists and self.tree.is_folder(path.places[0]) and not is_peer:
                folders.setdefault(block.text, path.places[0])
        for index, place, key in missing:
            path, is_listed = paths[index], is_entry(paths[index].mention)
            # A namesake in another folder is not the one meant, if its neighbours are in this one.
            is_placed = filled[key] > 1 and (is_listed or path.written.endswith("/"))
            if not path.exists or (is_placed and self._is_absent_below(key[0], path.written)):
                places = (place,) if path.exists else tuple(dict.fromkeys((*path.places, place)))
                has_sibling = bool(filled[key]) or (is_listed and shape.is_code(place))
                paths[index] = replace(path, places=places, exists=False, has_sibling=has_sibling)
        return paths

    def locate(self, mention: Mention, file: InstructionFile) -> Located | None:
        if mention.kind == "entry":
            place = mention.written.removesuffix("/")
            exists = self.tree.exists(place) or self._is_abridged(mention)
            return Located(mention, mention.written, (place,), exists, is_anchored=True)
        if (written := shape.path_of(mention)) is None:
            return None
        is_likely = self._may_be_path(written, mention)
        if not (is_likely or self._was_path(written, mention, file)):
            return None
        places = self._places(written, mention, file)
        if found := next(filter(self.tree.exists, places), None):
            return Located(mention, written, (found,), exists=True)
        if not (places and all(places)):
            return None
        if not is_likely:
            return Located(mention, written, places)
        top, depth = shape.top_of(written), posixpath.normpath(written).strip("/").count("/")
        anchored = [p for p in places if top and self.tree.is_folder(p.rsplit("/", depth)[0])]
        places, is_anchored = tuple(dict.fromkeys((*anchored, *places))), bool(anchored)
        # A module or class is written without its extension.
        is_module = mention.kind == "code" and not (
            written[-1] == "/" or shape.is_file_name(written)
        )
        if is_anchored and is_module and self.inventory.ending_in(places[0]):
            return Located(mention, written, places, exists=True)
        removals = self._removals_at(places) if top else []
        if not (removals or shape.is_meant_as_path(written, mention, is_anchored)):
            return None
        # A command finds its script only from its working folder.
        is_exact = is_anchored or (mention.kind == "script" and not mention.folder)
        is_exact |= any(file.is_guidance or self.history.destination(each) for each in removals)
        exists = not mention.is_pointer and exists_deeper(
            written, mention, file.document, self.inventory, is_exact
        )
        return Located(mention, written, places, exists, is_anchored)

    def removal(self, path: Located, file: InstructionFile) -> Removal | None:
        """Find the change that removed the path, or one that it is short for."""
        written = path.written.removeprefix("./")
        is_deep = "/" in written.removesuffix("/")
        # Other projects have a tests/ and an index.ts too, and a skill may be about those.
        if not (is_deep or file.is_guidance):
            return None
        found = self._removals_at(path.places)
        # A name alone may be that of a file which a program writes, and which a test once had.
        may_be_short = is_deep or shape.extension(written, "source")
        if may_be_short and not (path.mention.is_pointer or path.mention.kind == "entry"):
            found += filter(_is_own, self.history.removals(written))
        # The whole first folder is gone, and the path left out the folders in between.
        if is_deep and file.is_guidance and not (found or path.is_anchored):
            top, _, rest = written.partition("/")
            found = [r for r in self.history.removals(rest) if r.path.startswith(f"{top}/")]
        # What is ignored now was only taken out of version control.
        is_ignored = found and self.locator.is_absent_by_design(found[0].path.removesuffix("/"))
        return found[0] if found and not is_ignored else None

    def has_parent(self, path: Located) -> bool:
        return path.is_anchored and self.tree.is_folder(posixpath.dirname(path.places[0]))

    def _is_absent_below(self, folder: str, written: str) -> bool:
        found = self.inventory.ending_in(written.removeprefix("./").removesuffix("/"))
        is_module = not (written.endswith("/") or shape.is_file_name(written))
        return not (is_module or any(each.startswith(f"{folder}/") for each in found))

    def _is_abridged(self, entry: Mention) -> bool:
        """Whether a diagram leaves out folders above a file, or the file's extension."""
        name = entry.written.removeprefix(entry.folder).strip("/")
        below = f"{entry.folder}/".lstrip("/")
        is_below = any(found.startswith(below) for found in self.inventory.ending_in(name))
        return is_below and not self._removals_at((entry.written.removesuffix("/"),))

    def _removals_at(self, places: tuple[str, ...]) -> list[Removal]:
        found = ((place, each) for place in places for each in self.history.removals(place))
        return [removal for place, removal in found if removal.path.removesuffix("/") == place]

    def _may_be_path(self, written: str, mention: Mention) -> bool:
        if written.startswith("/"):
            # Mostly a slash command, a route or a place on the machine.
            top = written.split("/")[1]
            is_rooted = self.tree.is_folder(top) or (
                mention.kind == "link" and top not in path_words("names", "machine-folders")
            )
            is_folder = written.endswith("/") and mention.kind == "code"
            return is_rooted and (is_folder or bool(shape.extension(written, "source")))
        return "/" in written or shape.is_file_name(written) or mention.is_pointer

    def _was_path(self, written: str, mention: Mention, file: InstructionFile) -> bool:
        """Whether git had it, as with ``.nvmrc`` or ``/old/``. ``/test`` is a slash command."""
        if not file.is_guidance or mention.kind == "script" or re.fullmatch(r"/[^/.]+", written):
            return False
        is_known = self.history.removals(written.lstrip("/"))
        return bool(is_known and self._removals_at(self._places(written, mention, file)))

    def _places(self, written: str, mention: Mention, file: InstructionFile) -> tuple[str, ...]:
        document = file.document
        beside = [document.folder, posixpath.dirname(self.tree.resolved(document.path))]
        if written.startswith("/"):
            folders = [*file.folders[::-1]]
        elif mention.kind == "import" and file.is_memory:
            folders = beside
        elif mention.is_pointer:
            folders = [*beside, *file.folders]
        else:
            folders = [*(posixpath.join(f, mention.folder) for f in file.folders), *file.folders]
            folders += beside
        places = [join(folder, written.removeprefix("/")) for folder in folders]
        return () if places[0] is None else tuple(dict.fromkeys(p for p in places if p is not None))


def _is_own(removal: Removal) -> bool:
    return path_words("names", "copy-folders").isdisjoint(removal.path.split("/"))
