"""Flesch reading ease for English, and Flesch-Vacca for Italian."""

import string
from collections.abc import Iterable

from msgspec import Struct

_MIN_WORDS = 30
_SENTENCE_ENDS = (".", "!", "?", ":", ".)", '."', ".”", ".»")


class Formula(Struct, frozen=True):
    name: str
    base: float
    sentence_length_weight: float
    word_length_weight: float


FORMULAS = {
    "en": Formula("Flesch", 206.835, 1.015, 84.6),
    "it": Formula("Flesch-Vacca", 206, 1, 65),
}


def _shapes() -> bytes:
    """Make a table that turns Latin-1 into vowels (a, e), consonants (b, l), stops and spaces."""
    kinds = {
        "b": string.ascii_lowercase,
        "a": "aiouyàèéìíòóùú",
        "e": "e",
        "l": "l",
        ".": ".!?",
    }
    table = bytearray(b" " * 256)
    for kind, letters in kinds.items():
        for byte in (letters + letters.upper()).encode("latin-1"):
            table[byte] = ord(kind)
    return bytes(table)


_SHAPES = _shapes()
_LETTERS = bytes.maketrans(b"abel.", b"xxxx ")
_VOWELS = bytes.maketrans(b"ebl.", b"a   ")


def reading_ease(paragraphs: Iterable[str], language: str) -> float | None:
    """Score the paragraphs that are sentences. Syllables are estimated from runs of vowels."""
    formula = FORMULAS.get(language)
    if formula is None:
        return None
    prose = ". ".join(each.rstrip(".!?") for each in paragraphs if each.endswith(_SENTENCE_ENDS))
    shape = f" {prose}. ".encode("latin-1", "ignore").translate(_SHAPES, b"'")
    words = shape.translate(_LETTERS).count(b" x")
    if words < _MIN_WORDS:
        return None
    syllables = shape.translate(_VOWELS).count(b" a")
    if language == "en":
        # The final e is silent in "make" and "change", but not in "the" or "table".
        ends = shape.replace(b".", b" ")
        silent = ends.count(b"be ") + ends.count(b"ale ") - ends.count(b" be ")
        syllables -= silent - ends.count(b" bbe ")
    return (
        formula.base
        - formula.sentence_length_weight * words / shape.count(b". ")
        - formula.word_length_weight * syllables / words
    )
