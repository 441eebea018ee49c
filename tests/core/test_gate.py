import pytest

from pytest_healthcheck.core.gate import decide
from tests.support.reports import result


@pytest.mark.parametrize(
    ("statuses", "verdict"),
    [
        ("PASS SKIP", "PASS"),
        ("PASS WARN", "WARN"),
        ("WARN ERROR", "INCOMPLETE"),
        ("ERROR FAIL", "FAIL"),
        ("SKIP SKIP", "INCOMPLETE"),
        ("", "INCOMPLETE"),
    ],
)
def test_the_worst_status_decides(statuses, verdict):
    gate = decide([result(f"seo.{n}", status) for n, status in enumerate(statuses.split())])
    assert gate.verdict == verdict
    assert bool(gate.reasons) == (verdict != "PASS")


def test_a_softened_failure_that_blocks_the_rest_is_not_green():
    blocked = result("seo.title", "SKIP", detail="the site is unreachable", gap="blocked")
    gate = decide([result("site.reachable", "WARN"), blocked])
    assert (gate.verdict, gate.gaps) == (
        "INCOMPLETE",
        ("1 check was skipped: the site is unreachable",),
    )


@pytest.mark.parametrize(
    ("name", "verdict"),
    [
        ("seo", "PASS"),
        ("seo.title", "PASS"),
        ("seo.feed", "INCOMPLETE"),
        ("a11y", "INCOMPLETE"),
        ("a11y.basics", "PASS"),
        ("website", "INCOMPLETE"),
        ("fleet", "INCOMPLETE"),
    ],
)
def test_what_is_required_must_have_run(name, verdict):
    results = [
        result("seo.title", "PASS"),
        result("seo.feed", "SKIP"),
        result("a11y.basics", "PASS"),
        result("a11y.axe", "SKIP", gap="unavailable"),
    ]
    assert decide(results, [name]).verdict == verdict
