"""Finds the paragraphs that are in another language than the declared one.

The detector (CLD3) is slow, and it names a language even for a list of identifiers. So common
words are checked before and after it: a paragraph with common words of the declared language
skips it, and its result counts only if common words of the detected language confirm it.
"""

import re
import tomllib
from collections import Counter
from collections.abc import Iterable
from functools import cache
from importlib.resources import files
from importlib.util import find_spec
from typing import Any

from msgspec import Struct

_MIN_BYTES = 40
_MAX_BYTES = 700
_OPENING_WORDS = 30
_ONE_LINE = 120
_MIN_PROBABILITY = 0.9
_MIN_BYTES_WITHOUT_COMMON_WORDS = 200

HAS_DETECTOR = find_spec("gcld3") is not None
"""cld3-py is not installed on platforms for which it has no wheels."""


class ForeignText(Struct, frozen=True):
    size: int
    """In UTF-8 bytes without spaces, which weigh scripts more evenly than characters do."""
    language: str
    """The language of most of the foreign text."""
    sample: str


def can_detect(language: str) -> bool:
    return HAS_DETECTOR and _known_as(language) in _table()["detected"].split()


def foreign_text(paragraphs: Iterable[str], declared: str) -> ForeignText | None:
    declared = _known_as(declared)
    own = _common_words(declared)
    sizes: Counter[str] = Counter()
    samples: dict[str, str] = {}
    for paragraph in paragraphs:
        size = len(paragraph) if paragraph.isascii() else len(paragraph.encode(errors="replace"))
        if size < _MIN_BYTES:
            continue
        needed = 1 + (size > _ONE_LINE)
        if len(own.intersection(paragraph.split(None, _OPENING_WORDS))) >= needed:
            continue
        if language := _other_language(paragraph, size, declared):
            sizes[language] += len("".join(paragraph.split()).encode(errors="replace"))
            samples.setdefault(language, paragraph)
    if not sizes:
        return None
    language = sizes.most_common(1)[0][0]
    return ForeignText(sizes.total(), language, " ".join(samples[language].split())[:50].rstrip())


def _other_language(paragraph: str, size: int, declared: str) -> str:
    # Letters of other scripts take two or three bytes each.
    for letters, languages in _scripts() if size > 1.3 * len(paragraph) else ():
        if len("".join(letters.findall(paragraph)).encode()) * 2 > size:
            return _of_other_script(paragraph, size, declared, languages)
    words = set(paragraph.lower().split())
    # A switcher's codes, such as "en es de", are common words too.
    if 3 * sum(len(word) > 2 for word in words) < len(words):
        return ""
    is_conclusive = size >= _MIN_BYTES_WITHOUT_COMMON_WORDS and words.isdisjoint(
        _common_words(declared)
    )
    is_conclusive = is_conclusive and _is_prose(paragraph)
    if not is_conclusive and words.isdisjoint(_words_foreign_to(declared)):
        return ""
    language = _detect(paragraph, declared)
    if _frequent_words(language):
        return language if _has_common_words(words, language, declared) else ""
    return language if is_conclusive else ""


def _of_other_script(paragraph: str, size: int, declared: str, languages: list[str]) -> str:
    """The script rules out most languages, and is more reliable than the detector."""
    if languages == [declared]:
        return ""
    language = _detect(paragraph, declared)
    if declared not in languages:
        return language if language in languages else languages[0]
    # Japanese names and addresses have no kana, and no Chinese particles either.
    if language == "zh" and set(_table()["chinese-particles"]).isdisjoint(paragraph):
        return ""
    words = set(paragraph.lower().split())
    is_sure = size >= _MIN_BYTES_WITHOUT_COMMON_WORDS or _has_common_words(
        words, language, declared
    )
    return language if language in languages and is_sure else ""


def _detect(paragraph: str, declared: str) -> str:
    """Return the detected language if it is clearly not the declared one, else ""."""
    found = _detector().FindLanguage(" ".join(paragraph.split()).encode(errors="replace").decode())
    language: str = found.language
    alike = any(language in group and declared in group for group in _table()["alike"])
    # CLD3 names romanised text "ru-Latn" and the like, mostly for text that is not prose.
    is_sure = "-" not in language and found.probability >= _MIN_PROBABILITY
    return language if is_sure and language != declared and not alike else ""


def _has_common_words(words: set[str], language: str, declared: str) -> bool:
    theirs, ours = (len(words & _frequent_words(each)) for each in (language, declared))
    needed = 3 if words.isdisjoint(_common_words(language)) else 2
    return theirs >= max(needed, ours + 1)


def _is_prose(paragraph: str) -> bool:
    words = paragraph.split()
    plain = sum(word.isalpha() and word.islower() for word in words)
    return plain > 0.6 * len(words) and "." in paragraph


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
def _scripts() -> list[tuple[re.Pattern[str], list[str]]]:
    scripts = _table()["scripts"].items()
    return [(re.compile(f"[{letters}]+"), languages.split()) for letters, languages in scripts]


@cache
def _table() -> dict[str, Any]:
    return tomllib.loads((files(__package__) / "language.toml").read_text("utf-8"))


@cache
def _detector() -> Any:
    from gcld3 import NNetLanguageIdentifier

    return NNetLanguageIdentifier(0, _MAX_BYTES)
