"""The wiki layout's friction log, and the proposals that address it."""

import re
from collections.abc import Iterator
from datetime import date

from msgspec import Struct

from pytest_healthcheck.core.dates import iso_date_in
from pytest_healthcheck.core.errors import Skip
from pytest_healthcheck.core.evidence import gatherer
from pytest_healthcheck.core.finding import Location
from pytest_healthcheck.harness.markdown.blocks import Block
from pytest_healthcheck.harness.markdown.document import Document
from pytest_healthcheck.harness.model.harness import Harness

_LOG = re.compile(r"Docs/_working/retro/(\d{4}-\d\d)\.md")
_PROPOSAL = re.compile(r"Docs/_working/retro/[Pp]roposals/(?!README|_).+")
_EVOLUTION = "Docs/Environment/EVOLUTION.md"
# Without brackets, only the standard categories count, so that "NOTE: ..." is not an entry.
_ENTRY = re.compile(
    r"[\W\d_TZ]{0,40}?(?:\[([A-Z][A-Z\d_-]+)\\?\](?!\()"
    r"|((?:ROUTING_)?CORRECTION|FRICTION|PATTERN|SKILL_(?:UNDER|OVER)TRIGGER)"
    r"[*`]* ?[:|–—-](?!\W*\d+\W*$))"
)
_NOT_FRICTION = ("WIN", "CATEGORY", "YYYY-MM-DD")


class FrictionEntry(Struct, frozen=True):
    category: str
    day: date
    """Its own date, else its heading's, else the first day of the log's month."""
    at: Location


class Proposal(Struct, frozen=True):
    text: str
    day: date

    def covers(self, entry: FrictionEntry) -> bool:
        # A one-word category must be in upper case, to differ from the ordinary word.
        words = re.split("[_-]", entry.category)
        name = f"(?i:{'[ _-]'.join(words)})" if len(words) > 1 else entry.category
        return entry.day <= self.day and bool(re.search(rf"\b{name}\b", self.text))


class Friction(Struct, frozen=True):
    documents: tuple[Document, ...]
    entries: tuple[FrictionEntry, ...]
    proposals: tuple[Proposal, ...]


@gatherer
def read_friction(harness: Harness) -> Friction:
    harness.require_conventions()
    logs = [document for document in harness.wiki if _LOG.fullmatch(document.path)]
    if not logs:
        raise Skip("no friction log in Docs/_working/retro/")
    files = [document for document in harness.wiki if _PROPOSAL.fullmatch(document.path)]
    evolution = [document for document in harness.wiki if document.path == _EVOLUTION]
    proposals = [
        Proposal(file.text, day)
        for file in files
        if (day := iso_date_in(file.file_name) or iso_date_in(file.text))
    ]
    proposals += [
        Proposal(block.text.source, day)
        for document in evolution
        for block in document.blocks
        if block.kind not in ("code", "comment")
        and (day := iso_date_in(block.text.source) or _date_above(block))
    ]
    entries = tuple(entry for log in logs for entry in _entries(log))
    return Friction((*logs, *files, *evolution), entries, tuple(proposals))


def _entries(log: Document) -> Iterator[FrictionEntry]:
    month = iso_date_in(log.file_name.replace(".md", "-01")) or date.min
    for block in log.blocks:
        if block.kind in ("code", "comment"):
            continue
        for number, line in block.numbered_lines():
            found = _ENTRY.match(line)
            category = found[1] or found[2] if found else ""
            if found and category not in _NOT_FRICTION and "(pre-seeded)" not in line.lower():
                day = iso_date_in(line[: found.end() + 14]) or _date_above(block) or month
                yield FrictionEntry(category, day, log.at(number))


def _date_above(block: Block) -> date | None:
    titles = (*(lead.text for lead in block.leads), *reversed(block.headings))
    return next(filter(None, (iso_date_in(title.source) for title in titles)), None)
