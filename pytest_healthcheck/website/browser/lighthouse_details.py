"""Takes from a Lighthouse report what a reader needs in order to act on a poor result."""

import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from msgspec.structs import replace

from pytest_healthcheck.core.finding import Detail
from pytest_healthcheck.website.browser.measurements import Metric, Reading, Run
from pytest_healthcheck.website.browser.violations import shortened

Json = Mapping[str, Any]

_MAX_DETAILS = 3
_MAX_SAVINGS = 5
_HELP = re.compile(r"\]\((https://[^)\s]+)\)")
_SAVED_TIMES = {
    Metric.PERFORMANCE: ("LCP", "FCP", "TBT"),
    Metric.LCP: ("LCP",),
    Metric.TBT: ("TBT",),
}
# Version 12 reports the phases of the simulated load, and 13 those of the observed one.
_LCP_ELEMENT, _LCP_BREAKDOWN = "largest-contentful-paint-element", "lcp-breakdown-insight"


def with_details(run: Run, report: Json, lcp_url: str, name: Callable[[str], str]) -> Run:
    """Add details to each reading. ``name`` turns a URL into the form that findings use."""
    audits, readings = report["audits"], dict(run.readings)
    for metric, reading in run.readings.items():
        if not isinstance(reading, Reading):
            continue
        causes, details = reading.causes, list[Detail]()
        if metric in (Metric.LCP, Metric.PERFORMANCE):
            details.append(_largest_paint(audits, lcp_url, name))
            facts = dict(details[0].facts)
            if metric is Metric.LCP and "Size" in facts:
                causes = (f"{facts['File']} ({facts['Size']})",)
        elif metric is Metric.CLS:
            details += _elements([audits.get("layout-shifts"), audits.get("cls-culprits-insight")])
        elif metric is not Metric.TBT:
            details += (_failed_audit(audits[id], name) for id in causes)
        if metric in _SAVED_TIMES:
            details.append(_savings(report, _SAVED_TIMES[metric], name))
        kept = dict.fromkeys(each for each in details if each.markup or each.facts)
        readings[metric] = replace(reading, causes=causes, details=tuple(kept)[:_MAX_DETAILS])
    return replace(run, readings=readings)


def objects_with(value: object, key: str) -> Iterator[Json]:
    """Yield the objects that have a key, at any depth, because the nesting differs by version."""
    if isinstance(value, dict):
        if value.get(key) is not None:
            yield value
        value = list(value.values())
    if isinstance(value, list):
        for item in value:
            yield from objects_with(item, key)


def _elements(value: object) -> Iterator[Detail]:
    for node in objects_with(value, "snippet"):
        yield Detail(str(node.get("selector", "")), shortened(str(node["snippet"])))


def _largest_paint(audits: Json, url: str, name: Callable[[str], str]) -> Detail:
    simulated, observed = audits.get(_LCP_ELEMENT), audits.get(_LCP_BREAKDOWN)
    facts = [("File", name(url))] if url.startswith("http") else []
    requests = objects_with(audits.get("network-requests"), "transferSize")
    if sizes := [each["transferSize"] for each in requests if facts and each.get("url") == url]:
        facts.append(("Size", _size(max(sizes))))
    phases = [(row["phase"], row["timing"]) for row in objects_with(simulated, "phase")] or [
        (f"{row['label']}, unthrottled", row["duration"])
        for row in objects_with(observed, "subpart")
    ]
    facts += ((str(label), _time(milliseconds)) for label, milliseconds in phases)
    element = next(_elements([simulated, observed]), Detail("Largest Contentful Paint"))
    return replace(element, facts=tuple(facts))


def _failed_audit(audit: Json, name: Callable[[str], str]) -> Detail:
    details = audit.get("details")
    element = next(_elements(details), Detail())
    facts = [("Element", element.title)] if element.title else []
    for label, key in (("Problem", "explanation"), ("Problem", "description"), ("File", "url")):
        if found := next(objects_with(details, key), None):
            text = " ".join(str(found[key]).split())[:300]
            facts.append((label, name(text) if key == "url" else text))
    if link := _HELP.search(audit.get("description", "")):
        facts.append(("Help", link[1]))
    return Detail(str(audit.get("title", "")), element.markup, facts=tuple(facts))


def _savings(report: Json, times: tuple[str, ...], name: Callable[[str], str]) -> Detail:
    """List the audits that would save the most time, each with its first file."""
    found = []
    for ref in report["categories"]["performance"]["auditRefs"]:
        audit = report["audits"][ref["id"]]
        saved = max((audit.get("metricSavings") or {}).get(time) or 0 for time in times)
        # Version 12 has a hidden duplicate of most audits, and the LCP element is not a remedy.
        if not saved or ref.get("group") == "hidden" or ref["id"] == _LCP_ELEMENT:
            continue
        details = audit.get("details") or {}
        size = details.get("overallSavingsBytes") or details.get("debugData", {}).get("wastedBytes")
        file = next(objects_with(details, "url"), None)
        parts = (_time(saved), _size(size) if size else "", name(str(file["url"])) if file else "")
        found.append((saved, str(audit["title"]), ", ".join(filter(None, parts))))
    largest = sorted(found, reverse=True)[:_MAX_SAVINGS]
    return Detail("Largest savings", facts=tuple((title, text) for _, title, text in largest))


def _time(milliseconds: float) -> str:
    return f"{milliseconds / 1000:.1f} s" if milliseconds >= 1000 else f"{milliseconds:.0f} ms"


def _size(size: float) -> str:
    return f"{size / 1e6:.1f} MB" if size >= 1e6 else f"{max(size / 1000, 1):.0f} kB"
