"""Finds the libraries that instructions give as part of the stack, and that no manifest has."""

import re
from collections.abc import Iterator, Sequence

from pytest_healthcheck.core.textfile import decode
from pytest_healthcheck.harness.evidence.claims import Claim
from pytest_healthcheck.harness.evidence.manifests import Manifests, is_own
from pytest_healthcheck.harness.evidence.paths.guards import (
    denial_of,
    guard_of,
    is_forbidden,
    is_record,
)
from pytest_healthcheck.harness.evidence.paths.mentions import Mention, in_text
from pytest_healthcheck.harness.evidence.versions.stack import (
    Requirement,
    is_manifest,
    key_of,
    requirements_in,
)
from pytest_healthcheck.harness.files.history import Change, History, describe
from pytest_healthcheck.harness.markdown.document import Document
from pytest_healthcheck.harness.model.briefing import InstructionFile
from pytest_healthcheck.harness.text.vocabulary import data

_WORD = re.compile(r"[@\w][\w@./-]*\w", re.ASCII)
_PACKAGE_NAME = re.compile(r'"name": *"([^"]*)')
_NOT_LIBRARIES = {
    *data("stack")["versions"]["services"],
    *(each["name"] for each in data("stack")["runtimes"]),
}
_MIN_NEIGHBOURS = 2


def absent_libraries(
    files: Sequence[InstructionFile],
    requirements: Sequence[Requirement],
    manifests: Manifests,
    history: History,
) -> Iterator[Claim]:
    present = {key_of(each.name) for each in requirements}
    words = {file: _words(file.document.text) for file in files}
    unlisted = set().union(*words.values()) - present
    removals = _removals(unlisted, history)
    known = {
        name
        for kinds, names in data("stack")["libraries"].items()
        for name in unlisted.intersection(names.split())
        if manifests.named(kinds.split())
    }
    suspects = (known | removals.keys()) - _NOT_LIBRARIES
    # A part of another name is enough, since "Radix" is installed as @radix-ui/react-dialog.
    # A manifest that no longer parses has no requirements, but its text still has their names.
    paths = {r.path for r in requirements} | {c.path for c in removals.values()} if suspects else ()
    text = key_of(" ".join(manifests.text(path) or "" for path in paths))
    suspects = {key for key in suspects if key not in text}
    for file in files:
        document = file.document
        for mention in _in_stack(document, suspects & words[file], present):
            name, at = mention.written, document.at(mention.line)
            change = removals.get(key_of(name))
            if manifests.inventory.named(name) or is_record(mention.block) or denial_of(mention):
                continue
            if change and history.predates(change.commit, document, mention.line, name):
                yield Claim(name, at, f"{describe(change.commit, '', '')} ({change.path})")
            elif not change and file.is_memory and not (guard_of(mention) or is_forbidden(mention)):
                yield Claim(name, at, "is in no manifest, unlike the libraries named with it")


def _words(text: str) -> set[str]:
    return set(map(key_of, set(_WORD.findall(" ".join(set(text.split()))))))


def _removals(keys: set[str], history: History) -> dict[str, Change]:
    """Find the last change to a manifest that had each of these as a package."""
    found: dict[str, Change] = {}
    seen: dict[str, set[str]] = {}
    changes = [each for each in history.changes if is_manifest(each.path) and is_own(each.path)]
    for change, content in history.old_versions(changes):
        text = decode(content).text
        # Parsing is slow, so a version is parsed only for a word that the newer ones lack.
        new = set(text.split()) - seen.setdefault(change.path, set())
        seen[change.path] |= new
        if words := keys & _words(" ".join(new)):
            names = {key_of(each.name) for each in requirements_in(change.path, text)}
            # The product keeps its name when its package gets another.
            own = _PACKAGE_NAME.findall(text)[:1] if "/" not in change.path else ()
            found = dict.fromkeys(words & names - set(map(key_of, own)), change) | found
    return found


def _in_stack(document: Document, suspects: set[str], present: set[str]) -> Iterator[Mention]:
    """A single word may be ordinary, so it needs a capital or a span, and libraries near it."""
    sections: dict[object, set[str]] = {}
    found = []
    for block in document.blocks if suspects else ():
        for inline in block.inlines:
            neighbours = sections.setdefault(block.headings, set())
            neighbours |= present & _words(inline.plain)
            for span in (each for each in inline.spans if each.kind in ("code", "text")):
                for word in _WORD.finditer(span.text):
                    if key_of(word[0]) in suspects and not span.struck:
                        start, end = span.start + word.start(), span.start + word.end()
                        if span.kind == "code":
                            start, end = span.start, span.start + len(span.text) + 2
                        mention = in_text(word[0], "code", span, start, end, inline, block)
                        found.append((mention, span.text == word[0] or not word[0].islower()))
    for mention, is_marked in found:
        is_listed = len(sections[mention.block.headings]) >= _MIN_NEIGHBOURS
        if re.search("[/_-]", mention.written) or (is_listed and is_marked):
            yield mention
