"""The geometry of the HTML report's rings and scales."""

from collections.abc import Sequence

from msgspec import Struct

from pytest_healthcheck.core.finding import Measure
from pytest_healthcheck.core.result import Result
from pytest_healthcheck.core.status import Status
from pytest_healthcheck.report import summary


class Segment(Struct, frozen=True):
    """A part of a ring or a bar, in percent of its length."""

    tone: str
    start: float
    length: float


class Ring(Struct, frozen=True):
    segments: tuple[Segment, ...]
    passed: int
    judged: int


class Scale(Struct, frozen=True):
    result: Result
    measure: Measure
    zones: tuple[Segment, ...]
    edges: tuple[tuple[float, str], ...]
    """The position and the label of each threshold."""
    position: float
    value: str
    status: Status


def ring(results: Sequence[Result]) -> Ring:
    judged = [result for result in results if result.status is not Status.SKIP]
    counts = summary.states(judged)
    segments, start = [], 0.0
    for state, number in reversed(counts.items()):
        length = 100 * number / len(judged)
        segments.append(Segment(state, round(start, 2), round(length, 2)))
        start += length
    return Ring(tuple(segments), counts.get("PASS", 0), len(judged))


def scales(results: Sequence[Result]) -> list[Scale]:
    """Return a scale for each check's worst measure."""
    return [
        _scale(result, max(result.measures, key=lambda m: m.value * _direction(m)))
        for result in results
        if result.measures
    ]


def _direction(measure: Measure) -> int:
    return 1 if measure.fail_from >= measure.warn_from else -1


def _scale(result: Result, measure: Measure) -> Scale:
    low, high = sorted((measure.warn_from, measure.fail_from))
    order = (Status.PASS, Status.WARN, Status.FAIL)[:: _direction(measure)]
    end = max(high * 1.5 if _direction(measure) > 0 else 100, measure.value, high) or 1

    def position(value: float) -> float:
        return round(100 * value / end, 2)

    def label(value: float) -> str:
        if measure.unit == "MB" and value < 1:
            return f"{value * 1000:.3g} kB"
        return f"{round(value, 2 if value >= 1 else 3):,g} {measure.unit}".strip()

    bounds = (0, position(low), position(high), 100)
    return Scale(
        result=result,
        measure=measure,
        zones=tuple(Segment(s, bounds[n], bounds[n + 1] - bounds[n]) for n, s in enumerate(order)),
        edges=((position(low), label(low)), (position(high), label(high))),
        position=position(measure.value),
        value=label(measure.value),
        status=order[(measure.value >= low) + (measure.value >= high)],
    )
