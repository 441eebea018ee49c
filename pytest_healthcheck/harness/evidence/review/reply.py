"""Parses a model's reply, and keeps only the findings whose quotes are in the files."""

import json
import re
from collections.abc import Sequence

from msgspec import Struct

from pytest_healthcheck.core.errors import CheckError
from pytest_healthcheck.core.finding import Location
from pytest_healthcheck.harness.markdown.document import Document

_START = re.compile(r'\{\s*"findings"\s*:')
_MIN_QUOTE_LENGTH = 12
"""A shorter quote proves nothing, unless it is a whole line."""


class Claim(Struct, frozen=True):
    reason: str
    quotes: tuple[str, ...]


class VerifiedClaim(Struct, frozen=True):
    """A claim whose quotes were all found."""

    reason: str
    quotes: tuple[str, ...]
    locations: tuple[Location, ...]


def parse_claims(reply: str) -> list[Claim]:
    """Read the last JSON object of findings. Models put fences, prose or a draft before it."""
    try:
        start = [match.start() for match in _START.finditer(reply)][-1]
        findings = json.JSONDecoder().raw_decode(reply, start)[0]["findings"]
        if isinstance(findings, list):
            return [_claim(finding["reason"], finding["quotes"]) for finding in findings]
    except (ValueError, LookupError, TypeError, RecursionError):
        pass
    raise CheckError("the reply is not the requested JSON")


def _claim(reason: object, quotes: object) -> Claim:
    if not (isinstance(reason, str) and isinstance(quotes, list)):
        raise TypeError
    return Claim(" ".join(reason.split())[:300], tuple(" ".join(str(q).split()) for q in quotes))


def verify(claim: Claim, documents: Sequence[Document], min_lines: int) -> VerifiedClaim | None:
    """Locate the claim's quotes. None if one is invented, or if there are too few."""
    found = [_find(quote, documents) for quote in claim.quotes]
    locations = tuple(dict.fromkeys(at for at in found if at))
    if None in found or len(locations) < min_lines:
        return None
    return VerifiedClaim(claim.reason, claim.quotes, locations)


def _find(quote: str, documents: Sequence[Document]) -> Location | None:
    wanted = _without_markup(quote)
    for document in documents if wanted else ():
        lines = [_without_markup(line) for line in document.text.split("\n")]
        if wanted in lines:
            return document.at(lines.index(wanted) + 1)
        # A sentence may wrap, and each line break is one character.
        text = "\n".join(lines)
        if len(wanted) >= _MIN_QUOTE_LENGTH and (at := text.replace("\n", " ").find(wanted)) >= 0:
            return document.at(text.count("\n", 0, at) + 1)
    return None


def _without_markup(line: str) -> str:
    """Drop the markup that a model leaves out when it quotes."""
    return " ".join(re.sub(r"[*`]", "", line).split()).lstrip("->#+ ")
