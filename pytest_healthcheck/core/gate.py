"""Rolls results into the one verdict that a pipeline acts on."""

from collections.abc import Iterable, Iterator, Sequence
from enum import StrEnum

from msgspec import Struct

from pytest_healthcheck.core.result import Result
from pytest_healthcheck.core.status import Status


class Verdict(StrEnum):
    PASS = "PASS"
    WARN = "WARN"
    INCOMPLETE = "INCOMPLETE"
    FAIL = "FAIL"


class Gate(Struct, frozen=True):
    verdict: Verdict
    reasons: tuple[str, ...] = ()
    gaps: tuple[str, ...] = ()
    """The reasons that say what was not checked. A FAIL can have them too."""

    def passes(self, *, strict: bool) -> bool:
        return self.verdict is Verdict.PASS or (self.verdict is Verdict.WARN and not strict)


def decide(results: Sequence[Result], require: Iterable[str] = ()) -> Gate:
    several = len({result.target for result in results}) > 1
    by_harm = sorted(results, key=lambda result: -result.impact.rank if result.impact else 1)

    def reasons(status: Status) -> Iterator[str]:
        for result in by_harm:
            if result.status is status and result.gap != "not-run":
                yield f"{result.id}{f' ({result.target})' if several else ''}: {result.detail}"

    failures = tuple(reasons(Status.FAIL))
    gaps = [*reasons(Status.ERROR), *_not_run(results), *_unmet_requirements(results, require)]
    if not failures:
        gaps += _counted("were skipped", (r for r in results if r.gap == "blocked"))
    if not gaps and not any(result.status.is_verdict for result in results):
        why = f" ({results[0].id}: {results[0].detail})" if results else ""
        gaps.append(f"no check gave a verdict: all were skipped{why}")
    if failures or gaps:
        return Gate(Verdict.FAIL if failures else Verdict.INCOMPLETE, (*failures, *gaps), (*gaps,))
    warnings = tuple(reasons(Status.WARN))
    return Gate(Verdict.WARN if warnings else Verdict.PASS, warnings)


def _not_run(results: Iterable[Result]) -> list[str]:
    return _counted("did not run", (result for result in results if result.gap == "not-run"))


def _counted(what: str, results: Iterable[Result]) -> list[str]:
    counts: dict[str, int] = {}
    for result in results:
        cause = result.detail.removeprefix("not run: ")
        counts[cause] = counts.get(cause, 0) + 1
    return [
        f"1 check {what.replace('were', 'was')}: {cause}"
        if count == 1
        else f"{count} checks {what}: {cause}"
        for cause, count in counts.items()
    ]


def _unmet_requirements(results: Sequence[Result], require: Iterable[str]) -> Iterator[str]:
    """Name each required check, group or suite that lacks a tool, a target or any verdict."""
    for name in require:
        named = [result for result in results if name in (result.id, result.group, result.suite)]
        if not named:
            yield f"{name} is required, but it was not selected or has no target"
        elif lacking := [result for result in named if result.gap == "unavailable"]:
            which = "it" if lacking[0].id == name else lacking[0].id
            yield f"{name} is required, but {which} was skipped: {lacking[0].detail}"
        elif all(result.status is Status.SKIP for result in named):
            yield f"{name} is required, but it was skipped: {named[0].detail}"
