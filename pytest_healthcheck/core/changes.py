"""Applies the baseline to what a check found: known, new, worse and fixed, and the update."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress

from msgspec import Struct
from msgspec.structs import replace

from pytest_healthcheck.core.baseline import Baseline, Entry, Key, KnownFinding, Update
from pytest_healthcheck.core.case import Case
from pytest_healthcheck.core.evidence import Evidence, with_dependencies
from pytest_healthcheck.core.finding import Finding, Measure
from pytest_healthcheck.core.impact import Impact
from pytest_healthcheck.core.inventory import Inventory, StoredPages
from pytest_healthcheck.core.occurrences import UNLISTED, Occurrence, occurrences
from pytest_healthcheck.core.ratchet import NEW, Comparison, Ratchet, rounded
from pytest_healthcheck.core.redaction import Redactor
from pytest_healthcheck.core.result import ReportedFinding, Result
from pytest_healthcheck.core.settings import Settings
from pytest_healthcheck.core.status import Status
from pytest_healthcheck.core.suite import Suite


class Observed(Struct, frozen=True):
    """What one check found."""

    yielded: Sequence[Finding]
    kept: Sequence[Finding]
    """After merging and ignores."""
    sample: Sequence[str] | None


def baseline_needs(suite: Suite, baseline: Baseline) -> frozenset[type]:
    """Return the evidence that the comparison needs, whichever checks are selected."""
    return with_dependencies([Inventory] if baseline.in_use and suite.has_pages else [])


def provide_stored_pages(
    case: Case, evidence: Evidence, baseline: Baseline, redact: Redactor
) -> None:
    target = redact(case.target.alias or case.target.name)
    by_root = {root: pages for (name, root), pages in baseline.pages.items() if name == target}
    evidence.provide(StoredPages(by_root, baseline.accepts_all))


def against_baseline(
    result: Result,
    observed: Observed,
    case: Case,
    evidence: Evidence,
    baseline: Baseline,
    redact: Redactor,
) -> Result:
    """Mark the result's findings as known or worse, and add what is fixed and what to store."""
    check, target = case.check, redact(result.stored_target)
    inventory = _inventory(case, evidence, redact)
    explicit = (finding.measure for finding in observed.yielded if finding.measure)
    measures = {redact(each.subject): each for each in (*result.measures, *explicit)}
    ratchet = Ratchet(
        baseline,
        target,
        check.id,
        inventory or Inventory(),
        measures,
        evidence.get(Settings).baseline_tolerance,
        inventory is not None and not result.partial and result.status is not Status.ERROR,
        None if observed.sample is None else set(map(redact, observed.sample)),
    )
    parts: dict[Key, list[Finding]] = defaultdict(list)
    for finding in observed.yielded:
        parts[finding.code, redact(finding.subject)].append(finding)
    # What was not checked can never be accepted as known.
    gaps = {key for key, group in parts.items() if check.essential or any(f.gap for f in group)}
    found: dict[Key, list[Occurrence]] = {}
    entries = []
    for finding in observed.kept:
        if (key := (finding.code, redact(finding.subject))) not in gaps:
            found[key] = occurrences(finding, parts[key], ratchet.inventory.pages, redact)
            entries.append(_entry(key, finding, found[key], measures.get(key[1])))
    broken = {(f.code, f.subject) for f in result.findings if f.impact is Impact.BROKEN}
    compared = ratchet.compare(entries, broken)
    findings = (
        _marked(f, compared.get((f.code, f.subject), NEW), found.get((f.code, f.subject), []))
        for f in result.findings
    )
    fixed = (
        KnownFinding(target, check.id, e.code, e.subject, e.status, check.codes.get(e.code, e.code))
        for e in ([] if check.essential else ratchet.fixed(parts))
    )
    result = replace(result, findings=tuple(findings), fixed=tuple(fixed))
    if not baseline.accepts_all:
        return result
    if check.essential:
        return replace(result, update=_coverage_update(result, ratchet, inventory))
    update = ratchet.update(entries, ignored=parts.keys() - found.keys() - gaps)
    return replace(result, update=update if inventory else None)


def _inventory(case: Case, evidence: Evidence, redact: Redactor) -> Inventory | None:
    """Return the target's pages, or None if it should have some but could not be crawled."""
    if not case.suite.has_pages:
        return Inventory()
    # The checks that need the crawl report why it failed.
    with suppress(Exception):
        found = evidence.get(Inventory)
        return replace(found, pages={redact(path): page for path, page in found.pages.items()})
    return None


def _entry(key: Key, finding: Finding, found: list[Occurrence], measure: Measure | None) -> Entry:
    places = Counter(occurrence.place for occurrence in found)
    if finding.count > len(found):
        places[UNLISTED if finding.locations else ""] += finding.count - len(found)
    if measure is None:
        return Entry(*key, finding.status, dict(places))
    return Entry(*key, finding.status, dict(places), rounded(measure.value), measure.unit)


def _marked(
    finding: ReportedFinding, comparison: Comparison, found: list[Occurrence]
) -> ReportedFinding:
    """Add the comparison to a finding, and make it lead with its new occurrences."""
    finding = replace(finding, baselined=comparison.is_known, worse=comparison.worse)
    if not (new := [each for each in found if each.place in comparison.new_places]):
        return finding
    places = dict.fromkeys([*(each.location for each in new if each.location), *finding.locations])
    locations = tuple(places)[: len(finding.locations)]
    return replace(finding, locations=locations, message=new[0].message)


def _coverage_update(result: Result, ratchet: Ratchet, inventory: Inventory | None) -> Update:
    """An essential check stores the list of pages, and stops the update of an unhealthy target."""
    refusal = inventory.outage if inventory else "its pages could not be read"
    if result.status is Status.ERROR or any(f.own_status is Status.FAIL for f in result.findings):
        refusal = f"{result.id} did not pass"
    return replace(ratchet.update((), ignored=()), pages=ratchet.pages(), refusal=refusal)
