"""Looks names up in the project's source files, and in their old versions."""

import re
from collections.abc import Iterable, Iterator

from msgspec import Struct

from pytest_healthcheck.harness.evidence.paths.shape import extension
from pytest_healthcheck.harness.files.history import Change, History
from pytest_healthcheck.harness.files.inventory import Inventory
from pytest_healthcheck.harness.files.search import contents, words_in
from pytest_healthcheck.harness.files.tree import NEVER_WALKED, Tree
from pytest_healthcheck.harness.text.vocabulary import path_words

_NOT_SOURCE = path_words("extensions", "not-source")
_DATA = (".csv", ".html", ".json", ".jsonl", ".lock", ".svg", ".tsv", ".txt", ".xml")
_TEST = re.compile(r"(?<![^/])(?:(?:tests?|__tests__|spec|e2e)/|test_)|[._](?:test|spec)\.")
_COMMENT = re.compile(rb"\n[ \t]*+(?://|/?\*[ *](?!.*\*/ *+\w)|# |-- ).*")
_STRING = re.compile(rb"\"[^\"\n]*+\"|'[^'\n]*+'")
_METHOD_CALL = re.compile(rb"\.\w++\(")
_IMPORT = re.compile(
    rb"^(?:from \S+ )?(?:import|use) (?:[^\n{(]*+[{(][^})]{0,2000}+|.*)", re.MULTILINE
)
_KEYWORDS = "|".join(sorted(path_words("names", "definition-keywords") - {"const"} | {"trait"}))
# Two patterns are searched faster than one. An indented constant is a local variable.
_DEFINITIONS = (
    re.compile(rf"(?:{_KEYWORDS}) +(\w+)".encode()),
    re.compile(rb"\n(?:(?:\w++ )?const +|func \([^)\n]*+\) |(?=\w++\(\) *\{))(\w+)"),
)
_MIN_TAIL_WORDS = 4


class Absence(Struct, frozen=True):
    """The names that the project's code does not use."""

    missing: set[str]
    """In no source file at all."""
    traces: set[str]
    """Only in comments, in tests that do not define them, or as a variant."""


class OldUse(Struct, frozen=True):
    """The last version of a file in which a name was the project's own."""

    change: Change
    content: bytes
    is_definition: bool
    is_weak: bool
    """It was only in string literals, or was not defined there and has left traces."""


def find_absent(names: Iterable[str], tree: Tree, inventory: Inventory) -> Absence:
    unused = {name for name in names if not inventory.named(name)}
    spelt: dict[bytes, list[str]] = {}
    variants: dict[bytes, list[str]] = {}
    for name in unused:
        for spelling in _spellings(name):
            spelt.setdefault(spelling, []).append(name)
        for variant in _variants(name):
            variants.setdefault(variant, []).append(name)
    missing, wanted = set(unused), {*spelt, *variants}
    for path, content in contents(filter(_is_source, inventory.paths) if unused else (), tree):
        if found := wanted.intersection(words_in(content)):
            for word in found:
                missing.difference_update(spelt.get(word, ()), variants.get(word, ()))
            code = _code_of(content)
            live = _definitions_in(code) if _TEST.search(path) else words_in(code)
            for word in found.intersection(live) | found.difference(spelt):
                wanted.remove(word)
                unused.difference_update(spelt.get(word, ()))
            if not unused:
                break
    return Absence(missing, unused - missing)


def find_old_uses(absence: Absence, history: History) -> dict[str, OldUse]:
    traces = {name.encode() for name in absence.traces}
    pending = traces | {name.encode() for name in absence.missing}
    changes = [change for change in history.changes if _is_written(change.path)] if pending else []
    found = {}
    for change, content in history.old_versions(changes):
        names = pending.intersection(words_in(content))
        # A test that loses a name says nothing about one that other tests still use.
        if names := names - traces if _TEST.search(change.path) else names:
            for name, use in _own_uses(names, traces, change, content):
                pending.remove(name)
                found[name.decode()] = use
            if not pending:
                break
    return found


def _definitions_in(code: bytes) -> set[bytes]:
    return {name for pattern in _DEFINITIONS for name in pattern.findall(code)}


def _own_uses(
    names: set[bytes], traces: set[bytes], change: Change, content: bytes
) -> Iterator[tuple[bytes, OldUse]]:
    """What a file imported, or only called as a method, may well be a library's."""
    code, is_test = _code_of(content), _TEST.search(change.path)
    own = defined = names & _definitions_in(code)
    # Scripts and pipelines are full of other programs' variables, and tests of sample values.
    is_glue = extension(change.path) in path_words("extensions", "glue")
    if not (is_glue or is_test or "Dockerfile" in change.path):
        imported = words_in(b" ".join(_IMPORT.findall(code)))
        code = _METHOD_CALL.sub(b"", code)
        own = defined | names.intersection(words_in(code)).difference(imported)
    unquoted = (own - traces).intersection(words_in(_STRING.sub(b" ", code))) if own else ()
    for name in own:
        is_weak = name not in defined and name not in unquoted
        yield name, OldUse(change, content, name in defined, is_weak)


def _code_of(content: bytes) -> bytes:
    return _COMMENT.sub(b"", b"\n" + content)


def _is_source(path: str) -> bool:
    """Documents repeat a name long after the code has lost it."""
    return not path.endswith("/") and path.rpartition(".")[2].lower() not in _NOT_SOURCE


def _is_written(path: str) -> bool:
    """Reports and indexes are full of words that never were the project's names."""
    is_own = _is_source(path) and NEVER_WALKED.isdisjoint(path.split("/"))
    return is_own and not path.endswith(_DATA)


def parts_of(name: str) -> list[str]:
    return [part.lower() for part in re.findall(r"[A-Z]+(?![a-z])\d*|[A-Z]?[a-z\d]+", name)]


def _spellings(name: str) -> set[bytes]:
    """Frameworks map ``user_id`` to ``userId`` and ``USER_ID``, so those count as the same name."""
    parts = parts_of(name)
    snake, pascal = "_".join(parts), "".join(map(str.capitalize, parts))
    is_field = "_" in name.strip("_")
    others = (snake, snake.upper(), pascal, pascal[:1].lower() + pascal[1:]) if is_field else ()
    return {spelling.encode() for spelling in (name, *others)}


def _variants(name: str) -> set[bytes]:
    """A serializer changes the first letter's case, and a metric gets its prefix at run time."""
    words = name.encode().split(b"_")
    tails = (words[start:] for start in range(1, len(words) - _MIN_TAIL_WORDS + 1))
    return {(name[0].swapcase() + name[1:]).encode(), *map(b"_".join, tails)}


def successor_of(name: str, before: bytes, after: bytes) -> str:
    """Return the new word that took the name's place on most of its lines."""
    added = set(words_in(after)) - set(words_in(before))
    old, new = ([*filter(None, map(bytes.strip, text.splitlines()))] for text in (before, after))
    at = [index for index, line in enumerate(old) if name.encode() in words_in(line)]
    # Any new function with the same parameters fits a lone definition, so its body must fit too.
    size = 2 if len(at) == 1 else 1
    lines = {b"\n".join(new[index : index + size]) for index in range(len(new))}
    uses = [b"\n".join(old[index : index + size]) for index in at]
    candidates = [
        word
        for word in added
        if sum(use.replace(name.encode(), word) in lines for use in uses) * 2 > len(uses)
    ]
    return candidates[0].decode() if len(candidates) == 1 else ""
