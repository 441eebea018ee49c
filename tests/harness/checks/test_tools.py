import json

import pytest

from tests.support.harness import front, judge_files


def codes(text, path=".claude/agents/a.md", conventions="auto", **permissions):
    files = {path: text, ".claude/settings.json": json.dumps({"permissions": permissions})}
    return [code[1:] for code in judge_files("L9", files, conventions=conventions).codes]


def agent(tools, **more):
    return front(name="a", description="b", tools=tools, **more)


@pytest.mark.parametrize(
    ("tool", "rule", "is_denied"),
    [
        ("WebFetch", "WebFetch", True),
        ("Read", "Read", True),
        ("Bash", "Bash(*)", True),
        ("Bash", "Bash(rm *)", False),
        ("Bash(git push *)", "Bash(git:*)", True),
        ("Bash(git *)", "Bash(git push *)", False),
        ("Bash(gitk)", "Bash(git *)", False),
        ("Write", "Edit", True),
        ("Edit", "Write", False),
        ("Task", "Agent", True),
        ("mcp__db__query", "mcp__db", True),
        ("mcp__db__query", "mcp__*", True),
        ("mcp__dbx__query", "mcp__db", False),
    ],
)
def test_a_denied_tool_warns_even_if_it_is_allowed(tool, rule, is_denied):
    assert codes(agent(tool), allow=[tool], deny=[rule]) == [("denied", tool)] * is_denied


@pytest.mark.parametrize(
    "tools", ["Read, Bash(a b, c), Write", "Read Bash(a b, c) Write", "\n  - Read\n  - Write"]
)
def test_forms_of_a_tool_list(tools):
    assert codes(agent(tools), deny=["Write"]) == [("denied", "Write")]


def test_a_tool_that_only_prompts_warns_as_a_convention_or_under_dont_ask():
    text, expected = agent("Read, Glob, Agent, WebFetch"), [("not-allowed", "WebFetch")]
    assert codes(text) == []
    assert codes(text, conventions="all") == expected
    assert codes(text, defaultMode="dontAsk") == expected
    assert codes(agent("WebFetch", permissionMode="dontAsk")) == expected
    assert codes(text, conventions="all", allow=["WebFetch"], ask=["WebFetch"]) == expected


def test_what_counts_as_allowed():
    allow = ["Edit(src/**)", "Bash(npm test)", "mcp__db"]
    assert codes(agent("Write, Bash, mcp__db__query"), conventions="all", allow=allow) == []
    assert codes(agent("Write"), conventions="all", defaultMode="acceptEdits") == []


def test_a_skill_grants_its_own_tools_but_not_past_a_deny_rule():
    skill = front(allowed_tools="Bash WebFetch"), ".claude/skills/s/SKILL.md"
    assert codes(*skill, conventions="all", deny=["WebFetch"]) == [("denied", "WebFetch")]
