"""A document's YAML frontmatter, loaded as forgivingly as Claude Code loads it."""

import json
import re
from typing import Literal

from msgspec import Struct

from pytest_healthcheck.core.settings import Limits
from pytest_healthcheck.core.textfile import FileText
from pytest_healthcheck.core.yamltree import (
    YamlError,
    YamlLimit,
    YamlList,
    YamlMapping,
    YamlScalar,
    parse_yaml,
)

_OPENING = re.compile(r"(?:\s|<!--(?>.*?-->))*+---[ \t]*\n", re.DOTALL)
_FIRST_KEY = re.compile(r"""(?:\s*#.*\n)*+\s*[{"']{0,2}[\w-]+["']?[ \t]*:""")
_CLOSING = re.compile(r"^---[ \t]*$\n?", re.MULTILINE)
_FIELD = re.compile(r"^([A-Za-z_][\w-]*):(?:[ \t]+(.*))?$", re.MULTILINE)
_NEEDS_QUOTES = re.compile(r"[{}\[\]*&#!|>%@`]|: ")
# YAML forbids this, and Claude Code enforces it, but PyYAML does not.
_UNINDENTED_QUOTE = re.compile(r'^[\w-]+: +"(?:[^"\\]|\\.)*?\n(?=[^\s"])', re.MULTILINE)
_QUOTED_OR_BLOCK = re.compile(r"""".*"|'.*'|[|>][+-]?\d?""")
_NO_FIELDS = YamlMapping((), 1)

State = Literal["absent", "valid", "repaired", "broken", "misplaced", "over-limit"]


class Frontmatter(Struct, frozen=True):
    state: State = "absent"
    """``repaired`` is invalid YAML that still loads; ``broken`` and ``misplaced`` do not load."""
    fields: YamlMapping = _NO_FIELDS
    """If it does not load, the one-line fields that can still be recognised."""
    problem: str = ""
    line: int = 1
    """The line of the problem."""

    @property
    def loads(self) -> bool:
        return self.state in ("valid", "repaired")

    def text(self, key: str) -> str:
        return (self.fields.text(key) or "").strip()

    def is_set(self, key: str) -> bool:
        return bool(self.text(key)) or isinstance(self.fields.get(key), YamlList | YamlMapping)

    def line_of(self, key: str) -> int:
        return next((name.line for name, _ in self.fields.pairs if name.text == key), 1)

    def values(self, key: str, separators: str = ",") -> tuple[str, ...]:
        """Read a YAML list, or a string split at the separators outside brackets."""
        node = self.fields.get(key)
        texts = [
            item.text
            for item in (node.items if isinstance(node, YamlList) else (node,))
            if isinstance(item, YamlScalar) and not item.is_null
        ]
        if not isinstance(node, YamlList):
            texts = [re.sub(r"^\[(.*)\]$", r"\1", text.strip()) for text in texts]
        parts = (part.strip().strip("\"'") for text in texts for part in _split(text, separators))
        return tuple(part for part in parts if part)


def _split(text: str, separators: str) -> list[str]:
    parts, depth, start = [], 0, 0
    for index, character in enumerate(text):
        depth = max(0, depth + (character in "({[") - (character in ")}]"))
        if not depth and character in separators:
            parts.append(text[start:index])
            start = index + 1
    return [*parts, text[start:]]


def body_start(text: str) -> int:
    """Return the offset of the text after the frontmatter."""
    opening = _OPENING.match(text) if text.lstrip().startswith("---") else None
    closing = opening and _CLOSING.search(text, opening.end())
    return closing.end() if closing and _FIELD.search(text, 0, closing.start()) else 0


def parse_frontmatter(file: FileText, limits: Limits) -> Frontmatter:
    text = file.text
    opening = _OPENING.match(text)
    if not opening:
        return Frontmatter()
    first_line = opening[0].count("\n") + 1
    closing = _CLOSING.search(text, opening.end())
    source = text[opening.end() : closing.start() if closing else None]

    def unloaded(state: State, problem: str, line: int) -> Frontmatter:
        return Frontmatter(state, _one_line_fields(source, first_line), problem, line)

    is_first = text.startswith("---")
    # Dashes are also a horizontal rule.
    if not (_FIRST_KEY.match(source) or (is_first and closing and _FIELD.search(source))):
        return Frontmatter()
    if not is_first:
        return unloaded("misplaced", "the opening --- is not on the first line", first_line - 1)
    if not closing:
        return unloaded("broken", "the closing --- is missing", 1)
    # Hints are documented in the form `[file] [format]`, which is not valid YAML.
    source = _FIELD.sub(lambda f: _quoted(f) if f[1] == "argument-hint" else f[0], source)
    try:
        fields = _parse_mapping(source, limits)
        if quote := _UNINDENTED_QUOTE.search(source):
            line = first_line + source.count("\n", 0, quote.end())
            return unloaded("broken", "a quoted value continues on an unindented line", line)
        return Frontmatter("valid", fields)
    except YamlLimit as limit:
        return unloaded("over-limit", str(limit), limit.line)
    except YamlError as error:
        problem, line = str(error), error.line
    try:
        fields = _parse_mapping(_FIELD.sub(_quoted, source).replace("\n\t", "\n  "), limits)
    except YamlError as error:
        return unloaded("broken", str(error), error.line)
    return Frontmatter("repaired", fields, problem, line)


def _parse_mapping(source: str, limits: Limits) -> YamlMapping:
    node = parse_yaml(source, limits, first_line=2) or YamlMapping((), 2)
    if not isinstance(node, YamlMapping):
        raise YamlError("it is not a list of `key: value` lines", node.line)
    return node


def _quoted(field: re.Match[str]) -> str:
    """Quote a value with YAML's special characters, as Claude Code does before it retries."""
    value = (field[2] or "").strip()
    if _QUOTED_OR_BLOCK.fullmatch(value) or not _NEEDS_QUOTES.search(value):
        return field[0]
    return f"{field[1]}: {json.dumps(value, ensure_ascii=False)}"


def _one_line_fields(source: str, first_line: int) -> YamlMapping:
    pairs = []
    for line, text in enumerate(source.split("\n"), first_line):
        if field := _FIELD.match(text):
            pairs.append(
                (YamlScalar(field[1], line), YamlScalar((field[2] or "").strip(" \"'"), line))
            )
    return YamlMapping(tuple(pairs), first_line)
