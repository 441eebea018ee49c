"""A case is one check on one target: one test, with its id."""

import re
from collections.abc import Iterator, Sequence

from msgspec import Struct

from pytest_healthcheck.core.check import Check
from pytest_healthcheck.core.configured_check import ConfiguredCheck
from pytest_healthcheck.core.grading import ByCount
from pytest_healthcheck.core.result import Gap, Result
from pytest_healthcheck.core.status import Status
from pytest_healthcheck.core.suite import Suite, Target

ROOT_ID = "healthcheck"
_MAX_SLUG_LENGTH = 80


class Case(Struct, frozen=True, eq=False):
    suite: Suite
    target: Target
    configured: ConfiguredCheck
    slug: str
    """The target's name as test ids show it."""

    @property
    def check(self) -> Check:
        return self.configured.check

    @property
    def function(self) -> str:
        return "test_" + self.check.group.replace("-", "_")

    @property
    def parameter(self) -> str:
        short = self.check.id.removeprefix(f"{self.check.group}.")
        return f"{self.slug}/{short}" if self.target.named_in_ids else short

    @property
    def nodeid(self) -> str:
        return f"{ROOT_ID}::{self.suite.name}::{self.function}[{self.parameter}]"

    @property
    def scope(self) -> str:
        """The same for all cases of a target, and for no other."""
        return f"{ROOT_ID}::{self.suite.name}::{self.slug if self.target.named_in_ids else ''}"

    def __repr__(self) -> str:
        return self.nodeid

    def ignores(self, subject: str) -> list[int]:
        """Return the indexes of the ``[[ignore]]`` entries that match a finding's subject."""
        return [
            number
            for number, entry in self.configured.ignores
            if entry.applies_to(self.target.name, self.target.alias) and entry.matches(subject)
        ]

    def result(self, status: Status, detail: str, gap: Gap = "") -> Result:
        """Describe the case, with a status and no findings."""
        check = self.check
        return Result(
            id=check.id,
            name=check.name,
            suite=self.suite.name,
            group=check.group,
            target=self.target.name,
            nodeid=self.nodeid,
            status=status,
            detail=detail,
            reason=check.reason,
            expected=self.configured.expected,
            fix=check.fix,
            effort=check.effort,
            labels=check.codes,
            by_count=isinstance(self.configured.grading, ByCount),
            gap=gap,
            target_alias=self.target.alias,
            severity=self.configured.severity or "",
            by_impact=self.configured.by_impact,
        )


def cases_of(
    suite: Suite, targets: Sequence[Target], checks: Sequence[ConfiguredCheck]
) -> Iterator[Case]:
    """Pair each target with the checks that apply to it, by target and then by catalogue."""
    taken: set[str] = set()
    for target in targets:
        slug = _unique(_slug(target.name), taken) if target.named_in_ids else ""
        for configured in checks:
            check = configured.check
            if type(target.subject) in check.all_needs and check.group not in target.without_groups:
                yield Case(suite, target, configured, slug)


def _slug(name: str) -> str:
    """Keep only the characters that are safe in a shell, in ``-k`` and in a test id."""
    slug = re.sub(r"(?:[^A-Za-z0-9_.:/-]|::+)+", "-", name)
    return slug[:_MAX_SLUG_LENGTH].strip("-/:") or "unnamed"


def _unique(slug: str, taken: set[str]) -> str:
    candidate, number = slug, 1
    while candidate in taken:
        number += 1
        candidate = f"{slug}-{number}"
    taken.add(candidate)
    return candidate
