import json

import pytest

from tests.support.harness import judge_files
from tests.support.repository import Repository


def depends(**versions):
    return {"package.json": json.dumps({"dependencies": versions})}


CSPROJ = '<TargetFramework>net10.0</TargetFramework><PackageReference Include="NUnit" />'
GRADLE = "id 'org.springframework.boot' version '3.2.0'"
PYPROJECT = '[project]\nrequires-python = ">=3.11"\ndependencies = ["Django>=5.1,<6"]'


def judged(text, files, path="CLAUDE.md"):
    return judge_files("drift.versions", {**files, path: text})


@pytest.mark.parametrize(
    ("files", "true", "stale"),
    [
        (depends(vue="^3.5.0-beta.30"), "Vue 3", "Vue 2"),
        (depends(next="16.1.1"), "**Next.js** 16.0", "Next.js 15"),
        (depends(tailwindcss="~4.0.1"), "Tailwind CSS v4", "Tailwind CSS 3"),
        ({".nvmrc": "v22.14.0\n"}, "Node 18+", "Node 18"),
        ({".tool-versions": "nodejs 22.1.0\n"}, "Node.js 22", "Node.js 20"),
        ({"pyproject.toml": PYPROJECT}, "Python 3.12", "Python 3.9"),
        ({"pyproject.toml": PYPROJECT}, "Django 5.2", "Django 6"),
        ({"requirements.txt": "flask==3.0.1\n"}, "Flask 3", "Flask 2"),
        ({"go.mod": "module a\n\ngo 1.24.1\n"}, "Go 1.24", "Go 1.21"),
        ({"Cargo.toml": '[dependencies]\naxum = { version = "0.8" }'}, "axum 0.8", "axum 0.7"),
        ({"src/A/A.csproj": CSPROJ}, ".NET 10", ".NET 8"),
        ({"pom.xml": "<java.version>21</java.version>"}, "Java 21", "Java 17"),
        (
            {"build.gradle": GRADLE},
            "Spring Boot 3.2",
            "Spring Boot 2",
        ),
        ({"pnpm-lock.yaml": ""}, "pnpm", "yarn"),
        (depends(vitest="^3"), "Vitest", "jest"),
        ({"tests/A/A.csproj": CSPROJ}, "NUnit", "xunit"),
    ],
)
def test_each_source_of_truth(files, true, stale):
    assert judged(f"We use {true}.", files).status == "PASS"
    assert judged(f"We use {stale}.", files).codes == [("WARN", "stale", stale)]


@pytest.mark.parametrize(
    "text",
    [
        "Do the next 3 steps.",
        "We went from Next.js 14 to Next.js 16.",
        "Identifiers are UUID v4.",
        "Use pnpm.\n\nyarn is slower.",
        "Never use yarn.",
        "Do not use Next.js 15 features.",
        "CI runs Next.js 14.x, 15.x, 16.x.",
        "Follow best practice (e.g. Next.js 15).",
        "Check it with `npm test`.",
        "The cache is Redis 7.",
        "It is published on npm. Get the tool with `npm install -g tool`.",
    ],
)
def test_what_is_not_a_stale_statement(text):
    assert (
        judged(text, {**depends(next="^16", uuid="^11", redis="^4"), "pnpm-lock.yaml": ""}).codes
        == []
    )


def test_a_minimum_below_the_declared_one_is_stale():
    assert judged("Python 3.9+", {"pyproject.toml": PYPROJECT}).status == "WARN"


def test_a_nested_file_is_compared_with_its_own_package():
    files = {f"{app}/package.json": depends(vue=v)["package.json"] for app, v in ("a2", "b3")}
    assert judged("Vue 2", files).status == "PASS"
    assert judged("Vue 2", files, "a/src/CLAUDE.md").status == "PASS"
    assert judged("Vue 2", files, "b/src/CLAUDE.md").status == "WARN"


@pytest.mark.parametrize(
    ("stated", "spec", "status"),
    [("3.4.0", "3.5.1", "WARN"), ("3.5.0", "3.5.1", "PASS"), ("3.4.0", "^3.5.1", "PASS")],
)
def test_a_full_version_is_compared_with_a_pin_to_its_minor_part(stated, spec, status):
    assert judged(f"Vue {stated}", depends(vue=spec)).status == status


def test_a_change_log_may_name_an_old_version():
    assert judged("## 2024-01-05\n\nMoved to Vue 2.", depends(vue="^3")).codes == []


def test_a_package_without_a_name_matches_no_number():
    files = {"package.json": '{"name": "", "version": "0.0.0"}'}
    assert judged("Release 1.0 of the tool", files).codes == []


def test_a_fixture_is_not_the_projects_manifest():
    files = {**depends(vue="^3"), "test/fixtures/a/package.json": depends(vue="^2")["package.json"]}
    assert judged("Vue 2", files).status == "WARN"


@pytest.mark.parametrize(("text", "status"), [("JDK 21", "PASS"), ("JDK 11", "WARN")])
def test_a_newer_compiler_builds_an_older_target(text, status):
    assert judged(text, {"pom.xml": "<java.version>17</java.version>"}).status == status


@pytest.mark.parametrize(
    ("path", "text", "is_stale"),
    [
        (".claude/rules/a.md", "Write for Vue 2.", True),
        (".claude/agents/a.md", "| Vue | 2.7 |", True),
        (".claude/agents/a.md", "- Flag any Vue 2 idiom.", False),
        (".claude/agents/a.md", "Run `yarn add a`.", False),
    ],
)
def test_the_kind_of_file_decides_what_is_a_statement(path, text, is_stale):
    files = {**depends(vue="^3"), "pnpm-lock.yaml": "", "src/a.ts": "", "src/b.ts": ""}
    ties = "Read `src/a.ts` and `src/b.ts`.\n\n" * ("agents" in path)
    assert bool(judged(ties + text, files, path).codes) == is_stale


@pytest.mark.parametrize(
    ("text", "stale"),
    [
        ("Stack: React, Vite, Tailwind CSS", ["Tailwind"]),
        ("## Stack\n\n- React\n- Vite\n- **Zod** for validation", ["Zod"]),
        ("Stack: React, Vite, `zod`", ["zod"]),
        ("Stack: React, Vite, Radix", []),
        ("Stack: React, Vite, no Redux", []),
        ("Stack: React, Vite, FastAPI", []),
        ("The docs site has Tailwind.", []),
    ],
)
def test_a_well_known_library_that_is_listed_with_dependencies(text, stale):
    files = depends(react="^19", vite="^7", **{"@radix-ui/react-tabs": "^1"})
    assert [subject for _, _, subject in judged(text, files).codes] == stale


@pytest.mark.parametrize(
    ("text", "stale"),
    [
        ("Stack: React, Vite, Express", ["Express"]),
        ("Events come from `shop-events`.", ["shop-events"]),
        ("Express each step as a function.", []),
        ("React and Vite express it well.", []),
        ("Do not use `shop-events`.", []),
        ("Install `old-shop`.", []),
    ],
)
def test_a_library_that_a_commit_removed(tmp_path, text, stale):
    now = {"react": "^19", "vite": "^7"}
    old = {"name": "old-shop", "dependencies": {**now, "express": "^5", "shop-events": "*"}}
    Repository(tmp_path, {"package.json": json.dumps(old), "CLAUDE.md": text}).commit(
        depends(**now)
    )
    assert [subject for _, _, subject in judge_files("drift.versions", tmp_path).codes] == stale


def test_a_line_written_after_a_library_was_removed_may_say_so(tmp_path):
    repository = Repository(tmp_path, {**depends(**{"left-pad": "1"}), "CLAUDE.md": "Hallo."})
    repository.commit({**depends(), "CLAUDE.md": "Es gab `left-pad`."})
    assert judge_files("drift.versions", tmp_path).codes == []


@pytest.mark.parametrize(("text", "status"), [("Node >= 20", "WARN"), ("Node >= 22", "PASS")])
def test_a_pin_does_not_excuse_a_minimum_below_the_declared_one(text, status):
    files = {".nvmrc": "22.14.0", "package.json": '{"engines": {"node": ">=22.12"}}'}
    assert judged(text, files).status == status


def test_a_file_that_forbids_the_tool_in_use_is_not_contrasting_it():
    text = "Run `yarn install`.\n\nDo not use npm or pnpm."
    assert judged(text, {"pnpm-lock.yaml": ""}).codes == [("WARN", "stale", "yarn")]


def test_bun_may_be_the_runtime_beside_another_package_manager():
    assert judged("Run `bun test`.", {"pnpm-lock.yaml": "", "bunfig.toml": ""}).codes == []
