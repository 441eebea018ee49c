import json
import re

import pytest

from pytest_healthcheck.harness.text.vocabulary import data
from tests.support.files import write_tree
from tests.support.harness import front, judge_files

SETTINGS = ".claude/settings.json"
HOOKS = json.dumps({"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "ls"}]}]}})
SERVERS = json.dumps({"mcpServers": {"db": {"command": "db"}}})
DESCRIBED = front(name="tidy", description="Tidies.")


def judge(files, **settings):
    return judge_files("wiring.settings", files, **settings)


@pytest.mark.parametrize(
    ("path", "text"),
    [
        (".claude/skills/tidy.md", DESCRIBED),
        (".claude/skill/tidy/SKILL.md", DESCRIBED),
        (".claude/subagents/tidy.md", DESCRIBED),
        (".claude/agents/tidy.yaml", "description: Tidies."),
        (".claude/rules/style.mdc", "Use tabs."),
        (".claude/hooks.json", HOOKS),
        (".claude/hooks/hooks.json", HOOKS),
        (".claude/mcp.json", SERVERS),
        (".claude/settings.yaml", "permissions: {deny: [Read(.env)]}"),
        (".claudeignore", ".env"),
        (".claude/skills", "../shared/skills"),
    ],
    ids=lambda value: value[:30],
)
def test_a_file_that_is_never_read_stops_the_gate(path, text):
    assert judge({path: text}, profile="gate").codes == [("FAIL", "never-read", path)]


@pytest.mark.parametrize(
    "files",
    [
        {".claude/skills/tidy.md": "Notes without frontmatter."},
        {".claude/skills/tidy.md": DESCRIBED, "CLAUDE.md": "Read .claude/skills/tidy.md first."},
        {".claude/skills/tidy.md": DESCRIBED, ".claude/skills/tidy/SKILL.md": DESCRIBED},
        {".claude/hooks.json": HOOKS, SETTINGS: HOOKS},
        {".claude/mcp.json": SERVERS, "Makefile": "go:\n\tclaude --mcp-config .claude/mcp.json"},
        {".claudeignore": ".env", SETTINGS: '{"permissions": {"deny": ["Read(.env)"]}}'},
        {SETTINGS: SERVERS, ".mcp.json": SERVERS},
    ],
)
def test_what_may_be_a_copy_or_read_on_request_only_warns(files):
    assert [code[:2] for code in judge(files, profile="gate").codes] == [("WARN", "never-read")]


@pytest.mark.parametrize(
    "files",
    [
        {".claude/skills/README.md": "Our skills."},
        {".claude/skills/GUIDE.md": f"Start a skill like this:\n\n```\n{DESCRIBED}```"},
        {".claude/config.json": '{"board": "another tool\'s file"}'},
        {".claudeignore": "# Nothing yet."},
        {".claude/mcp.json": SERVERS, ".gitignore": "mcp.json"},
        {
            ".claude/hooks.json": HOOKS,
            ".claude-plugin/plugin.json": '{"hooks": "./.claude/hooks.json"}',
        },
    ],
)
def test_other_files_are_not_reported(files):
    assert judge({SETTINGS: "{}", **files}).status == "PASS"


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        (json.loads(SERVERS), "FAIL never-read mcpServers"),
        ({"allowedTools": ["Bash"]}, "FAIL never-read allowedTools"),
        (json.loads(HOOKS)["hooks"], "FAIL never-read Stop"),
        ({"mcpServers": {}}, "WARN unknown-key mcpServers"),
        ({"permisions": {}}, "WARN unknown-key permisions"),
        ({"aKeyOfNextYear": 1}, "WARN unknown-key aKeyOfNextYear"),
        (
            {"permissions": {"require_approval": []}},
            "WARN unknown-key permissions.require_approval",
        ),
        ({"permissions": {"defaultMode": "auto"}}, "WARN no-effect permissions.defaultMode"),
        ({"permissions": {"defaultMode": "careful"}}, "WARN unknown-value permissions.defaultMode"),
        ({"allowManagedHooksOnly": True}, "WARN no-effect allowManagedHooksOnly"),
        ({"permissions": {"deny": "Bash"}}, "FAIL invalid permissions.deny"),
        ({"includeCoAuthoredBy": "no"}, "FAIL invalid includeCoAuthoredBy"),
        ({"statusLine": "bar.sh"}, "FAIL invalid statusLine"),
        ({"enabledPlugins": ["a@b"]}, "FAIL invalid enabledPlugins"),
        ({"$schema": "x", "_comment": "", "attribution": False, "env": {"A": 1}}, None),
    ],
)
def test_keys_and_values(settings, expected):
    found = [" ".join(code) for code in judge({SETTINGS: json.dumps(settings)}).codes]
    assert found == ([expected] if expected else [])


def test_the_nearest_key_is_suggested_at_its_line():
    (finding,) = judge({SETTINGS: '{\n"permisions": {}}'}).findings
    assert ("'permissions'" in finding.message, finding.locations[0].line) == (True, 2)


def test_no_settings_is_a_skip():
    assert judge({"CLAUDE.md": "Hello."}).status == "SKIP"


def test_claude_code_rejects_each_value_that_we_fail(claude, tmp_path):
    def wrong(shape):
        fields = data("claude_code")["shapes"][shape]["fields"]
        return {key: -1 for kind, keys in fields.items() if kind != "any" for key in keys.split()}

    settings = wrong("settings") | {name: wrong(name) for name in ("permissions", "sandbox")}
    write_tree(tmp_path, {SETTINGS: json.dumps(settings)})
    failed = {subject for status, _, subject in judge(tmp_path).codes if status == "FAIL"}
    rejected = set(re.findall(r"› ([\w.]+):", claude.run("doctor", cwd=tmp_path).stdout))
    assert len(failed) > 90
    assert failed <= rejected


def test_claude_code_reads_utf16_only_in_settings(claude, tmp_path):
    files = {
        SETTINGS: '{"model": "chosen-model"}',
        "CLAUDE.md": "Say haddock.",
        ".claude/skills/s/SKILL.md": front(description="Says halibut."),
    }
    write_tree(tmp_path, {path: text.encode("utf-16") for path, text in files.items()})
    assert judge(tmp_path).codes == [
        ("FAIL", "encoding", p) for p in sorted(files) if p != SETTINGS
    ]
    claude.run("--print", cwd=tmp_path, prompt="Hello")
    assert [word in claude.sent for word in ("chosen-model", "haddock", "halibut")] == [
        True,
        False,
        False,
    ]


def test_nested_instructions_in_utf16_fail(tmp_path):
    text = "Say haddock.".encode("utf-16")
    write_tree(tmp_path, {"CLAUDE.md": "Shop", "web/CLAUDE.md": text, "api/AGENTS.md": text})
    assert judge(tmp_path).codes == [("FAIL", "encoding", "web/CLAUDE.md")]
