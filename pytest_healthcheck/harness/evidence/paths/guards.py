"""Wording that releases a path from having to exist: "if present", "e.g.", "writes to".

It decides only what evidence cannot. See docs/drift.md for the order.
"""

import re
from collections.abc import Iterable
from functools import lru_cache

from pytest_healthcheck.harness.evidence.paths.mentions import Mention
from pytest_healthcheck.harness.evidence.paths.shape import is_file_name
from pytest_healthcheck.harness.markdown.blocks import Block
from pytest_healthcheck.harness.markdown.document import Document
from pytest_healthcheck.harness.markdown.inline import Inline
from pytest_healthcheck.harness.model.briefing import InstructionFile
from pytest_healthcheck.harness.text.vocabulary import wording

_NEAR = 90
_NEAR_UNSPACED = 24
_LEAD_WORDS = 10
_TITLE = 30
_OUTSIDE = re.compile(
    r"(?<![\w.])(?:~/|\$\{?[A-Z_]+\}?/|/(?:etc|var|opt|tmp|home|Users)/|%\w+%|[A-Z]:\\|\.\./"
    r"|userData/|AppData/)"
)
_IN_QUOTATION = re.compile(r"""(?<![^\s(_*])["“]\w[^"”]* [^"”]* [^"”]*$""")
_FEW_WORDS = r"(?:[^\w|)]*+[\w'./-]++){0,3}?(?:[^\w|)]|\b(?:and|or)\b)*+$"
_THEN_A_PATH = r"s?\b[^\n.`/]{0,60}[` ]([\w.-]+/[\w./-]*)"
_FOLDER_OF_PATTERN = re.compile(r"`((?:[\w.-]+/)+)[\w-]*(?:[<{\[]|YYYY|NNN)[^\s/`]*\.md`")
_DATED = re.compile(
    r"\W{0,8}(?:20\d\d[-/.年]\d\d?[-/.月]\d|v?\d+\.\d+\.\d+\W{1,5}20\d\d"
    r"|[A-Z][a-z]{2,8} \d\d?, 20\d\d)"
)
_OTHER_PATHS = r" (?:§(?:,| or| and|, or|, and) )*$"


def lasting_guard_of(mention: Mention) -> str:
    """Return the words that call the path optional or an output. They hold in the whole file."""
    before = mention.before[-_NEAR:]
    found = wording("optional").search(f"{before}¤{mention.after[:_NEAR]}")
    # In "create the index: `./index.sh`" the script is the tool, not the output.
    if not found and mention.kind != "script":
        found = wording("output", _OTHER_PATHS).search(before)
    return _words(found)


def guard_of(mention: Mention, is_cited: bool = False) -> str:
    """Return the words that call this mention an example, or absent, or another project's.

    :param is_cited: the reader is sent to it, so it is not an example.
    """
    before, after = mention.before[-_NEAR:], mention.after[:_NEAR]
    before = before.removeprefix("[ ] ") if is_cited else before
    close = f"{before[-_NEAR_UNSPACED:]}¤{after[:_NEAR_UNSPACED]}"
    found = wording("absent").search(f"{before}¤{after}")
    if not found and not is_cited:
        found = (
            wording("unspaced", start="").search(close)
            or wording("example", _FEW_WORDS).search(before)
            or wording("just-before", _OTHER_PATHS).search(before)
        )
        if not found and _IN_QUOTATION.search(mention.before):
            return "a quotation"
    if not found and mention.kind == "argument" and is_file_name(mention.written):
        found = wording("sample-run").search(before)
    return _words(found) or ("" if is_cited or is_pointed_at(mention) else _guard_above(mention))


def denial_of(mention: Mention) -> str:
    """Return the words just before a mention that forbid it, or those that call it absent."""
    close = re.split(r"[.;:,(|] ", mention.before[-_NEAR:])[-1]
    return _words(
        wording("negation", r"\S*(?: \S*){1,4}$").search(close)
        or wording("absent").search(f"{mention.before[-_NEAR:]}¤{mention.after[:_NEAR]}")
    )


def is_forbidden(mention: Mention) -> bool:
    """Whether its sentence is negative, or the short heading or line that leads to its list."""
    block = mention.block
    titles = (*block.headings[-1:], *(lead.text for lead in block.leads))
    texts = (mention.before, *(title.plain for title in titles if len(title.plain) < _TITLE))
    return any(map(wording("negation").search, texts))


def is_record(block: Block) -> bool:
    """Whether it is part of a change log, which stays true of the day on which it was written."""
    titles = (*block.headings, block.text, *(lead.text for lead in block.leads))
    is_dated = any(_DATED.match(title.source) for title in titles)
    return is_dated or any(wording("record").search(title.source) for title in block.headings)


def declared_outputs(files: Iterable[InstructionFile]) -> frozenset[str]:
    """Find what skills, commands and agents write, and the folders of patterns: ``rfcs/<a>.md``."""
    paths: set[str] = set()
    # Searching lowered text for the verbs alone is quicker than the whole pattern.
    verbs = re.compile(wording("making", start="").pattern)
    for file in files:
        paths.update(_FOLDER_OF_PATTERN.findall(file.document.words_with_slash))
        if not file.is_guidance:
            lines = (s for s in file.document.lines if "/" in s and verbs.search(s.lower()))
            paths.update(wording("making", _THEN_A_PATH).findall("\n".join(lines)))
    return frozenset(path.rstrip("./").rsplit("/", up)[0] for path in paths for up in range(3))


def is_pointed_at(mention: Mention) -> bool:
    """Whether the text sends its reader to the file."""
    then = f"(?: the)?:?{_OTHER_PATHS}"
    return bool(wording("pointing", then, start=r"(?<![\w-])").search(mention.before[-_NEAR:]))


def is_near_outside_path(mention: Mention, document: Document) -> bool:
    """Whether its paragraph, or what opens its section, names a place such as the home folder."""
    block = mention.block
    texts = [*(lead.text for lead in block.leads), *block.headings[-1:]]
    opening = _openings(document).get(block.headings)
    texts += [opening.text] if opening and block.headings else []
    # What one command is given does not move the next one's script.
    if not (block.kind == "code" and mention.kind == "script"):
        texts.append(block.text)
    return any(_OUTSIDE.search(text.source) for text in texts)


@lru_cache(maxsize=1)
def _openings(document: Document) -> dict[tuple[Inline, ...], Block]:
    """The first paragraph under each heading."""
    return {block.headings: block for block in document.blocks[::-1] if block.kind == "paragraph"}


def _words(found: re.Match[str] | None) -> str:
    return re.sub("[§¤]", "…", found[0].strip(" §¤,(")) if found else ""


def _guard_above(mention: Mention) -> str:
    block = mention.block
    sentences = (lead.text.plain[-2 * _NEAR :].rpartition(". ")[2] for lead in block.leads)
    leads = [" ".join(sentence.split()[-_LEAD_WORDS:]) for sentence in sentences]
    headings = (heading.plain for heading in block.headings[1:] or block.headings)
    titles = (mention.column, *leads, *headings)
    words = (found[0] for title in titles for found in wording("above").finditer(title))
    # Under "Examples", examples/ is the subject and not an example.
    names = mention.written.lower().split("/")
    return next((word for word in words if word.lower() not in names), "")
