"""A check with its configuration applied: thresholds, severity and ignores."""

import dataclasses
from collections.abc import Sequence
from typing import Any, Literal

from msgspec import Struct

from pytest_healthcheck.core.check import Check
from pytest_healthcheck.core.errors import ConfigError, did_you_mean
from pytest_healthcheck.core.finding import Finding
from pytest_healthcheck.core.grading import Grading, grade
from pytest_healthcheck.core.impact import Impact
from pytest_healthcheck.core.schema import keys_of, read_fields
from pytest_healthcheck.core.settings import Ignore, Settings
from pytest_healthcheck.core.status import Status, worst


@dataclasses.dataclass(frozen=True)
class Severity:
    severity: Literal["fail", "warn", "off"] | None = None


class ConfiguredCheck(Struct, frozen=True):
    check: Check
    thresholds: Any
    grading: Grading | None
    severity: Literal["fail", "warn", "off"] | None = None
    ignores: tuple[tuple[int, Ignore], ...] = ()
    """Its entries that have not expired, each with its index in ``Settings.ignore``."""
    by_impact: bool = False
    """The gate profile applies: the user gave this check neither a severity nor a threshold."""

    @property
    def values(self) -> dict[str, object]:
        """Every threshold, by its configuration key."""
        return {
            key: getattr(part, name)
            for part in (self.thresholds, self.grading)
            if part is not None
            for key, name in keys_of(part).items()
        }

    @property
    def expected(self) -> str:
        values = {key.replace("-", "_"): value for key, value in self.values.items()}
        return self.check.expected.format_map(values)

    def status_of(self, finding: Finding) -> Status:
        if self.by_impact:
            return Status.FAIL if self.check.impact_of(finding) is Impact.BROKEN else Status.WARN
        return self._with_severity(finding.status)

    def verdict(self, findings: Sequence[Finding], total: int) -> Status:
        """Grade the findings that ignores and the baseline left."""
        if self.by_impact:
            counted = (each for each in findings if self.check.impact_of(each) is not Impact.ADVICE)
            return worst(map(self.status_of, counted), Status.PASS)
        return self._with_severity(grade(findings, self.grading, total))

    def _with_severity(self, status: Status) -> Status:
        if self.severity == "warn" and status is Status.FAIL:
            return Status.WARN
        if self.severity == "fail" and status is Status.WARN:
            return Status.FAIL
        return status


def configure_check(check: Check, settings: Settings) -> ConfiguredCheck:
    """Apply the check's ``[checks."id"]`` table and its ``[[ignore]]`` entries."""
    table, at = settings.checks.get(check.id, {}), f'checks."{check.id}"'
    parts = (Severity(), check.thresholds, check.grading)
    known = [key for part in parts if part is not None for key in keys_of(part)]
    for key in table:
        if key not in known:
            hint = did_you_mean(key, known) or f" (it takes {', '.join(known)})"
            raise ConfigError(f"unknown key {key!r} in {at}{hint}")

    def configured(part: Any) -> Any:
        if part is None or not table:
            return part
        own = {key: value for key, value in table.items() if key in keys_of(part)}
        base = settings.source.parent if settings.source else settings.root
        return dataclasses.replace(part, **read_fields(type(part), own, at, base))

    severity, thresholds, grading = map(configured, parts)
    ignores = tuple(
        (number, entry)
        for number, entry in enumerate(settings.ignore)
        if entry.check == check.id and not entry.has_expired(settings.today)
    )
    # A list, such as the names of an agent's own files, changes what is found but not its grading.
    is_graded_by_user = "severity" in table or any(type(v) in (int, float) for v in table.values())
    by_impact = settings.profile == "gate" and not is_graded_by_user
    return ConfiguredCheck(check, thresholds, grading, severity.severity, ignores, by_impact)
