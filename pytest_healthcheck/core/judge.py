"""Runs one check on a target's evidence and grades what it finds."""

import dataclasses
import errno
import traceback
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from msgspec import Struct, field
from msgspec.structs import replace

from pytest_healthcheck.core import assertions
from pytest_healthcheck.core.baseline import Baseline, fingerprint
from pytest_healthcheck.core.case import Case
from pytest_healthcheck.core.changes import Observed, against_baseline, provide_stored_pages
from pytest_healthcheck.core.check import THRESHOLDS, Check
from pytest_healthcheck.core.errors import Blocked, CheckError, ConfigError, Skip, Unavailable
from pytest_healthcheck.core.evidence import Evidence
from pytest_healthcheck.core.finding import Detail, Finding, Location, Measure, Note, OutOf, Partial
from pytest_healthcheck.core.impact import Impact
from pytest_healthcheck.core.redaction import Redactor, Secrets
from pytest_healthcheck.core.result import ReportedFinding, Result
from pytest_healthcheck.core.status import Status, worst


class _Output(Struct):
    """Everything that a check yielded."""

    findings: list[Finding] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)
    measures: list[Measure] = field(default_factory=list)
    total: int = 0
    partial: bool = False
    sample: tuple[str, ...] | None = None

    @property
    def listed(self) -> tuple[str, ...]:
        return tuple(item for note in self.notes for item in note.items)

    def add(self, item: object) -> None:
        if isinstance(item, Finding):
            _validate(item)
            self.findings.append(item)
        elif isinstance(item, Note):
            self.notes.append(item)
        elif isinstance(item, Measure):
            self.measures.append(item)
        elif isinstance(item, OutOf):
            self.total += item.total
        elif isinstance(item, Partial) and item.sample is not None:
            self.sample = item.sample
        elif isinstance(item, Partial):
            self.partial = True
        else:
            raise CheckError(f"the check yielded {type(item).__name__}, not warn() or fail()")


def judge(case: Case, evidence: Evidence, baseline: Baseline, redact: Redactor) -> Result:
    """Return the case's result. Every exception but an interruption becomes a result."""
    configured = case.configured
    if configured.severity == "off":
        return case.result(Status.SKIP, "switched off in the configuration")
    skipped = case.target.skipped
    if reason := skipped.get(case.check.id) or skipped.get(case.check.group):
        return case.result(Status.SKIP, reason)
    if baseline.in_use:
        provide_stored_pages(case, evidence, baseline, redact)
    output, error = _Output(), ""
    try:
        _run(case, evidence, output)
    except Skip as skip:
        if not output.findings:
            return replace(_skipped(case, skip), listed=output.listed)
        # Faults that were found before the skip are still true.
        output.notes.append(Note(str(skip)))
        output.partial = True
    except (CheckError, ConfigError) as known:
        error = str(known)
    except (Exception, SystemExit) as crash:
        error = _describe_crash(crash)
    finally:
        redact.add(evidence.get(Secrets).values)

    findings = _merged(case.check, output.findings, by_impact=configured.by_impact)
    try:
        kept = _not_ignored(case, evidence, findings)
    except Exception as crash:
        kept, error = findings, error or _describe_crash(crash)
    result = replace(
        case.result(Status.ERROR if error else Status.PASS, ""),
        findings=tuple(_reported(case, finding, redact) for finding in kept),
        ignored=len(findings) - len(kept),
        ignores_used=tuple({number for each in findings for number in case.ignores(each.subject)}),
        listed=output.listed,
        measures=tuple(output.measures),
        partial=output.partial or not evidence.is_complete(case.check.all_needs),
    )
    if baseline.in_use:
        observed = Observed(output.findings, kept, output.sample)
        result = against_baseline(result, observed, case, evidence, baseline, redact)
    new = [each for each, shown in zip(kept, result.findings, strict=True) if not shown.baselined]
    return replace(
        result,
        status=Status.ERROR if error else configured.verdict(new, output.total),
        detail=_detail(case, error, result.findings, result.ignored, output.notes),
    )


def _run(case: Case, evidence: Evidence, output: _Output) -> None:
    check = case.check
    arguments = evidence.arguments(check.needs)
    if case.configured.thresholds is not None:
        arguments[THRESHOLDS] = case.configured.thresholds
    try:
        for item in _items(check, check.function(**arguments)):
            output.add(item)
    except AssertionError as error:
        if not assertions.is_custom(check):
            raise
        output.add(assertions.finding_of(error))
        # The check stopped there, so what it did not reach is not fixed.
        output.partial = True


def _items(check: Check, returned: object) -> Iterable[object]:
    if isinstance(returned, Iterable):
        return returned
    if returned is None and assertions.only_asserts(check):
        return ()
    raise CheckError(f"the check returned {type(returned).__name__}; it must yield its findings")


def _validate(finding: Finding) -> None:
    """Reject a custom check's malformed finding before it breaks a report."""
    texts = (finding.code, finding.subject, finding.message, finding.fix, finding.cause)
    if not all(isinstance(text, str) for text in (*texts, finding.instance)):
        raise CheckError("a finding's code, subject, message and fix must be strings")
    for at in finding.locations:
        if not (
            isinstance(at, Location)
            and isinstance(at.where, str)
            and isinstance(at.line, int | None)
        ):
            raise CheckError("a finding's `at` takes Location(where: str, line: int | None)")
    if not all(isinstance(detail, Detail) for detail in finding.details):
        raise CheckError("a finding's `details` takes Detail objects")


def _skipped(case: Case, skip: Skip) -> Result:
    if isinstance(skip, Unavailable):
        detail = f"{skip}; install: {skip.install}" if skip.install else str(skip)
        return replace(case.result(Status.SKIP, detail, "unavailable"), install=skip.install)
    return case.result(Status.SKIP, str(skip), "blocked" if isinstance(skip, Blocked) else "")


def _describe_crash(crash: BaseException) -> str:
    if isinstance(crash, OSError) and crash.errno in (errno.ENOSPC, errno.EDQUOT):
        return f"cannot write to {crash.filename or 'the temporary folder'}: {crash.strerror}"
    frame = traceback.extract_tb(crash.__traceback__)[-1]
    return f"crashed: {type(crash).__name__}: {crash} ({Path(frame.filename).name}:{frame.lineno})"


def _merged(check: Check, findings: Iterable[Finding], *, by_impact: bool) -> list[Finding]:
    """Merge the findings that share a code and a subject, and sort the most harmful first."""

    def harm(finding: Finding) -> tuple[int, int]:
        return -check.impact_of(finding).rank, -finding.status.rank

    groups: dict[tuple[str, str], list[Finding]] = {}
    for finding in findings:
        groups.setdefault((finding.code, finding.subject), []).append(finding)
    merged = []
    for group in groups.values():
        status = worst(finding.status for finding in group)
        places = [location for finding in group for location in finding.locations]
        distinct = sorted(set(places), key=lambda at: (at.where, at.line or 0))
        count = sum(finding.count for finding in group) - (len(places) - len(distinct))
        first = min(group, key=harm)
        merged.append(
            dataclasses.replace(
                first,
                status=status,
                impact=check.impact_of(first),
                locations=tuple(distinct),
                count=count,
                details=tuple(dict.fromkeys(each for found in group for each in found.details)),
            )
        )
    return sorted(
        merged,
        key=lambda found: (harm(found), found.order if by_impact else 0, found.code, found.subject),
    )


def _not_ignored(case: Case, evidence: Evidence, findings: Iterable[Finding]) -> list[Finding]:
    kept = []
    for finding in findings:
        if case.ignores(finding.subject):
            continue
        if case.suite.silencer is None or not finding.locations:
            kept.append(finding)
            continue
        silences = evidence.get(case.suite.silencer).silences
        left = tuple(at for at in finding.locations if not silences(case.check.id, at))
        if left:
            count = finding.count - len(finding.locations) + len(left)
            kept.append(dataclasses.replace(finding, locations=left, count=count))
    return kept


def _reported(case: Case, finding: Finding, redact: Redactor) -> ReportedFinding:
    check, subject = case.check, redact(finding.subject)
    key = fingerprint(
        redact(case.target.alias or case.target.name), check.id, finding.code, subject
    )
    return ReportedFinding(
        code=finding.code,
        status=case.configured.status_of(finding),
        own_status=finding.status,
        subject=subject,
        message=finding.message,
        count=finding.count,
        locations=finding.locations,
        fingerprint=key,
        fix=finding.fix,
        cause=finding.cause,
        shared_cause=finding.shared_cause,
        impact=check.impact_of(finding),
        details=finding.details,
    )


def _detail(
    case: Case, error: str, findings: Sequence[ReportedFinding], ignored: int, notes: Iterable[Note]
) -> str:
    new = [finding for finding in findings if not finding.baselined]
    parts = [error, *_summaries(case, new), *(note.text for note in notes)]
    if worse := [finding.worse for finding in new if finding.worse]:
        parts.append(f"worse: {worse[0]}" if len(new) == 1 else f"{len(worse)} worse")
    if known := len(findings) - len(new):
        parts.append(f"{known} known")
    if ignored:
        parts.append(f"{ignored} ignored")
    return "; ".join(part for part in parts if part) or "no issues"


def _summaries(case: Case, new: Sequence[ReportedFinding]) -> Iterator[str]:
    if not case.configured.by_impact:
        yield _summary(case, new)
        return
    for impact in reversed(Impact):
        if found := [finding for finding in new if finding.impact is impact]:
            text = str(found[0]) if len(found) == 1 else _summary(case, found)
            decides = impact is new[0].impact and impact is not Impact.ADVICE
            yield text if decides else f"{impact}: {text}"


def _summary(case: Case, new: Sequence[ReportedFinding]) -> str:
    check = case.check
    if not new:
        return ""
    if check.counted:
        return f"{len(new)} {check.counted}"
    if len(new) == 1:
        return str(new[0])
    counts: dict[str, int] = {}
    for finding in new:
        label = check.codes.get(finding.code, finding.code)
        counts[label] = counts.get(label, 0) + 1
    return ", ".join(f"{label} ({count})" for label, count in counts.items())
