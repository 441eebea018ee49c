"""Finds the slash commands that instructions offer, and that git history shows were removed."""

import re
from collections.abc import Iterator

from pytest_healthcheck.harness.evidence.claims import Claim
from pytest_healthcheck.harness.evidence.paths.guards import denial_of, is_record
from pytest_healthcheck.harness.evidence.paths.mentions import Mention
from pytest_healthcheck.harness.evidence.routing.route_names import BUILT_IN, slug
from pytest_healthcheck.harness.files.history import History, describe
from pytest_healthcheck.harness.markdown.document import Document

_SLASH_COMMAND = re.compile(r"`(/(?:project:)?([a-z][\w-]*+))[` ]")


def removed_slash_commands(document: Document, own: set[str], history: History) -> Iterator[Claim]:
    """They only warn, since the command may have moved to a plugin or to the user's own folder."""
    for number, line in enumerate(document.lines if "`/" in document.text else (), 1):
        for found in _SLASH_COMMAND.finditer(line):
            written, name = found.groups()
            if slug(name) in own or slug(name) in BUILT_IN:
                continue
            paths = (f".claude/commands/{name}.md", f".claude/skills/{name}/SKILL.md")
            for removal in [each for path in paths for each in history.removals(path)][:1]:
                block = next((each for each in document.blocks if number in each.lines), None)
                if not block or block.kind == "comment" or is_record(block):
                    continue
                mention = Mention(
                    written, "code", number, block, line[: found.start()], line[found.end() :]
                )
                if history.predates(removal.commit, document, number, written) and not denial_of(
                    mention
                ):
                    event = describe(removal.commit, "moved", history.destination(removal))
                    yield Claim(written, document.at(number), f"is gone: {removal.path} {event}")
