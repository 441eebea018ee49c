"""The hashes of ``integrity`` attributes and of a CSP (W3C Subresource Integrity)."""

import base64
import hashlib
import re
from collections.abc import Iterable

from msgspec import Struct

ALGORITHMS = ("sha256", "sha384", "sha512")

_HASH = re.compile(r"sha-?(256|384|512)-([A-Za-z0-9+/_-]+)=*(?:\?.*)?")
_STANDARD_ALPHABET = str.maketrans("-_", "+/")


class Hash(Struct, frozen=True):
    algorithm: str
    digest: str
    """In base64, without padding."""


def parse_hashes(tokens: Iterable[str]) -> frozenset[Hash]:
    """Return the hashes that a browser understands. It ignores all other tokens."""
    found = filter(None, map(_HASH.fullmatch, tokens))
    return frozenset(Hash(f"sha{each[1]}", each[2].translate(_STANDARD_ALPHABET)) for each in found)


def digest_of(data: bytes, algorithm: str) -> str:
    return base64.b64encode(hashlib.new(algorithm, data).digest()).decode().rstrip("=")


def strongest(integrity: str) -> frozenset[Hash]:
    """Return the hashes of which a file must match one: those of the strongest algorithm."""
    hashes = parse_hashes(integrity.split())
    best = max((each.algorithm for each in hashes), default="")
    return frozenset(each for each in hashes if each.algorithm == best)
