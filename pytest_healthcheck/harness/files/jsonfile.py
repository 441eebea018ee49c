"""A settings or MCP file: strict JSON, with the line of each value."""

import json
import re
from functools import cached_property
from typing import Any

from msgspec import Struct, field

from pytest_healthcheck.core.finding import Location
from pytest_healthcheck.core.opaque import Opaque
from pytest_healthcheck.core.settings import Limits
from pytest_healthcheck.core.textfile import FileTooLarge, FileUnreadable

Keys = tuple[str | int, ...]

_TOKEN = re.compile(r'"(?:[^"\\\n]|\\.)*+"?|[{}\[\],\n]|[^\s"{}\[\],:]+')
_NOT_JSON = ("NaN", "Infinity", "-Infinity")


class SyntaxFault(Struct, frozen=True):
    problem: str
    line: int
    column: int

    def __str__(self) -> str:
        return f"is not a JSON object: {self.problem} (line {self.line}, column {self.column})"


class JsonFile(Opaque, Struct, frozen=True, eq=False, dict=True):
    path: str
    text: str = ""
    data: dict[str, Any] = field(default_factory=dict)
    """Empty if the file does not load."""
    unreadable: FileUnreadable | None = None
    fault: SyntaxFault | None = None

    @property
    def loads(self) -> bool:
        return self.unreadable is None and self.fault is None

    def get(self, *keys: str) -> Any:
        """Follow the keys through nested objects. Return None if one is missing."""
        value: Any = self.data
        for key in keys:
            value = value.get(key) if isinstance(value, dict) else None
        return value

    @property
    def root(self) -> "JsonValue":
        return JsonValue(self, (), self.data)

    def at(self, *keys: str | int) -> Location:
        return Location(self.path, self._lines.get(keys) if keys else None)

    @cached_property
    def _lines(self) -> dict[Keys, int]:
        lines: dict[Keys, int] = {}
        keys: list[Any] = []
        line = 1
        for token in _TOKEN.findall(self.text):
            if token == "\n":
                line += 1
            elif token in "}]":
                keys.pop()
            elif token == ",":
                keys[-1] = keys[-1] + 1 if isinstance(keys[-1], int) else None
            else:
                if keys and keys[-1] is None:
                    keys[-1] = json.loads(token)
                lines.setdefault(tuple(keys), line)
                if token in "{[":
                    keys.append(None if token == "{" else 0)
        return lines


class JsonValue(Struct, frozen=True, eq=False):
    """A value of any type, with its place in a file. A missing one is None."""

    file: JsonFile
    keys: Keys
    value: Any

    def __getitem__(self, key: str) -> "JsonValue":
        value = self.value.get(key) if isinstance(self.value, dict) else None
        return JsonValue(self.file, (*self.keys, key), value)

    def items(self) -> list["JsonValue"]:
        """Return the members of a list or an object. Any other value has none."""
        if isinstance(self.value, list):
            return [JsonValue(self.file, (*self.keys, i), v) for i, v in enumerate(self.value)]
        return [self[key] for key in self.value] if isinstance(self.value, dict) else []

    def at(self, *keys: str | int) -> Location:
        return self.file.at(*self.keys, *keys)


def parse_json(path: str, text: str, limits: Limits) -> JsonFile:
    try:
        _check_depth_and_constants(text, limits)
        data = json.loads(text, parse_int=float)
        if not isinstance(data, dict):
            start = len(text) - len(text.lstrip())
            raise json.JSONDecodeError("the top level is not an object", text, start)
    except FileTooLarge as limit:
        return JsonFile(path, unreadable=limit)
    except json.JSONDecodeError as error:
        return JsonFile(path, text, fault=SyntaxFault(_describe(error), error.lineno, error.colno))
    return JsonFile(path, text, data)


def _check_depth_and_constants(text: str, limits: Limits) -> None:
    """Reject what Python's parser would accept: deep nesting, NaN and Infinity."""
    depth = 0
    for token in _TOKEN.finditer(text):
        depth += (token[0] in "{[") - (token[0] in "}]")
        if depth > limits.nesting:
            raise FileTooLarge(f"is nested more than {limits.nesting} deep (limits.nesting)")
        if token[0] in _NOT_JSON:
            raise json.JSONDecodeError(f"JSON has no {token[0]}", text, token.start())


def _describe(error: json.JSONDecodeError) -> str:
    before, after = error.doc[: error.pos].rstrip(), error.doc[error.pos :]
    if not error.doc.strip():
        return "the file is empty"
    if error.msg.startswith("JSON"):
        return error.msg
    if after.startswith(("//", "/*", "#")):
        return "JSON has no comments"
    if "trailing comma" in error.msg or (before.endswith(",") and after.startswith(("}", "]"))):
        return "a trailing comma"
    return (error.msg[0].lower() + error.msg[1:]).removesuffix(" at").removesuffix(" starting")
