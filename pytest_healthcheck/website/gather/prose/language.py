"""Finds the paragraphs that are in another language than the declared one.

The detector (CLD3) is slow beside the rest of the audit, and it names a language for any list of
identifiers. So common words are used on both sides of it: a paragraph that is rich in those of the
declared language is settled without it, and its verdict needs those of the language that it names.
"""

import re
import tomllib
from collections import Counter
from collections.abc import Iterable
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

_SHORTEST_BYTES = 40
_MOST_BYTES = 700
_BYTES_FOR_EACH_COMMON_WORD = 120
_LEAST_PROBABILITY = 0.9
_LONG_ENOUGH_ALONE = 200
_ASCII_LETTER = re.compile("[A-Za-z]")


class Foreign(NamedTuple):
    size: int
    """In UTF-8 bytes without spaces, which weigh scripts more evenly than characters do."""
    language: str
    """The one that most of them are in."""
    sample: str


def can_detect(language: str) -> bool:
    return _known_as(language) in _table()["detected"].split()


def foreign_text(paragraphs: Iterable[str], declared: str) -> Foreign | None:
    declared = _known_as(declared)
    own = _common_words(declared)
    sizes: Counter[str] = Counter()
    samples: dict[str, str] = {}
    for paragraph in paragraphs:
        size = len(paragraph.encode(errors="replace"))
        if size < _SHORTEST_BYTES:
            continue
        words = paragraph.lower().split()
        if sum(map(own.__contains__, words)) * _BYTES_FOR_EACH_COMMON_WORD >= size:
            continue
        if language := _other_language(paragraph, words, declared):
            sizes[language] += len("".join(words).encode(errors="replace"))
            samples.setdefault(language, paragraph)
    if not sizes:
        return None
    language = sizes.most_common(1)[0][0]
    return Foreign(sizes.total(), language, " ".join(samples[language].split())[:50].rstrip())


def _other_language(paragraph: str, words: list[str], declared: str) -> str:
    is_ascii = paragraph.isascii()
    is_short = len(paragraph) < _LONG_ENOUGH_ALONE
    if is_ascii and is_short and _words_foreign_to(declared).isdisjoint(words):
        return ""
    found = _detector().FindLanguage(" ".join(words).encode(errors="replace").decode())
    language: str = found.language
    # CLD3 names romanised text "ru-Latn" and the like, mostly where it is no language at all.
    if "-" in language or found.probability < _LEAST_PROBABILITY or _alike(language, declared):
        return ""
    theirs, ours = _frequent_words(language), _frequent_words(declared)
    if len(_ASCII_LETTER.findall(paragraph)) * 3 < len(paragraph) and not is_ascii:
        is_believed = True
    elif theirs:
        is_believed = len(theirs.intersection(words)) >= max(2, len(ours.intersection(words)) + 1)
    else:
        is_ours = not _common_words(declared).isdisjoint(words)
        is_believed = not is_short and not is_ours and _is_prose(paragraph)
    return language if is_believed else ""


def _is_prose(paragraph: str) -> bool:
    words = paragraph.split()
    plain = sum(word.isalpha() and word.islower() for word in words)
    return plain > 0.6 * len(words) and "." in paragraph


def _alike(one: str, other: str) -> bool:
    return one == other or any({one, other} <= set(group) for group in _table()["alike"])


def _known_as(language: str) -> str:
    return str(_table()["known-as"].get(language, language))


@cache
def _common_words(language: str) -> frozenset[str]:
    return frozenset(_table()["common-words"].get(language, "").split())


@cache
def _frequent_words(language: str) -> frozenset[str]:
    return _common_words(language).union(_table()["shared-words"].get(language, "").split())


@cache
def _words_foreign_to(language: str) -> frozenset[str]:
    every = frozenset().union(*map(_frequent_words, _table()["common-words"]))
    return every - _frequent_words(language)


@cache
def _table() -> dict[str, Any]:
    return tomllib.loads((files(__package__) / "language.toml").read_text("utf-8"))


@cache
def _detector() -> Any:
    from gcld3 import NNetLanguageIdentifier

    return NNetLanguageIdentifier(0, _MOST_BYTES)
