"""Decides which of the names that the source lacks were given as the project's own."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cache

from pytest_healthcheck.core.errors import Skip
from pytest_healthcheck.core.evidence import gatherer
from pytest_healthcheck.harness.evidence.claims import Claim, Claims
from pytest_healthcheck.harness.evidence.names.flags import flags_in
from pytest_healthcheck.harness.evidence.names.mentions import names_in, occurrences, subjects_in
from pytest_healthcheck.harness.evidence.names.source import (
    OldUse,
    find_absent,
    find_old_uses,
    parts_of,
    successor_of,
)
from pytest_healthcheck.harness.evidence.paths.guards import (
    denial_of,
    guard_of,
    is_record,
    lasting_guard_of,
)
from pytest_healthcheck.harness.evidence.paths.mentions import Mention
from pytest_healthcheck.harness.evidence.paths.neighbours import (
    among_existing,
    is_entry,
    odd_ones_out,
)
from pytest_healthcheck.harness.evidence.paths.shape import extension, is_placeholder
from pytest_healthcheck.harness.evidence.specificity import Specificity
from pytest_healthcheck.harness.files.history import History, describe
from pytest_healthcheck.harness.files.inventory import Inventory
from pytest_healthcheck.harness.files.tree import Tree
from pytest_healthcheck.harness.markdown.document import Document
from pytest_healthcheck.harness.markdown.inline import Inline
from pytest_healthcheck.harness.model.briefing import Briefing, InstructionFile
from pytest_healthcheck.harness.text.vocabulary import path_words

_FILE = re.compile(r"(?<![\w./-])[\w./-]++")
_CODE = path_words("extensions", "source") - path_words("extensions", "not-source", "glue")
_KEYWORDS = path_words("names", "definition-keywords")
_MIN_NEIGHBOURS = 3
_MISSING = "is not in any source file"


class NameClaims(Claims, frozen=True):
    pass


@gatherer
def check_names(
    briefing: Briefing, specificity: Specificity, tree: Tree, inventory: Inventory, history: History
) -> NameClaims:
    files = [file for file in briefing.files if specificity.of(file) != "generic"]
    names = {file: names_in(file.document.text) for file in files}
    absence = find_absent(set().union(*names.values()), tree, inventory)
    missing = absence.missing
    if missing and history.is_sparse:
        raise Skip("a sparse checkout: not all source files are here")
    old_uses = {} if history.is_sparse else find_old_uses(absence, history)
    claims: list[Claim] = []
    for file in files:
        removed = {name: old_uses[name] for name in names[file] if name in old_uses}
        doubts = list(_removed(file, removed, missing, history))
        # A rule or a skill teaches by example, mostly with the names of a library.
        is_own_agent = file.role == "agent" and specificity.of(file) == "specific"
        if (file.is_memory or is_own_agent) and names[file] & missing:
            doubts += _never_defined(file.document, missing, inventory)
        present = names[file] - missing - {claim.subject for claim in doubts}
        claims += (Claim(name, file.document.at()) for name in sorted(present))
        # Where several signs point to one mention, the first is the strongest.
        claims += reversed({(each.subject, each.at): each for each in reversed(doubts)}.values())
        claims += flags_in(file, tree, history)
    return NameClaims(tuple(claims), history.gap)


def _removed(
    file: InstructionFile, old_uses: dict[str, OldUse], missing: set[str], history: History
) -> Iterator[Claim]:
    document = file.document
    # A skill may teach a library that the project has only stopped calling.
    names = {name for name, use in old_uses.items() if file.is_guidance or use.is_definition}
    listed: set[str] = set()
    if any(old_uses[name].is_weak for name in names):
        spans = subjects_in(document)
        exists = {m: m.written not in missing and m.written not in names for m, _ in spans}
        entries = (m for m in exists if m.written in missing and is_entry(m))
        listed = {mention.written for mention in (*among_existing(exists), *entries)}
    for mention, is_quoted in occurrences(document, names):
        name, use = mention.written, old_uses[mention.written]
        if use.is_weak and not (name in listed or (name.isupper() and name in missing)):
            continue
        if not history.predates(use.change.commit, document, mention.line, name):
            continue
        successor = successor_of(name, use.content, history.new_version(use.change))
        at = document.at(mention.line)
        if is_record(mention.block):
            yield Claim(name, at, excuse="is in a record of past changes")
        elif not successor and (guard := denial_of(mention) or _example_of(mention, is_quoted)):
            yield Claim(name, at, excuse=f"is guarded by {guard!r}")
        # Sample code has variables of its own, and the parameters of other people's functions.
        elif is_quoted or use.is_definition or not _is_sample(mention):
            event = describe(use.change.commit, "renamed", successor)
            yield Claim(name, at, f"{event} ({use.change.path})")


def _example_of(mention: Mention, is_quoted: bool) -> str:
    """An example of a convention still teaches it, and so does a sample that defines the name."""
    is_fenced, word = mention.block.kind == "code", re.split("[ \t`]", mention.before[:-1])[-1]
    if (is_fenced or is_quoted) and mention.before.endswith(" ") and word in _KEYWORDS:
        return word
    return guard_of(mention) if not is_fenced and mention.before.strip("-*|` ") else ""


def _is_sample(mention: Mention) -> bool:
    """Whether it is in a fence of code, other than a plain listing of one name a line."""
    is_listed = mention.before.strip() in ("", "-", "#") and not mention.after.endswith(",")
    is_plain = mention.block.language in ("", *path_words("diagrams", "languages"))
    return mention.block.kind == "code" and not (is_listed and is_plain)


def _never_defined(document: Document, missing: set[str], inventory: Inventory) -> Iterator[Claim]:
    """Find the names that their place in the text ties to the project, with no help from git."""

    @cache
    def file_in(text: Inline) -> str:
        paths = (word.rstrip(".") for word in _FILE.findall(text.source))
        code = (path for path in paths if extension(path) in _CODE)
        return next((path for path in code if inventory.ending_in(path)), "")

    spans = dict(subjects_in(document))
    exists = {mention: mention.written not in missing for mention in spans}
    odd = _odd_relatives(exists)
    in_section = {(m.block.headings, m.written, found) for m, found in exists.items()}
    counts = Counter((section, found) for section, _, found in in_section)
    for mention, span in spans.items():
        name, block = mention.written, mention.block
        # In "`get_user` / `_by_id`" the second name is short for `get_user_by_id`.
        if exists[mention] or is_placeholder(name) or span.startswith("_"):
            continue
        before, _, after = span.partition(name)
        owner = "".join(re.findall(r"\w+", before)[-1:])
        is_called = after.startswith("(")
        titles = (*block.headings[-1:], *(lead.text for lead in block.leads[:1]))
        texts = titles * is_entry(mention) + (block.text,) * name[0].isupper()
        existing, absent = counts[block.headings, True], counts[block.headings, False]
        classes = inventory.named(owner) if is_called and owner[:1].isupper() else ()
        if home := next((path for path in classes if extension(path) in _CODE), ""):
            sign = f"but is given as a member of {owner} ({home})"
        elif mention in odd:
            sign = "unlike the other names listed with it"
        elif owner:
            continue
        elif path := next(filter(None, map(file_in, texts)), ""):
            sign = f"but is given as part of {path}"
        elif is_called and existing >= max(absent, _MIN_NEIGHBOURS):
            sign = "unlike the other names in its section"
        else:
            continue
        excuse = _doubt(mention, is_member=bool(home))
        problem = "" if excuse else f"{_MISSING}, {sign}"
        yield Claim(name, document.at(mention.line), problem, excuse=excuse)


def _odd_relatives(exists: dict[Mention, bool]) -> set[Mention]:
    """A list may mix names from anywhere, but those that share a first or last word are a set."""
    families: dict[tuple[int, str], dict[Mention, bool]] = {}
    for mention, found in exists.items():
        parts = parts_of(mention.written)
        for end in (0, -1):
            families.setdefault((end, parts[end]), {})[mention] = found
    return {odd for each in families.values() for odd in odd_ones_out(each, _MIN_NEIGHBOURS)}


def _doubt(mention: Mention, is_member: bool) -> str:
    if is_record(mention.block):
        return "is in a record of past changes"
    # Settings libraries join a prefix and a key, and platforms read variables of their own.
    if mention.written.isupper():
        return "may be a variable that is put together at run time, or read by another program"
    # An example that is taken from one of the project's classes is meant to be real.
    guard = lasting_guard_of(mention) or guard_of(mention, is_cited=is_member) or denial_of(mention)
    return f"is guarded by {guard!r}" if guard else ""
