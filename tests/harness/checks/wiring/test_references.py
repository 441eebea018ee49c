import pytest

from tests.support.harness import front, judge_files

SKILL, AGENT = ".claude/skills/s/SKILL.md", ".claude/agents/a.md"


def codes(files):
    return [code[1:] for code in judge_files("wiring.references", files).codes]


@pytest.mark.parametrize("path", [SKILL, AGENT, ".claude/rules/r.md", ".claude/commands/c.md"])
@pytest.mark.parametrize("text", ["[A](notes/a.md)", "- @notes/a.md", "[A]\n\n[A]: notes/a.md"])
def test_dead_links_and_imports(path, text):
    assert codes({path: text}) == [("dead-link", "notes/a.md")]
    assert codes({path: text, "notes/a.md": ""}) == []


def test_samples_are_no_links():
    text = "[Title](URL) [A]({file}.md) [B](more.md) `[C](c.md)` @$ARGUMENTS\n```\n[D](d.md)\n```"
    assert codes({SKILL: text, ".claude/skills/s/more.md": ""}) == []


def test_named_skills_and_agents():
    files = {
        AGENT: front(name="fixer", description="d", skills="[s, plugin:x, gone]"),
        SKILL: front(agent="a"),
        ".claude/commands/one.md": front(agent="fixer"),
        ".claude/commands/two.md": front(agent="Explore"),
    }
    assert codes(files) == [("missing-agent", "a"), ("missing-skill", "gone")]


@pytest.mark.parametrize(
    ("paths", "loads"),
    [
        ('"src/**/*.{ts,py}"', True),
        ('"*.py"', True),
        ("lib/**, src/", True),
        ("dist/**", True),
        ('["lib/**", "**/*.go"]', False),
    ],
)
def test_a_rule_whose_paths_match_nothing(paths, loads):
    files = {".claude/rules/r.md": front(paths=paths), "src/a/b.py": ""}
    assert codes(files) == [("no-match", ".claude/rules/r.md")] * (not loads)
