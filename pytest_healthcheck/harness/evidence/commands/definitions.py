"""Reads the names that a manifest or task file defines. Nothing is run."""

import json
import re
import tomllib
from collections.abc import Callable, Mapping
from fnmatch import fnmatchcase
from typing import Any

from msgspec import Struct

from pytest_healthcheck.core.settings import Limits
from pytest_healthcheck.core.yamltree import (
    YamlError,
    YamlList,
    YamlMapping,
    YamlScalar,
    parse_yaml,
)

_MAKE_RULE = re.compile(r"^([^\s#:=][^\n#:=]*)::?(?![:=]).*\n?((?:\t.*\n?)*)", re.MULTILINE)
_MAKE_INCLUDE = re.compile(r"^[-s]?include +([^\n#]+)", re.MULTILINE)
_MAKE_VARIABLE = re.compile(r"\$[({][^)}]*[)}]+|%")
_JUST_RECIPE = re.compile(
    r"^(?:alias +([\w-]+) *:=.*|@?([\w-]+)(?![^\n\"']*:=)[^\n]*:.*)\n?((?:[ \t].*\n?)*)",
    re.MULTILINE,
)
_JUST_IMPORT = re.compile(r"""^import\?? +["'](.+?)["']""", re.MULTILINE)
_JUST_MODULE = re.compile(r"^mod\?? +([\w-]+)", re.MULTILINE)
_PYTHON_NAME = re.compile(r"""(?:\bdef |\bclass |\bname=["'])([\w.-]+)""")
_WORD = re.compile(r"[\w.-]+")


class Definitions(Struct, frozen=True):
    bodies: Mapping[str, str]
    """Each name, with the commands that it runs where they are known."""
    patterns: tuple[str, ...] = ()
    """Globs for names that only running the file would settle."""
    includes: tuple[str, ...] = ()
    package: str = ""

    def may_define(self, name: str) -> bool:
        return any(fnmatchcase(name, pattern) for pattern in self.patterns)


UNKNOWN = Definitions({}, ("*",))


def parse_definitions(kind: str, text: str, limits: Limits) -> Definitions:
    """Return what a file defines. One that does not parse may define anything."""
    try:
        return _taskfile(text, limits) if kind == "task" else _PARSERS[kind](text)
    except (ValueError, RecursionError, YamlError):
        return UNKNOWN


def table(data: object, *keys: str) -> dict[str, Any]:
    """Follow keys through a parsed manifest, to a table or else an empty one."""
    for key in keys:
        data = data.get(key) if isinstance(data, dict) else None
    return data if isinstance(data, dict) else {}


def _package_json(text: str) -> Definitions:
    data = table(json.loads(text))
    scripts = {name: str(body) for name, body in table(data, "scripts").items()}
    return Definitions(scripts, package=str(data.get("name", "")))


def _makefile(text: str) -> Definitions:
    text = text.replace("\\\n", " ")
    bodies, patterns = {}, ["*"] if "$(eval" in text or ".DEFAULT:" in text else []
    for targets, body in _MAKE_RULE.findall(text):
        for target in _MAKE_VARIABLE.sub("*", targets).split():
            bodies[target] = body
            patterns += [target] if "*" in target else []
    includes = (path for line in _MAKE_INCLUDE.findall(text) for path in line.split())
    # An environment file holds only variables, and is seldom committed.
    return Definitions(bodies, tuple(patterns), tuple(p for p in includes if ".env" not in p))


def _justfile(text: str) -> Definitions:
    bodies = {alias or name: body for alias, name, body in _JUST_RECIPE.findall(text)}
    modules = (pattern for name in _JUST_MODULE.findall(text) for pattern in (name, f"{name}::*"))
    return Definitions(bodies, tuple(modules), tuple(_JUST_IMPORT.findall(text)))


def _taskfile(text: str, limits: Limits) -> Definitions:
    root = parse_yaml(text, limits)
    names: dict[str, list[str]] = {"tasks": [], "includes": []}
    for section, found in names.items():
        entries = root.get(section) if isinstance(root, YamlMapping) else None
        for name, entry in entries.pairs if isinstance(entries, YamlMapping) else ():
            aliases = entry.get("aliases") if isinstance(entry, YamlMapping) else None
            items = (name, *(aliases.items if isinstance(aliases, YamlList) else ()))
            found += (item.text for item in items if isinstance(item, YamlScalar))
    patterns = [name for name in names["tasks"] if "*" in name]
    patterns += ["*"] if "flatten:" in text else [f"{name}*" for name in names["includes"]]
    return Definitions(dict.fromkeys(names["tasks"], ""), tuple(patterns))


def _tox(text: str) -> Definitions:
    # Environments are combined from factors, and a Python version needs no declaration.
    words = re.findall(r"[\w.]+", text)
    return Definitions(dict.fromkeys(words, ""), ("py", "py[0-9]*", "pypy*", "[0-9]*", "ALL"))


def _python(text: str) -> Definitions:
    return Definitions(dict.fromkeys(_PYTHON_NAME.findall(text), ""))


def _entry_points(text: str) -> Definitions:
    data = tomllib.loads(text)
    scripts = table(data, "project", "scripts") | table(data, "tool", "poetry", "scripts")
    return Definitions({name: str(target) for name, target in scripts.items()})


def _cargo(text: str) -> Definitions:
    data = tomllib.loads(text)
    lists = (data.get(kind) for kind in ("bin", "example", "test", "bench"))
    targets = (target for each in lists if isinstance(each, list) for target in each)
    tables = map(table, (data.get("package"), data.get("lib"), *targets))
    return Definitions({str(each["name"]): "" for each in tables if "name" in each})


def _gradle_settings(text: str) -> Definitions:
    is_computed = re.search(r"""\binclude(?:\(| +)\s*[^\s"']|\binclude.*\$""", text)
    return Definitions(dict.fromkeys(_WORD.findall(text), ""), ("*",) if is_computed else ())


def _pom(text: str) -> Definitions:
    names = re.findall(r"<(?:module|artifactId)>\s*(?:[^<]*/)?([\w.-]+)", text)
    return Definitions(dict.fromkeys(names, ""))


_PARSERS: dict[str, Callable[[str], Definitions]] = {
    "script": _package_json,
    "target": _makefile,
    "recipe": _justfile,
    "environment": _tox,
    "session": _python,
    "test": _python,
    "entry point": _entry_points,
    "crate": _cargo,
    "Cargo target": _cargo,
    "Gradle project": _gradle_settings,
    "Maven module": _pom,
}
