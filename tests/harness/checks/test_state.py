import pytest

from tests.support.harness import front, judge_files

STEPS = {
    "tool": "Record the VCS state and the build state.",
    "task": "**Tasks**: what is open.",
    "artifact": "List the files modified.",
    "decision": "Note what was decided, and why.",
    "blocked": "List blockers.",
    "drift": "Note each deviation from the plan.",
}


def skill(without="", file="SESSION_SNAPSHOT.json"):
    steps = "".join(f"- {step}\n" for name, step in STEPS.items() if name != without)
    described = "Tool, task, artifact, decision, blocked and drift state."
    return front(
        f"Use the Write tool for this task, on `{file}`.\n\n{steps}", description=described
    )


def judged(save, load):
    skills = {"state-save": save, "state-load": load}
    files = {f".claude/skills/{name}/SKILL.md": text for name, text in skills.items() if text}
    return judge_files("L8", {"Docs/_working/": "", **files})


def test_synonyms_cover_the_categories():
    assert judged(skill(), skill()).status == "PASS"


@pytest.mark.parametrize("category", STEPS)
def test_a_category_left_out_warns_once(category):
    assert judged(skill(category), skill(category)).codes == [("WARN", "not-saved", category)]
    assert judged(skill(), skill(category)).codes == [("WARN", "not-loaded", category)]


@pytest.mark.parametrize(
    "load",
    [
        "Read SESSION_SNAPSHOT.json and restore all six categories.",
        "Read SESSION_SNAPSHOT.json (6 categories), and brief the user.",
        "From SESSION_SNAPSHOT.json, restore: tool, task, artifact, decision, blocked and drift.",
        skill("task") + "\nThen restore tasks where they stopped.",
    ],
)
def test_loading_may_be_brief(load):
    assert judged(skill(), load).status == "PASS"


@pytest.mark.parametrize("words", ["open todos", "remaining tasks", "unfinished work"])
def test_everyday_words_for_task_state(words):
    save = skill("task") + f"\nAlso write down the {words} before you stop.\n"
    assert judged(save, skill()).status == "PASS"


def test_a_category_that_is_ruled_out_is_not_covered():
    save = skill("drift") + "\nDo not record drift.\n"
    assert judged(save, skill()).codes == [("WARN", "not-saved", "drift")]


def test_both_skills_name_the_same_files():
    assert judged(skill(), skill(file="Docs/_working/state/last.json")).codes == [
        ("WARN", "file", "SESSION_SNAPSHOT.json"),
        ("WARN", "file", "last.json"),
    ]


def test_half_a_pair_warns_and_none_is_a_skip():
    assert judged(skill(), None).codes == [("WARN", "missing", "state-load")]
    assert judged(None, None).status == "SKIP"


def test_it_is_a_convention():
    assert judge_files("L8", {".claude/skills/state-save/SKILL.md": "Save."}).status == "SKIP"
