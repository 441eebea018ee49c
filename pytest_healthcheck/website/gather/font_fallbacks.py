"""The files of an ``@font-face`` for which no current browser asks (CSS Fonts 4, 4.3)."""

import re
from collections.abc import Collection, Iterator

from pytest_healthcheck.website.gather import urls
from pytest_healthcheck.website.gather.links import Links
from pytest_healthcheck.website.gather.page import Document
from pytest_healthcheck.website.gather.performance.styles import sources_in
from pytest_healthcheck.website.gather.reference import Kind, Reference

_FONT_FACE = re.compile(r"@font-face\s*+\{[^{}]*+\}", re.IGNORECASE)
_RETIRED_FORMATS = (".eot", ".svg", ".svgz")


def unused_fallbacks(links: Links, broken: Collection[Reference]) -> set[Reference]:
    """Pick them out of these references. This reads stylesheets again: use it for findings only."""
    suspects = {
        each
        for each in broken
        if each.element == "css" and (each.kind is Kind.FONT or _is_retired(each))
    }
    first_users: dict[Reference, Document] = {}
    for document, reference in links.uses(suspects):
        first_users.setdefault(reference, document)
    sources = [each for user in set(first_users.values()) for each in _sources(user, links)]
    unused = {reference for reference, is_asked_for in sources if not is_asked_for}
    # Internet Explorer's file stands in a src of its own, which the next one overrides.
    unused |= {each for each in suspects if each.kind is Kind.FONT and _is_retired(each)}
    return (suspects & unused) - {reference for reference, is_asked_for in sources if is_asked_for}


def _sources(document: Document, links: Links) -> Iterator[tuple[Reference, bool]]:
    """Give each file, and whether it is asked for. A browser stops at the first that works."""
    known = {each.written: each for each in document.references if each.element == "css"}
    for face in sources_in("".join(_FONT_FACE.findall(document.text))):
        files = [known.get(written) for written in face]
        has_current = not all(each and _is_retired(each) for each in files)
        is_served = False
        for file in files:
            if file is None:  # data:
                is_served = True
            elif has_current and _is_retired(file):
                yield file, False
            else:
                yield file, not is_served
                is_served |= file.url in links.internal and links.internal[file.url].ok


def _is_retired(reference: Reference) -> bool:
    return bool(reference.url) and urls.path_of(reference.url).lower().endswith(_RETIRED_FORMATS)
