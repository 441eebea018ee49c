"""Sends the model one request for each check that it reviews."""

import hashlib
import json
from collections.abc import Iterable
from contextlib import suppress
from typing import Self

from msgspec import Struct
from platformdirs import user_cache_path

from pytest_healthcheck.core.atomic import write_atomically
from pytest_healthcheck.core.errors import CheckError
from pytest_healthcheck.core.evidence import Progress, gatherer
from pytest_healthcheck.core.settings import MB, Settings
from pytest_healthcheck.core.textfile import FileUnreadable, read_text
from pytest_healthcheck.harness.evidence.review.endpoint import Endpoint, Unreachable, endpoint_for
from pytest_healthcheck.harness.evidence.review.reply import (
    Claim,
    VerifiedClaim,
    parse_claims,
    verify,
)
from pytest_healthcheck.harness.evidence.routing.routes import CATEGORIES, Routing
from pytest_healthcheck.harness.evidence.wiki.state_skills import StateSkills
from pytest_healthcheck.harness.files.tree import Tree
from pytest_healthcheck.harness.markdown.document import Document
from pytest_healthcheck.harness.model.briefing import Briefing
from pytest_healthcheck.harness.model.harness import Harness
from pytest_healthcheck.harness.text.vocabulary import data

_MAX_CHARACTERS = 400_000
"""About 100,000 tokens, which the providers' current models all accept."""


class Reviewer:
    """Gets replies from the cache or the model. An endpoint that has failed is not tried again."""

    def __init__(self, settings: Settings, tree: Tree, progress: Progress) -> None:
        self.endpoint = None if settings.llm is None else endpoint_for(settings.llm)
        self._settings, self._tree, self._progress = settings, tree, progress
        self._failure: CheckError | None = None

    def may_send(self, document: Document) -> bool:
        """An import or a link can lead to settings or keys, so only Markdown leaves the machine."""
        return self._tree.real(document.path).lower().endswith((".md", ".mdc", ".markdown"))

    def claims(self, endpoint: Endpoint, prompt: str) -> list[Claim]:
        system = data("review")["system"]
        content = json.dumps([endpoint.url, endpoint.model, system, prompt])
        entry = (
            user_cache_path("pytest-healthcheck")
            / "reviews"
            / f"{hashlib.sha256(content.encode()).hexdigest()}.txt"
        )
        with suppress(FileUnreadable, CheckError):
            return parse_claims(read_text(entry, MB).text)
        reply = self._ask(endpoint, system, prompt)
        claims = parse_claims(reply)
        with suppress(OSError):
            write_atomically(entry, reply)
        return claims

    def _ask(self, endpoint: Endpoint, system: str, prompt: str) -> str:
        # Imported here, because a run without a review should not wait for httpx to load.
        from pytest_healthcheck.harness.evidence.review import claude_code, client

        if self._failure:
            raise self._failure
        self._progress.show(f"asking {endpoint.name}")
        ask = claude_code.ask if endpoint.protocol == "claude" else client.ask
        try:
            return ask(endpoint, system, prompt, self._settings.limits)
        except Unreachable as failure:
            self._failure = failure
            raise


class Review(Struct, frozen=True):
    model: str = ""
    """Empty if there was no review."""
    findings: tuple[VerifiedClaim, ...] = ()
    dropped: int = 0
    omitted: tuple[str, ...] = ()
    """The files that did not fit in the request."""
    error: str = ""

    @classmethod
    def of(cls, reviewer: Reviewer, topic: str, files: Iterable[Document], **values: str) -> Self:
        if not (endpoint := reviewer.endpoint):
            return cls()
        sent, omitted = _split_by_size(d for d in files if d.text.strip() and reviewer.may_send(d))
        if not sent and not omitted:
            return cls()
        question = data("review")["topics"][topic]
        quoted = (f'<file path="{document.path}">\n{document.text}\n</file>' for document in sent)
        prompt = "\n\n".join((*quoted, question["prompt"].format_map(values)))
        try:
            claims = reviewer.claims(endpoint, prompt) if sent else []
        except CheckError as error:
            return cls(endpoint.name, error=str(error))
        findings = [
            found for claim in claims if (found := verify(claim, sent, question["min-quotes"]))
        ]
        return cls(endpoint.name, tuple(findings), len(claims) - len(findings), omitted)


def _split_by_size(documents: Iterable[Document]) -> tuple[list[Document], tuple[str, ...]]:
    sent, omitted, room = [], [], _MAX_CHARACTERS
    for document in documents:
        if len(document.text) <= room:
            sent.append(document)
            room -= len(document.text)
        else:
            omitted.append(document.path)
    return sent, tuple(omitted)


class CoverageReview(Review, frozen=True):
    """For L2."""


class WordingReview(Review, frozen=True):
    """For L3."""


class ContradictionReview(Review, frozen=True):
    """For L4."""


class StateReview(Review, frozen=True):
    """For L8."""


@gatherer
def open_reviewer(settings: Settings, tree: Tree, progress: Progress) -> Reviewer:
    return Reviewer(settings, tree, progress)


@gatherer
def review_coverage(
    reviewer: Reviewer, harness: Harness, routing: Routing, settings: Settings
) -> CoverageReview:
    harness.require_conventions()
    wanted = settings.checks.get("L2", {}).get("categories", list(CATEGORIES))
    categories = ", ".join(wanted) if isinstance(wanted, list) else str(wanted)
    return CoverageReview.of(reviewer, "coverage", routing.documents, categories=categories)


@gatherer
def review_wording(reviewer: Reviewer, harness: Harness, routing: Routing) -> WordingReview:
    harness.require_conventions()
    files = dict.fromkeys((*harness.memory, *routing.documents)) if routing.routes else ()
    return WordingReview.of(reviewer, "wording", files)


@gatherer
def review_contradictions(reviewer: Reviewer, briefing: Briefing) -> ContradictionReview:
    files = [file for file in briefing.guidance if reviewer.may_send(file.document)]
    scoped = (f"\n{f.document.path} applies only to {', '.join(f.globs)}" for f in files if f.globs)
    documents = (file.document for file in files)
    return ContradictionReview.of(reviewer, "contradictions", documents, scopes="".join(scoped))


@gatherer
def review_state(reviewer: Reviewer, skills: StateSkills) -> StateReview:
    return StateReview.of(reviewer, "state", skills.documents)
