"""The JSON report, whose keys are a contract, and our part of pytest-json-report's file."""

import json
from collections import Counter
from typing import Any

from msgspec.structs import asdict

from pytest_healthcheck.core.finding import Detail
from pytest_healthcheck.core.report import Report
from pytest_healthcheck.core.result import ReportedFinding, Result
from pytest_healthcheck.core.status import Status, worst
from pytest_healthcheck.report.recommendations import Recommendation, recommend
from pytest_healthcheck.report.table import Row, Table, table_of

SCHEMA = 1
_MAX_FINDINGS = 1000
"""For each check. ``findings_cut`` counts the rest."""
_MAX_LOCATIONS = 25
_MAX_LISTED = 100

# Format 1 counts an agent that was not checked as failed, so that no program takes it for healthy.
_HEALTH = {
    Status.SKIP: "skipped",
    Status.PASS: "healthy",
    Status.WARN: "warning",
    Status.ERROR: "failed",
    Status.FAIL: "failed",
}
_INDENTED_LEVELS = 4
_encode = json.JSONEncoder(ensure_ascii=False).encode


def render(report: Report) -> str:
    return _indented(document(report), 0) + "\n"


def _indented(value: object, depth: int) -> str:
    """Put each finding on one line. The ``indent`` option would disable json's C encoder."""
    if depth == _INDENTED_LEVELS or not value or not isinstance(value, dict | list):
        return _encode(value)
    if isinstance(value, dict):
        lines = [f"{_encode(key)}: {_indented(item, depth + 1)}" for key, item in value.items()]
    else:
        lines = [_indented(item, depth + 1) for item in value]
    (start, end), margin = ("{", "}") if isinstance(value, dict) else ("[", "]"), "\n" + " " * depth
    return f"{start}{margin} {f',{margin} '.join(lines)}{margin}{end}"


def document(report: Report) -> dict[str, Any]:
    plan, table = recommend(report), table_of(report)
    timestamp = f"{report.timestamp:%Y-%m-%dT%H:%M:%SZ}"
    return {
        "schema": SCHEMA,
        "version": report.version,
        "timestamp": timestamp,
        "gate": report.gate.verdict.value,
        "gate_reasons": list(report.gate.reasons),
        "profile": report.profile,
        "impact": {impact.value: count for impact, count in report.impacts.items()},
        "summary": report.summary,
        "notices": list(report.notices),
        "targets": [
            {"suite": target.suite, "name": target.name, "complete": True}
            | dict(sorted(target.facts.items()))
            for target in report.targets
        ],
        "groups": [
            {"target": target.name, "group": name, "status": worst(r.status for r in results).value}
            for target in report.targets
            for name, results in target.groups.items()
        ],
        "checks": [_check(result) for result in report.results],
        "fixed": [{**asdict(known), "fingerprint": known.fingerprint} for known in report.fixed],
        "recommendations": {
            "quick_wins": [_recommendation(item) for item in plan.quick_wins],
            "tech_debt": [_recommendation(item) for item in plan.tech_debt],
            "install": [{"command": i.command, "unlocks": list(i.unlocks)} for i in plan.install],
        },
        "tools": dict(report.tools),
        "fleet": {"timestamp": timestamp, **_fleet(report, table)} if table else None,
    }


def enrich(json_report: dict[str, Any], report: Report) -> None:
    """Add our report to pytest-json-report's, which counts an interrupted test as passed."""
    json_report["healthcheck"] = document(report)
    results = {result.nodeid: result for result in report.results}
    moved: Counter[str] = Counter()
    for test in json_report.get("tests", ()):
        if result := results.get(test["nodeid"]):
            test["healthcheck"] = {
                "id": result.id,
                "status": result.status,
                "detail": result.detail,
            }
            if result.gap == "not-run" and test["outcome"] == "passed":
                test["outcome"] = "error"
                moved.update(passed=-1, error=1)
    for outcome, change in moved.items():
        json_report["summary"][outcome] = json_report["summary"].get(outcome, 0) + change


def _shown_findings(result: Result) -> list[ReportedFinding]:
    """Return the findings to include. If there are too many, new ones take priority."""
    if len(result.findings) <= _MAX_FINDINGS:
        return list(result.findings)
    return sorted(result.findings, key=lambda finding: finding.baselined)[:_MAX_FINDINGS]


def _check(result: Result) -> dict[str, Any]:
    findings, unlisted = _shown_findings(result), len(result.listed) - _MAX_LISTED
    return {
        "id": result.id,
        "name": result.name,
        "status": result.status.value,
        "detail": result.detail,
        "suite": result.suite,
        "group": result.group,
        "target": result.target,
        "nodeid": result.nodeid,
        "expected": result.expected,
        "fix": result.fix,
        "ignored": result.ignored,
        "listed": [
            *result.listed[:_MAX_LISTED],
            *([f"and {unlisted} more"] if unlisted > 0 else []),
        ],
        "measures": [
            {"subject": m.subject, "value": m.value, "unit": m.unit} for m in result.measures
        ],
        "findings_cut": len(result.findings) - len(findings),
        "findings": [_finding(finding) for finding in findings],
    }


def _finding(finding: ReportedFinding) -> dict[str, Any]:
    return {
        "code": finding.code,
        "status": finding.status.value,
        "impact": finding.impact.value,
        "subject": finding.subject,
        "message": finding.message,
        "count": finding.count,
        "locations": [
            {"where": at.where, "line": at.line} for at in finding.locations[:_MAX_LOCATIONS]
        ],
        "fingerprint": finding.fingerprint,
        "baselined": finding.baselined,
        **({"fix": finding.fix} if finding.fix else {}),
        **({"shared_cause": finding.shared_cause} if finding.shared_cause else {}),
        **({"worse": finding.worse} if finding.worse else {}),
        **({"details": [*map(_detail, finding.details)]} if finding.details else {}),
    }


def _detail(detail: Detail) -> dict[str, Any]:
    return {"title": detail.title, "markup": detail.markup, "facts": dict(detail.facts)}


def _fleet(report: Report, table: Table) -> dict[str, Any]:
    facts = {key: value for target in report.targets for key, value in target.facts.items()}
    health = Counter(_HEALTH[row.target.status] for row in table.rows)
    return {
        "registry": facts.get("registry"),
        "fleet_size": table.size,
        "summary": {
            "healthy": health["healthy"],
            "warnings": health["warning"],
            "failed": health["failed"],
        },
        "not_checked": table.counts.get("not checked", 0),
        "agents": [_agent(row) for row in table.rows],
    }


def _agent(row: Row) -> dict[str, Any]:
    passed = {Status.PASS: True, Status.WARN: True, Status.SKIP: None}
    return {
        "name": row.target.name,
        "path": row.target.facts.get("path"),
        "status": _HEALTH[row.target.status],
        "checks": {
            result.id.removeprefix("agent."): {
                "passed": passed.get(result.status, False),
                "status": result.status.value,
                "message": result.detail,
            }
            for result in row.target.results
        },
    }


def _recommendation(item: Recommendation) -> dict[str, str]:
    entry = {"check": item.check, "target": item.target, "what": item.what, "how": item.how}
    entry["impact"] = item.impact.value
    return entry | {"why": item.why} if item.why else entry
