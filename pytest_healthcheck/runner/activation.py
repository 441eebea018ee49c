"""Reads from a command line which suites to run, and whether the project's tests run too."""

import os
import re
import shlex
from argparse import Namespace
from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise
from pathlib import Path

import pytest
from msgspec import Struct

from pytest_healthcheck import options
from pytest_healthcheck.core.errors import ConfigError, did_you_mean
from pytest_healthcheck.core.settings import Limits
from pytest_healthcheck.core.textfile import FileUnreadable, read_text

TARGET_OPTIONS = {
    "url": "website",
    "dir": "website",
    "report": "website",
    "registry": "fleet",
    "agent": "fleet",
}
_SINGLE_TARGETS = {
    "root": "run once for each project",
    "dir": "list the folders as [[sites]] in healthcheck.toml",
    "registry": "run once for each registry",
    "agent": "select several with -m fleet -k 'one or two'",
}
_PASTED_ID = re.compile(rf"(?:\.\.?[/\\])*({options.ID_PREFIX}(\w*).*)", re.DOTALL)
_MARKER_TOKEN = re.compile(r"[()]|(?:not|and|or)(?![\w-])|([\w:+.\[\]\\/-]+)(?:\([^()]*\))?")
_HOST = re.compile(r"(?:localhost|\[::1\]|[\w-]+(?:\.[\w-]+)+)(?::\d+)?(?:/|$)")
_REGISTRATION = re.compile(r"""["']markers["']\s*,\s*(?:line=)?\(?\s*["']+(\w+)["':(\s]""")


class Activation(Struct, frozen=True):
    suites: tuple[str, ...] = ()
    """Requested by name, so each needs a target and a selected check."""
    everything: bool = False
    ids: tuple[str, ...] = ()
    paths: tuple[str, ...] = ()
    markexpr: str = ""
    """The ``-m`` that selects checks. One that comes only from ``addopts`` does not."""
    keyword: str = ""
    project_markers: frozenset[str] = frozenset()
    """Suite markers that the project registers for its own tests."""

    @property
    def active(self) -> bool:
        return bool(self.suites) or self.everything

    def checks_only(self, our_markers: Collection[str]) -> bool:
        requested = requested_markers(self.markexpr)
        return not self.paths and all(
            m in our_markers and m not in self.project_markers for m in requested
        )


def requested_markers(expression: str) -> set[str]:
    """List the markers that are under an even number of ``not``."""
    requested, negated, pending = set(), [False], False
    for token in _MARKER_TOKEN.finditer(expression):
        if token[0] == "not":
            pending = not pending
            continue
        if token[0] == "(":
            negated.append(negated[-1] != pending)
        elif token[0] == ")" and len(negated) > 1:
            negated.pop()
        elif token[1] and negated[-1] == pending:
            requested.add(token[1])
        pending = False
    return requested


def target_option(target: str) -> str:
    """Return the option that a bare target stands for: ``url`` or ``dir``."""
    is_url = "://" in target or (_HOST.match(target) and not os.path.lexists(target.split("/")[0]))
    return "url" if is_url else "dir"


def typed_args(config: pytest.Config) -> list[str]:
    environment = shlex.split(os.environ.get("PYTEST_ADDOPTS", ""))
    return [*environment, *map(str, config.invocation_params.args)]


def reject_spaced_paths(config: pytest.Config) -> None:
    """pytest takes a spaced value for a test path, and loads the configuration found there."""
    typed = typed_args(config)
    for suffix, value, _ in options.OPTIONS:
        flag = f"{options.PREFIX}-{suffix}"
        if value in options.PATH_VALUES and flag in typed:
            raise ConfigError(
                f"write {flag}={value}, with an equals sign: "
                "after a space, pytest takes the value for a test path"
            )


def reject_repeated_targets(config: pytest.Config) -> None:
    """Otherwise the last would win, and the other targets would go unchecked."""
    typed = [str(arg).partition("=")[0] for arg in config.invocation_params.args]
    for suffix, instead in _SINGLE_TARGETS.items():
        if typed.count(flag := f"{options.PREFIX}-{suffix}") > 1:
            raise ConfigError(f"{flag} can be given only once; {instead}")


def read_activation(config: pytest.Config, given: Namespace) -> Activation:
    typed, addopts = typed_args(config), config.getini("addopts")
    arguments = [str(arg) for arg in given.file_or_dir or ()]
    pasted = [found for arg in arguments if (found := _PASTED_ID.fullmatch(arg))]
    paths = [
        a for a in arguments if not _PASTED_ID.fullmatch(a) and (a in typed or a not in addopts)
    ]

    marked = requested_markers(given.markexpr) & set(options.SUITES)
    taken = marked & set(_project_markers(config)) if marked else set()
    named = [name.strip() for value in given.healthcheck or () for name in value.split(",")]
    wanted = {*named, *(marked - taken), *(found[2] for found in pasted)}
    wanted |= {
        s for key, s in TARGET_OPTIONS.items() if getattr(given, options.dest(key)) is not None
    }
    for name in sorted(wanted - {*options.SUITES, "all"}):
        hint = did_you_mean(name, options.SUITES)
        raise ConfigError(f"unknown suite {name!r}{hint}; choose harness, website, fleet or all")

    def selecting(letter: str, value: str) -> str:
        inherited = _has_option(addopts, letter, value) and not _has_option(typed, letter, value)
        return "" if inherited else value

    return Activation(
        suites=tuple(suite for suite in options.SUITES if suite in wanted),
        everything="all" in wanted,
        ids=tuple(found[1] for found in pasted),
        paths=tuple(paths),
        markexpr=given.markexpr if marked - taken else selecting("m", given.markexpr),
        keyword=selecting("k", given.keyword),
        project_markers=frozenset(taken),
    )


def _has_option(args: Sequence[str], letter: str, value: str) -> bool:
    flag = f"-[a-zA-Z]*{letter}"
    return any(
        (arg == value and re.fullmatch(flag, before))
        or re.fullmatch(f"{flag}=?{re.escape(value)}", arg)
        for before, arg in pairwise(["", *args])
    )


def _project_markers(config: pytest.Config) -> Iterator[str]:
    """Conftests are read as text, because importing them is what a checks-only run avoids."""
    yield from (re.split(r"[:(]", line)[0].strip() for line in config.getini("markers"))
    here: Path = config.invocation_params.dir
    folders = {config.rootpath, here, *here.glob("test*")}
    folders.update(config.rootpath / path for path in config.getini("testpaths"))
    for folder in folders:
        try:
            text = read_text(folder / "conftest.py", Limits.file_bytes).text
        except FileUnreadable:
            continue
        yield from _REGISTRATION.findall(text)
