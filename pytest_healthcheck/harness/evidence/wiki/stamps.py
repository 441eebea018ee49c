"""The "Last Updated" lines of the instructions, .claude/ and the wiki."""

import re
from collections.abc import Iterator
from datetime import date

from msgspec import Struct

from pytest_healthcheck.core.dates import possible_dates
from pytest_healthcheck.core.evidence import gatherer
from pytest_healthcheck.harness.files.gitignore import GitIgnore
from pytest_healthcheck.harness.files.tree import Tree
from pytest_healthcheck.harness.markdown.document import Document
from pytest_healthcheck.harness.model.harness import Harness

# Only at the start of a line or field: mid-sentence, the words may refer to anything.
_STAMP = re.compile(
    r"(?:^|[|·•—(.] ?| - )[\W_]{0,12}last[ _-]?updated(?: on| at)?[\s*_:|`\"'：—–-]+(?P<date>\w.*)",
    re.IGNORECASE,
)
_MAY_BE_STAMPED = re.compile(rb"last[ _-]?updated")


class Stamp(Struct, frozen=True):
    line: int
    dates: tuple[date, ...]
    """Each possible reading. Empty if the date does not exist."""


class Stamps(Struct, frozen=True):
    documents: tuple[Document, ...]
    by_document: dict[Document, list[Stamp]]
    """Only those with a stamp."""


@gatherer
def read_stamps(harness: Harness, tree: Tree, ignore: GitIgnore) -> Stamps:
    # Each work tree is another checkout of the whole project.
    own = [
        document
        for name in tree.entries(".claude")
        if name != "worktrees"
        for document in tree.markdown_in(f".claude/{name}")
    ]
    own += [
        tree.document(f".claude/{name}") for name in tree.entries(".claude") if name.endswith(".md")
    ]
    documents = tuple(dict.fromkeys((*harness.instructions, *own, *harness.wiki)))
    # A file with several names (through links) is reported under the first.
    dated = {
        tree.real(document.path): (document, stamps)
        for document in reversed(documents)
        if (stamps := list(_stamps_in(document))) and not ignore.ignores(document.path)
    }
    return Stamps(documents, dict(dated.values()))


def _stamps_in(document: Document) -> Iterator[Stamp]:
    # Lowering bytes is five times as fast as lowering a text that is not all ASCII.
    if not _MAY_BE_STAMPED.search(document.text.encode(errors="ignore").lower()):
        return
    for number, line in enumerate(document.lines, 1):
        found = _STAMP.search(line) if "updated" in line.lower() else None
        dates = possible_dates(found["date"]) if found else None
        if dates is not None and not any(
            block.kind == "code" and number in block.lines for block in document.blocks
        ):
            yield Stamp(number, tuple(dates))
