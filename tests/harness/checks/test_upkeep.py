import pytest

from tests.support.harness import judge_files

LOG = "Docs/_working/retro/2026-02.md"
EVOLUTION = "Docs/Environment/EVOLUTION.md"
THREE = "- 2026-02-03 [ROUTING_FIX] a\n2026-02-10 [ROUTING_FIX] b\n\n[ROUTING_FIX] c\n"


def wiki(index, *pages, **texts):
    files = {f"Docs/{page}": "" for page in pages} | {f"Docs/{k}": v for k, v in texts.items()}
    return judge_files("L5", {**files, "Docs/index.md": index}, conventions="all").codes


def test_the_index_is_compared_both_ways():
    assert wiki("[A](a.md) [B](b.md) [C](https://example.org/c.md)", "a.md", "sub/c.md") == [
        ("WARN", "dead-entry", "Docs/b.md"),
        ("WARN", "unlisted", "Docs/sub/c.md"),
    ]


@pytest.mark.parametrize(
    "entry", ["[A](sub/a.md#top)", "[A](Docs/sub/a.md)", "`sub/a.md`", "[[a]]", "[All](sub/)"]
)
def test_forms_of_an_entry(entry):
    assert wiki(entry, "sub/a.md") == []


@pytest.mark.parametrize("entry", ["[Sub](sub/index.md)", "[Sub](sub/)"])
def test_sub_indexes_are_followed(entry):
    sub = {"sub/index.md": "[A](a.md) [Up](../index.md)"}
    assert wiki(entry, "sub/a.md", "sub/b.md", **sub) == [("WARN", "unlisted", "Docs/sub/b.md")]


def test_some_pages_need_no_entry():
    assert wiki("", "GETTING_STARTED.md", "Environment/a.md", "Symbols/a.md", "_working/a.md") == []


@pytest.mark.parametrize(
    ("text", "status"),
    [
        ("Last Updated: 2026-02-13", "PASS"),
        ("Last Updated: 2026-02-12", "WARN"),
        ("**Last Updated:** January 5, 2026", "WARN"),
        ("> **Last updated**: 5th Jan 2026", "WARN"),
        ("- _Last Updated: 2026/1/5_", "WARN"),
        ("Version 2 | Last Updated: 2026-01-05T10:00Z", "WARN"),
        ("---\nlast_updated: '2026-01-05'\n---", "WARN"),
        ("Last Updated: January 2026", "WARN"),
        ("Last Updated: February 2026", "PASS"),
        ("Last Updated: 01/03/2026", "PASS"),
        ("Last Updated: 01/02/2026", "WARN"),
        ("Last Updated: 2026-02-30", "WARN"),
        ("Last Updated: 2025-01-01\n\nLast Updated: 2026-03-01", "PASS"),
        ("Last Updated: [Date]", "SKIP"),
        ("Date: 2020-01-01", "SKIP"),
        ("The vendor's API was last updated 2020-01-01.", "SKIP"),
        ("```\nLast Updated: 2020-01-01\n```", "SKIP"),
    ],
)
def test_freshness(text, status):
    assert judge_files("L6", {"CLAUDE.md": text}).status == status


def test_dates_are_read_in_claude_and_the_wiki_only():
    read = [".claude/notes.md", ".claude/skills/s/more.md", "Docs/Environment/a.md"]
    files = dict.fromkeys([*read, "README.md", ".claude/worktrees/w/a.md"], "Last Updated: 2020-01")
    assert [subject for _, _, subject in judge_files("L6", files).codes] == read


@pytest.mark.parametrize(
    ("files", "status"),
    [
        ({LOG: THREE}, "WARN"),
        ({LOG: "- **FRICTION**: a\n- 2026-02-03 FRICTION - b\n- [FRICTION] c"}, "WARN"),
        ({LOG: "- [FRICTION] a\n- [FRICTION] b\n\nTotals:\n\n- FRICTION: 2"}, "PASS"),
        ({LOG: "- NOTE: a\n" * 3}, "PASS"),
        ({LOG: THREE.replace("] c", "] c (pre-seeded)")}, "PASS"),
        ({LOG: THREE.replace("ROUTING_FIX", "WIN")}, "PASS"),
        ({LOG: THREE.replace("FIX] c", "GAP] c")}, "PASS"),
        ({LOG: f"```\n{THREE}```"}, "PASS"),
        ({LOG: THREE, "Docs/_working/retro/Proposals/2026-02-10_update.md": "ROUTING_FIX"}, "PASS"),
        ({LOG: THREE, "Docs/_working/retro/Proposals/2026-01-31_update.md": "ROUTING_FIX"}, "WARN"),
        ({LOG: THREE, "Docs/_working/retro/Proposals/2026-03-01_a.md": "ROUTING_FIXES"}, "WARN"),
        ({LOG: THREE, EVOLUTION: "## 2026-02-20\n\nAnswers each routing fix."}, "PASS"),
        ({LOG: THREE, EVOLUTION: "- 2026-01-02 ROUTING_FIX\n- 2026-03-01 Other"}, "WARN"),
        ({LOG: THREE, EVOLUTION: "Categories: ROUTING_FIX"}, "WARN"),
        ({"Docs/_working/retro/": ""}, "SKIP"),
    ],
)
def test_friction(files, status):
    assert judge_files("L7", files).status == status


def test_friction_adds_up_over_months():
    files = {f"Docs/_working/retro/2026-0{month}.md": "- [SLOW_TESTS] x" for month in (1, 2, 3)}
    assert judge_files("L7", files).codes == [("WARN", "unanswered", "SLOW_TESTS")]
