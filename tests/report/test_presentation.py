"""Reports depend on what a suite declares, never on its name."""

import pytest
from msgspec.structs import replace

from pytest_healthcheck.core.presentation import Presentation
from pytest_healthcheck.report import formats, github, terminal
from tests.support.reports import PRESENTATIONS, found, report, result


def outputs(audited):
    texts = [formats.render(kind, audited) for kind in ("html", "md", "sarif", "json")]
    texts += [line.text for level in terminal.Verbosity for line in terminal.lines(audited, level)]
    return "\n".join([*texts, *github.annotations(audited)])


def audit_of(suite, name, presentation):
    findings = [found(f"/{n}", at=f"/{n}") for n in (7, 3, 5, 1, 2, 4, 6)]
    audited = report(
        result("seo.title", "FAIL", *findings, suite=suite),
        result("agent.structure", "SKIP", suite=suite),
    )
    (target,) = audited.targets
    results = tuple(replace(each, suite=name, nodeid=each.id) for each in target.results)
    renamed = replace(target, suite=name, results=results, presentation=presentation)
    return replace(audited, targets=(renamed,))


@pytest.mark.parametrize("suite", PRESENTATIONS)
def test_renaming_a_suite_changes_nothing_but_its_name(suite):
    original = audit_of(suite, suite, PRESENTATIONS[suite])
    renamed = audit_of(suite, "unheard-of", PRESENTATIONS[suite])
    renamed = replace(renamed, timestamp=original.timestamp)
    assert outputs(renamed).replace("unheard-of", suite) == outputs(original)


def test_a_new_suite_chooses_its_title_and_headings():
    presentation = Presentation("Bakery", "Oven check of {name}", headings={"seo": "Shop window"})
    audited = audit_of("website", "bakery", presentation)
    assert "Oven check of site" in formats.render("md", audited)
    assert all(text in formats.render("html", audited) for text in ("Bakery", "Shop window"))
