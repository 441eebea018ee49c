import pytest

from tests.support.harness import front, judge_files

PROJECT = {
    "src/app/main.py": "",
    "src/app/logger.ts": "",
    "docs/guide.md": "",
    "docs/my notes.md": "",
    "tests/test_main.py": "",
    "web/scripts/dev.sh": "",
    ".gitignore": "/cache/\n*.secret.json\n",
    ".gitmodules": '[submodule "e"]\n\tpath = libs/engine\n',
}


def dead(text, more=None):
    result = judge_files("L1", {**PROJECT, **(more or {}), "CLAUDE.md": text})
    return [subject for _, _, subject in result.codes]


def shell(*lines):
    return "\n".join(["```bash", *lines, "```"])


@pytest.mark.parametrize(
    ("text", "path"),
    [
        ("@docs/setup.md", "docs/setup.md"),
        ("See @SETUP.md.", "SETUP.md"),
        ("[Setup](docs/setup.md#install)", "docs/setup.md"),
        ("[Setup][1]\n\n[1]: docs/setup.md", "docs/setup.md"),
        ("![Plan](docs/plan.png)", "docs/plan.png"),
        ("[Main](main.py)", "main.py"),
        ("[Setup](/docs/setup.md)", "/docs/setup.md"),
        ("The entry is `src/main.py:12`.", "src/main.py"),
        ("The entry is `src\\main.py`.", "src/main.py"),
        ("The entry (src/main.py) is small.", "src/main.py"),
        ("Handlers live in `server/handlers/`.", "server/handlers/"),
        ("- `sdk-go/` - the Go client", "sdk-go/"),
        ("Routes: `src/routes`", "src/routes"),
        ("Read `ARCHITECTURE.md` first.", "ARCHITECTURE.md"),
        ("Read `docs/Guide.md`.", "docs/Guide.md"),
        ("Tools are defined in src/app/tools/", "src/app/tools/"),
        ("See `src/app/(shop)/[id]/page.tsx`.", "src/app/(shop)/[id]/page.tsx"),
        ("The production code is under `src/core/`.", "src/core/"),
        ("The client is generated from `docs/api.yaml`.", "docs/api.yaml"),
        ("# A\n\n## Examples\n\nSee `examples/basic.py`.", "examples/basic.py"),
        ("Never edit `src/schema.py`.", "src/schema.py"),
        ("Write tests in `tests/unit/`.", "tests/unit/"),
        ("Create new components in `src/components/`.", "src/components/"),
        ("Read `a.md` if it exists. Then see `docs/b.md`.", "docs/b.md"),
        ("| Area | Path |\n|-|-|\n| API | `src/api/` |", "src/api/"),
        ("<rules>\nSee `docs/rules.md`.\n</rules>", "docs/rules.md"),
        ("Run `python scripts/seed.py --all`.", "scripts/seed.py"),
        (shell("./deploy.sh prod"), "./deploy.sh"),
        (shell("$ uv run pytest tests/api/ -v  # Run specific tests"), "tests/api/"),
        (shell("FAST=1 bash \\", "  scripts/lint.sh"), "scripts/lint.sh"),
        (shell("cd web && ./scripts/build.sh"), "./scripts/build.sh"),
        (shell("go test ./internal/store/..."), "./internal/store/"),
        ("```\npython tools/sync.py\n```", "tools/sync.py"),
    ],
)
def test_dead_references(text, path):
    assert dead(text) == [path]


@pytest.mark.parametrize(
    "text",
    [
        "`src/app/main.py:10-20`, `tests/test_main.py::test_a`, `./docs/`, docs/guide.md.",
        "[Notes](docs/my%20notes.md), [top](#top), [m](mailto:a@example.org), @docs/my\\ notes.md",
        "See `app/main.py`, `main.py`, `src/app/logger` and `src/app/main.run`.",
        "Run `/review` or `/sc:build`, then GET `/api/users`.",
        "```\nsrc/\n├── gone/\n└── old.py\n```",
        "| Path |\n|-|\n| `├─ gone/` |",
        "See `~/.claude/CLAUDE.md`, `../other/README.md`, `/etc/app.conf`, @~/mine.md.",
        "Open an issue/PR on CI/CD with `and/or`, TypeScript/Vue.js and `a.py/b.py`.",
        "See https://example.org/a/b.md, `github.com/org/repo/x.go` and `net/http`.",
        "See `cache/index.md`, `src/a.secret.json`, `dist/app.js` and `CLAUDE.local.md`.",
        "See `libs/engine/README.md`.",
        "See `src/**/*.py`, `src/<name>/a.py`, `src/{a,b}.py` and `docs/YYYY-MM-DD.md`.",
        "See `path/to/file.py`, `src/my_module.py` and `tests/test_foo.py`.",
        "Use `feature/`, `release/3.x` or the `docs/fix-typo` branch.",
        "Add a module, e.g. `src/billing.py` or `src/users.py`.",
        "Use `@scope/package`, ask @alice, and mark it @pytest.mark.slow.",
        "`@docs/setup.md` is optional.\n\n```md\n@docs/setup.md\n```",
        "Read `docs/plan.md` if it exists.",
        "If `docs/plan.md` is missing, go on.\n\nSee `docs/plan.md`.",
        "Save the summary to `docs/summary.md`.",
        "`src/old.py` was removed. ~~`src/older.py`~~",
        "Never create `src/utils.py`. There is no `src/lib/`.",
        "# Map\n\n## Planned\n\n- `src/ml/` - models",
        "## Memory\n\n- `docs/a.md` - notes\n\nAll optional.",
        "Plans go in `docs/plans/`.",
        "Engine repo: `lib/rpc.cpp`",
        "Bump the badge in `docs/home.md` of that repository.",
        "See `other-service/docs/api.md`.",
        "State is under `~/.app/`, in `spaces/` and `keys/id.json`.",
        "It uses `Node.js`, `sql.js`, `console.log` and `_test.go` files.",
        "<!-- See `docs/setup.md` -->",
        "```python\nopen('src/gone.py')\n```",
        shell("mkdir -p src/new && cat src/new/a.py", "git add src/b.py", "ls > docs/list.md"),
        shell("cd web", "./scripts/dev.sh", "cd ~/elsewhere", "./install.sh"),
        shell("cat > a.sh <<EOF", "./gone.sh", "EOF", "# ./gone.sh"),
        shell("pytest tests/test_auth.py  # a single file", "convert docs/input.md -o docs/b.md"),
    ],
)
def test_what_is_no_dead_reference(text):
    assert dead(text) == []


def test_a_dead_path_is_one_finding_with_each_line():
    text = "# A\n\nOne `long\nspan` and\n`src/gone.py`.\n\n```sh\nls\npython src/gone.py\n```"
    (finding,) = judge_files("L1", {**PROJECT, "CLAUDE.md": text}).findings
    assert [at.line for at in finding.locations] == [5, 9]


@pytest.mark.parametrize(
    ("path", "hint"),
    [
        ("src/main.py", " (moved to src/app/main.py?)"),
        ("Docs/guide.md", " (docs/guide.md differs in letter case)"),
        ("src/app/logger.js", " (renamed to src/app/logger.ts?)"),
        ("src/test_main.py", ""),
    ],
)
def test_it_says_where_a_path_went(path, hint):
    (finding,) = judge_files("L1", {**PROJECT, "CLAUDE.md": f"See `{path}`."}).findings
    assert finding.message == f"does not exist{hint}"


def test_imports_are_followed_for_four_hops_and_resolve_beside_their_file():
    chain = {f"docs/{n}.md": f"@{n + 1}.md and `src/gone{n}.py`" for n in range(1, 6)}
    assert dead("@docs/1.md", chain) == [f"src/gone{n}.py" for n in range(1, 5)]


def test_a_copy_among_templates_does_not_hide_a_dead_path():
    assert dead("See `docs/setup.md`.", {"templates/docs/setup.md": ""}) == ["docs/setup.md"]


def test_a_folder_that_a_skill_fills_may_be_absent():
    skill = {".claude/skills/d/SKILL.md": front("Write it to `design/specs/`.", description="d")}
    assert dead("Designs are in `design/specs/`.", skill) == []
    assert dead("Designs are in `design/specs/`.") == ["design/specs/"]


def test_excused_paths_are_listed_with_the_reason():
    result = judge_files("L1", {"CLAUDE.md": "Read `docs/a.md` if present."})
    assert result.listed == ("CLAUDE.md:1 docs/a.md is guarded by 'if present'",)
