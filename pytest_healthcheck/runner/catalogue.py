"""Loads the suites and the user's own checks, and validates the settings against them."""

import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from importlib import import_module
from importlib.metadata import entry_points
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import Any

from msgspec.structs import replace

from pytest_healthcheck import options
from pytest_healthcheck.core.check import Check, checks_in
from pytest_healthcheck.core.configured_check import ConfiguredCheck, configure_check
from pytest_healthcheck.core.errors import ConfigError, did_you_mean
from pytest_healthcheck.core.evidence import has_gatherer
from pytest_healthcheck.core.settings import Settings
from pytest_healthcheck.core.suite import Suite

ENTRY_POINTS = "pytest_healthcheck.checks"
_NAME = r"[a-z][a-z0-9_-]*"


def load_suites(names: Iterable[str], settings: Settings) -> dict[str, Suite]:
    """Load the named suites with their custom checks. Others are loaded only to know an id."""
    custom = _custom_checks(settings)
    wanted = {name: _built_in(name) for name in names}
    mentioned = {*settings.checks, *(entry.check for entry in settings.ignore)}
    known = {check.id for suite in wanted.values() for check in suite.checks}
    if not custom and mentioned <= known and set(settings.require) <= {*known, *options.MARKERS}:
        return wanted
    suites = {name: _built_in(name) for name in options.SUITES}
    for check in custom:
        suite = suite_of(check, suites.values())
        suites[suite.name] = replace(suite, checks=_inserted(suite.checks, check))
    _verify_names(settings, suites.values())
    return {name: suites[name] for name in wanted}


def configured_checks(suite: Suite, settings: Settings) -> list[ConfiguredCheck]:
    try:
        return [configure_check(check, settings) for check in suite.checks]
    except ConfigError as error:
        raise ConfigError(f"{settings.source}: {error}") from None


def _built_in(name: str) -> Suite:
    suite: Suite = import_module(f"pytest_healthcheck.{name}.suite").SUITE
    return suite


def _verify_names(settings: Settings, suites: Iterable[Suite]) -> None:
    ids, names = set(), set()
    for suite in suites:
        configured_checks(suite, settings)
        ids |= {check.id for check in suite.checks}
        names |= {suite.name, *(check.group for check in suite.checks)}
    for name in (*settings.checks, *(entry.check for entry in settings.ignore)):
        # Where another project's plugins were not loaded, their ids cannot be known.
        if name not in ids and not (settings.notices and _is_custom(name)):
            quote = f'; name one check, in quotes: "{name}.…"' if name in names else ""
            hint = quote or did_you_mean(name, ids)
            raise ConfigError(f"{settings.source}: unknown check {name!r}{hint}")
    for name in settings.require:
        if name not in ids | names:
            hint = did_you_mean(name, ids | names)
            at = "--healthcheck-" if "require" in settings.given else f"{settings.source}: "
            raise ConfigError(f"{at}require: unknown check, group or suite {name!r}{hint}")


def _is_custom(check_id: str) -> bool:
    found = re.fullmatch(rf"({_NAME})\.[\w.-]+", check_id, re.ASCII)
    return found is not None and found[1] not in options.MARKERS


def _inserted(checks: Sequence[Check], new: Check) -> tuple[Check, ...]:
    """Place a check after the last one of its group."""
    at = max((n for n, c in enumerate(checks, 1) if c.group == new.group), default=len(checks))
    return (*checks[:at], new, *checks[at:])


def suite_of(check: Check, suites: Iterable[Suite]) -> Suite:
    if not _is_custom(check.id) or not re.fullmatch(_NAME, check.group):
        raise ConfigError(
            f"custom check {check.id!r} needs a lower-case prefix of its own, as in 'acme.no-lorem'"
        )
    try:
        subjects = [(s, kind) for s in suites for kind in s.subjects if kind in check.all_needs]
        _ = configure_check(check, Settings()).expected
    except Exception as error:
        raise ConfigError(f"custom check {check.id}: {type(error).__name__}: {error}") from None
    given = {Settings, *(kind for _, kind in subjects)}
    for name, need in check.needs.items():
        if need.kind not in given and not has_gatherer(need.kind):
            raise ConfigError(
                f"custom check {check.id}: {name}: {need.kind.__name__} is not an evidence type"
            )
    if len(subjects) != 1:
        raise ConfigError(
            f"custom check {check.id} must take the evidence of one suite, such as `pages: Pages`"
        )
    return subjects[0][0]


def _custom_checks(settings: Settings) -> list[Check]:
    checks: dict[str, Check] = {}
    for check in _loaded(settings):
        if checks.setdefault(check.id, check) is not check:
            raise ConfigError(f"two custom checks have the id {check.id!r}")
    return list(checks.values())


def _loaded(settings: Settings) -> Iterator[Check]:
    base = settings.source.parent if settings.source else settings.root
    sources: list[tuple[str, Callable[[], Any]]] = [
        *((name, partial(_import, name, base)) for name in settings.plugins),
        *((point.value, point.load) for point in entry_points(group=ENTRY_POINTS)),
    ]
    for name, load in sources:
        try:
            loaded = load()
        except (Exception, SystemExit) as error:
            cause = f"{type(error).__name__}: {error}"
            raise ConfigError(f"cannot load the custom checks in {name}: {cause}") from None
        checks = (loaded,) if isinstance(loaded, Check) else checks_in(loaded)
        if not checks:
            raise ConfigError(f"{name} has no function with the @check decorator")
        yield from checks


def _import(name: str, base: Path) -> ModuleType:
    """Import a file or a module from the configuration's folder, and leave no bytecode there."""
    path = base / name
    folder = str(path.parent if name.endswith(".py") else base)
    writes, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    sys.path.insert(0, folder)
    try:
        if not name.endswith(".py"):
            return import_module(name)
        spec = spec_from_file_location("healthcheck_" + re.sub(r"\W", "_", name), path)
        assert spec is not None
        assert spec.loader is not None
        module = sys.modules[spec.name] = module_from_spec(spec)
        spec.loader.exec_module(module)
        return module
    finally:
        sys.path.remove(folder)
        sys.dont_write_bytecode = writes
