"""Looks each invoked script, target or test up in the file that has to define it."""

import posixpath
import re
from collections.abc import Iterator
from functools import cached_property

from msgspec.structs import replace

from pytest_healthcheck.core.errors import did_you_mean
from pytest_healthcheck.core.evidence import gatherer
from pytest_healthcheck.core.textfile import decode
from pytest_healthcheck.harness.evidence.claims import Claim, Claims
from pytest_healthcheck.harness.evidence.commands.definitions import (
    UNKNOWN,
    Definitions,
    parse_definitions,
)
from pytest_healthcheck.harness.evidence.commands.invocations import (
    Invocation,
    WrittenCommand,
    invocations_of,
    written_commands,
)
from pytest_healthcheck.harness.evidence.commands.slash import removed_slash_commands
from pytest_healthcheck.harness.evidence.manifests import Manifests, is_own
from pytest_healthcheck.harness.evidence.paths.guards import guard_of, is_record, lasting_guard_of
from pytest_healthcheck.harness.evidence.paths.locator import Locator
from pytest_healthcheck.harness.evidence.paths.neighbours import is_entry
from pytest_healthcheck.harness.evidence.paths.shape import is_placeholder
from pytest_healthcheck.harness.evidence.routing.removed_targets import own_names
from pytest_healthcheck.harness.evidence.specificity import Level, Specificity
from pytest_healthcheck.harness.files.history import Change, History, describe
from pytest_healthcheck.harness.files.tree import Tree, join
from pytest_healthcheck.harness.model.briefing import Briefing, InstructionFile
from pytest_healthcheck.harness.model.harness import Harness
from pytest_healthcheck.harness.text.shell import commands_in
from pytest_healthcheck.harness.text.vocabulary import data, path_words, wording

_FILE_NAMES: dict[str, list[str]] = data("runners")["kinds"]
_PROGRAMS = "|".join((*data("runners")["runners"], "npx"))
# Two patterns, because one that starts with a set of characters is searched much faster.
_MAY_INVOKE = (
    re.compile(rf"[\n`&;$=](?:(?<==)\S++)?+[ \t]*+(?:\./)?(?:{_PROGRAMS})w? "),
    re.compile(r"\.py::"),
)
_NAMES_A_RUNNER = re.compile(rf"{_PROGRAMS}|\.py::")
_SHARED_KINDS = ("crate", "Cargo target", "Gradle project", "Maven module")
"""Any manifest of the workspace may define these."""
_FROM_PLUGINS = ("Gradle task", "Maven goal")
_MAX_INCLUDES = 100
_MAX_VERSIONS = 200


class CommandClaims(Claims, frozen=True):
    pass


class _Lookup:
    def __init__(
        self, tree: Tree, manifests: Manifests, history: History, locator: Locator
    ) -> None:
        self._tree, self._manifests = tree, manifests
        self._history, self._locator = history, locator
        self._parsed: dict[tuple[str, str], Definitions] = {}
        self._versions: dict[tuple[str, str], list[tuple[Change, Definitions]]] = {}
        self._changed: dict[str, list[str]] = {}
        self._definers: dict[tuple[str, str], list[str]] = {}

    def claim(
        self, call: Invocation, written: WrittenCommand, file: InstructionFile, level: Level
    ) -> Claim:
        mention = written.mention
        if call.kind in _FROM_PLUGINS:
            excuse = "cannot be looked up without running the build, whose plugins define it"
            return Claim(call.label, file.document.at(mention.line), excuse=excuse)
        paths, is_exact = self._files_for(call, written, file)
        # The same words are another command in each package.
        is_placed = len(paths) == 1 and (is_exact or file.folder) and not call.file
        place = f" (in {_folder(paths[0])})" if is_placed and _folder(paths[0]) else ""
        claim = Claim(call.label + place, file.document.at(mention.line))
        if path := next((path for path in paths if self._defines(path, call)), None):
            return replace(claim, problem=self._missing_script(path, call))
        if is_record(mention.block):
            return replace(claim, excuse="is in a record of past changes")
        elsewhere = [] if is_exact else self._defined_in(call)
        if removal := next(filter(None, self._removals(call, written, file, paths, elsewhere)), ""):
            return replace(claim, problem=removal, is_proven=not elsewhere)
        if elsewhere:
            return claim
        if excuse := self._excuse(call, written, paths, is_exact, level, file):
            return replace(claim, excuse=excuse)
        hint = did_you_mean(call.name, self._definitions(call.kind, paths[0]).bodies)
        is_proven = level == "specific" and not call.may_be_binary and call.kind != "test"
        problem = f"fails: {paths[0]} has no {call.kind} {call.name!r}{hint}"
        return replace(claim, problem=problem, is_proven=is_proven)

    def _files_for(
        self, call: Invocation, written: WrittenCommand, file: InstructionFile
    ) -> tuple[list[str], bool]:
        """Return the files that the command would read, and whether it says so itself."""
        names = _FILE_NAMES.get(call.kind, [])
        if call.package:
            return self._packages.get(call.package.strip("./{}^"), []), True
        relative = posixpath.join(written.mention.folder, call.folder)
        folders = (join(base, relative) for base in file.folders)
        folder = next((f for f in folders if f is not None and self._tree.is_folder(f)), None)
        if folder is None:
            return [], written.is_after_cd or bool(call.folder)
        if call.file:
            places = (join(base, call.file) for base in (folder, *file.folders))
            return [path for path in places if path and self._tree.exists(path)][:1], True
        nearest = list(self._manifests.above(folder, names))[:1]
        is_exact = (written.is_after_cd or bool(call.folder)) and call.kind not in _SHARED_KINDS
        return nearest or ([] if is_exact else self._manifests.named(names)), is_exact

    @cached_property
    def _packages(self) -> dict[str, list[str]]:
        """The manifests that each name, folder or ``*`` selects."""
        selected: dict[str, list[str]] = {}
        for path in self._manifests.named(_FILE_NAMES["script"]):
            name = self._definitions("script", path).package
            for selector in {"*", name, name.rpartition("/")[2], _folder(path)}:
                selected.setdefault(selector, []).append(path)
        return selected

    def _defines(self, path: str, call: Invocation) -> bool:
        defined = self._definitions(call.kind, path).bodies
        if call.kind == "environment":
            return all(factor in defined for factor in call.name.split("-"))
        # A file is a target of make, and Cargo finds its targets by their file names.
        if call.kind == "target" and self._tree.exists(join(_folder(path), call.name) or "?"):
            return True
        files = (f"{call.name}.rs", f"{call.name}/main.rs") if call.kind == "Cargo target" else ()
        return call.name in defined or any(map(self._manifests.inventory.ending_in, files))

    def _defined_in(self, call: Invocation) -> list[str]:
        """Instructions often leave the folder of a command to a heading, or to the reader."""
        if (key := (call.kind, call.name)) not in self._definers:
            paths = self._manifests.named(_FILE_NAMES.get(call.kind, []))
            self._definers[key] = [path for path in paths if self._defines(path, call)]
        return self._definers[key]

    def _excuse(
        self,
        call: Invocation,
        written: WrittenCommand,
        paths: list[str],
        exact: bool,
        level: Level,
        file: InstructionFile,
    ) -> str:
        mention = written.mention
        if not paths:
            return f"has no file here that defines a {call.kind}"
        others = [] if exact else self._manifests.named(_FILE_NAMES.get(call.kind, []))
        for path in (*paths, *others):
            definitions = self._definitions(call.kind, path)
            if any(map(definitions.may_define, (call.name, *call.name.split("-")[:1]))):
                if path.endswith(("package.json", "Cargo.toml")):
                    return f"cannot be looked up: {path} is unreadable or does not parse"
                return f"cannot be looked up without running {path}"
        if level == "generic" or not file.is_guidance:
            return "is in a file that may have been written for any project"
        if is_placeholder(call.name) or call.name in path_words("commands", "placeholders"):
            return "is a placeholder"
        if call.may_be_binary and (call.kind != "script" or self._is_installed(call.name)):
            return "may be an installed program"
        # In a list or a fence, the words describe the command: "build without a cache".
        is_described = mention.block.kind == "code" or is_entry(mention)
        sentence = "" if is_described else f"{mention.before}¤{mention.after}"
        found = wording("negation").search(sentence)
        if call.kind == "test":
            found = found or wording("sample-run").search(mention.before)
        guard = lasting_guard_of(mention) or guard_of(mention) or (found and found[0])
        return f"is guarded by {guard!r}" if guard else ""

    def _is_installed(self, name: str) -> bool:
        """A package's programs are mostly named after it, or used by one of the scripts."""
        texts = (self._manifests.text(path) for path in self._manifests.named(["package.json"]))
        is_common = name in path_words("commands", "readers", "interpreters")
        return is_common or "." in name or any(name in (text or "") for text in texts)

    def _missing_script(self, path: str, call: Invocation) -> str:
        """A script or target may exist, and yet start with a file that does not."""
        body = self._definitions(call.kind, path).bodies.get(call.name, "")
        first = next(commands_in(body.strip().lstrip("@").partition("\n")[0]), None)
        if not first or not re.fullmatch(r"[\w.-]+(?:/[\w.-]+)+", first.script):
            return ""
        script = join(_folder(path), first.script)
        if not script or self._tree.exists(script) or self._locator.is_absent_by_design(script):
            return ""
        is_anchored = self._tree.is_folder(_folder(script)) and _folder(script) != _folder(path)
        was_there = any(each.path == script for each in self._history.removals(script))
        is_missing = was_there or (is_anchored and not self._manifests.inventory.ending_in(script))
        return f"runs {script}, which does not exist" if is_missing else ""

    def _removals(
        self,
        call: Invocation,
        written: WrittenCommand,
        file: InstructionFile,
        paths: list[str],
        elsewhere: list[str],
    ) -> Iterator[str]:
        """Ask the history of each file that may have defined it."""
        if call.package and not paths:
            yield self._package_removal(call.package.strip("./{}^"), written, file)
        elif call.kind == "crate" and not elsewhere:
            manifests = self._manifests.named(_FILE_NAMES[call.kind])
            paths = [*dict.fromkeys((*manifests, *self._manifests_in_history(call.kind)))]
        present = filter(self._tree.exists, paths)
        if not any(self._definitions(call.kind, path).may_define(call.name) for path in present):
            for path in paths[:1] if elsewhere else paths:
                yield self._removal(path, call, written, file)

    def _package_removal(self, name: str, written: WrittenCommand, file: InstructionFile) -> str:
        """Say which commit removed or renamed the package that a filter selects."""
        for path in self._manifests_in_history("script"):
            current = self._definitions("script", path)
            is_damaged = self._tree.exists(path) and current.patterns
            for change, older in () if is_damaged else self._old_versions("script", path):
                if older.package == name and self._history.predates(
                    change.commit, file.document, written.mention.line, name
                ):
                    event = describe(change.commit, "renamed", current.package)
                    return f"fails: the package {name!r} of {path} {event}"
        return ""

    def _removal(
        self, path: str, call: Invocation, written: WrittenCommand, file: InstructionFile
    ) -> str:
        """Say which commit removed or renamed it, if the line was written before that."""
        newer = self._definitions(call.kind, path).bodies
        for change, older in self._old_versions(call.kind, path):
            if call.name in older.bodies:
                line = written.mention.line
                if not self._history.predates(change.commit, file.document, line, call.name):
                    return ""
                added = [name for name in newer if name not in older.bodies]
                same = [name for name in added if newer[name] == older.bodies[call.name]]
                event = describe(change.commit, "renamed", same[0] if len(same) == 1 else "")
                return f"fails: the {call.kind} {call.name!r} of {path} {event}"
            newer = older.bodies
        return ""

    def _old_versions(self, kind: str, path: str) -> list[tuple[Change, Definitions]]:
        if (kind, path) not in self._versions:
            changes = self._history.changes_by_path.get(path, [])[:_MAX_VERSIONS]
            self._versions[kind, path] = [
                (change, parse_definitions(kind, decode(content).text, self._tree.limits))
                for change, content in self._history.old_versions(changes)
            ]
        return self._versions[kind, path]

    def _manifests_in_history(self, kind: str) -> list[str]:
        """List the manifests that a commit changed or deleted."""
        if kind not in self._changed:
            names, paths = _FILE_NAMES[kind], self._history.changes_by_path
            self._changed[kind] = [p for p in paths if posixpath.basename(p) in names and is_own(p)]
        return self._changed[kind]

    def _definitions(self, kind: str, path: str) -> Definitions:
        """Read a file with those that it includes."""
        if (kind, path) not in self._parsed:
            parts: list[Definitions] = []
            paths = [path]
            for each in paths:
                text = self._manifests.text(each) if len(parts) < _MAX_INCLUDES else None
                limits = self._tree.limits
                parts.append(UNKNOWN if text is None else parse_definitions(kind, text, limits))
                included = {join(_folder(path), name) or "" for name in parts[-1].includes}
                paths += sorted(included - {*paths})
            self._parsed[kind, path] = Definitions(
                {name: body for part in parts for name, body in part.bodies.items()},
                tuple(pattern for part in parts for pattern in part.patterns),
                package=parts[0].package,
            )
        return self._parsed[kind, path]


def _folder(path: str) -> str:
    return posixpath.dirname(path)


@gatherer
def check_commands(
    harness: Harness,
    briefing: Briefing,
    specificity: Specificity,
    tree: Tree,
    manifests: Manifests,
    history: History,
    locator: Locator,
) -> CommandClaims:
    lookup = _Lookup(tree, manifests, history, locator)

    def claims_in(file: InstructionFile) -> Iterator[Claim]:
        for written in written_commands(file.document, _NAMES_A_RUNNER):
            for call in invocations_of(written.command):
                claim = lookup.claim(call, written, file, specificity.of(file))
                # `uv run pytest` is an ordinary program, and says nothing about the project.
                if not (claim.excuse and call.kind == "entry point"):
                    yield claim

    files = (f for f in briefing.files if any(each.search(f.document.text) for each in _MAY_INVOKE))
    claims = [claim for file in files for claim in claims_in(file)]
    own = own_names(harness)
    for file in briefing.files:
        if specificity.of(file) != "generic":
            claims += removed_slash_commands(file.document, own, history)
    return CommandClaims(tuple(claims), history.gap)
