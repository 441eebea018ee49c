"""The verdicts, counts and headings that the formats for people share."""

from collections import Counter
from collections.abc import Iterable, Sequence

from msgspec import Struct

from pytest_healthcheck.core.baseline import KnownFinding
from pytest_healthcheck.core.gate import Verdict
from pytest_healthcheck.core.impact import Impact
from pytest_healthcheck.core.report import Report, TargetReport
from pytest_healthcheck.core.result import Result
from pytest_healthcheck.core.status import Status
from pytest_healthcheck.report.digest import HEADINGS, is_blocked, skips
from pytest_healthcheck.report.text import count

STATES = ("SKIP", "PASS", "IGNORED", "KNOWN", "WARN", "NOT RUN", "ERROR", "FAIL")
"""What a reader sees of a check's status, from the least to the most serious."""

_MAX_NAMED = 5
_GATE_PROFILE = "`--healthcheck-profile=gate`"
_GATE_HINT = f"The gate profile fails only for what is broken: {_GATE_PROFILE}"


class Outcome(Struct, frozen=True):
    verdict: Verdict
    """As the exit code has it: FAIL where a strict run warns, or pytest fails for other reasons."""
    headline: str
    explanation: str = ""
    """Why the verdict is not what the impacts would suggest."""


def outcome(report: Report) -> Outcome:
    verdict, headline = report.gate.verdict, _headline(report)
    has_broken = bool(report.impacts[Impact.BROKEN])
    hint = "" if has_broken or report.profile == "gate" else _GATE_HINT
    if verdict is Verdict.FAIL:
        return Outcome(verdict, headline, f"{_why_it_failed(report)} {hint}".strip())
    if verdict is Verdict.WARN and report.strict:
        if has_broken:
            return Outcome(Verdict.FAIL, headline, "The run is strict, so warnings fail it.")
        warned = f"{count(report.summary['warn'], 'check')} warned in a strict run"
        return Outcome(Verdict.FAIL, warned, f"{headline}, but warnings fail it. {hint}".strip())
    if report.pytest_failed and verdict is not Verdict.INCOMPLETE:
        return Outcome(Verdict.FAIL, "pytest failed outside the health checks", f"{headline}.")
    if has_broken and verdict is not Verdict.INCOMPLETE and report.profile == "audit":
        explanation = f"That is within the audit's thresholds. It would fail with {_GATE_PROFILE}"
        return Outcome(verdict, headline, explanation)
    return Outcome(verdict, headline)


def _why_it_failed(report: Report) -> str:
    failed = [result for result in report.results if result.status is Status.FAIL]
    if any(result.impact is Impact.BROKEN for result in failed):
        return ""
    checks = count(len(failed), "other check" if report.impacts[Impact.BROKEN] else "check")
    grading = "the audit's thresholds" if report.profile == "audit" else "the configured grading"
    return f"{checks} failed by {grading}."


def _headline(report: Report) -> str:
    if broken := report.impacts[Impact.BROKEN]:
        return "1 thing is broken" if broken == 1 else f"{broken:,} things are broken"
    if report.gate.verdict is Verdict.INCOMPLETE:
        return "Not everything could be checked"
    if report.gate.gaps or any(t.facts.get("complete") is False for t in report.targets):
        return "Nothing that was checked is broken"
    findings = (finding for result in report.results for finding in result.findings)
    is_known = any(finding.impact is Impact.BROKEN for finding in findings)
    return "Nothing new is broken" if is_known else "Nothing is broken"


def counts(report: Report) -> dict[str, int]:
    """Count the new findings by impact, then whatever else there is to know."""
    results = report.results
    others = {
        "Not checked": sum(r.status is Status.ERROR or bool(r.gap) for r in results),
        "Known": sum(len(result.findings) - len(result.new) for result in results),
        "Ignored": sum(result.ignored for result in results),
        "Fixed": len(report.fixed),
    }
    by_impact = {HEADINGS[impact]: number for impact, number in report.impacts.items()}
    return by_impact | {name: number for name, number in others.items() if number}


def counts_line(report: Report) -> str:
    return ", ".join(
        f"{name}: {count(number, 'check') if name == 'Not checked' else f'{number:,}'}"
        for name, number in counts(report).items()
    )


def not_checked(report: Report) -> list[str]:
    """Say which checks apply but gave no verdict, and why."""
    reasons = list(report.gate.gaps)
    # Unless a check failed, the gate already names the checks that were blocked.
    for target in report.targets if report.summary["fail"] else ():
        for ids, reason in skips(result for result in target.results if result.gap == "blocked"):
            reasons.append(f"{names(ids)} of {target.name} skipped: {reason}")
    for ids, reason in skips(result for result in report.results if result.gap == "unavailable"):
        reasons.append(f"{names(ids)} skipped: {reason}")
    return reasons


def names(ids: Sequence[str]) -> str:
    """List a few checks, or count many."""
    distinct = dict.fromkeys(ids)
    return ", ".join(distinct) if len(distinct) <= _MAX_NAMED else count(len(ids), "check")


def state(results: Iterable[Result]) -> str:
    """Return the worst of ``STATES``. It separates a clean pass from an excused one."""
    return max(map(_state, results), key=STATES.index, default="SKIP")


def states(results: Iterable[Result]) -> dict[str, int]:
    """Count the results in each state, the worst first."""
    found = Counter(map(_state, results))
    return {name: found[name] for name in reversed(STATES) if found[name]}


def _state(result: Result) -> str:
    if result.gap == "not-run":
        return "NOT RUN"
    if result.status is Status.PASS and len(result.new) < len(result.findings):
        return "KNOWN"
    return "IGNORED" if result.status is Status.PASS and result.ignored else result.status.value


def ranked(report: Report) -> list[TargetReport]:
    """Return the targets, the worst first."""

    def harm(target: TargetReport) -> tuple[int, ...]:
        broken, *others = target.impacts.values()
        return is_blocked(target), broken, STATES.index(state(target.results)), *others

    return sorted(report.targets, key=harm, reverse=True)


def title(target: TargetReport, report: Report) -> str:
    now = {"date": report.today.isoformat(), "time": f"{report.timestamp:%Y-%m-%d %H:%M} UTC"}
    return target.presentation.title.format_map({**target.facts, **now, "name": target.name})


def passed(results: Sequence[Result]) -> str:
    statuses = Counter(result.status for result in results)
    return f"PASS: {statuses[Status.PASS]}/{len(results) - statuses[Status.SKIP]} checks passed"


def coverage(target: TargetReport) -> str:
    """Describe how much of the target was audited."""
    pages, stack = target.facts.get("pages"), target.facts.get("stack")
    parts = [count(pages, "page")] if isinstance(pages, int) else []
    if target.facts.get("complete") is False:
        parts.append("partial audit")
    return " · ".join([*parts, *([str(stack)] if stack else [])])


def fixed(known: KnownFinding) -> str:
    return f"{known.check} ({known.target}): {known.subject} ({known.label or known.code})"


def tools(report: Report) -> str:
    return ", ".join(f"{name} {version or 'not found'}" for name, version in report.tools.items())


def totals(report: Report) -> str:
    """Count the checks by status."""
    words = {
        "fail": "failed",
        "error": "errored",
        "not_run": "not run",
        "warn": "warned",
        "pass": "passed",
        "skip": "skipped",
        "deselected": "deselected",
    }
    summary = report.summary
    return ", ".join(f"{summary[key]:,} {word}" for key, word in words.items() if summary[key])
