"""One Markdown file of a harness. It holds the text, and parses it on first use."""

import posixpath
from functools import cached_property

from msgspec import Struct, field

from pytest_healthcheck.core.finding import Location
from pytest_healthcheck.core.opaque import Opaque
from pytest_healthcheck.core.settings import Limits
from pytest_healthcheck.core.textfile import FileText, FileUnreadable
from pytest_healthcheck.harness.markdown.blocks import Block, parse_blocks
from pytest_healthcheck.harness.markdown.frontmatter import (
    Frontmatter,
    body_start,
    parse_frontmatter,
)


class Document(Opaque, Struct, frozen=True, eq=False, dict=True):
    path: str
    """Relative to the root, with ``/`` as the separator."""
    file: FileText = field(default_factory=lambda: FileText(""))
    limits: Limits = field(default_factory=Limits)
    unreadable: FileUnreadable | None = None
    """Why the file could not be read."""

    @property
    def text(self) -> str:
        return self.file.text

    @property
    def folder(self) -> str:
        return posixpath.dirname(self.path)

    @property
    def file_name(self) -> str:
        return posixpath.basename(self.path)

    @property
    def line_count(self) -> int:
        return self.text.count("\n") + (self.text[-1:] not in ("", "\n"))

    @cached_property
    def lines(self) -> tuple[str, ...]:
        return tuple(self.text.split("\n"))

    @cached_property
    def words_with_slash(self) -> str:
        """A small part of the text, and all that a pattern for paths has to search."""
        words = (word for line in self.lines if "/" in line for word in line.split())
        return "".join([f" {word}" for word in words if "/" in word])

    @cached_property
    def frontmatter(self) -> Frontmatter:
        return parse_frontmatter(self.file, self.limits)

    @cached_property
    def body_line(self) -> int:
        """The first line after the frontmatter."""
        return self.text.count("\n", 0, body_start(self.text)) + 1

    @cached_property
    def blocks(self) -> tuple[Block, ...]:
        """Parsing is the suite's main cost, so search ``text`` first where that can avoid it."""
        return parse_blocks(self.text[body_start(self.text) :], self.body_line)

    def at(self, line: int | None = None) -> Location:
        return Location(self.path, line)
