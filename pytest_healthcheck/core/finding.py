"""What a check yields: findings, and notes on how much it covered."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from msgspec import Struct

from pytest_healthcheck.core.errors import CheckError
from pytest_healthcheck.core.impact import Impact, ImpactName
from pytest_healthcheck.core.status import Status


@dataclass(frozen=True, slots=True)
class Location:
    """Where a fault was seen: a root-relative file or a site path."""

    where: str
    line: int | None = None

    def __str__(self) -> str:
        return self.where if self.line is None else f"{self.where}:{self.line}"


class Detail(Struct, frozen=True):
    """An element, file or list that helps the reader to act on a finding."""

    title: str = ""
    """A selector or a caption."""
    markup: str = ""
    picture: str = ""
    """A ``data:`` URI of a JPEG, PNG or WebP image, in base64."""
    facts: tuple[tuple[str, str], ...] = ()
    """Labels and values. The HTML report shows ``#rrggbb`` as a colour, and links "Help"."""

    def __str__(self) -> str:
        facts = (f"{label}: {value}" for label, value in self.facts)
        return "; ".join(filter(None, (self.title, self.markup, *facts)))


@dataclass(frozen=True, slots=True)
class Finding:
    """One fault. Findings of a check that share a code and a subject are merged."""

    status: Status
    code: str
    subject: str
    """What is wrong. It is fingerprinted, so it must not hold a port, line or measured value."""
    message: str
    """Completes a sentence that starts with the subject."""
    locations: tuple[Location, ...] = ()
    count: int = 1
    """The true number of places, where ``locations`` holds only some."""
    fix: str = ""
    """A remedy for this finding, where it is more exact than the check's."""
    cause: str = ""
    """Findings of different checks with this cause and one subject are reported once."""
    impact: Impact | None = None
    """Set where it differs from the impact that the check declares for the code."""
    details: tuple[Detail, ...] = ()
    shared_cause: str = ""
    """Describes the one mistake behind several findings of a check, which are reported as one."""
    order: int = 0
    """Under the gate profile, the lowest comes first among equally harmful findings."""
    instance: str = field(default="", repr=False)
    """Tells it from another with the same subject in the same file. Only a digest is stored."""
    measure: "Measure | None" = None
    """Its measured value, unless the check yields a ``Measure`` with the same subject."""
    gap: bool = False
    """It says that something could not be checked, so a baseline never accepts it."""


class Note(Struct, frozen=True):
    """A remark for the check's detail. ``items`` lists things that are not faults."""

    text: str
    items: tuple[str, ...] = ()


class OutOf(Struct, frozen=True):
    """How many things were judged: the denominator of a share."""

    total: int


class Partial(Struct, frozen=True):
    """The check saw part of the target only, so a known finding that it lacks may still exist."""

    sample: tuple[str, ...] | None = None
    """The pages that it judged in full, if it is meant to judge only a sample."""


class Measure(Struct, frozen=True):
    """A measured value with the two thresholds that grade it, for a chart."""

    subject: str
    value: float
    unit: str
    warn_from: float
    fail_from: float
    """Below ``warn_from`` where a lower value is worse, as for a score."""
    is_noisy: bool = False
    """It was timed on a slow or busy machine, so the baseline doubles its tolerance."""


Findings = Iterator[Finding | Note | OutOf | Partial | Measure]


class _FindingFactory(Struct, frozen=True):
    status: Status

    def __call__(
        self,
        code: str,
        subject: str,
        message: str,
        *,
        at: Location | Iterable[Location] = (),
        count: int = 0,
        fix: str = "",
        cause: str = "",
        impact: Impact | ImpactName | None = None,
        details: Iterable[Detail] = (),
        instance: str = "",
        measure: Measure | None = None,
        gap: bool = False,
    ) -> Finding:
        locations = (at,) if isinstance(at, Location) else tuple(at)
        count = max(count, len(locations), 1)
        if impact not in (None, *Impact):
            raise CheckError(f'impact must be "broken", "risk" or "advice", not {impact!r}')
        own = None if impact is None else Impact(impact)
        return Finding(
            *(self.status, code, subject, message, locations, count, fix, cause, own, (*details,)),
            instance=instance,
            measure=measure,
            gap=gap,
        )


fail = _FindingFactory(Status.FAIL)
warn = _FindingFactory(Status.WARN)
