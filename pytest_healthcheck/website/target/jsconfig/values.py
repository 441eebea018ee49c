"""The values that can be read from a script. ``None`` is both null and undefined."""

from typing import Union

from msgspec import Struct, field

Value = Union[str, float, bool, None, tuple["Value", ...], "Record", "Unknown"]


class Unknown(Struct, frozen=True):
    """A value that requires running the code. In a list, it represents any number of items."""

    reason: str
    """A clause such as "astro.config.mjs:7 needs code to run: makeSidebar()"."""


class Imported(Unknown, frozen=True):
    """An export of an installed package."""

    package: str
    name: str


class Call(Unknown, frozen=True):
    """The result of a package's function, such as ``starlight({...})``."""

    package: str
    arguments: tuple[Value, ...]

    def argument(self, index: int = 0) -> Value:
        return self.arguments[index] if index < len(self.arguments) else None


class Record(Struct, frozen=True):
    """An object."""

    fields: dict[str, Value] = field(default_factory=dict)
    rest: Unknown | None = None
    """The value of every other key, after a spread or a computed key that could not be read."""


def get(value: Value, *keys: str) -> Value:
    """Follow keys as ``?.`` does. An Unknown stays unknown."""
    for key in keys:
        if isinstance(value, Unknown):
            return Unknown(value.reason)
        value = value.fields.get(key, value.rest) if isinstance(value, Record) else None
    return value


def items(value: Value) -> tuple[Value, ...]:
    """Return a list's items, flattening nested lists as Astro does for ``integrations``."""
    if isinstance(value, tuple):
        return tuple(item for element in value for item in items(element))
    return (value,) if value else ()


def from_json(data: object) -> Value:
    if isinstance(data, dict):
        return Record({key: from_json(item) for key, item in data.items()})
    if isinstance(data, list):
        return tuple(map(from_json, data))
    return data if isinstance(data, str | int | float) else None
