"""SARIF, annotations and Markdown, as GitHub reads them."""

import json

import pytest
from markdown_it import MarkdownIt
from msgspec.structs import replace
from sarif_pydantic import Sarif

from pytest_healthcheck.report import formats, github, sarif
from tests.support.files import write_tree
from tests.support.projects import FAILS, HARNESS, fleet
from tests.support.reports import found, report, result

DEAD_LINK = result("links.internal", "FAIL", found("/gone", at="/", status="FAIL", impact="broken"))
ADVICE = [
    result(f"seo.a{n}", "FAIL", found("/", status="FAIL", impact="advice")) for n in range(15)
]


def sarif_run(audited):
    text = formats.render("sarif", audited)
    Sarif.model_validate_json(text)
    return json.loads(text)["runs"][0]


def uri(entry):
    return entry["locations"][0]["physicalLocation"]["artifactLocation"]["uri"]


def test_levels_follow_impact_and_known_findings_are_left_out():
    run = sarif_run(
        report(
            ADVICE[0],
            result("links.internal", "WARN", found("/a", impact="broken"), found("/b")),
            result("seo.title", "PASS", found("/known", impact="broken", baselined=True)),
            result("a11y.axe", "ERROR", detail="the browser crashed"),
        )
    )
    assert [entry["level"] for entry in run["results"]] == ["error", "warning", "note"]
    assert "/known" not in json.dumps(run)
    assert run["invocations"][0]["executionSuccessful"] is False
    hashes = {entry["partialFingerprints"]["primaryLocationLineHash"] for entry in run["results"]}
    assert len(hashes) == 3


@pytest.mark.parametrize(
    ("severity", "impact", "level"),
    [("fail", "advice", "error"), ("warn", "broken", "warning"), ("warn", "advice", "note")],
)
def test_a_configured_severity_sets_the_level(severity, impact, level):
    audited = report(result("seo.title", "WARN", found("/", impact=impact), severity=severity))
    assert sarif_run(audited)["results"][0]["level"] == level


def test_sarif_keeps_the_most_harmful_results_and_says_so(monkeypatch):
    monkeypatch.setattr(sarif, "MAX_RESULTS", 2)
    run = sarif_run(report(*ADVICE, DEAD_LINK))
    assert [entry["level"] for entry in run["results"]] == ["error", "note"]
    assert "only the 2 most harmful of 16" in json.dumps(run["invocations"])


@pytest.mark.parametrize(
    ("page", "file"),
    [
        ("/docs/", "web/dist/index.html"),
        ("/docs/a b/?page=2", "web/dist/a%20b/index.html"),
        ("/docs/flat", "web/dist/flat.html"),
        ("/docs/not-built", "web/README.md"),
        ("/docs/../../../outside", "web/README.md"),
    ],
)
def test_a_page_is_located_at_its_built_file_or_else_at_another_real_one(tmp_path, page, file):
    names = ["README.md", "dist/index.html", "dist/a b/index.html", "dist/flat.html", "../.git/"]
    web = write_tree(tmp_path / "repository/web", dict.fromkeys([*names, "../../outside"], ""))
    audited = report(result("links.internal", "WARN", found("/gone", at=page)), root=web)
    targets = (replace(audited.targets[0], folder=web / "dist", base="/docs/"),)
    (entry,) = sarif_run(replace(audited, targets=targets))["results"]
    assert (uri(entry), page in entry["message"]["text"]) == (file, True)


def test_in_a_monorepo_every_path_starts_at_the_top_and_exists(audit, monkeypatch):
    files = {**HARNESS, **FAILS, **fleet("alpha"), "agents/alpha/.aget/stray.md": ""}
    files |= {
        "CLAUDE.md": "Run `src/gone.py`.",
        "src/": "",
        "dist/index.html": '<a href="/x">x</a>',
    }
    app = write_tree(audit.folder / "apps/one", {**files, "../../.git/": ""})
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    args = ["--healthcheck=all", "--healthcheck-dir=dist", "-k", "S3 or L1 or internal or fleet"]
    run = audit(*args, "--healthcheck-sarif=r.sarif", cwd=app)
    results = json.loads((app / "r.sarif").read_text())["runs"][0]["results"]
    files = {entry["ruleId"]: uri(entry) for entry in results}
    assert all((audit.folder / file).is_file() for file in files.values())
    expected = {
        "L1": "apps/one/CLAUDE.md",
        "links.internal": "apps/one/dist/index.html",
        "agent.structure": "apps/one/agents/alpha/.aget/stray.md",
    }
    assert expected.items() <= files.items()
    assert all(f",file={file},line=1::" in run.output for file in expected.values())


def test_an_annotation_names_only_a_real_file(tmp_path):
    write_tree(tmp_path, {"a,b.md": ""})
    findings = [found("src/", "is 100% gone", at=at, impact="broken") for at in ("a,b.md", "c.md")]
    audited = report(result("L1", "FAIL", *findings, suite="harness"), root=tmp_path)
    assert github.annotations(audited) == [
        "::error title=L1 (site),file=a%2Cb.md,line=3::a,b.md:3 src/ is 100%25 gone",
        "::error title=L1 (site)::c.md:3 src/ is 100%25 gone",
    ]


def test_advice_never_crowds_out_an_error_and_a_red_run_always_has_one():
    levels = [line.split()[0] for line in github.annotations(report(*ADVICE, DEAD_LINK))]
    assert levels == ["::error"] + ["::notice"] * 10
    assert github.annotations(report(*ADVICE))[0].startswith(
        "::error title=healthcheck::Nothing is"
    )


def test_markdown_for_one_dead_link_shows_a_few_lines_and_folds_the_rest():
    html = MarkdownIt().render(formats.render("md", report(*ADVICE, DEAD_LINK)))
    shown, *folded = html.split("<details>")
    assert "/gone is wrong (at /:3)" in shown
    assert "seo.a0" not in shown
    assert all(block.rstrip().endswith("</details>") for block in folded)
    assert sum(map(shown.count, ("<h", "<p>", "<li>"))) + len(folded) <= 10


def test_markdown_for_a_hundred_bad_sites_fits_a_comment():
    links = [found(f"/{'x' * 200}/{n}", at="/", impact="broken") for n in range(30)]
    sites = [result("links.internal", "FAIL", *links, target=f"s{n}") for n in range(100)]
    text = formats.render("md", report(*sites))
    assert len(text) < 65_536
    assert "3,000 things are broken" in text
    assert text.count("<details>") == text.count("</details>")
