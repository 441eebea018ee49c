import time

import pytest

from tests.support.harness import judge_files
from tests.support.repository import Repository

GUARDS = "def require_user(): ...\ndef require_admin(): ...\ndef require_owner(): ...\n"
SOURCE = {"src/auth/guards.py": GUARDS, "docs/old.md": "require_staff"}
NAMES = ["require_user", "require_admin", "require_owner", "require_staff"]


def dead(text, more=None):
    result = judge_files("drift.names", {**SOURCE, **(more or {}), "CLAUDE.md": text})
    return [(status, subject) for status, _, subject in result.codes]


@pytest.mark.parametrize(
    "text",
    [
        "The guards are " + ", ".join(f"`{name}`" for name in NAMES),
        "".join(f"- `{name}(request)` - a guard\n" for name in NAMES),
        "| Guard |\n|-|\n" + "".join(f"| {name} |\n" for name in NAMES),
        "## Guards (`auth/guards.py`)\n\n- `require_staff`: for staff",
        "Call `require_user`, then `require_admin`. Or `require_owner`. Last, `require_staff()`.",
    ],
    ids=["enumeration", "list", "column", "heading", "section"],
)
def test_a_name_that_is_given_as_the_projects_own(text):
    assert dead(text) == [("WARN", "require_staff")]


def test_a_name_without_evidence_may_be_a_librarys():
    assert dead("Use `useEffect`, `useMemo` and `require_user`.") == []


@pytest.mark.parametrize("content", [b"requireStaff", "require_staff".encode("utf-16")])
def test_other_spellings_and_encodings_count(content):
    assert dead(", ".join(f"`{name}`" for name in NAMES), {"db.sql": content}) == []


def test_a_flag_that_the_script_lacks():
    script = {"tools/sync.py": 'add("--from"); add("--to"); add("--dry")'}
    text = "`python tools/sync.py --from a --to b --force`"
    assert dead(text, script) == [("WARN", "--force")]


@pytest.mark.parametrize("step", ["stage", "commit"])
def test_a_renamed_function_is_reported_with_its_new_name(tmp_path, step):
    repository = Repository(tmp_path, {**SOURCE, "CLAUDE.md": "Call `require_owner` first."})
    commit = getattr(repository, step)({"src/auth/guards.py": GUARDS.replace("owner", "author")})
    (finding,) = judge_files("drift.names", tmp_path).findings
    when = commit or "an uncommitted change"
    assert finding.message == f"was renamed to require_author in {when} (src/auth/guards.py)"


def test_a_method_that_the_project_only_called_is_not_its_own(tmp_path):
    repository = Repository(tmp_path, {"a.js": "a.toUpperCase()", "CLAUDE.md": "`toUpperCase`"})
    repository.commit({"a.js": ""})
    assert judge_files("drift.names", tmp_path).codes == []


def test_a_line_written_after_the_removal_may_say_that_the_name_is_gone(tmp_path):
    repository = Repository(tmp_path, {**SOURCE, "CLAUDE.md": "Call `require_owner` first."})
    repository.commit({"src/auth/guards.py": "", "CLAUDE.md": "Es gab `require_owner`."})
    assert judge_files("drift.names", tmp_path).codes == []


@pytest.mark.parametrize(
    "names", [[*NAMES, "require_guest"], [*NAMES[:3], "SHOP_DB_HOST"]], ids=["several", "variable"]
)
def test_neighbours_do_not_show_names_that_may_be_put_together(names):
    assert dead("".join(f"- `{name}`\n" for name in names)) == []


@pytest.mark.parametrize(
    ("path", "code", "text", "is_dead"),
    [
        ("a.py", "def load_all(): ...", "Call `load_all`.", True),
        ("a.py", "def load_all(): ...", "Never call `load_all`.", False),
        ("a.py", "def load_all(): ...", "## 2026-03-12\n\nMended `load_all`.", False),
        ("a.py", "def load_all(): ...", "```python\nrows = load_all()\n```", True),
        ("a.py", "get(load_all=1)", "```python\nfind(load_all, 2)\n```", False),
        ("a.py", "from yaml import (\n    load_all,\n)\nload_all()", "Use `load_all`.", False),
        ("a.py", "# load_all is next\nx = 1", "Call `load_all`.", False),
        ("a.py", "run('load_all')", "Call `load_all`.", False),
        ("a.xml", "def load_all(): ...", "Call `load_all`.", False),
        ("tests/a.py", "load_all = 1", "Call `load_all`.", False),
        ("tests/a.py", "def load_all(): ...", "Call `load_all`.", True),
        ("a.py", "get(load_all=1)", "```python\nfind(\n  load_all=2  # now\n)\n```", False),
        ("a.ts", "export const load_all = 1", "```ts\nuse(load_all)\n```", True),
        ("a.ts", "{\n  const load_all = 1\n}", "```ts\nuse(load_all)\n```", False),
        ("a.go", "func (s *S) load_all() {}", "```go\ns.load_all()\n```", True),
        ("a.ts", "env['LOAD_ALL']", "Set `LOAD_ALL`.", True),
        ("a.sh", "export load_all=1", "Set `load_all`.", False),
        ("a.sh", "#!/bin/sh\nload_all() {\n:\n}", "Call `load_all`.", True),
    ],
)
def test_which_removed_names_were_the_projects_own(tmp_path, path, code, text, is_dead):
    Repository(tmp_path, {path: code, "CLAUDE.md": text}).commit({path: None})
    assert bool(judge_files("drift.names", tmp_path).codes) == is_dead


def test_the_flags_of_a_quoted_command_are_not_the_scripts():
    script = {"tools/sync.py": 'add("--from"); add("--to"); add("--run")'}
    text = '`python tools/sync.py --from a --to b --run "sh -c \\"serve --port 1\\""`'
    assert dead(text, script) == []


def test_a_rule_may_list_the_names_of_a_library():
    rule = "In `src/auth/guards.py` and `docs/old.md`: " + ", ".join(f"`{n}`" for n in NAMES)
    assert judge_files("drift.names", {**SOURCE, ".claude/rules/auth.md": rule}).codes == []


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("- `OrderBook.closeAll()` ends the day", ["closeAll"]),
        ("Example: `OrderBook::closeAll()`", ["closeAll"]),
        ("Never call `OrderBook.closeAll()`.", []),
        ("Call `Promise.allSettled()`.", []),
        ("`StockError` is defined in `src/OrderBook.kt`.", ["StockError"]),
        ("`StockError` is defined in `src/Other.kt`.", []),
        ("`src/OrderBook.kt` uses `LocalStorage`.", []),
        ("`src/OrderBook.kt` uses `http.ServeMux`.", []),
    ],
)
def test_a_name_that_is_given_as_part_of_a_class_or_file(text, names):
    source = {"src/OrderBook.kt": "class OrderBook(localStorage)"}
    assert dead(text, source) == [("WARN", name) for name in names]


@pytest.mark.parametrize("name", ["_by_id", "shop_tool_call_duration_seconds"])
def test_shorthand_and_a_name_that_gets_its_prefix_at_run_time(name):
    text = ", ".join(f"`{each}`" for each in (*NAMES[:3], name))
    assert dead(text, {"metrics.go": '"tool_call_duration_seconds"'}) == []


def test_an_import_in_sample_code_proves_nothing():
    assert dead("```python\nfrom auth.guards import require_staff\n```") == []


@pytest.mark.parametrize(
    ("path", "rest", "is_dead"),
    [
        ("b.py", "# Like load_all.", True),
        ("tests/test_a.py", "mock('load_all')", True),
        ("tests/support.py", "def load_all(): ...", False),
        ("b.ts", "/** @deprecated */ export const load_all = 1", False),
    ],
)
def test_a_removed_name_may_survive_in_a_comment_or_a_test(tmp_path, path, rest, is_dead):
    files = {"a.py": "def load_all(): ...", path: rest, "CLAUDE.md": "Call `load_all`."}
    Repository(tmp_path, files).commit({"a.py": None})
    assert judge_files("drift.names", tmp_path).status == ("WARN" if is_dead else "PASS")


def test_a_removed_string_counts_in_a_list_that_mostly_exists(tmp_path):
    text = "".join(f"- `{name}`\n" for name in NAMES[1:])
    files = {**SOURCE, "a.py": "tool('require_staff')", "CLAUDE.md": text}
    commit = Repository(tmp_path, files).commit({"a.py": None})
    (finding,) = judge_files("drift.names", tmp_path).findings
    assert finding.message == f"was removed in {commit} (a.py)"


def test_an_agent_that_was_written_for_the_project_is_judged_by_neighbours():
    names = ", ".join(f"`{name}`" for name in NAMES)
    text = f"In `src/auth/guards.py` and `docs/old.md`: {names}"
    assert judge_files("drift.names", {**SOURCE, ".claude/agents/a.md": text}).status == "WARN"


def test_an_old_file_is_searched_once_for_all_names(tmp_path):
    names = [f"load_part{number}" for number in range(3000)]
    code = "".join(f"from lib import {name}\n" for name in names) * 5
    Repository(tmp_path, {"a.py": code, "CLAUDE.md": " ".join(names)}).commit({"a.py": None})
    start = time.process_time()
    assert judge_files("drift.names", tmp_path).codes == []
    assert time.process_time() - start < 5


def test_a_list_of_unrelated_names_may_be_a_librarys():
    assert dead(", ".join(f"`{name}`" for name in (*NAMES[:3], "order_dir"))) == []


@pytest.mark.parametrize(
    ("text", "is_dead"),
    [
        ("Start with a verb, e.g. `load_all`.", False),
        ("- `load_all` reads files, e.g. a list", True),
        ("```python\ndef load_all(): ...\n```", False),
        ("Write `def load_all` first.", False),
        ("Call the function `load_all`.", True),
    ],
)
def test_an_example_outlives_the_name_that_it_uses(tmp_path, text, is_dead):
    Repository(tmp_path, {"a.py": "def load_all(): ...", "CLAUDE.md": text}).commit({"a.py": None})
    assert bool(judge_files("drift.names", tmp_path).codes) == is_dead


def test_an_example_that_was_renamed_is_reported(tmp_path):
    repository = Repository(tmp_path, {**SOURCE, "CLAUDE.md": "A guard, e.g. `require_owner`."})
    repository.commit({"src/auth/guards.py": GUARDS.replace("owner", "author")})
    assert judge_files("drift.names", tmp_path).status == "WARN"


def test_a_removed_string_counts_where_it_heads_an_item(tmp_path):
    files = {"a.py": "span('app.load_all')", "CLAUDE.md": "- `app.load_all`"}
    Repository(tmp_path, files).commit({"a.py": None})
    assert judge_files("drift.names", tmp_path).status == "WARN"


def test_leading_underscores_are_part_of_a_name(tmp_path):
    files = {"a.js": "function __editNote() {}", "b.js": "editNote()", "CLAUDE.md": "`__editNote`"}
    Repository(tmp_path, files).commit({"a.js": None})
    assert judge_files("drift.names", tmp_path).status == "WARN"


def test_a_lone_flag_is_confirmed_listed_or_reported_by_history(tmp_path):
    files = {"load.py": 'add("--batch-size")', "CLAUDE.md": "`python load.py --batch-size 5`"}
    assert judge_files("drift.names", files).status == "PASS"
    unproven = judge_files("drift.names", {**files, "load.py": "main()"})
    assert unproven.result.listed == (
        "CLAUDE.md:1 --batch-size is not in load.py, which may hand it on",
    )
    commit = Repository(tmp_path, files).commit({"load.py": 'add("--chunk-size")'})
    (finding,) = judge_files("drift.names", tmp_path).findings
    assert finding.message == f"was removed in {commit} (load.py) (renamed to --chunk-size?)"


@pytest.mark.parametrize(
    ("body", "event"), [("x.close()", "was renamed to export_csv"), ("write(x)", "was removed")]
)
def test_a_new_function_is_the_successor_only_with_the_same_body(tmp_path, body, event):
    files = {"a.py": "def close_period(x):\n    x.close()\n", "CLAUDE.md": "`close_period`"}
    Repository(tmp_path, files).commit({"a.py": f"def export_csv(x):\n    {body}\n"})
    (finding,) = judge_files("drift.names", tmp_path).findings
    assert finding.message.startswith(f"{event} in ")
