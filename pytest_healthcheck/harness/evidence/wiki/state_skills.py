"""The pair of skills that carry a session's state over to the next."""

import re

from msgspec import Struct

from pytest_healthcheck.core.errors import Skip
from pytest_healthcheck.core.evidence import gatherer
from pytest_healthcheck.harness.markdown.document import Document
from pytest_healthcheck.harness.model.harness import Command, Harness, Skill
from pytest_healthcheck.harness.text.english import mentions, phrases, stems, word_lists

SAVE, LOAD = "state-save", "state-load"

_WORDS = word_lists("state")
CATEGORIES = tuple(_WORDS["categories"])

_ITEM_SEPARATOR = re.compile(r"[\n,:;|()/.—–]|\s-\s|\*\*|\b(?:and|or)\b")
_NEGATED = re.compile(
    r"(?:\bnot|n't|\bnever) (?:save|record|capture|load|read|restore|track)\b[^\n.;]*",
    re.IGNORECASE,
)
_STATE_FILE = re.compile(
    r"(?:(?<=\bstate/)[\w-]+|(?<![\w-])SESSION_\w+)\.(?:json|md|ya?ml|toml|txt)\b"
)
_FILE = re.compile(r"[\w-]+\.\w+")


class StateSkill(Struct, frozen=True):
    document: Document
    categories: frozenset[str]
    """Those that its body names."""
    covers_all: bool
    """It refers to the categories as a whole, as in "all six categories"."""
    state_files: frozenset[str]
    files: frozenset[str]
    """Every file name in it."""


class StateSkills(Struct, frozen=True):
    save: StateSkill | None
    load: StateSkill | None

    @property
    def documents(self) -> tuple[Document, ...]:
        return tuple(skill.document for skill in (self.save, self.load) if skill)


@gatherer
def read_state_skills(harness: Harness) -> StateSkills:
    harness.require_conventions()
    parts: list[Skill | Command] = [*harness.commands, *harness.skills]
    documents = {name: part.document for part in parts for name in part.names}
    if SAVE not in documents and LOAD not in documents:
        raise Skip(f"no {SAVE} or {LOAD} skill")
    return StateSkills(*(_read(documents[n]) if n in documents else None for n in (SAVE, LOAD)))


def _read(document: Document) -> StateSkill:
    body = "\n".join(block.text.source for block in document.blocks if block.kind != "comment")
    affirmed = _NEGATED.sub("", body)
    items = {" ".join(stems(item)) for item in _ITEM_SEPARATOR.split(affirmed)}
    named = {
        category
        for category, synonyms in _WORDS["categories"].items()
        if mentions(affirmed, synonyms["phrases"])
        or any(" ".join(stems(label)) in items for label in phrases(synonyms["label"]))
    }
    return StateSkill(
        document,
        frozenset(named),
        mentions(affirmed, _WORDS["all"]),
        frozenset(_STATE_FILE.findall(body)),
        frozenset(_FILE.findall(body)),
    )
