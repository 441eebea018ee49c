"""Finds the words of a document that may be names in the code."""

import re
from collections.abc import Iterator

from pytest_healthcheck.harness.evidence.paths.mentions import Mention, in_text
from pytest_healthcheck.harness.markdown.document import Document

# Two words in camelCase, PascalCase or snake_case, or any word that is called.
_NAME = re.compile(
    r"(?<![\w/$<{-])(?:(?=\w*?(?:[a-z]\d*[A-Z]|[A-Za-z\d]_[A-Za-z]))[A-Za-z_]\w{3,80}+|[a-z]{4,}(?=\(\)))"
    r"(?![\w/*<{…-]|\.[a-z]{1,5}\b(?!\())",
    re.ASCII,
)
_MAY_HAVE_NAME = re.compile(r"[_(A-Z](?<=[\w`].)|_")


def names_in(text: str) -> set[str]:
    # The pattern is slow, so it sees each word once, and no plain word such as "the" or "The".
    words = (word for word in set(text.split()) if not (word.isalpha() and word[1:].islower()))
    return set(_NAME.findall(" ".join(words)))


def occurrences(document: Document, names: set[str]) -> Iterator[tuple[Mention, bool]]:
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


def subjects_in(document: Document) -> Iterator[tuple[Mention, str]]:
    """Find the name that each code span starts with, and its members. Each has the span's text."""
    for block in document.blocks:
        for inline in block.inlines:
            for span in inline.spans if _MAY_HAVE_NAME.search(inline.source) else ():
                if span.kind not in ("code", "text") or span.struck:
                    continue
                for found in _NAME.finditer(span.text):
                    if not re.fullmatch(r"@?(?:\w+(?:\.|::))*", span.text[: found.start()]):
                        break
                    if span.kind == "code":
                        end = span.start + len(span.text) + 2
                    elif _looks_like_code(found[0]):
                        end = span.start + found.end()
                    else:
                        break
                    yield in_text(found[0], "code", span, span.start, end, inline, block), span.text


def _looks_like_code(name: str) -> bool:
    """Outside a code span, PascalCase is also how products are spelt: GitHub."""
    return "_" in name or name[0].islower()
