"""Lists the agents of a registry document, in each shape that AGET tools and people write."""

from collections.abc import Iterable, Iterator
from pathlib import PureWindowsPath

from msgspec import Struct

from pytest_healthcheck.core.yamltree import Node, YamlList, YamlMapping, YamlScalar

_NAME_KEYS = ("name", "agent_name", "alias")
_PATH_KEYS = ("path", "location", "directory")
_RETIRED = ("archived", "deprecated", "inactive")


class RegistryEntry(Struct, frozen=True):
    """One agent as the registry describes it. All text is as written."""

    name: str
    line: int
    path: str = ""
    status: str = ""
    version: str = ""
    problem: str = ""
    """Why there is no path. It completes a sentence that starts with "entry"."""

    @property
    def retired(self) -> bool:
        return self.status.casefold() in _RETIRED


class _Listing(Struct, frozen=True):
    node: Node
    key: str
    """The mapping key that it is listed under, if any."""
    line: int
    portfolio: YamlMapping | None


def entries_of(document: YamlMapping) -> tuple[RegistryEntry, ...]:
    """List every agent once, even if a portfolio also mentions it by name."""
    read = [(listing, _entry(listing)) for listing in _listings(document, None)]
    named = {entry.name for listing, entry in read if not _is_mention(listing, entry)}
    aliased = {id(listing.node) for listing, _ in read if listing.portfolio is None}
    entries = []
    for listing, entry in read:
        if _is_mention(listing, entry):
            if entry.name in named:
                continue
            named.add(entry.name)
        elif listing.portfolio is not None and id(listing.node) in aliased:
            continue
        entries.append(entry)
    return tuple(entries)


def unlisted_entries(
    document: YamlMapping, entries: Iterable[RegistryEntry]
) -> tuple[RegistryEntry, ...]:
    """Return the mappings that have a name and a path, but are not in a list of agents."""
    paths = {entry.path for entry in entries}
    found = (_entry(_Listing(table, "", table.line, None)) for table in _records(document))
    return tuple(dict.fromkeys(e for e in found if e.path not in paths and not e.retired))


def _records(node: Node) -> Iterator[YamlMapping]:
    if isinstance(node, YamlMapping):
        if _first(node, _PATH_KEYS) and _first(node, _NAME_KEYS) and not node.get("agents"):
            yield node
        children = tuple(value for key, value in node.pairs if key.text not in _RETIRED)
    else:
        children = _values(node)
    for child in children:
        yield from _records(child)


def _is_mention(listing: _Listing, entry: RegistryEntry) -> bool:
    node = listing.node
    if listing.portfolio is None or entry.path or not entry.name or isinstance(node, YamlList):
        return False
    return isinstance(node, YamlScalar) or not any(map(node.get, _PATH_KEYS))


def _listings(table: YamlMapping, portfolio: YamlMapping | None) -> Iterator[_Listing]:
    # Each pair is read, because the last value of a repeated key would hide the agents before it.
    for key, value in table.pairs:
        if key.text == "agents":
            yield from _members(value, portfolio)
        elif key.text == "portfolios":
            yield from _portfolios(value)
        elif key.text == "fleet":
            yield from _fleet(value)
        elif portfolio is not None and isinstance(value, YamlMapping) and key.text not in _RETIRED:
            yield from _subgroup(value, portfolio)


def _subgroup(group: YamlMapping, portfolio: YamlMapping) -> Iterator[_Listing]:
    """A portfolio also holds notes that name or count agents, so only a path marks an entry."""
    for listing in _listings(group, group if group.get("status") else portfolio):
        if isinstance(listing.node, YamlMapping) and _first(listing.node, _PATH_KEYS):
            yield listing


def _members(node: Node, portfolio: YamlMapping | None) -> Iterator[_Listing]:
    if isinstance(node, YamlList):
        for item in node.items:
            yield _Listing(item, "", item.line, portfolio)
    elif isinstance(node, YamlMapping):
        if _first(node, _NAME_KEYS) and _first(node, _PATH_KEYS):
            # A single entry whose dash was forgotten.
            yield _Listing(node, "", node.line, portfolio)
            return
        for key, value in node.pairs:
            yield _Listing(value, key.text, key.line, portfolio)
    elif portfolio is not None and not node.is_null and not node.text.isdecimal():
        yield _Listing(node, "", node.line, portfolio)


def _portfolios(node: Node) -> Iterator[_Listing]:
    for portfolio in _values(node):
        if isinstance(portfolio, YamlMapping):
            yield from _listings(portfolio, portfolio)
        elif isinstance(portfolio, YamlList):
            yield from _members(portfolio, YamlMapping((), portfolio.line))


def _fleet(node: Node) -> Iterator[_Listing]:
    """Read ``fleet:``, which holds either agents, or portfolios and metadata."""
    if _lists_agents(node):
        yield from _members(node, None)
    elif isinstance(node, YamlList):
        yield from _portfolios(node)
    elif isinstance(node, YamlMapping):
        for key, value in node.pairs:
            if key.text == "agents":
                yield from _members(value, None)
            elif key.text == "portfolios":
                yield from _portfolios(value)
            elif isinstance(value, YamlMapping):
                yield from _listings(value, value)
            elif _lists_agents(value):
                yield from _members(value, YamlMapping((), value.line))


def _lists_agents(node: Node) -> bool:
    items = node.items if isinstance(node, YamlList) else ()
    tables = [item for item in items if isinstance(item, YamlMapping)]
    return any(_first(t, _PATH_KEYS) for t in tables) and not any(t.get("agents") for t in tables)


def _values(node: Node) -> tuple[Node, ...]:
    if isinstance(node, YamlMapping):
        return tuple(value for _, value in node.pairs)
    return node.items if isinstance(node, YamlList) else ()


def _entry(listing: _Listing) -> RegistryEntry:
    node, key, line = listing.node, listing.key, listing.line
    inherited = _first(listing.portfolio, ("status",)) if listing.portfolio else ""
    if isinstance(node, YamlList):
        return RegistryEntry(
            key, line, status=inherited, problem="is a list, not a mapping with a path"
        )
    if isinstance(node, YamlScalar):
        text = "" if node.is_null else node.text.strip()
        if key and text:
            return RegistryEntry(key, line, text, inherited)
        problem = "is a name with no path" if key or text else "is empty"
        return RegistryEntry(key or text, line, status=inherited, problem=problem)
    path = _first(node, _PATH_KEYS)
    return RegistryEntry(
        # The Windows class splits on both kinds of slash.
        name=_first(node, _NAME_KEYS) or key or PureWindowsPath(path).name or path,
        line=line,
        path=path,
        status=_first(node, ("status",)) or inherited,
        version=_first(node, ("version",)),
        problem="" if path else _why_no_path(node),
    )


def _first(table: YamlMapping, keys: tuple[str, ...]) -> str:
    return next(filter(None, ((table.text(key) or "").strip() for key in keys)), "")


def _why_no_path(entry: YamlMapping) -> str:
    for key in _PATH_KEYS:
        value = entry.get(key)
        if isinstance(value, YamlList | YamlMapping):
            return f"has a {key} that is a list or a mapping, not text"
        if isinstance(value, YamlScalar) and value.text == "~":
            return 'has no path: a bare ~ is null in YAML, and "~" is the home folder'
    return "has no path, location or directory"
