"""Neighbours as evidence: if most of a list exists, its missing member was meant to exist too."""

import re
from collections.abc import Hashable, Iterable, Iterator, Mapping

from pytest_healthcheck.harness.evidence.paths.mentions import Mention

_ENUMERATED = re.compile(r"§ ?(?:[,/+、]|,? \w{1,3}) ?¤|¤ ?(?:[,/+、]|,? \w{1,3}) ?§")
_LABEL = re.compile(r"[^\w§]*|[^§:：]{0,30}[:：] ?|.*\| ")
_MIN_EXISTING = 2


def is_entry(mention: Mention) -> bool:
    """Whether it is what its list item, table cell or diagram line is about."""
    if mention.block.kind == "code":
        return mention.kind == "entry"
    is_listed = mention.block.depth or mention.block.kind == "row"
    return bool(is_listed and _LABEL.fullmatch(mention.before))


def is_enumerated(mention: Mention) -> bool:
    return bool(_ENUMERATED.search(f"{mention.before[-10:]}¤{mention.after[:10]}"))


def among_existing(exists: Mapping[Mention, bool]) -> set[Mention]:
    """Find the members of lists, columns, tree levels and enumerations that mostly exist."""
    found: set[Mention] = set()
    for group in _groups(exists):
        existing = sum(map(exists.__getitem__, group))
        if existing >= _MIN_EXISTING and existing * 2 > len(group):
            found.update(group)
    return found


def odd_ones_out(exists: Mapping[Mention, bool], minimum: int) -> set[Mention]:
    """Find each that is the only missing member of its list, column or enumeration."""
    found: set[Mention] = set()
    for group in _groups(exists):
        missing = [mention for mention in group if not exists[mention]]
        if len({each.written for each in missing}) == 1 and len(group) - len(missing) >= minimum:
            found.update(missing)
    return found


def _groups(mentions: Iterable[Mention]) -> Iterable[list[Mention]]:
    groups: dict[Hashable, list[Mention]] = {}
    for mention in mentions:
        for key in _groups_of(mention):
            groups.setdefault(key, []).append(mention)
    return groups.values()


def _groups_of(mention: Mention) -> Iterator[Hashable]:
    block = mention.block
    if mention.kind == "entry":
        yield block, mention.folder
    elif is_entry(mention):
        yield block.headings, block.header, mention.column, block.depth, block.lead
    if is_enumerated(mention):
        yield block, mention.column
