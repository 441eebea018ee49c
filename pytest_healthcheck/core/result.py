"""A check's outcome for one target, complete enough to report without the check."""

from collections.abc import Callable, Mapping
from functools import cached_property, lru_cache
from typing import Any, Literal

from msgspec import Struct, field

from pytest_healthcheck.core.baseline import Entry, KnownFinding, Update
from pytest_healthcheck.core.check import Effort
from pytest_healthcheck.core.finding import Detail, Location, Measure
from pytest_healthcheck.core.impact import Impact, highest
from pytest_healthcheck.core.status import Status

Gap = Literal["", "unavailable", "blocked", "not-run"]


class ReportedFinding(Struct, frozen=True):
    """A finding after merging, severity and the baseline."""

    code: str
    status: Status
    own_status: Status
    """Before the profile and the severity setting. The baseline stores this one."""
    subject: str
    message: str
    count: int
    locations: tuple[Location, ...]
    fingerprint: str
    baselined: bool = False
    fix: str = ""
    cause: str = ""
    impact: Impact = Impact.RISK
    details: tuple[Detail, ...] = ()
    shared_cause: str = ""
    worse: str = ""
    """How it got worse than in the baseline, such as "was 2.96 s, now 3.66 s"."""

    def __str__(self) -> str:
        """Say what is wrong and where. A file leads, as editors expect; a site's page follows."""
        first = self.locations[0] if self.locations else None
        others = self.count - 1 if first else 0
        more = f"and {others:,} more place{'s' * (others > 1)}" if others else ""
        if first is None or first.where == self.subject:
            text = f"{first or self.subject} {self.message}"
        elif first.where.startswith("/"):
            return f"{self.subject} {self.message} (at {f'{first} {more}'.rstrip()})"
        else:
            text = f"{first} {self.subject} {self.message}"
        return f"{text} ({more})" if more else text


class Result(Struct, frozen=True, dict=True):
    id: str
    name: str
    suite: str
    group: str
    target: str
    nodeid: str
    status: Status
    detail: str
    reason: str = ""
    expected: str = ""
    fix: str = ""
    effort: Effort = Effort.QUICK_WIN
    labels: Mapping[str, str] = field(default_factory=dict)
    """For each finding code, what to call a group of such findings."""
    findings: tuple[ReportedFinding, ...] = ()
    ignored: int = 0
    listed: tuple[str, ...] = ()
    """Things worth showing that are not faults, such as unverified links."""
    measures: tuple[Measure, ...] = ()
    by_count: bool = False
    """It is graded by the number of its findings, so each one is a separate repair."""
    partial: bool = False
    gap: Gap = ""
    """Why a check that applies gave no verdict."""
    install: str = ""
    """The command that installs its missing tool."""
    target_alias: str = ""
    ignores_used: tuple[int, ...] = ()
    """The indexes in ``Settings.ignore`` of the entries that matched a finding."""
    fixed: tuple[KnownFinding, ...] = ()
    """The baseline's findings that it no longer has."""
    update: Update | None = None
    """Set when the run updates the baseline."""
    severity: str = ""
    """The user's setting, if any."""
    by_impact: bool = False
    """The gate profile graded it."""

    @property
    def stored_target(self) -> str:
        """What baselines and fingerprints call the target."""
        return self.target_alias or self.target

    @cached_property
    def new(self) -> tuple[ReportedFinding, ...]:
        return tuple(finding for finding in self.findings if not finding.baselined)

    @property
    def impact(self) -> Impact | None:
        """The impact of its most harmful new finding."""
        return highest(finding.impact for finding in self.new)

    @cached_property
    def fails_by_number(self) -> bool:
        """Whether it fails because of how many WARN findings it has."""
        return self.status is Status.FAIL and all(f.status is Status.WARN for f in self.new)

    def counts(self, finding: ReportedFinding) -> bool:
        """Whether the finding took part in the verdict."""
        return not (finding.baselined or (self.by_impact and finding.impact is Impact.ADVICE))


def to_plain(value: object, redact: Callable[[str], str]) -> Any:
    """Turn a result into dicts, lists and exact built-in scalars, redacting each string."""
    # A large site has a million findings, most of whose texts repeat.
    text = lru_cache(maxsize=4096)(redact)

    def plain(value: object) -> Any:
        if type(value) is str:
            return text(value)
        if value is None or isinstance(value, int):
            return value
        if isinstance(value, Location):
            return [text(str(value.where)), value.line]
        if isinstance(value, (Status, Effort, Impact)):
            return value.value
        if isinstance(value, str):
            return text(str(value))
        if isinstance(value, (tuple, list)):
            return [plain(item) for item in value]
        if isinstance(value, Struct):
            return {name: plain(getattr(value, name)) for name in value.__struct_fields__}
        if isinstance(value, Mapping):
            return {str(key): plain(item) for key, item in value.items()}
        return value

    return plain(value)


def result_from_plain(plain: Mapping[str, Any]) -> Result:
    converted = {
        "status": Status(plain["status"]),
        "effort": Effort(plain["effort"]),
        "listed": tuple(plain["listed"]),
        "measures": tuple(Measure(**measure) for measure in plain["measures"]),
        "findings": tuple(map(_finding_from_plain, plain["findings"])),
        "ignores_used": tuple(plain["ignores_used"]),
        "fixed": tuple(KnownFinding(**_with_status(known)) for known in plain["fixed"]),
        "update": plain["update"] and _update_from_plain(plain["update"]),
    }
    return Result(**{**plain, **converted})


def _with_status(plain: Mapping[str, Any]) -> dict[str, Any]:
    return {**plain, "status": Status(plain["status"])}


def _update_from_plain(plain: Mapping[str, Any]) -> Update:
    entries = tuple(Entry(**_with_status(entry)) for entry in plain["entries"])
    return Update(**{**plain, "entries": entries, "migrated": tuple(map(tuple, plain["migrated"]))})


def _finding_from_plain(plain: Mapping[str, Any]) -> ReportedFinding:
    converted = {
        "status": Status(plain["status"]),
        "impact": Impact(plain["impact"]),
        "own_status": Status(plain["own_status"]),
        "locations": tuple(Location(*location) for location in plain["locations"]),
        "details": tuple(
            Detail(**{**detail, "facts": tuple(map(tuple, detail["facts"]))})
            for detail in plain["details"]
        ),
    }
    return ReportedFinding(**{**plain, **converted})
