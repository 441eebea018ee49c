"""Tells files that were written for this project from those that were written for any project."""

import re
from collections.abc import Iterator, Mapping
from typing import Literal

from msgspec import Struct

from pytest_healthcheck.core.evidence import gatherer
from pytest_healthcheck.harness.evidence.paths.shape import is_built, is_file_name, is_placeholder
from pytest_healthcheck.harness.files.inventory import Inventory
from pytest_healthcheck.harness.files.tree import Tree
from pytest_healthcheck.harness.markdown.document import Document
from pytest_healthcheck.harness.model.briefing import Briefing, InstructionFile

_QUOTED_PATH = re.compile(r"[`(\s](?:\./)?(\w[\w.-]*+/[\w./-]*+)(?![<{\[*$])")
_MIN_EXISTING = 2


Level = Literal["specific", "unknown", "generic"]


class Specificity(Struct, frozen=True):
    counts: Mapping[Document, tuple[int, int]]
    """How many of the paths in each rule, skill, command and agent exist, and how many do not."""
    installed: frozenset[Document]
    """The skills that were copied from another repository."""

    def of(self, file: InstructionFile) -> Level:
        """Memory files describe this project, and so does any file whose paths mostly exist."""
        existing, missing = self.counts.get(file.document, (0, 0))
        if file.document in self.installed:
            return "generic"
        if file.is_memory or (existing >= _MIN_EXISTING and existing > missing):
            return "specific"
        is_shared = file.role == "skill" or file.is_in_plugin
        return "generic" if is_shared or missing > max(existing, 1) else "unknown"


def _is_path(word: str) -> bool:
    return word.endswith("/") or is_file_name(word) or word.startswith("src/")


def _is_tie(path: str, file: InstructionFile, tree: Tree) -> bool:
    """A top folder such as ``src/`` is in any project, and a skill brings its own files along."""
    return "/" in path.rstrip("/") and not tree.exists(f"{file.document.folder}/{path.rstrip('/')}")


def _installed(briefing: Briefing, tree: Tree) -> Iterator[Document]:
    """Find the skills to which the lock file of ``npx skills`` gives a source elsewhere."""
    lock = tree.json("skills-lock.json")
    for file in briefing.files:
        name = file.document.folder.rpartition("/")[2]
        source = lock and file.role == "skill" and lock.get("skills", name, "sourceType")
        if source and source != "local":
            yield file.document


@gatherer
def measure_specificity(briefing: Briefing, tree: Tree, inventory: Inventory) -> Specificity:
    counts = {}
    # The raw text is searched, so that a generic file never has to be parsed.
    for file in briefing.files:
        if not file.is_memory:
            quoted = _QUOTED_PATH.findall(file.document.words_with_slash)
            words = {word.rstrip(".") for word in quoted}
            paths = (word for word in words if _is_path(word))
            own = (path for path in paths if not (is_built(path) or is_placeholder(path)))
            exists = {path: bool(inventory.ending_in(path.removesuffix("/"))) for path in own}
            ties = sum(found and _is_tie(path, file, tree) for path, found in exists.items())
            counts[file.document] = ties, list(exists.values()).count(False)
    return Specificity(counts, frozenset(_installed(briefing, tree)))
