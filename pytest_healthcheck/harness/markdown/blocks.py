"""A Markdown text as a flat list of blocks, each with its lines and context."""

from typing import TYPE_CHECKING, Any, Literal

from msgspec import Struct

from pytest_healthcheck.core.opaque import Opaque
from pytest_healthcheck.harness.markdown.inline import Inline
from pytest_healthcheck.harness.markdown.parser import block_tokens

if TYPE_CHECKING:
    from markdown_it.token import Token

Kind = Literal["heading", "paragraph", "row", "code", "comment"]


class Block(Opaque, Struct, frozen=True, eq=False):
    """A heading, a paragraph (a list item's text is one), a table's body row, code or a comment."""

    kind: Kind
    text: Inline
    """For a row, its cells joined by `` | ``. For code and comments, use only ``source``."""
    lines: range
    headings: tuple[Inline, ...] = ()
    """The headings above it, outermost first."""
    depth: int = 0
    """The number of lists around it."""
    lead: "Block | None" = None
    """The item that it is nested in, or the paragraph just before its list, table or code."""
    quoted: bool = False
    cells: tuple[Inline, ...] = ()
    header: tuple[Inline, ...] = ()
    """A row's column titles. The rows of one table share this tuple."""
    language: str = ""
    """The first word after a fence, in lower case."""
    next_lines: range = range(0)
    """For a comment, the lines of the block that follows it: a whole list, table or quote."""

    @property
    def line(self) -> int:
        return self.lines.start

    @property
    def leads(self) -> tuple["Block", ...]:
        """Its lead, that block's lead, and so on."""
        return (self.lead, *self.lead.leads) if self.lead else ()

    @property
    def inlines(self) -> tuple[Inline, ...]:
        """Its Markdown content: a row's cells, and nothing for code or a comment."""
        return () if self.kind in ("code", "comment") else self.cells or (self.text,)

    def numbered_lines(self) -> list[tuple[int, str]]:
        """The source's lines with their numbers; for code, those between the fences."""
        return list(enumerate(self.text.source.split("\n"), self.text.line))


def parse_blocks(text: str, first_line: int = 1) -> tuple[Block, ...]:
    return _Reader(text, first_line).read()


class _Reader:
    def __init__(self, text: str, first_line: int) -> None:
        self._definitions: dict[str, Any] = {}
        self._tokens = block_tokens(text, self._definitions)
        self._first_line = first_line
        self._blocks: list[Block] = []
        self._headings: dict[str, Inline] = {}
        self._header: tuple[Inline, ...] = ()
        self._list_leads: list[Block | None] = []
        self._paragraph: Block | None = None
        """The paragraph that would introduce a list, table or code that started here."""
        self._quotes = 0
        self._next = 0

    def read(self) -> tuple[Block, ...]:
        for index, token in enumerate(self._tokens):
            if token.map and token.type != "inline":
                self._leaf(index, token)
            if token.tag in ("ul", "ol", "li", "blockquote", "table", "hr"):
                self._container(token)
        return tuple(self._blocks)

    def _container(self, token: "Token") -> None:
        if token.tag == "blockquote":
            self._quotes += token.nesting
        elif token.tag in ("ul", "ol") and token.nesting > 0:
            self._list_leads.append(self._paragraph)
        elif token.type != "table_open":
            self._paragraph = None
            if token.tag in ("ul", "ol"):
                self._list_leads.pop()

    def _leaf(self, index: int, token: "Token") -> None:
        if token.type == "paragraph_open":
            self._paragraph = None
            self._paragraph = self._add("paragraph", token, self._inline(self._tokens[index + 1]))
        elif token.type == "heading_open":
            self._paragraph = None
            self._headings = {tag: text for tag, text in self._headings.items() if tag < token.tag}
            heading = self._add("heading", token, self._inline(self._tokens[index + 1]))
            self._headings[token.tag] = heading.text
        elif token.type == "tr_open":
            self._row(index, token)
        elif token.type in ("fence", "code_block"):
            start = self._lines(token).start + (token.type == "fence")
            language = "".join(token.info.lower().split()[:1])
            self._add("code", token, Inline(token.content.rstrip("\n"), start), language=language)
            self._paragraph = None
        elif token.type == "html_block":
            self._comment(index, token)

    def _row(self, index: int, token: "Token") -> None:
        end = index
        while self._tokens[end].type != "tr_close":
            end += 1
        cells = tuple(self._inline(cell) for cell in self._tokens[index + 2 : end : 3])
        if self._tokens[index - 1].type == "thead_open":
            self._header = cells
            return
        source = " | ".join(cell.source for cell in cells)
        text = Inline(source, self._lines(token).start, self._definitions)
        self._add("row", token, text, cells=cells, header=self._header)

    def _comment(self, index: int, token: "Token") -> None:
        comment, end, rest = token.content.rstrip("\n").partition("-->")
        lines = self._lines(token)
        # A run of comments shares the block after it.
        self._next = max(self._next, index + 1)
        while self._next < len(self._tokens) and (
            not self._tokens[self._next].map or self._tokens[self._next].type == "html_block"
        ):
            self._next += 1
        is_last = self._next == len(self._tokens)
        following = range(0) if is_last else self._lines(self._tokens[self._next])
        # Text on a comment's last line is part of its HTML block, and is still read.
        has_text = bool(rest.strip()) and not rest.lstrip().startswith("<!--")
        text = Inline(comment + end + ("" if has_text else rest), lines.start)
        self._add("comment", token, text, next_lines=lines if has_text else following)
        if has_text:
            line = lines.start + comment.count("\n")
            self._add("paragraph", token, Inline(rest.strip(), line, self._definitions))

    def _add(self, kind: Kind, token: "Token", text: Inline, **more: Any) -> Block:
        lead = self._paragraph or (self._list_leads[-1] if self._list_leads else None)
        block = Block(
            kind,
            text,
            self._lines(token),
            headings=tuple(self._headings.values()),
            depth=len(self._list_leads),
            lead=lead,
            quoted=self._quotes > 0,
            **more,
        )
        self._blocks.append(block)
        return block

    def _inline(self, token: "Token") -> Inline:
        return Inline(token.content, self._lines(token).start, self._definitions)

    def _lines(self, token: "Token") -> range:
        start, stop = token.map or (0, 0)
        return range(self._first_line + start, self._first_line + stop)
