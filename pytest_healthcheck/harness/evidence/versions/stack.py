"""Reads the versions of runtimes and direct dependencies from manifests and version files."""

import json
import re
import tomllib
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress

from msgspec import Struct

from pytest_healthcheck.harness.evidence.commands.definitions import table
from pytest_healthcheck.harness.evidence.manifests import Manifests
from pytest_healthcheck.harness.text.vocabulary import data

Version = tuple[int, ...]

_VERSION = re.compile(r"\d{1,9}(?:\.\d{1,9})*")
_CLAUSE = re.compile(rf"(>=?|<=?|!=|~=|[~^]|==?)?\s*v?({_VERSION.pattern})")
_IS_VERSION_RANGE = re.compile(r"[\s<>=~^!v]*\d")
_REQUIREMENT = re.compile(r"^([A-Za-z][\w.-]*)(?:\[[^]]*\])? *([<>=~!][^;#\n]*)?", re.MULTILINE)
_NUGET = re.compile(r'<Package\w+ Include="([^"]+)"(?: Version="([^"]+)")?')
_GO_MODULE = re.compile(r"^(?:require|\t) ?\S+/([\w-]+)(?:/v\d+)? (v\S+)$", re.MULTILINE)


class Requirement(Struct, frozen=True):
    """A runtime or package that a file of the project asks for."""

    name: str
    spec: str
    """A version or a range, as written. It may be empty."""
    path: str

    def allows(self, version: Version) -> bool:
        """Whether a version, compared only as far as its own parts go, is in the range."""
        return any(_allows(choice, version) for choice in self.spec.split("||"))

    @property
    def lowest(self) -> Version:
        """Empty if the file gives no number, as for a workspace's own package."""
        found = _VERSION.search(self.spec) if _IS_VERSION_RANGE.match(self.spec) else None
        return parse_version(found[0]) if found else ()


def parse_version(text: str) -> Version:
    return tuple(map(int, text.split(".")))


def _allows(spec: str, version: Version) -> bool:
    for operator, text in _CLAUSE.findall(re.sub(r"(?<=\d)-[A-Za-z]\S*", "", spec)):
        bound = parse_version(text)
        length = min(len(bound), len(version))
        ours, theirs = version[:length], bound[:length]
        if operator.startswith("<"):
            holds = ours < theirs or (ours == theirs and (operator == "<=" or any(bound[length:])))
        elif operator in ("^", "~="):
            holds = ours[0] == theirs[0] and ours >= theirs
        else:
            holds = operator == "!=" or ours == theirs or (">" in operator and ours > theirs)
        if not holds:
            return False
    return True


def read_stack(manifests: Manifests) -> Iterator[Requirement]:
    for runtime in data("stack")["runtimes"]:
        for path in manifests.named(runtime["files"]):
            for spec in re.findall(runtime["pattern"], manifests.text(path) or "", re.MULTILINE):
                yield Requirement(runtime["name"], ">=" * ("floor" in runtime) + spec, path)
    for path in manifests.named(_PARSER_OF):
        yield from requirements_in(path, manifests.text(path) or "")


def damaged_manifests(manifests: Manifests, requirements: Iterable[Requirement]) -> Iterator[str]:
    parsed = {each.path for each in requirements}
    for path in (path for path in manifests.named(_PARSER_OF) if path not in parsed):
        try:
            list(_PARSER_OF[_kind(path)](manifests.text(path) or ""))
        except (ValueError, RecursionError):
            yield path


def is_manifest(path: str) -> bool:
    return _kind(path) in _PARSER_OF


def requirements_in(path: str, text: str) -> Iterator[Requirement]:
    # A manifest that does not parse states nothing, and its own tools will say so.
    with suppress(ValueError, RecursionError):
        for name, spec in _PARSER_OF[_kind(path)](text):
            if key_of(name):
                yield Requirement(name.lower(), str(spec), path)


def key_of(name: str) -> str:
    """Return what a name in prose and its name in a manifest have in common."""
    return name.lower().replace(" ", "").replace(".", "").replace("_", "").replace("-", "")


def _kind(path: str) -> str:
    return "*.csproj" if path.endswith(".csproj") else path.rpartition("/")[2]


def _package_json(text: str) -> Iterator[tuple[str, object]]:
    manifest = table(json.loads(text))
    for key in ("dependencies", "devDependencies", "peerDependencies", "engines", "require"):
        yield from table(manifest, key).items()
    yield str(manifest.get("name", "")), manifest.get("version", "")
    name, _, version = str(manifest.get("packageManager", "")).partition("@")
    yield name, version.partition("+")[0]


def _toml(text: str) -> Iterator[tuple[str, object]]:
    manifest = tomllib.loads(text)
    for keys in ("", "workspace", "tool poetry"):
        for kind in ("dependencies", "dev-dependencies"):
            for name, spec in table(manifest, *keys.split(), kind).items():
                yield name, spec.get("version", "") if isinstance(spec, dict) else spec
    project = table(manifest, "project")
    lists = (
        project.get("dependencies"),
        table(manifest, "build-system").get("requires"),
        *table(project, "optional-dependencies").values(),
        *table(manifest, "dependency-groups").values(),
    )
    lines = (str(line) for each in lists if isinstance(each, list) for line in each)
    yield from _REQUIREMENT.findall("\n".join(lines))


def _tool_versions(text: str) -> Iterator[tuple[str, object]]:
    for name, version in re.findall(r"^(\w+) +(\S+)", text, re.MULTILINE):
        yield data("stack")["versions"]["tool-versions"].get(name, name), version


_PARSERS: dict[str, Callable[[str], Iterable[tuple[str, object]]]] = {
    "package.json composer.json": _package_json,
    "pyproject.toml Cargo.toml": _toml,
    "requirements.txt requirements-dev.txt": _REQUIREMENT.findall,
    "*.csproj Directory.Packages.props Directory.Build.props": _NUGET.findall,
    "go.mod": _GO_MODULE.findall,
    ".tool-versions": _tool_versions,
}
_PARSER_OF = {name: parse for names, parse in _PARSERS.items() for name in names.split()}
