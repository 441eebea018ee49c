import json

import pytest

from tests.support.harness import judge_files
from tests.support.repository import Repository


def package(name="root", **scripts):
    return json.dumps({"name": name, "scripts": scripts})


PROJECT = {
    "package.json": package(lint="eslint .", test="vitest"),
    "apps/web/package.json": package("@shop/web", dev="vite"),
    "Makefile": "include mk/db.mk\nCC := cc\nbuild check: x\n\tcc a.c\nimage-%:\n\techo\n",
    "mk/db.mk": "migrate:\n",
    "justfile": "import 'ci.just'\nmod docs\nport := '80:80'\nalias f := fmt\n@fmt *args='a:b':\n",
    "ci.just": "release version:\n  echo\n",
    "Taskfile.yml": "includes: {db: db.yml}\ntasks:\n  serve: {aliases: [s]}\n",
    "tox.ini": "[tox]\nenvlist = py311-django, style\n",
    "noxfile.py": "@nox.session(name='type-check')\ndef types(session): ...",
    "Cargo.toml": "[workspace]\n",
    "crates/cli/Cargo.toml": '[package]\nname = "shop-cli"\n',
    "crates/cli/examples/demo.rs": "",
    "settings.gradle": "include ':app', ':core'",
    "pom.xml": "<modules><module>api</module></modules>",
    "tests/test_cart.py": "class TestCart:\n    def test_total(self): ...",
}


def judged(text, more=None, path="CLAUDE.md"):
    return judge_files("drift.commands", {**PROJECT, **(more or {}), path: text})


@pytest.mark.parametrize(
    ("live", "dead", "subject"),
    [
        ("npm run lint -- --fix", "npm run verify", "npm run verify"),
        ("npm run dev", "cd apps/web && npm test", "npm test (in apps/web)"),
        (
            "npm run dev -w apps/web",
            "npm run lint --workspace=@shop/web",
            "npm run lint (in apps/web)",
        ),
        (
            "npm --prefix apps/web run dev",
            "npm --prefix apps/web run lint",
            "npm run lint (in apps/web)",
        ),
        ("pnpm --filter web dev", "pnpm -F @shop/web db:push", "pnpm db:push (in apps/web)"),
        ("pnpm -r run dev", "pnpm -r run verify", "pnpm run verify"),
        ("yarn workspace @shop/web dev", "yarn test:e2e", "yarn test:e2e"),
        ("CI=1 bun run lint", "bun run db:seed", "bun run db:seed"),
        ("npx turbo run dev", "npx turbo run verify", "turbo run verify"),
        ("make -j 4 check V=1", "make e2e", "make e2e"),
        ("make migrate", "make -f mk/db.mk build", "make build"),
        ("just f", "just port", "just port"),
        ("just release 1.0", "just ship", "just ship"),
        ("task s", "task ship", "task ship"),
        ("uv run tox -e style", "tox -e style,types", "tox -e types"),
        ("nox -s type-check", "nox -s lint", "nox -s lint"),
        ("cargo test -p shop-cli", "cargo test -p shop-core", "cargo -p shop-core"),
        ("cargo run --example demo", "cargo run --bin server", "cargo --bin server"),
        ("./gradlew :app:test", "./gradlew :web:test", "gradle :web:test"),
        ("./mvnw test -pl api", "mvn -pl :web test", "mvn -pl :web"),
    ],
)
def test_each_runner(live, dead, subject):
    assert judged(f"```sh\n{live}\n```").status == "PASS"
    assert judged(f"Run `{dead}`.").codes == [("FAIL", "dead-command", subject)]


def test_a_test_id():
    assert judged("`pytest tests/test_cart.py::TestCart::test_total`").status == "PASS"
    assert judged("`pytest tests/test_cart.py::test_empty`").status == "WARN"


@pytest.mark.parametrize(
    "text",
    [
        "`pnpm install`, `yarn add x`, `bun test`, `npm ci`, `pnpm eslint .`, `uv run pytest`",
        "`npm run <script>`, `make $TARGET`, `make target`, `cargo update -p serde`",
        "There is no `npm run verify` script.",
        "`docker compose exec app make e2e`",
        "```python\nmake e2e\n```",
        "`cd ~/other && make e2e`",
    ],
)
def test_what_is_not_a_dead_command(text):
    assert judged(text).codes == []


@pytest.mark.parametrize(
    ("command", "files", "source"),
    [
        ("make image-web", {}, "Makefile"),
        ("make e2e", {"Makefile": "include $(KIT)/common.mk"}, "Makefile"),
        ("just docs", {}, "justfile"),
        ("task db:reset", {}, "Taskfile.yml"),
    ],
)
def test_what_cannot_be_read_without_running_it_is_listed(command, files, source):
    result = judged(f"`{command}`", files)
    assert result.status == "SKIP"
    assert result.listed == (f"CLAUDE.md:1 {command} cannot be looked up without running {source}",)


def test_a_manifest_that_does_not_parse_is_named():
    (line,) = judged("`npm run verify`", {"package.json": '{"scripts": {},}'}).listed
    assert line.endswith("package.json is unreadable or does not parse")


def test_a_target_that_starts_a_missing_script():
    files = {"Makefile": "verify:\n\t@mk/verify.sh --all\n"}
    (finding,) = judged("`make verify`", files).findings
    assert finding.message == "runs mk/verify.sh, which does not exist"


@pytest.mark.parametrize("path", [".claude/agents/a.md", ".claude/skills/s/SKILL.md"])
def test_only_history_shows_that_the_command_of_an_agent_or_skill_is_dead(tmp_path, path):
    text = "Read `src/a.py` and `src/b.py`, then run `npm run pack` and `npm run lint`."
    files = {"src/a.py": "", "src/b.py": "", path: text, "package.json": package(lint="eslint .")}
    Repository(tmp_path, files).commit({"package.json": package()})
    result = judge_files("drift.commands", tmp_path)
    assert [(status, subject) for status, _, subject in result.codes] == [("FAIL", "npm run lint")]
    assert "npm run pack" in result.listed[0]


@pytest.mark.parametrize("step", ["stage", "commit"])
def test_a_renamed_script_is_reported_with_its_new_name(tmp_path, step):
    repository = Repository(tmp_path, {**PROJECT, "CLAUDE.md": "Run `pnpm lint`."})
    commit = getattr(repository, step)({"package.json": package(style="eslint .", test="vitest")})
    (finding,) = judge_files("drift.commands", tmp_path).findings
    assert finding.status == "FAIL"
    assert finding.message.endswith(f"renamed to style in {commit or 'an uncommitted change'}")


@pytest.mark.parametrize(
    ("command", "labels"),
    [
        ("./gradlew clean test --tests CartTest -x lint", ["gradle clean", "gradle test"]),
        ("gradle :app:assemble", ["gradle :app:assemble"]),
        ("./mvnw -P ci spring-boot:run -Dx=1", ["mvn spring-boot:run"]),
    ],
)
def test_gradle_tasks_and_maven_goals_are_listed(command, labels):
    result = judged(f"`{command}`")
    reason = "cannot be looked up without running the build, whose plugins define it"
    assert result.codes == []
    assert result.listed == tuple(f"CLAUDE.md:1 {label} {reason}" for label in labels)


def test_a_change_log_may_name_an_old_command():
    assert judged("## 2026-03-12\n\nSped up `make e2e`.").codes == []


@pytest.mark.parametrize(
    ("text", "changes", "is_dead"),
    [
        ("Run `/ship-it <branch>`.", {}, True),
        ("Run `/project:ship-it`.", {}, True),
        ("Run `/ship-it`.", {".claude/skills/ship-it/SKILL.md": "Ship."}, False),
        ("Run `/ship-it`.", {"CLAUDE.md": "Es gab `/ship-it`."}, False),
        ("Never run `/ship-it`.", {}, False),
        ("Open `/settings-page`.", {}, False),
    ],
)
def test_a_slash_command_that_a_commit_removed(tmp_path, text, changes, is_dead):
    path = ".claude/commands/ship-it.md"
    Repository(tmp_path, {path: "Ship it.", "CLAUDE.md": text}).commit({path: None, **changes})
    statuses = [status for status, _, _ in judge_files("drift.commands", tmp_path).codes]
    assert statuses == ["WARN"] * is_dead


@pytest.mark.parametrize(
    ("content", "event"),
    [(package("@shop/site", dev="vite"), "was renamed to @shop/site"), (None, "was removed")],
)
def test_a_filter_for_a_package_that_is_gone_fails(tmp_path, content, event):
    files = {**PROJECT, "CLAUDE.md": "`pnpm --filter @shop/web dev`"}
    commit = Repository(tmp_path, files).commit({"apps/web/package.json": content})
    (finding,) = judge_files("drift.commands", tmp_path).findings
    assert (finding.status, finding.message) == (
        "FAIL",
        f"fails: the package '@shop/web' of apps/web/package.json {event} in {commit}",
    )


@pytest.mark.parametrize("path", ["CLAUDE.md", ".claude/commands/run.md"])
def test_a_renamed_crate_is_reported_with_its_new_name(tmp_path, path):
    repository = Repository(tmp_path, {**PROJECT, path: "`cargo run -p shop-cli`"})
    commit = repository.commit({"crates/cli/Cargo.toml": '[package]\nname = "shop"\n'})
    (finding,) = judge_files("drift.commands", tmp_path).findings
    assert finding.message.endswith(f"crates/cli/Cargo.toml was renamed to shop in {commit}")


@pytest.mark.parametrize(
    ("command", "path", "damaged"),
    [
        ("cargo run -p shop-cli", "crates/cli/Cargo.toml", "[package"),
        ("pnpm --filter @shop/web dev", "apps/web/package.json", '{"name": "@shop/web",}'),
    ],
)
def test_a_damaged_manifest_is_named_and_proves_nothing(tmp_path, command, path, damaged):
    Repository(tmp_path, {**PROJECT, "CLAUDE.md": f"`{command}`"}).commit({path: damaged})
    assert judge_files("drift.commands", tmp_path).status == "SKIP"
    versions = judge_files("drift.versions", tmp_path)
    assert versions.codes == []
    assert any(f"{path} does not parse" in line for line in versions.result.listed)


def test_a_script_that_runs_a_deleted_file_warns_without_its_folder(tmp_path):
    files = {"package.json": package(seed="node scripts/seed.js"), "scripts/seed.js": "seed()"}
    Repository(tmp_path, {**files, "CLAUDE.md": "`npm run seed`"}).git("rm", "-r", "scripts")
    (finding,) = judge_files("drift.commands", tmp_path).findings
    assert finding.message == "runs scripts/seed.js, which does not exist"
