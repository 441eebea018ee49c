"""The metrics that a browser measures, which vary from run to run, and their median."""

from collections.abc import Mapping
from enum import Enum, auto

from msgspec import Struct

from pytest_healthcheck.core.errors import CheckError
from pytest_healthcheck.core.finding import Detail


class Metric(Enum):
    PERFORMANCE = auto()
    BEST_PRACTICES = auto()
    ACCESSIBILITY = auto()
    LCP = auto()
    CLS = auto()
    TBT = auto()
    INP = auto()


TIMED = (Metric.PERFORMANCE, Metric.LCP, Metric.TBT)
"""The Lighthouse metrics that depend on the speed of this machine."""


class Reading(Struct, frozen=True):
    """A score out of 100, seconds of LCP, milliseconds, or a layout shift."""

    value: float
    causes: tuple[str, ...] = ()
    """The elements, files or audits that contribute most to it."""
    details: tuple[Detail, ...] = ()


class Transfer(Struct, frozen=True):
    """The bytes transferred to load a page."""

    total: int
    heaviest: tuple[str, int]
    """The URL and size of the largest file."""


class Run(Struct, frozen=True):
    readings: Mapping[Metric, Reading | str]
    """A string is the reason why the tool returned no reading."""
    warnings: tuple[str, ...] = ()
    weight: Transfer | None = None
    slow_cpu: bool = False
    """Lighthouse found the machine slower than its simulation assumes."""


class Measurements(Struct, frozen=True):
    first: Run
    repeats: tuple[Run, ...] = ()

    def median(self, metric: Metric) -> tuple[Reading, int]:
        """Return the median reading and the number of runs that it is based on."""
        found = [run.readings[metric] for run in (self.first, *self.repeats)]
        readings = sorted((r for r in found if isinstance(r, Reading)), key=lambda r: r.value)
        if len(readings) <= len(found) // 2:
            raise CheckError(next(error for error in found if isinstance(error, str)))
        return readings[(len(readings) - 1) // 2], len(readings)
