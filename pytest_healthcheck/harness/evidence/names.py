"""Whether the functions, classes, tables, flags and variables that a harness names still exist."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from difflib import get_close_matches

from pytest_healthcheck.core.errors import Skip
from pytest_healthcheck.core.evidence import gatherer
from pytest_healthcheck.core.textfile import FileUnreadable
from pytest_healthcheck.harness.evidence.claims import Claim, Claims
from pytest_healthcheck.harness.evidence.commands.invocations import written_commands
from pytest_healthcheck.harness.evidence.paths.guards import (
    denial_of,
    guard_of,
    is_record,
    lasting_guard_of,
)
from pytest_healthcheck.harness.evidence.paths.mentions import Mention, in_text
from pytest_healthcheck.harness.evidence.paths.neighbours import odd_ones_out
from pytest_healthcheck.harness.evidence.paths.shape import extension, is_placeholder
from pytest_healthcheck.harness.evidence.specificity import Specificity
from pytest_healthcheck.harness.files.history import Change, History, describe
from pytest_healthcheck.harness.files.inventory import Inventory
from pytest_healthcheck.harness.files.search import absent_from, words_in
from pytest_healthcheck.harness.files.tree import NEVER_WALKED, Tree, join
from pytest_healthcheck.harness.markdown.document import Document
from pytest_healthcheck.harness.model.briefing import Briefing, InstructionFile
from pytest_healthcheck.harness.text.vocabulary import path_words

# Two words in camelCase, PascalCase or snake_case, or any word that is called.
_NAME = re.compile(
    r"(?<![\w/$<{-])(?:(?=\w*?(?:[a-z]\d*[A-Z]|[A-Za-z\d]_[A-Za-z]))[A-Za-z_]\w{3,80}+|[a-z]{4,}(?=\(\)))"
    r"(?![\w/*<{…-]|\.[a-z]{1,5}\b(?!\())",
    re.ASCII,
)
_IMPORT = re.compile(
    r"""\{([\w\s,]{1,300})\} (?:from |= require\()["'](?:[.@~]+/)+([\w./-]+)"""
    r"|^from ([\w.]+\.\w+) import ([\w, ]+)",
    re.MULTILINE,
)
_IMPORT_STATEMENT = re.compile(
    rb"^(?:from \S+ )?(?:import|use) (?:[^\n{(]*+[{(][^})]{0,2000}+|.*)", re.MULTILINE
)
_FLAG = re.compile(r"--([a-z][\w-]+)")
_NOT_SOURCE = path_words("extensions", "not-source")
_MIN_NEIGHBOURS = 3
_MISSING = "is not in any source file"


class NameClaims(Claims, frozen=True):
    pass


@gatherer
def check_names(
    briefing: Briefing, specificity: Specificity, tree: Tree, inventory: Inventory, history: History
) -> NameClaims:
    files = [file for file in briefing.files if specificity.of(file) != "generic"]
    names = {file: _names_in(file.document.text) for file in files}
    missing = _not_in_source(set().union(*names.values()), tree, inventory)
    if missing and history.is_sparse:
        raise Skip("a sparse checkout: not all source files are here")
    removals = _removals(missing, history)
    claims: list[Claim] = []
    for file in files:
        claims += (Claim(name, file.document.at()) for name in sorted(names[file] - missing))
        if suspects := names[file] & missing:
            claims += _removed(file, suspects & removals.keys(), removals, history)
            # A rule teaches by example, mostly with the names of a library.
            if file.is_memory:
                claims += _unlike_neighbours(file.document, missing)
                claims += _imported(file.document, suspects, inventory)
        if " --" in file.document.text and _FLAG.search(file.document.text):
            claims += _flags(file, tree)
    return NameClaims(tuple(claims), history.gap)


def _names_in(text: str) -> set[str]:
    # The pattern is slow, so it sees each word once, and no plain word such as "the" or "The".
    words = (word for word in set(text.split()) if not (word.isalpha() and word[1:].islower()))
    return set(_NAME.findall(" ".join(words)))


def _is_source(path: str) -> bool:
    """Documents repeat a name long after the code has lost it."""
    return not path.endswith("/") and path.rpartition(".")[2].lower() not in _NOT_SOURCE


def _is_written(path: str) -> bool:
    """Reports and indexes are full of words that never were the project's names."""
    is_own = _is_source(path) and NEVER_WALKED.isdisjoint(path.split("/"))
    return is_own and not path.endswith((".html", ".json", ".lock", ".svg", ".txt"))


def _spellings(name: str) -> set[bytes]:
    """Frameworks map ``user_id`` to ``userId`` and ``USER_ID``, so those count as the same name."""
    parts = re.findall(r"[A-Z]+(?![a-z])\d*|[A-Z]?[a-z\d]+", name)
    snake, pascal = "_".join(parts).lower(), "".join(map(str.capitalize, parts))
    is_field = "_" in name
    others = (snake, snake.upper(), pascal, pascal[:1].lower() + pascal[1:]) if is_field else ()
    return {spelling.encode() for spelling in (name, *others)}


def _not_in_source(names: set[str], tree: Tree, inventory: Inventory) -> set[str]:
    spellings = {name: _spellings(name) for name in names if not inventory.named(name)}
    return absent_from(filter(_is_source, inventory.paths), tree, spellings)


def _removals(names: set[str], history: History) -> dict[str, tuple[Change, bytes]]:
    """Find the change that removed the last use of each name, with the file before it."""
    pending, found = {name.encode() for name in names}, {}
    changes = [change for change in history.changes if _is_written(change.path)] if names else []
    for change, content in history.old_versions(changes):
        for name in pending.intersection(words_in(content)):
            if _is_own(name, change.path, content):
                pending.remove(name)
                found[name.decode()] = change, content
        if not pending:
            break
    return found


def _is_own(name: bytes, path: str, content: bytes) -> bool:
    """What a file imported, or only called as a method, may well be a library's."""
    # Shell scripts and pipelines are full of other programs' variables and options.
    if extension(path) in path_words("extensions", "glue") or "Dockerfile" in path:
        return _is_defined(name.decode(), content) or b"\n%b()" % name in content
    is_imported = any(name in words_in(found) for found in _IMPORT_STATEMENT.findall(content))
    return not is_imported and content.count(name) > content.count(b".%b(" % name)


def _removed(
    file: InstructionFile,
    names: set[str],
    removals: dict[str, tuple[Change, bytes]],
    history: History,
) -> Iterator[Claim]:
    document = file.document
    if not file.is_guidance:
        # A skill may teach a library that the project has only stopped calling.
        names = {name for name in names if _is_defined(name, removals[name][1])}
    for mention, is_quoted in _occurrences(document, names):
        name = mention.written
        change, before = removals[name]
        if not history.predates(change.commit, document, mention.line, name):
            continue
        successor = _successor(name, before, history.new_version(change))
        at = document.at(mention.line)
        if is_record(mention.block):
            yield Claim(name, at, excuse="is in a record of past changes")
        elif not successor and (guard := denial_of(mention)):
            yield Claim(name, at, excuse=f"is guarded by {guard!r}")
        # Sample code has variables of its own, and the parameters of other people's functions.
        elif is_quoted or successor or _is_defined(name, before) or not _is_sample(mention):
            yield Claim(
                name, at, f"{describe(change.commit, 'renamed', successor)} ({change.path})"
            )


def _occurrences(document: Document, names: set[str]) -> Iterator[tuple[Mention, bool]]:
    """Find the names in the text, each with whether it is in a code span."""
    for block in document.blocks if names else ():
        for number in block.lines if block.kind != "comment" else ():
            line = "".join(document.lines[number - 1 : number])
            for found in _NAME.finditer(line):
                name, before = found[0], line[: found.start()]
                if name not in names:
                    continue
                is_quoted = before.count("`") % 2 == 1
                if is_quoted or (_looks_like_code(name) and f"{name} =" not in document.text):
                    yield (
                        Mention(name, "code", number, block, before, line[found.end() :]),
                        is_quoted,
                    )


def _is_sample(mention: Mention) -> bool:
    """Whether it is in a fence of code, other than a listing of one name a line."""
    is_listed = mention.before.strip() in ("", "-", "#") and not mention.after.endswith(",")
    return mention.block.kind == "code" and not is_listed


def _is_defined(name: str, content: bytes) -> bool:
    keywords = "|".join(sorted(path_words("names", "definition-keywords")))
    return bool(re.search(rf"\b(?:{keywords}) +{name}\b".encode(), content))


def _looks_like_code(name: str) -> bool:
    """Outside a code span, PascalCase is also how products are spelt: GitHub."""
    return "_" in name or name[0].islower()


def _successor(name: str, before: bytes, after: bytes) -> str:
    """Return the new word that took the name's place on most of its lines."""
    added = set(words_in(after)) - set(words_in(before))
    lines = {line.strip() for line in after.splitlines()}
    uses = [line.strip() for line in before.splitlines() if name.encode() in words_in(line)]
    candidates = [
        word
        for word in added
        if sum(use.replace(name.encode(), word) in lines for use in uses) * 2 > len(uses)
    ]
    return candidates[0].decode() if len(candidates) == 1 else ""


def _unlike_neighbours(document: Document, missing: set[str]) -> Iterator[Claim]:
    exists = {mention: mention.written not in missing for mention in _mentions(document)}
    for mention in sorted(odd_ones_out(exists, _MIN_NEIGHBOURS), key=lambda each: each.line):
        name = mention.written
        if not is_placeholder(name):
            excuse = _doubt(mention)
            problem = "" if excuse else f"{_MISSING}, unlike the other names listed with it"
            yield Claim(name, document.at(mention.line), problem, excuse=excuse)


def _doubt(mention: Mention) -> str:
    if is_record(mention.block):
        return "is in a record of past changes"
    # Settings libraries join a prefix and a key, and platforms read variables of their own.
    if mention.written.isupper():
        return "may be a variable that is put together at run time, or read by another program"
    guard = lasting_guard_of(mention) or guard_of(mention) or denial_of(mention)
    return f"is guarded by {guard!r}" if guard else ""


def _mentions(document: Document) -> Iterator[Mention]:
    for block in document.blocks:
        for inline in block.inlines:
            for span in inline.spans:
                if span.kind in ("code", "text") and not span.struck:
                    found = _NAME.search(span.text)
                    if not found or not re.fullmatch(
                        r"(?:\w+(?:\.|::))*", span.text[: found.start()]
                    ):
                        continue
                    if span.kind == "code":
                        end = span.start + len(span.text) + 2
                    elif _looks_like_code(found[0]):
                        end = span.start + found.end()
                    else:
                        continue
                    yield in_text(found[0], "code", span, span.start, end, inline, block)


def _imported(document: Document, suspects: set[str], inventory: Inventory) -> Iterator[Claim]:
    """Find the names that sample code imports from one of the project's own modules."""
    for found in _IMPORT.finditer(document.text):
        module = found[2] or found[3].replace(".", "/")
        if inventory.ending_in(module):
            at = document.at(document.text.count("\n", 0, found.start()) + 1)
            for name in sorted(suspects.intersection(re.findall(r"(?<!as )\b\w+", found[0]))):
                is_taught = _is_defined(name, document.text.encode())
                if name not in module and not (is_taught or is_placeholder(name)):
                    yield Claim(name, at, f"{_MISSING}, but is imported from {module}")


def _flags(file: InstructionFile, tree: Tree) -> Iterator[Claim]:
    """Look for the flags that are given to one of the project's scripts in that script."""
    lines: dict[str, dict[str, int]] = {}
    for written in written_commands(file.document, _FLAG):
        # Flags after an escaped quotation mark belong to a command within the command.
        if '\\"' in written.mention.written:
            continue
        words, mention = written.command.words, written.mention
        script = "".join(words[2:3]) if words[:2] == ("go", "run") else written.command.script
        places = (join(base, posixpath.join(mention.folder, script)) for base in file.folders)
        if script and (path := next((p for p in places if p and tree.exists(p)), None)):
            for found in filter(None, map(_FLAG.match, words[words.index(script) :])):
                lines.setdefault(path, {}).setdefault(found[1], mention.line)
    for path, flags in lines.items():
        text = _text_of([path, *(f"{path}/{name}" for name in tree.entries(path))], tree)
        known = {
            flag for flag in (*flags, "help") if re.search(rf"""(?:--|["']){flag}\b(?!-)""", text)
        }
        if len(known) > max(1, len(flags) / 2):
            for flag in sorted(flags.keys() - known - {"help"}):
                similar = get_close_matches(flag, _FLAG.findall(text), 1)
                hint = f" (renamed to --{similar[0]}?)" if similar else ""
                yield Claim(f"--{flag}", file.document.at(flags[flag]), f"is not in {path}{hint}")


def _text_of(paths: Iterable[str], tree: Tree) -> str:
    texts = []
    for path in paths:
        with suppress(FileUnreadable):
            texts.append(tree.read(path).text)
    return "\n".join(texts)
