"""Names the places of a finding so that they stay the same when lines and elements move.

A place is a file or a page, optionally followed by ``SEPARATOR`` and an instance: an element's
selector, or a digest of what the check passed as ``instance``. The finding's own subject is
written as an empty name.
"""

import hashlib
import re
from collections.abc import Callable, Container, Iterable

from msgspec import Struct

from pytest_healthcheck.core.finding import Finding, Location

SEPARATOR = " | "
UNLISTED = "*"
"""The place of the occurrences that a finding counts but does not locate."""
ONCE = {"": 1}
_VOLATILE = re.compile(r":nth-[\w-]+\(\d+\)|\[(?!name=|type=)[^\]]*\]|\d+")
"""The parts of a selector that depend on an element's position or content."""


class Occurrence(Struct, frozen=True):
    place: str
    location: Location | None
    message: str


def occurrences(
    merged: Finding, parts: Iterable[Finding], pages: Container[str], redact: Callable[[str], str]
) -> list[Occurrence]:
    """List where a finding occurs. ``parts`` are the findings that were merged into it."""
    remaining, subject = set(merged.locations), redact(merged.subject)
    found: dict[object, Occurrence] = {}
    for number, part in enumerate(parts):
        # Four digits tell instances apart, and are too few to confirm a guess at a credential.
        text = part.instance.encode("utf-8", "replace")
        digest = hashlib.sha256(text).hexdigest()[:4] if text else ""
        for at in part.locations or [None]:
            if at is None or at in remaining:
                where, selector = _split(redact(at.where) if at else subject, pages)
                instance = digest or _VOLATILE.sub("", selector)
                place = "" if where == subject else where
                place += SEPARATOR + instance if instance else ""
                found[at or number, digest] = Occurrence(place, at, part.message)
    return list(found.values())


def _split(where: str, pages: Container[str]) -> tuple[str, str]:
    page, _, selector = where.partition(" ")
    return (page, selector) if where not in pages and page in pages else (where, "")


def page_of(place: str, subject: str) -> str:
    """Return the page or the file of a place."""
    return place.partition(SEPARATOR)[0] or subject.partition("#")[0]


def instance_of(place: str) -> str:
    return place.partition(SEPARATOR)[2]
