import json

import pytest

from tests.support.harness import front, judge_files
from tests.support.repository import Repository

CODE = {f"src/{name}.py": f"# {name}\n" for name in ("cart", "tax", "util/money")}
DRAWN = "shop/\n├── src/\n│   ├── cart.py  # carts\n│   ├── tax.py\n│   └── gone.py\n└── CLAUDE.md"


def codes(check, files):
    return [(status, subject) for status, _, subject in judge_files(check, files).codes]


def in_root(text):
    return codes("L1", {**CODE, "CLAUDE.md": text})


def message(check, root):
    (finding,) = judge_files(check, root).findings
    return finding.status, finding.subject, finding.message


@pytest.mark.parametrize(
    "diagram",
    [
        DRAWN,
        ".\n|-- src\n|   |-- cart.py\n|   |-- gone.py\n|   `-- tax.py",
        "src/\n  cart.py - carts\n  gone.py\n  tax.py",
        "src/cart.py   # carts\nsrc/gone.py\nsrc/tax.py",
        "├── cart.py\n├── gone.py\n├── tax.py\n└── util/",
    ],
    ids=["drawn", "ascii", "indented", "listing", "subfolder"],
)
def test_a_dead_file_among_live_ones_in_a_diagram(diagram):
    assert in_root(f"```\n{diagram}\n```") == [("FAIL", "src/gone.py")]


def test_a_dead_folder_is_one_finding():
    diagram = "src/\n├── cart.py\n├── tax.py\n└── old/\n    ├── a.py\n    └── b.py"
    assert in_root(f"```\n{diagram}\n```") == [("WARN", "src/old/")]
    assert in_root("See `src/old/` and `src/old/a.py`.") == [("WARN", "src/old/")]


def test_a_diagram_with_many_gaps_only_warns():
    diagram = "src/\n  cart.py\n  tax.py\n  hooks/\n  util/\n    a.py\n    b.py"
    assert {status for status, _ in in_root(f"```\n{diagram}\n```")} == {"WARN"}


@pytest.mark.parametrize(
    "entry", ["<name>.py", "*.py", "...", "dist/", "money.py", "extra.py  # optional", "[id]/"]
)
def test_patterns_outputs_and_abridged_entries_are_not_dead(entry):
    assert in_root(f"```\nsrc/\n├── cart.py\n├── tax.py\n└── {entry}\n```") == []


@pytest.mark.parametrize(
    "diagram",
    [
        "feature/\n├── cart.py\n├── tax.py\n├── util/\n└── view.py",
        "App\n├── Header\n└── Footer",
        "plugin/\n├── main.py\n└── hooks.py",
        "~/.shop/\n└── a.json",
    ],
)
def test_diagrams_of_other_things_are_not_judged(diagram):
    assert in_root(f"```\n{diagram}\n```") == []


def test_neighbours_turn_a_warning_into_a_failure():
    assert in_root("- `src/gone.py` - old") == [("WARN", "src/gone.py")]
    listed = "- `src/gone.py` - old\n- `src/cart.py` - carts\n- `src/tax.py` - taxes"
    assert in_root(listed) == [("FAIL", "src/gone.py")]


def test_a_listed_document_may_be_made_later_and_only_warns():
    files = {"docs/a.md": "", "docs/b.md": "", "CLAUDE.md": "- `a.md`\n- `b.md`\n- `c.md`"}
    assert codes("L1", files) == [("WARN", "c.md")]


def test_a_warning_stays_one_under_the_gate_profile():
    result = judge_files("L1", {**CODE, "CLAUDE.md": "See `src/gone.py`."}, profile="gate")
    assert result.status == "WARN"


@pytest.mark.parametrize(
    "text",
    [
        "- `src/cart.py`\n- `src/tax.py`\n- `src/rules.md`: not present",
        "- `src/`\n- `src/util/`\n- `packages/` - shared packages (empty, reserved)",
        "The service is in another product. Its `app/services/merge.py` resolves conflicts.",
        "In the billing repository, `src/rates.py` has the rates.",
        "Results are under `<dir>/src/report.py`.",
    ],
)
def test_what_is_said_to_be_absent_or_elsewhere_does_not_fail(text):
    assert not [code for code in in_root(text) if code[0] == "FAIL"]


def test_no_path_to_judge_is_a_skip():
    assert judge_files("L1", {"CLAUDE.md": "Be brief."}).status == "SKIP"


@pytest.mark.parametrize(
    ("check", "path", "text", "subject"),
    [
        ("L1", ".claude/CLAUDE.md", "@notes/style.md", "notes/style.md"),
        ("L1", "CLAUDE.md", "@notes/style.md: the style", "notes/style.md"),
        ("drift.paths", "CLAUDE.local.md", "@notes/mine.md", "notes/mine.md"),
        ("drift.paths", ".claude/rules/ui.md", "See [the design](/DESIGN.md).", "/DESIGN.md"),
    ],
)
def test_imports_and_links_that_do_not_load(check, path, text, subject):
    assert codes(check, {"notes/style.md": "", path: text}) == [("FAIL", subject)]


def test_a_nested_file_resolves_beside_itself_in_its_package_and_from_the_root():
    text = "See `refund.py`, `src/api.py`, `docs/guide.md` and `src/refunds.py`."
    files = dict.fromkeys(["bill/src/refund.py", "bill/src/api.py", "docs/guide.md"], "")
    assert codes("drift.paths", {**files, "bill/src/CLAUDE.md": text}) == [
        ("WARN", "bill/src/refunds.py")
    ]


@pytest.mark.parametrize(
    "path",
    [".claude/agents/a.md", ".claude/commands/c.md", "AGENTS.md", "web/.claude/rules/r.md"],
)
def test_every_kind_of_instruction_file_is_read(path):
    files = {**CODE, "CLAUDE.md": "", path: front("Look in `src/handlers/`.", description="d")}
    subject = "web/" * path.startswith("web") + "src/handlers/"
    assert codes("drift.paths", {**files, "web/src/a.ts": ""}) == [("WARN", subject)]


def test_a_skill_for_any_project_and_a_template_are_not_judged():
    text = "Look in `src/auth/login.ts`, `src/db/` and `src/cart.py`."
    files = {".claude/skills/s/SKILL.md": text, "templates/app/CLAUDE.md": text}
    assert codes("drift.paths", {**CODE, **files}) == []


@pytest.mark.parametrize("step", ["stage", "commit"])
def test_a_rename_is_reported_in_the_same_change_with_the_new_name(tmp_path, step):
    repository = Repository(tmp_path, {**CODE, "CLAUDE.md": "Die Steuer steht in `src/tax.py`."})
    commit = getattr(repository, step)({"src/tax.py": None, "src/vat.py": CODE["src/tax.py"]})
    when = commit or "an uncommitted change"
    assert message("L1", tmp_path) == ("FAIL", "src/tax.py", f"was moved to src/vat.py in {when}")


def test_a_deletion_counts_before_it_is_staged(tmp_path):
    Repository(tmp_path, {**CODE, "CLAUDE.md": "Taxes: `tax.py`"})
    (tmp_path / "src/tax.py").unlink()
    assert message("L1", tmp_path) == ("FAIL", "tax.py", "was removed in an uncommitted change")


def test_an_import_does_not_seem_to_have_moved_to_itself(tmp_path):
    files = {".claude/CLAUDE.md": "@docs/style.md", ".claude/docs/style.md": "Be brief."}
    moves = {".claude/docs/style.md": None, "docs/style.md": "Be brief."}
    commit = Repository(tmp_path, files).commit(moves)
    moved = f"resolves to .claude/docs/style.md, which was moved to docs/style.md in {commit}"
    assert message("L1", tmp_path) == ("FAIL", "docs/style.md", moved)


@pytest.mark.parametrize(
    ("path", "status", "fixed"),
    [
        ("docs/style.md", "FAIL", "../docs/style.md"),
        (".claude/rules/style.md", "WARN", "rules/style.md"),
    ],
)
def test_an_import_that_is_written_from_the_root_says_what_to_write(path, status, fixed):
    files = {".claude/CLAUDE.md": f"@{path}", path: "Be brief."}
    problem = f"resolves to .claude/{path}, which does not exist; write @{fixed}"
    assert message("L1", files) == (status, path, problem)


def test_a_document_name_that_one_deleted_file_had_only_warns(tmp_path):
    files = {"CLAUDE.md": "A change is described by `spec.md`.", "changes/one/spec.md": "One"}
    Repository(tmp_path, {**CODE, **files}).commit({"changes/one/spec.md": None})
    assert codes("L1", tmp_path) == [("WARN", "spec.md")]


@pytest.mark.parametrize(("path", "status"), [("src/util/", "WARN"), ("src/util/money.py", "FAIL")])
def test_a_removed_folder_only_warns_in_a_command(tmp_path, path, status):
    files = {"CLAUDE.md": "Shop", ".claude/commands/pay.md": f"Payments are in `{path}`."}
    Repository(tmp_path, {**CODE, **files}).git("rm", "-r", "src/util")
    assert codes("drift.paths", tmp_path) == [(status, path)]


def test_a_folder_is_followed_through_several_moves(tmp_path):
    repository = Repository(tmp_path, {**CODE, "CLAUDE.md": "Helpers: `src/util/`"})
    repository.git("mv", "src/util", "src/lib")
    commit = repository.commit()
    repository.git("mv", "src/lib", "shared")
    repository.commit()
    assert message("L1", tmp_path) == ("FAIL", "src/util/", f"was moved to shared/ in {commit}")


def test_a_move_into_a_package_is_not_hidden_by_the_shortened_path(tmp_path):
    repository = Repository(tmp_path, {**CODE, "CLAUDE.md": "Taxes: `src/tax.py`"})
    (tmp_path / "server").mkdir()
    repository.git("mv", "src", "server/src")
    assert "moved to server/src/tax.py" in message("L1", tmp_path)[2]


def test_a_line_that_was_written_after_the_removal_does_not_fail(tmp_path):
    repository = Repository(tmp_path, {**CODE, "CLAUDE.md": "Taxes: `src/tax.py`"})
    repository.commit({"src/tax.py": None, "CLAUDE.md": "Früher gab es `src/tax.py`."})
    assert judge_files("L1", tmp_path).codes == []


@pytest.mark.parametrize(("file", "status"), [("plan.md", "WARN"), ("plan.py", "FAIL")])
def test_a_folder_of_drafts_may_only_be_empty(tmp_path, file, status):
    files = {f"specs/{file}": "", "specs/notes.md": "", "CLAUDE.md": "Specs: `specs/`"}
    repository = Repository(tmp_path, files)
    repository.git("rm", "-qr", "specs")
    assert codes("L1", tmp_path) == [(status, "specs/")]


def test_a_removed_example_only_warns(tmp_path):
    repository = Repository(tmp_path, {**CODE, "CLAUDE.md": "Use short names, e.g. `src/tax.py`."})
    repository.commit({"src/tax.py": None})
    assert codes("L1", tmp_path) == [("WARN", "src/tax.py")]


def test_a_file_that_is_now_ignored_was_not_removed(tmp_path):
    repository = Repository(tmp_path, {**CODE, "CLAUDE.md": "Taxes: `tax.py`"})
    repository.commit({"src/tax.py": None, ".gitignore": "/src/tax.py"})
    assert judge_files("L1", tmp_path).codes == []


def test_history_speaks_even_in_a_generic_skill(tmp_path):
    skill = {".claude/skills/s/SKILL.md": "Compare `src/a.py`, `src/b.py` and `src/tax.py`."}
    Repository(tmp_path, {**CODE, **skill}).commit({"src/tax.py": None})
    assert codes("drift.paths", tmp_path) == [("FAIL", "src/tax.py")]


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("```\nsrc/\n  cart.py\n  a1.py\n  a2.py\n  a3.py\n```", "where things should go"),
        ("## 2026-03-12\n\n- Fehler in `src/gone.py` behoben", "record of past changes"),
        ("## Feb 6, 2026\n\n`src/gone.py`", "record of past changes"),
        ("Settings are in `.shop.yaml`.", "not clearly a project path"),
        ("## API\n\nIt is in `~/api`.\n\nFirst:\n\n- Read `app/a/b.php`", "outside the project"),
        ("Run `./gradlew test`.", "not clearly a project path"),
        (" ".join(f"`lib/{name}/a.py`" for name in "cdefgh"), "most of whose paths"),
        ("- 2026-03-12: `src/gone.py` zuerst", "record of past changes"),
        ("## Changelog\n\nSee `src/gone.py`.", "record of past changes"),
        ("Pages are served at `/src/page/index.md`.", "address of a page"),
        ("- [ ] Finish `src/gone.py`", "is guarded by"),
        ("Start with `src/newsite.py`.", "is a placeholder"),
        ("- `sdk-go/` - the Go client", "not clearly a project path"),
        ("Bundles have `assets/migrations/`.", "not clearly a project path"),
    ],
)
def test_a_weak_sign_is_listed_and_not_reported(text, reason):
    result = judge_files("L1", {**CODE, "assets/logo.png": "", "CLAUDE.md": text})
    assert result.codes == []
    assert reason in result.listed[0]


def test_a_command_that_hides_its_errors_may_name_what_is_missing():
    assert in_root("`ls src/old/ 2>/dev/null`") == []
    assert in_root("`ls src/old/`") == [("WARN", "src/old/")]


@pytest.mark.parametrize("text", ["Next is `src/pay/`.", "The plan is `design/ux/hud.md`."])
def test_a_nested_file_needs_more_than_the_look_of_a_folder_or_document(text):
    assert codes("drift.paths", {**CODE, "design/CLAUDE.md": text}) == []


@pytest.mark.parametrize("name", ["src/rates.json", "gone.py"])
def test_neighbours_prove_neither_data_nor_a_name_without_a_folder(name):
    assert in_root(f"- `src/cart.py`\n- `src/tax.py`\n- `{name}`") == [("WARN", name)]


def test_only_the_first_path_of_an_item_is_its_subject():
    assert in_root("- `src/cart.py`\n- `src/tax.py`\n- `src/util/` - `rates.sh` loading") == []


def test_a_folder_that_lies_further_down():
    files = {"app/res/img/photos/a.jpg": "", "CLAUDE.md": "Photos: `res/photos/`"}
    assert codes("L1", files) == [("WARN", "res/photos/")]


def test_a_class_is_written_without_its_extension():
    files = {"app/aop/Cuts.java": "", "app/CLAUDE.md": "See `aop/Cuts`."}
    assert judge_files("drift.paths", files).status == "PASS"


def test_a_script_is_not_the_output_of_its_own_command():
    assert in_root("- Create the index: `./index.sh`") == [("WARN", "./index.sh")]


@pytest.mark.parametrize(
    ("text", "path"), [("Run `serve.sh restart`.", "serve.sh"), ("Keep PLAN.md short.", "PLAN.md")]
)
def test_history_proves_a_name_outside_a_path(tmp_path, text, path):
    Repository(tmp_path, {path: "x", "CLAUDE.md": text}).commit({path: None})
    assert codes("L1", tmp_path) == [("FAIL", path)]
    assert in_root(text) == []


def test_history_proves_a_shortened_path_whose_first_folder_is_gone(tmp_path):
    repository = Repository(tmp_path, {"src/shop/tools/a.py": "a", "CLAUDE.md": "`src/tools/`"})
    repository.git("mv", "src", "core")
    moved = f"was moved to core/shop/tools/ in {repository.commit()}"
    assert message("L1", tmp_path) == ("FAIL", "src/tools/", moved)


def test_a_file_that_a_template_lost_proves_nothing(tmp_path):
    files = {"templates/app/setup.py": "", "CLAUDE.md": "Projects have `setup.py`."}
    Repository(tmp_path, files).commit({"templates/app/setup.py": None})
    assert codes("L1", tmp_path) == []


def test_a_removed_database_may_be_made_again(tmp_path):
    files = {"db/shop.db": "", "db/a.sql": "", "CLAUDE.md": "Data: `db/shop.db`"}
    Repository(tmp_path, files).commit({"db/shop.db": None})
    assert codes("L1", tmp_path) == [("WARN", "db/shop.db")]


@pytest.mark.parametrize(("lead", "found"), [("Steps:", [("WARN", "src/tax.py")]), ("Never:", [])])
def test_a_later_step_names_a_removed_file_unless_it_forbids_it(tmp_path, lead, found):
    repository = Repository(tmp_path, CODE)
    repository.commit({"src/tax.py": None, "CLAUDE.md": f"{lead}\n\n- Work on `src/tax.py`"})
    assert codes("L1", tmp_path) == found


def test_a_nested_file_may_give_a_sample_in_a_folder_that_is_not_there():
    files = {"web/src/a.ts": "", "web/CLAUDE.md": "Keep tests close: `src/ui/Button.spec.ts`"}
    assert codes("drift.paths", files) == []


def test_a_removed_file_that_the_text_advises_against_misleads_nobody(tmp_path):
    text = "## Don't restore\n\n- The old `src/tax.py`"
    Repository(tmp_path, {**CODE, "CLAUDE.md": text}).commit({"src/tax.py": None})
    assert codes("L1", tmp_path) == []


def test_a_shortened_path_in_a_command_may_be_a_pattern_and_only_warns(tmp_path):
    files = {"src/a/model/keys.ts": "", ".claude/commands/c.md": "Keys: `model/keys.ts`"}
    Repository(tmp_path, files).commit({"src/a/model/keys.ts": None})
    assert codes("drift.paths", tmp_path) == [("WARN", "model/keys.ts")]


@pytest.mark.parametrize(
    ("text", "path", "is_credible"),
    [
        ("Refunds are in `src/refund.py`.", "src/refund.py", True),
        ("Refunds are in `src/refunds/`.", "src/refunds/", True),
        ("See `src/REFUNDS.md`.", "src/REFUNDS.md", True),
        ("Refunds are in `app/pay/refund.py`.", "app/pay/refund.py", False),
        ("Rates: `src/rates.json`", "src/rates.json", False),
        ("`pytest src/refund_test.py`", "src/refund_test.py", False),
        ("Hooks come from `src/react`.", "src/react", False),
        ("- `cart.py`\n- `tax.py`\n- `loading.py`", "loading.py", True),
        ("`pytest src/util/refund_test.py`", "src/util/refund_test.py", True),
        ("必读：`src/需求.md`", "src/需求.md", True),
        ("| Rules | File |\n|-|-|\n| API | `src/api/rules.md` |", "src/api/rules.md", True),
    ],
)
def test_a_path_that_git_never_held_needs_more_than_its_look(tmp_path, text, path, is_credible):
    Repository(tmp_path, {**CODE, "CLAUDE.md": text})
    assert codes("L1", tmp_path) == [("WARN", path)] * is_credible
    assert in_root(text) == [("WARN", path)]


@pytest.mark.parametrize(("unknown", "own", "warnings"), [(5, 0, 5), (6, 5, 0), (6, 6, 6)])
def test_a_file_is_credible_if_half_of_its_paths_exist_or_did(tmp_path, unknown, own, warnings):
    files = {f"src/old{n}.py": f"# {n}" for n in range(own)}
    paths = [*files, *(f"src/plan{n}.py" for n in range(unknown))]
    text = "\n\n".join(f"Look at `{path}`." for path in paths)
    Repository(tmp_path, {**CODE, **files, "CLAUDE.md": text})
    for path in files:
        (tmp_path / path).unlink()
    statuses = [status for status, _ in codes("L1", tmp_path)]
    assert (statuses.count("FAIL"), statuses.count("WARN")) == (own, warnings)


@pytest.mark.parametrize(("path", "count"), [(".claude/rules/r.md", 1), (".claude/agents/a.md", 0)])
def test_a_folder_in_a_diagram_is_expected_only_by_instructions_and_rules(path, count):
    text = "Has `src/cart.py`.\n```\nsrc/\n  cart.py\n  tax.py\n  util/\n    specs/\n```"
    assert codes("drift.paths", {**CODE, path: text}) == [("WARN", "src/util/specs/")] * count


@pytest.mark.parametrize("folder", ["shop", "apps/shop"])
@pytest.mark.parametrize("entries", ["  a.py\n  pay/", "  pay/"])
def test_a_nested_diagram_may_start_at_its_own_folder(folder, entries):
    files = {f"{folder}/a.py": "", f"{folder}/CLAUDE.md": f"```\nshop/\n{entries}\n```"}
    assert codes("drift.paths", files) == [("WARN", f"{folder}/pay/")]


def test_history_ties_a_diagram_to_the_project(tmp_path):
    repository = Repository(tmp_path, {**CODE, "pay/a.py": ""})
    repository.commit({"CLAUDE.md": "Be brief."})
    repository.git("rm", "-qr", "pay")
    repository.commit()
    repository.commit({"CLAUDE.md": "```\nsrc/\npay/\nship/\n```"})
    assert codes("L1", tmp_path) == [("WARN", "pay/")]


@pytest.mark.parametrize(
    "text",
    [
        "Code (`src/`): helpers in `util/`, views in `ui/`.",
        "Code is in `src/`:\n\n- `util/` - helpers\n- `ui/` - views",
        "## Code (`src/`)\n\n- `util/` - helpers\n- `ui/` - views",
    ],
)
def test_a_name_resolves_in_the_folder_that_is_named_before_it(tmp_path, text):
    Repository(tmp_path / "never", {**CODE, "CLAUDE.md": text})
    assert codes("L1", tmp_path / "never") == [("WARN", "ui/")]
    alone = text.replace("`util/`", "none")
    repository = Repository(tmp_path / "alone", {**CODE, "CLAUDE.md": alone})
    assert codes("L1", repository.root) == []
    repository.commit({"src/ui/a.py": ""})
    repository.git("rm", "-qr", "src/ui")
    assert codes("L1", repository.root) == [("FAIL", "ui/")]


def test_a_removed_folder_that_is_given_by_its_name_is_one_finding(tmp_path):
    text = "Code (`src/`) has `util/`.\n\nSee `src/util/money.py`."
    Repository(tmp_path, {**CODE, "CLAUDE.md": text}).git("rm", "-qr", "src/util")
    assert codes("L1", tmp_path) == [("FAIL", "util/")]


@pytest.mark.parametrize(
    ("written", "removed", "found"),
    [
        (".nvmrc", ".nvmrc", ["WARN"]),
        ("requirements.in", "requirements.in", ["WARN"]),
        ("/src/pay/", "src/pay/a.py", ["FAIL"]),
        ("/admin/", "admin/a.py", ["WARN"]),
        ("/test", "test/a.py", []),
    ],
)
def test_history_shows_that_a_word_is_a_path(tmp_path, written, removed, found):
    repository = Repository(tmp_path, {**CODE, removed: "", "CLAUDE.md": f"Mind `{written}`."})
    repository.git("rm", "-q", removed)
    assert codes("L1", tmp_path) == [(status, written) for status in found]
    assert in_root(f"Mind `{written}`.") == []


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("Rates come from `src/tax.py`.", 1),
        ("Rates come from `tax.py`.", 1),
        ("Rates do not come from `src/tax.py`.", 0),
        ("Aus `src/tax.py` wurde `src/vat.py`.", 0),
    ],
)
def test_a_later_line_warns_unless_it_shows_that_it_knows_of_the_removal(tmp_path, text, count):
    repository = Repository(tmp_path, CODE)
    repository.git("mv", "src/tax.py", "src/vat.py")
    repository.commit()
    repository.commit({"CLAUDE.md": text})
    assert [status for status, _ in codes("L1", tmp_path)] == ["WARN"] * count


def test_a_path_that_moved_into_a_package_fails(tmp_path):
    repository = Repository(tmp_path, {**CODE, "CLAUDE.md": "Taxes: `src/tax.py`"})
    (tmp_path / "server").mkdir()
    repository.git("mv", "src", "server/src")
    assert codes("L1", tmp_path) == [("FAIL", "src/tax.py")]


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("Split it into `src/a1.py` and `src/a2.py`.", 2),
        ("Split it into `src/a1.py`, `src/a2.py` and `src/a3.py`.", 0),
        ("Split `src/tax.py` into `src/a1.py`, `src/a2.py` and `src/a3.py`.", 3),
        ("The manifest loads `src/worker.js`.", 0),
        ("```sh\ncd shop-1.0\n./install.sh\n```", 0),
        ("```sh\ncd src\n./install.sh\n```", 1),
    ],
)
def test_plans_built_files_and_unpacked_scripts_were_never_meant_for_git(tmp_path, text, count):
    Repository(tmp_path, {**CODE, "src/worker.ts": "", "CLAUDE.md": text})
    assert [status for status, _ in codes("L1", tmp_path)] == ["WARN"] * count


@pytest.mark.parametrize(("path", "count"), [("src/cors.py", 0), ("src/util/cors.py", 1)])
def test_a_file_in_a_top_folder_may_be_a_convention_that_an_agent_assumes(tmp_path, path, count):
    Repository(tmp_path, {**CODE, ".claude/agents/a.md": f"- Check `{path}`."})
    assert codes("drift.paths", tmp_path) == [("WARN", path)] * count


@pytest.mark.parametrize(("source", "count"), [("github", 0), ("local", 1)])
def test_an_installed_skill_is_not_about_this_project(tmp_path, source, count):
    lock = json.dumps({"skills": {"s": {"sourceType": source}}})
    files = {**CODE, "skills-lock.json": lock, ".claude/skills/s/SKILL.md": "See `src/tax.py`."}
    Repository(tmp_path, files).commit({"src/tax.py": None})
    assert codes("drift.paths", tmp_path) == [("FAIL", "src/tax.py")] * count


def test_a_rule_whose_glob_starts_in_a_removed_folder(tmp_path):
    rule = '---\npaths: ["src/*.py", "src/util/**", "src/next/**"]\n---\nBe brief.'
    Repository(tmp_path, {**CODE, ".claude/rules/r.md": rule}).git("rm", "-qr", "src/util")
    assert codes("drift.paths", tmp_path) == [("WARN", "src/util/**")]


def test_a_dead_link_in_an_open_task_warns():
    assert in_root("- [ ] Follow [the guide](src/guide.md)") == [("WARN", "src/guide.md")]


def test_an_output_does_not_release_the_next_path_of_its_sentence():
    text = "It has generated types in `src/util/`, and views in `src/ui/`."
    assert in_root(text) == [("WARN", "src/ui/")]


@pytest.mark.parametrize(
    ("text", "count"),
    [("Check `src/util/cors.py`.", 0), ("See `src/util/cors.py`.", 1), ("- `src/util/cors.py`", 1)],
)
def test_the_running_text_of_an_agent_may_name_a_sample(tmp_path, text, count):
    Repository(tmp_path, {**CODE, ".claude/agents/a.md": text})
    assert codes("drift.paths", tmp_path) == [("WARN", "src/util/cors.py")] * count


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("## Code (`src/`)\n\n- `cart.py`\n- `tax.py`\n- `pay.py`", ["pay.py"]),
        ("## Code (`src/`)\n\n- `cart.py`\n- `pay.py`", []),
        ("## Code (`src/`)\n\n- `cart.py`\n- `tax.py`\n- `money.py`", []),
        ("## Code (`src/`)\n\n- `util/`\n  - `money.py`\n  - `date.py`\n  - `pay.py`", ["pay.py"]),
        ("## Code (`src/`)\n\n- `util/`, `ui/`, `mail/`", ["mail/"]),
        ("Code (`src/`) is split by topic (util/, ui/, mail/).", ["mail/"]),
    ],
)
def test_a_namesake_far_from_the_given_folder_is_not_the_one_meant(tmp_path, text, found):
    others = dict.fromkeys(
        ["tests/pay.py", "tests/mail/a.py", "src/util/date.py", "src/ui/a.py"], ""
    )
    Repository(tmp_path, {**CODE, **others, "CLAUDE.md": text})
    assert codes("L1", tmp_path) == [("WARN", path) for path in found]


@pytest.mark.parametrize(("name", "count"), [("pay.py", 1), ("pay.json", 0), (".db.test.ts", 0)])
@pytest.mark.parametrize(
    ("file", "lead", "check"),
    [("CLAUDE.md", "In `src/`:\n\n", "L1"), ("src/CLAUDE.md", "", "drift.paths")],
)
def test_a_source_file_that_is_listed_under_a_folder(tmp_path, file, lead, check, name, count):
    Repository(tmp_path, {**CODE, file: f"{lead}- `{name}` - payments"})
    assert codes(check, tmp_path) == [("WARN", name)] * count


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("We have `src/`, `ops/`, `seeds/`, `(shop)/`.", ["(shop)/", "seeds/"]),
        ("We have `src/`, `seeds/`, `charts/`.", []),
        ("Never touch `src/`, `ops/`, `seeds/`, `charts/`.", []),
        ("- 编码规范：`ops/prefs/style.md`", ["ops/prefs/style.md"]),
        ("```\nmy-service/\n├── src/\n│   ├── cart.py\n│   ├── tax.py\n│   └── gone.py\n```", []),
    ],
)
def test_rows_labels_and_sample_layouts(tmp_path, text, found):
    Repository(tmp_path, {**CODE, "ops/a.md": "", "CLAUDE.md": text})
    assert sorted(codes("L1", tmp_path)) == [("WARN", path) for path in found]


@pytest.mark.parametrize(("files", "count"), [(1, 0), (2, 1), (4, 1), (5, 0)])
def test_a_folder_that_held_a_placeholder_or_a_queue_may_be_empty(tmp_path, files, count):
    specs = {f"specs/{number}.md": f"{number}" for number in range(files)}
    repository = Repository(tmp_path, {**specs, "CLAUDE.md": "Specs: `specs/`"})
    for path in specs:
        repository.git("rm", "-q", path)
        repository.commit()
    assert codes("L1", tmp_path) == [("WARN", "specs/")] * count


@pytest.mark.parametrize(
    ("text", "removed", "found"),
    [
        ("- **guides/**: how to pay", "guides/a.py", [("FAIL", "guides/")]),
        ("```sh\nbun test\n```", "test/a.py", []),
        ("Use short names, e.g. `pay.py`.", "src/pay.py", []),
        ("```\nsrc/\n├── cart.py\n└── pay.py  # planned\n```", "src/pay.py", []),
    ],
)
def test_history_of_a_name_without_a_folder(tmp_path, text, removed, found):
    Repository(tmp_path, {**CODE, removed: "", "CLAUDE.md": text}).git("rm", "-q", removed)
    assert codes("L1", tmp_path) == found


def test_an_agent_may_mean_the_deeper_twin_of_a_removed_path(tmp_path):
    files = {"core/src/a.py": "a", "server/core/src/b.py": "b"}
    repository = Repository(tmp_path, {**files, ".claude/agents/a.md": "See `core/src/`."})
    repository.git("rm", "-qr", "core")
    assert codes("drift.paths", tmp_path) == []


def test_a_shortened_path_is_reported_beside_its_removed_folder(tmp_path):
    text = "See `crates/web/`.\n\nSee `web/src/ui/`."
    files = {"crates/web/src/ui/a.rs": "", "crates/api/b.rs": "", "CLAUDE.md": text}
    Repository(tmp_path, files).git("rm", "-qr", "crates/web")
    assert codes("L1", tmp_path) == [("FAIL", "crates/web/"), ("FAIL", "web/src/ui/")]


@pytest.mark.parametrize("file", ["app.toml", "SKILL.md"])
def test_one_configuration_file_or_skill_is_not_a_placeholder(tmp_path, file):
    repository = Repository(tmp_path, {f"ops/{file}": "", "CLAUDE.md": "Setup: `ops/`"})
    repository.git("rm", "-qr", "ops")
    assert codes("L1", tmp_path) == [("WARN", "ops/")]
