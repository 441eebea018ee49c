"""The drift group: whether the instructions are still true of the code."""

from pytest_healthcheck.core.check import check
from pytest_healthcheck.core.finding import Findings
from pytest_healthcheck.core.impact import broken, risk
from pytest_healthcheck.harness.checks.claims import judged
from pytest_healthcheck.harness.checks.unread import UNREAD
from pytest_healthcheck.harness.evidence.commands.lookup import CommandClaims
from pytest_healthcheck.harness.evidence.names.verdicts import NameClaims
from pytest_healthcheck.harness.evidence.paths.references import OtherPaths
from pytest_healthcheck.harness.evidence.versions.statements import VersionClaims
from pytest_healthcheck.harness.model.briefing import Briefing
from pytest_healthcheck.harness.model.harness import Harness


@check(
    "drift.paths",
    expected="Paths in nested and local instructions, rules, agents, commands and skills exist.",
    fix="Correct or remove the path. If it may be absent, say so in the sentence: 'if it exists'.",
    codes={"dead-path": broken("dead path"), **UNREAD},
)
def other_paths_exist(harness: Harness, briefing: Briefing, paths: OtherPaths) -> Findings:
    """Paths outside the root instructions exist.

    These files are read less often by people than CLAUDE.md is, so they go stale unnoticed.
    """
    documents = (each for each in briefing.documents if each not in harness.instructions)
    yield from judged(paths, documents, "dead-path", "paths", "absent but excused")


@check(
    "drift.commands",
    expected="Each script, target, task, session or test exists where its command would run.",
    fix="Use the command's current name, or define it again.",
    codes={"dead-command": broken("dead command"), **UNREAD},
)
def commands_exist(briefing: Briefing, commands: CommandClaims) -> Findings:
    """Commands in the instructions exist.

    When its command fails, an agent skips the step or makes up another way to do it.
    """
    yield from judged(commands, briefing.documents, "dead-command", "commands")


@check(
    "drift.versions",
    expected="Stated major versions, package managers and test frameworks match the manifests.",
    fix="State what the manifest has, or point to the manifest and leave the version out.",
    codes={"stale": risk("stale version or tool"), **UNREAD},
)
def versions_agree(briefing: Briefing, versions: VersionClaims) -> Findings:
    """Stated versions and tools match the manifests.

    An agent writes code for the version that it was told, and installs with the tool it was told.
    """
    yield from judged(versions, briefing.documents, "stale", "versions and tools")


@check(
    "drift.names",
    expected="Functions, classes, tables, flags and variables of the project occur in its source.",
    fix="Use the current name, or remove the sentence.",
    codes={"dead-name": risk("dead name"), **UNREAD},
)
def names_exist(briefing: Briefing, names: NameClaims) -> Findings:
    """Names in the instructions occur in the source.

    An agent that is told to use a function which is gone searches for it, or writes it again.
    """
    yield from judged(names, briefing.documents, "dead-name", "names")
