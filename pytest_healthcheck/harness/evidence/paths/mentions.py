"""Finds the words of a document that may be paths, with the text around each."""

import posixpath
import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from typing import Literal
from urllib.parse import unquote

from msgspec import Struct
from msgspec.structs import replace

from pytest_healthcheck.harness.files.tree import Tree, join
from pytest_healthcheck.harness.markdown.blocks import Block
from pytest_healthcheck.harness.markdown.document import Document
from pytest_healthcheck.harness.markdown.inline import Inline, Span
from pytest_healthcheck.harness.model.imports import imports_in
from pytest_healthcheck.harness.text.shell import ShellCommand, commands_in, comment_in
from pytest_healthcheck.harness.text.vocabulary import path_words

Kind = Literal["import", "link", "code", "prose", "script", "argument", "entry"]

_PROSE_PATH = re.compile(
    r"(?<![^\s(\[\"'“（：，、])[\w.-]++(?:(?:/[\w.-]+)+(?:\.[A-Za-z]\w*+|/)|(?<=\w\w)/(?=[\s:,)]|$))"
    r"(?![\w/<{\[*$-]|\.[\w.])",
    re.ASCII,
)
# Two patterns, because a pattern that starts with one fixed character is searched much faster.
_MAY_POINT = (
    re.compile(r"\](?:\(\s*([^\s)#]+)|: +([^\s#]*\.\w+))"),
    re.compile(r"@(?<![\w`/]@)([\w-]*[./]\S+)"),
)
_MAY_NAME_PATH = re.compile(r"[/@\]]|\.md|`[^`]*(?:\.|file`)")
_SCRIPT = re.compile(r"\./[\w./-]+\.sh")
_DOCUMENT = re.compile(r"(?<![^\s(*])[A-Z][A-Z_-]++\.md(?![\w/-])")
_CODE_SPAN = re.compile(r"`[^`]*`")
_SENTENCE_END = re.compile(r"(?<!e\.g)(?<!i\.e)(?<!\b[a-z])[.!?](?:\s|$)|;\s|[。；]")
_OUTPUT_OPTION = re.compile(
    r"-[oOt]$|--?[\w-]*(?:out|dest|save|report|log|name|tag|exclude|ignore)"
)
_CODE_FILE = re.compile(r"^(?:\./)?(?:src|lib|scripts|tests?)/")
_CONTEXT_LENGTH = 400
"""How many characters on each side of a mention are read."""


class Mention(Struct, frozen=True):
    written: str
    kind: Kind
    line: int
    block: Block
    before: str = ""
    """Its sentence or table row up to it, with § for each code span. For a command, the comment."""
    after: str = ""
    column: str = ""
    folder: str = ""
    """A command's working folder, after any ``cd``. For a diagram's entry, its parent."""

    @property
    def is_pointer(self) -> bool:
        return self.kind in ("import", "link")


def pointers_in(inline: Inline, block: Block) -> Iterator[Mention]:
    """Find imports and links, which are always meant as references."""
    for span, start, path, _ in imports_in(inline):
        # An import loads no folder, so one that names a folder is a path like any other.
        kind: Kind = "code" if path.endswith("/") else "import"
        yield in_text(path, kind, span, start, start + len(path) + 1, inline, block)
    for span in inline.links:
        if not span.struck:
            path = unquote(re.split(r"[#?]", span.target)[0])
            yield in_text(
                path, "link", span, span.start, span.start + len(span.text), inline, block
            )


def suspect_pointers(document: Document, tree: Tree) -> Iterator[Mention]:
    """Find the pointers of a document, which is parsed only if one of them may be dead."""
    matches = (found for pattern in _MAY_POINT for found in pattern.finditer(document.text))
    targets = (found[found.lastindex or 0] for found in matches)
    paths = (join(document.folder, target) for target in targets if not re.match(r"\w+:", target))
    if any(path is not None and not tree.exists(path) for path in paths):
        for block in document.blocks:
            for inline in block.inlines:
                if "]" in inline.source or "@" in inline.source:
                    yield from pointers_in(inline, block)


def mentions_in(document: Document) -> Iterator[Mention]:
    for block in document.blocks:
        if block.kind == "code":
            yield from _in_fence(block)
        for inline in block.inlines:
            if not _MAY_NAME_PATH.search(inline.source):
                continue
            yield from pointers_in(inline, block)
            labels = {
                at for link in inline.links for at in range(link.start, link.start + len(link.text))
            }
            for span in inline.spans:
                if not span.struck and span.start not in labels:
                    yield from _in_span(span, inline, block)


def _in_span(span: Span, inline: Inline, block: Block) -> Iterator[Mention]:
    if span.kind == "text":
        patterns = [_PROSE_PATH] * ("/" in span.text) + [_DOCUMENT] * (".md" in span.text)
        for found in (found for pattern in patterns for found in pattern.finditer(span.text)):
            start, end = (span.start + offset for offset in found.span())
            yield in_text(found[0], "prose", span, start, end, inline, block)
    elif span.kind == "code" and re.search(r"[./]|file$", span.text):
        end = span.start + len(span.text) + 2
        whole = in_text(span.text.strip(), "code", span, span.start, end, inline, block)
        if _SCRIPT.fullmatch(whole.written) or (" " in whole.written and is_command(whole.written)):
            for word, kind, folder in _Session().read(whole.written):
                yield replace(whole, written=word, kind=kind, folder=folder)
        else:
            yield whole


def in_text(
    written: str, kind: Kind, span: Span, start: int, end: int, inline: Inline, block: Block
) -> Mention:
    """Make a mention of ``inline.plain[start:end]``, with its sentence or row."""
    text = _masked(inline.plain)
    head, tail = text[max(0, start - _CONTEXT_LENGTH) : start], text[end : end + _CONTEXT_LENGTH]
    before = _SENTENCE_END.split(head.replace("\0", ""))[-1]
    after = _SENTENCE_END.split(tail.replace("\0", ""))[0]
    if block.kind != "row":
        return Mention(written, kind, span.line, block, before, after)
    index = next(index for index, cell in enumerate(block.cells) if cell is inline)
    cells = [_CODE_SPAN.sub("§", cell.plain) for cell in block.cells]
    before, after = " | ".join([*cells[:index], before]), " | ".join([after, *cells[index + 1 :]])
    return Mention(written, kind, span.line, block, before, after, block.header[index].plain)


@lru_cache(maxsize=1)
def _masked(text: str) -> str:
    """Write each code span as §, padded so that offsets hold and a cut cannot split a span."""
    return _CODE_SPAN.sub(lambda span: "§".ljust(len(span[0]), "\0"), text)


def _in_fence(block: Block) -> Iterator[Mention]:
    is_shell = block.language in path_words("commands", "languages")
    if block.language not in ("", "text") and not is_shell:
        return
    session, remark = _Session(), ""
    for number, line in logical_lines(block):
        if not line or line.startswith("#"):
            remark = line
        elif is_shell or is_command(line):
            for word, kind, folder in session.read(line):
                yield Mention(word, kind, number, block, comment_in(line) or remark, folder=folder)


def logical_lines(block: Block) -> Iterator[tuple[int, str]]:
    """Join continued lines, and leave out here-documents."""
    pending, first, delimiter = "", 0, ""
    for number, line in block.numbered_lines():
        if delimiter:
            delimiter = "" if line.strip() == delimiter else delimiter
            continue
        first = first if pending else number
        pending += line.strip().removesuffix("\\")
        if not line.endswith("\\"):
            here = re.search(r"<<-?\s*['\"]?(\w+)", pending)
            delimiter = here[1] if here else ""
            yield first, pending
            pending = ""


def is_command(text: str) -> bool:
    first, *rest = text.removeprefix("$ ").split() or [""]
    known = path_words("commands", "interpreters", "wrappers", "readers", "writers")
    has_options = "/" in first and any(word.startswith("-") and word.strip("-") for word in rest)
    return (
        first.rpartition("/")[2] in known
        or has_options
        or (first.endswith(".sh") and bool(rest))
        or (first.startswith("./") and not first.endswith("/"))
    )


def _is_required(program: str, option: str, word: str) -> bool:
    """Whether a set-up command fails without the file: a list of packages, or a sample to copy."""
    if program == "cp":
        return word.endswith((".example", ".sample", ".template"))
    return (
        program in path_words("commands", "file-takers")
        and option in path_words("commands", "file-options")
        and bool(re.search(r"\.(?:txt|ya?ml)$|Dockerfile$", word))
    )


class _Session:
    """Tracks a sequence of commands: the working folder, and the files created."""

    def __init__(self) -> None:
        self._folder = ""
        self._created: set[str] = set()
        self._is_elsewhere = False

    def read(self, line: str) -> Iterator[tuple[str, Kind, str]]:
        for command in commands_in(line):
            for word, kind in self._files_of(command):
                parts = (join("", word) or word[:1]).split("/")
                folders = ("/".join(parts[: depth + 1]) for depth in range(len(parts)))
                if self._created.isdisjoint(folders) and not self._is_elsewhere:
                    yield word, kind, self._folder
            self._follow(command)

    def _files_of(self, command: ShellCommand) -> Iterator[tuple[str, Kind]]:
        words = command.words[:-1] if command.program == "cp" else command.words
        if command.program in path_words("commands", "writers") or words[1:2] == ("exec",):
            return
        if not re.fullmatch(r"[a-z.][\w./\\-]*|\$\{?CLAUDE.*", command.program):
            return
        takes_files = command.program.rpartition("/")[2] in path_words("commands", "readers")
        may_fail = "/dev/null" in command.outputs
        if command.script:
            yield command.script, "script"
        elif command.program.endswith(".sh"):
            yield command.program, "code"
        for previous, word in pairwise(words):
            if word.startswith("-") and "=" in word:
                previous, _, word = word.partition("=")
            if _OUTPUT_OPTION.match(previous):
                self._created.add(posixpath.normpath(word))
            elif _is_required(command.program, previous, word):
                yield word, "script"
            elif word != command.script and "/" in word and not may_fail:
                # The arguments of other programs are mostly sample input.
                is_the_projects = takes_files or "config" in previous or _CODE_FILE.search(word)
                if is_the_projects:
                    yield word, "argument"

    def _follow(self, command: ShellCommand) -> None:
        last = command.words[-1:] if command.program in ("cp", "mv", "ln") else ()
        made = command.words[1:] if command.program in ("mkdir", "touch", "tee") else last
        self._created.update(map(posixpath.normpath, (*made, *command.outputs)))
        if command.program == "cd" and command.words[1:]:
            folder = None if command.words[1][:1] in "~$<" else join(self._folder, command.words[1])
            self._folder, self._is_elsewhere = folder or "", self._is_elsewhere or folder is None
