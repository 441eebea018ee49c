"""Reads which requests go to which agent or skill, from tables, fenced blocks and lists."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby

from msgspec import Struct

from pytest_healthcheck.core.evidence import gatherer
from pytest_healthcheck.core.finding import Location
from pytest_healthcheck.harness.evidence.routing.route_names import Kind, RouteName, names_in
from pytest_healthcheck.harness.markdown.blocks import Block
from pytest_healthcheck.harness.markdown.document import Document
from pytest_healthcheck.harness.model.harness import Harness
from pytest_healthcheck.harness.text.english import mentions, word_lists

CATEGORIES = ("bug", "feature", "exploration", "refactoring", "ambiguous")
"""The kinds of request that routing should cover."""

_WORDS = word_lists("routing")
_FIELD = re.compile(
    r"[\s*#-]*(?:user )?(intent|primary|route|fallback)(?: (?:signals?|route|agent|chain|to))?"
    r"\**\s*:\**\s*(.*)",
    re.IGNORECASE,
)
_ARROW = re.compile(r"\s*(?:-+>|=>|→|⇒)\s*")
_PLACEHOLDER = re.compile(r"\[[^\]]*\]|<[^>]*>|\{[^}]*\}")
_DELEGATES = re.compile(r"\b(?:delegate|route|hand|send|go)\w*\b[^.;]*?\bto\b", re.IGNORECASE)


class Route(Struct, frozen=True):
    intent: str
    """The kind of request, in the file's words."""
    text: str
    """The whole row."""
    at: Location
    names: tuple[tuple[RouteName, Location], ...]


class RoutingTable(Struct, frozen=True):
    """The routes of one table, list or fenced block."""

    document: Document
    routes: tuple[Route, ...]
    explicit: bool
    """Its form leaves no doubt that it sends a user's requests to agents or skills."""


class Routing(Struct, frozen=True):
    tables: tuple[RoutingTable, ...]
    prose: tuple[str, ...]
    """The paragraphs of routing sections that are not routes."""
    documents: tuple[Document, ...]
    """The files that contain routes."""

    @property
    def routes(self) -> tuple[Route, ...]:
        return tuple(route for table in self.tables for route in table.routes)


@gatherer
def read_routing(harness: Harness) -> Routing:
    tables: list[RoutingTable] = []
    prose: list[str] = []
    for document in harness.guidance:
        parts = groupby(document.blocks, lambda block: (block.kind, block.header, block.headings))
        for (kind, _, _), group in parts:
            blocks = list(group)
            if kind == "row":
                tables.append(_table_routes(document, blocks))
            elif kind == "code":
                tables.append(
                    RoutingTable(document, tuple(_field_routes(document, blocks)), explicit=True)
                )
            elif kind == "paragraph" and _in_routing_section(document, blocks[0]):
                routes = (*_field_routes(document, blocks), *_list_routes(document, blocks))
                tables.append(RoutingTable(document, routes, explicit=False))
                prose += [block.text.plain for block in blocks]
    tables = [t for t in tables if any(t.explicit or route.names for route in t.routes)]
    documents = dict.fromkeys(table.document for table in tables)
    return Routing(tuple(tables), tuple(prose), tuple(documents))


def _in_routing_section(document: Document, block: Block) -> bool:
    titles = [document.file_name, *(heading.plain for heading in block.headings)]
    if any(mentions(title, "example") for title in titles[-1:]):
        return False
    return any(mentions(title, _WORDS["sections"]) for title in titles)


def _column(title: str) -> str:
    """Classify a column by its title. "Agent type" names agents, and "Agent task" does not."""
    columns = _WORDS["columns"]
    title = re.sub(r"\(.*", "", title)
    if mentions(title, columns["other"]) and not mentions(title, columns["plain-intent"]):
        return "other"
    is_intent = mentions(re.sub(r"(?i)\btype\b", "", title), columns["intent"])
    kinds = [] if is_intent else ["fallback", "agent", "skill", "route"]
    found = [kind for kind in (*kinds, "intent") if mentions(title, columns[kind])]
    return "route" if found[:2] == ["agent", "skill"] else next(iter(found), "other")


def _table_routes(document: Document, rows: list[Block]) -> RoutingTable:
    titles = [title.plain for title in rows[0].header]
    kinds = [_column(title) for title in titles]
    in_section = _in_routing_section(document, rows[0])
    plain = any(mentions(title, _WORDS["columns"]["plain-intent"]) for title in titles)
    if "intent" in kinds and (in_section or plain):
        intent = kinds.index("intent")
    elif in_section and kinds[0] == "other" and {"agent", "skill"} & set(kinds):
        intent = 0
    else:
        return RoutingTable(document, (), explicit=False)
    routes = []
    for row in rows:
        at = document.at(row.line)
        cells = [cell.plain for cell in row.cells]
        names = [
            (name, at)
            for kind, cell, inline in zip(kinds, cells, row.cells, strict=False)
            if kind not in ("intent", "other") and "~~" not in inline.source
            for name in names_in(cell, _kind(kind), terse=kind != "fallback")
        ]
        routes.append(Route(cells[intent], " | ".join(cells), at, tuple(names)))
    lists_requests = plain or mentions(titles[intent], "request")
    return RoutingTable(document, tuple(routes), explicit=lists_requests and in_section)


def _kind(column: str) -> Kind:
    return "agent" if column == "agent" else "skill" if column == "skill" else ""


def _field_routes(document: Document, blocks: Iterable[Block]) -> Iterator[Route]:
    """Read ``Intent:`` lines, each with the ``Route:`` and ``Fallback:`` lines after it."""
    entries: list[list[tuple[str, str, Location]]] = []
    for block in blocks:
        for line, text in block.numbered_lines():
            if field := _FIELD.match(text):
                key = field[1].lower()
                if key == "intent":
                    entries.append([])
                if entries:
                    entries[-1].append((key, field[2], document.at(line)))
    for (_, intent, start), *rest in entries:
        if rest and _PLACEHOLDER.sub("", intent).strip(" \"'"):
            # Without a route, the entry is a procedure, and its fallback names programs.
            is_routed = any(key != "fallback" for key, _, _ in rest)
            names = [
                (name, at)
                for key, value, at in rest
                if is_routed
                for name in names_in(value, "", terse=key != "fallback")
            ]
            text = " | ".join((intent, *(value for _, value, _ in rest)))
            yield Route(intent, text, start, tuple(names))


def _list_routes(document: Document, blocks: Iterable[Block]) -> Iterator[Route]:
    """Read items such as "Bugs -> debugger" and "For bugs, delegate to `debugger`"."""
    for block in blocks:
        text, at = block.text.plain, document.at(block.line)
        if _FIELD.match(text):
            continue
        if block.depth and (arrow := _ARROW.search(text)):
            intent, route = text[: arrow.start()], text[arrow.end() :]
        elif block.depth and (verb := _DELEGATES.search(text)):
            intent, route = text[: verb.end()], text[verb.end() :]
        else:
            continue
        if mentions(text, _WORDS["web-terms"]) and "/" in route:
            continue
        if not mentions(intent, "never, not, don't") or arrow:
            yield Route(intent, text, at, tuple((name, at) for name in names_in(route, "", False)))
