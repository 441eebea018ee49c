"""Gatherers, and the store that runs each at most once for a target.

Evidence is known by its type. A gatherer's return annotation says what it makes, and its
parameters what it needs: other evidence, the target's subject, or one of ``Settings``,
``Needs``, ``Progress``, ``Secrets`` and ``contextlib.ExitStack`` (closed after the last check).
"""

import inspect
from collections.abc import Callable, Iterable, Mapping
from contextlib import ExitStack
from functools import cache
from types import NoneType, UnionType
from typing import (
    Any,
    Protocol,
    TypeVar,
    Union,
    get_args,
    get_origin,
    get_type_hints,
    runtime_checkable,
)

from msgspec import Struct, field

from pytest_healthcheck.core.errors import Blocked, Skip
from pytest_healthcheck.core.redaction import Secrets

T = TypeVar("T")
F = TypeVar("F", bound=Callable[..., object])

Fact = str | int | float | bool | None

_GATHERERS: dict[type, Callable[..., object]] = {}


class Need(Struct, frozen=True):
    kind: type
    optional: bool


class Needs(Struct, frozen=True):
    """All evidence that the target's selected checks need, so that a gatherer can do less."""

    kinds: frozenset[type]
    thresholds: tuple[object, ...] = ()
    """Those checks' configured thresholds, for a gatherer that confirms a poor measurement."""

    def __contains__(self, kind: type) -> bool:
        return kind in self.kinds


class Progress(Struct, frozen=True):
    """Shows one line on a terminal while a gatherer works. Any thread may call it."""

    show: Callable[[str], None] = lambda text: None


class PageSummary(Struct, frozen=True):
    path: str
    title: str
    size: int
    """Of its HTML, in bytes."""


class Facts(Struct, frozen=True):
    """What evidence adds to the report: keys of its target's entry, tool versions and pages."""

    target: Mapping[str, Fact] = field(default_factory=dict)
    tools: Mapping[str, str | None] = field(default_factory=dict)
    pages: tuple[PageSummary, ...] = ()


@runtime_checkable
class HasFacts(Protocol):
    def report_facts(self) -> Facts: ...


@runtime_checkable
class MayBeIncomplete(Protocol):
    """Evidence that may cover only part of its target, such as a crawl that hit a limit."""

    @property
    def complete(self) -> bool: ...


def gatherer(function: F) -> F:
    """Register a function as the gatherer of the type that it returns."""
    _GATHERERS[get_type_hints(function)["return"]] = function
    return function


def has_gatherer(kind: type) -> bool:
    return kind in _GATHERERS


@cache
def needs_of(function: Callable[..., object]) -> dict[str, Need]:
    hints = get_type_hints(function)
    needs = {}
    for name in inspect.signature(function).parameters:
        hint, optional = hints.get(name), False
        if get_origin(hint) in (Union, UnionType) and NoneType in get_args(hint):
            hint, optional = next(arg for arg in get_args(hint) if arg is not NoneType), True
        if not isinstance(hint, type):
            raise TypeError(
                f"the parameter {name!r} needs a type annotation that names its evidence"
            )
        needs[name] = Need(hint, optional)
    return needs


def with_dependencies(kinds: Iterable[type]) -> frozenset[type]:
    """Return these types of evidence, and all that their gatherers need in turn."""
    found: set[type] = set()
    pending = list(kinds)
    while pending:
        kind = pending.pop()
        if kind not in found:
            found.add(kind)
            if kind in _GATHERERS:
                pending.extend(need.kind for need in needs_of(_GATHERERS[kind]).values())
    return frozenset(found)


class Evidence:
    """One target's evidence. A gatherer's failure is remembered, not retried."""

    def __init__(self, *given: object) -> None:
        self._cleanup = ExitStack()
        self._values: dict[type, object] = {Progress: Progress(), ExitStack: self._cleanup}
        self._values[Secrets] = Secrets()
        self._values.update({type(value): value for value in given})
        self._failures: dict[type, BaseException] = {}
        self.facts = Facts()

    def get(self, kind: type[T]) -> T:
        if kind in self._failures:
            raise self._failures[kind]
        if kind not in self._values:
            try:
                self._keep(kind, self._gather(kind))
            except BaseException as error:  # Another plugin's time-out is not an Exception.
                self._failures[kind] = error
                raise
        return self._values[kind]  # type: ignore[return-value]

    def provide(self, value: object) -> None:
        """Add evidence that is not gathered."""
        self._values[type(value)] = value

    def arguments(self, needs: Mapping[str, Need]) -> dict[str, Any]:
        """Gather a function's arguments, in the order of its parameters."""
        arguments: dict[str, Any] = {}
        for name, need in needs.items():
            try:
                arguments[name] = self.get(need.kind)
            except Skip as skip:
                if not need.optional or isinstance(skip, Blocked):
                    raise
                arguments[name] = None
        return arguments

    def is_complete(self, kinds: Iterable[type]) -> bool:
        """Return False if any gathered evidence of these kinds covers only part of the target."""
        values = (self._values.get(kind) for kind in kinds)
        return all(value.complete for value in values if isinstance(value, MayBeIncomplete))

    def close(self) -> None:
        self._values.clear()
        self._failures.clear()
        self._cleanup.close()

    def _gather(self, kind: type) -> object:
        if kind not in _GATHERERS:
            raise TypeError(f"{kind.__name__} is not evidence of this target")
        function = _GATHERERS[kind]
        return function(**self.arguments(needs_of(function)))

    def _keep(self, kind: type, value: object) -> None:
        self._values[kind] = value
        if isinstance(value, HasFacts):
            new = value.report_facts()
            self.facts = Facts(
                {**self.facts.target, **new.target},
                {**self.facts.tools, **new.tools},
                new.pages or self.facts.pages,
            )
