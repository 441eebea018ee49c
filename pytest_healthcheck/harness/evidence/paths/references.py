"""The paths that a harness's files refer to, each judged."""

import posixpath
import re
from collections.abc import Iterator
from functools import cache
from itertools import chain

from msgspec import Struct

from pytest_healthcheck.core.evidence import gatherer
from pytest_healthcheck.harness.evidence.claims import Claim, Claims
from pytest_healthcheck.harness.evidence.paths.diagrams import entries_in
from pytest_healthcheck.harness.evidence.paths.mentions import mentions_in, suspect_pointers
from pytest_healthcheck.harness.evidence.paths.verdicts import PathJudge
from pytest_healthcheck.harness.evidence.specificity import Specificity
from pytest_healthcheck.harness.files.globs import fixed_folder, matches_any
from pytest_healthcheck.harness.files.history import describe
from pytest_healthcheck.harness.model.briefing import Briefing, InstructionFile
from pytest_healthcheck.harness.model.harness import Harness, RuleFile
from pytest_healthcheck.harness.model.imports import failed_imports

_PATH_LIKE = re.compile(r"(?<![\w./-])[\w-]*+[./][\w./-]++")


class InstructionPaths(Claims, frozen=True):
    """In the root instructions and their imports."""


class OtherPaths(Claims, frozen=True):
    """In every other file."""


class ExtensionReferences(Struct, frozen=True):
    """The dead ends in skills, commands, agents and rules."""

    dead_links: tuple[Claim, ...]
    unmatched_rules: tuple[RuleFile, ...]
    """Rules whose ``paths`` match no file."""


@gatherer
def find_instruction_paths(
    harness: Harness, briefing: Briefing, judge: PathJudge
) -> InstructionPaths:
    files = (file for file in briefing.files if file.document in harness.instructions)
    claims = tuple(claim for file in files for claim in _claims(file, judge))
    return InstructionPaths(claims, judge.history.gap)


@gatherer
def find_other_paths(
    harness: Harness, briefing: Briefing, specificity: Specificity, judge: PathJudge
) -> OtherPaths:
    claims: list[Claim] = []
    for file in briefing.files:
        if file.document in harness.instructions or file.document in specificity.installed:
            continue
        is_generic = specificity.of(file) == "generic"
        names_paths = not is_generic and specificity.counts.get(file.document) != (0, 0)
        if file.is_guidance or names_paths or _names_removed_path(file, judge):
            claims += _claims(file, judge, is_generic)
    return OtherPaths(tuple(claims), judge.history.gap)


@gatherer
def find_extension_references(
    harness: Harness, briefing: Briefing, judge: PathJudge
) -> ExtensionReferences:
    @cache
    def can_match(glob: str) -> bool:
        folder = fixed_folder(glob)
        # As in .gitignore, a glob with no slash before its end matches at any depth.
        paths = judge.inventory.below(folder if "/" in glob.rstrip("/") else "")
        return matches_any(glob, paths) or judge.locator.is_absent_by_design(folder or glob)

    links = (
        claim
        for file in briefing.files
        if not file.is_memory  # L1 and drift.paths report those.
        for claim in judge.claims(suspect_pointers(file.document, judge.tree), file)
    )
    return ExtensionReferences(
        tuple(link for link in links if link.problem),
        tuple(rule for rule in harness.rules if rule.paths and not any(map(can_match, rule.paths))),
    )


def _claims(file: InstructionFile, judge: PathJudge, is_generic: bool = False) -> Iterator[Claim]:
    document = file.document
    mentions = chain(mentions_in(document), entries_in(file, judge.tree, judge.inventory))
    claims = judge.claims(mentions, file, is_generic)
    # A generic file is here for its history. wiring.references reports its dead links.
    yield from (each for each in claims if each.is_proven or not (is_generic and each.problem))
    # wiring.references reports a rule whose only glob is dead.
    for glob in file.patterns if len(file.patterns) > 1 else ():
        folder = posixpath.join(file.folder, fixed_folder(glob), "")
        if removal := next((r for r in judge.history.removals(folder) if r.path == folder), None):
            moved = describe(removal.commit, "moved", judge.history.destination(removal))
            at = document.at(document.frontmatter.line_of("paths"))
            yield Claim(glob, at, f"matches nothing: {folder} {moved}")
    for line, path, mark in failed_imports(judge.tree, document) if file.is_memory else ():
        problem = f"is not imported: Claude Code reads the {mark!r} after it as part of the name"
        yield Claim(path, document.at(line), problem, is_proven=True)


def _names_removed_path(file: InstructionFile, judge: PathJudge) -> bool:
    """Search the raw text, because parsing every skill would double the suite's time."""
    words = {word.strip("./") for word in _PATH_LIKE.findall(file.document.words_with_slash)}
    return any(judge.history.removals(word) for word in words if "/" in word)
