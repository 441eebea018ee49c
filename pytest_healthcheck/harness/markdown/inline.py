"""The text of one Markdown block, parsed only when a check looks inside it."""

import re
from collections.abc import Iterator, MutableMapping
from functools import cached_property
from typing import Any, Literal

from msgspec import Struct, field

from pytest_healthcheck.core.opaque import Opaque
from pytest_healthcheck.harness.markdown.parser import inline_tokens

_MARKUP = re.compile(r"[`*_\[<&\\~\n]")


class Span(Struct, frozen=True):
    """A run of text, a code span, or a link or image with its label."""

    kind: Literal["text", "code", "link", "image"]
    text: str
    line: int
    start: int
    """Where it starts in ``Inline.plain``."""
    target: str = ""
    struck: bool = False


class Inline(Opaque, Struct, frozen=True, eq=False, dict=True):
    source: str
    """As written, without the markers of its heading, list or quote."""
    line: int
    definitions: MutableMapping[str, Any] = field(default_factory=dict)
    """The document's link reference definitions."""

    @property
    def plain(self) -> str:
        """One line without emphasis, link targets or comments. Code keeps its backticks."""
        return self._parsed[0]

    @property
    def spans(self) -> tuple[Span, ...]:
        """In reading order. A link comes after the spans of its label."""
        return self._parsed[1]

    @property
    def code_spans(self) -> tuple[Span, ...]:
        return tuple(span for span in self.spans if span.kind == "code")

    @property
    def links(self) -> tuple[Span, ...]:
        return tuple(span for span in self.spans if span.kind in ("link", "image"))

    @cached_property
    def _parsed(self) -> tuple[str, tuple[Span, ...]]:
        if not _MARKUP.search(self.source):
            return self.source, (Span("text", self.source, self.line, 0),)
        reader = _Reader(self.line)
        spans = tuple(reader.read(self))
        return reader.plain, spans


class _Reader(Struct):
    line: int
    plain: str = ""
    emitted: int = 0
    """How much of ``plain`` has been emitted as spans."""
    struck: bool = False

    def read(self, inline: Inline) -> Iterator[Span]:
        link = (0, 0, "")
        for token in inline_tokens(inline.source, inline.definitions):
            if token.type in ("text", "text_special") or (
                token.type == "html_inline" and not token.content.startswith("<!--")
            ):
                self.plain += token.content.replace("\n", " ")
                if "\n" not in token.content:
                    continue
            yield from self._text()
            start = len(self.plain)
            if token.type in ("softbreak", "hardbreak"):
                self.plain += " "
                self.line += 1
            elif token.type == "code_inline":
                self.plain += f"`{token.content}`"
                yield Span("code", token.content, self.line, start, struck=self.struck)
                self.line += token.meta["newlines"]
            elif token.type == "html_inline":
                self.line += token.content.count("\n")
            elif token.type == "image":
                yield Span("image", token.content, self.line, start, str(token.attrs["src"]))
            elif token.type == "link_open":
                link = (self.line, start, str(token.attrs["href"]))
            elif token.type == "link_close":
                yield Span("link", self.plain[link[1] :], *link, struck=self.struck)
            elif token.tag == "s":
                self.struck = token.nesting > 0
            self.emitted = len(self.plain)
        yield from self._text()

    def _text(self) -> Iterator[Span]:
        if text := self.plain[self.emitted :]:
            yield Span("text", text, self.line, self.emitted, struck=self.struck)
