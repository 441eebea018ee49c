"""Turns text into tokens: phrases with a grammatical role, and terms with one meaning each."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum, auto
from functools import cache
from typing import NamedTuple

from pytest_healthcheck.harness.gather.english import phrases, stem, word_lists


class Role(StrEnum):
    """The keys of grammar.toml, and what the tokenizer adds to them."""

    NEGATION = auto()
    BAN = auto()
    UNTOUCHABLE = auto()
    RESERVED = auto()
    OMISSION = auto()
    DUTY = auto()
    LEAVE = auto()
    NEEDLESS = auto()
    CONSENT = auto()
    ALONE = auto()
    EVERY = auto()
    ONLY = auto()
    ABSOLUTE = auto()
    EVEN = auto()
    HEDGE = auto()
    PREFERENCE = auto()
    EXCEPTION = auto()
    RATHER = auto()
    REASON = auto()
    EXAMPLE = auto()
    PLACE = auto()
    TOWARD = auto()
    SOURCE = auto()
    BEFORE = auto()
    AFTER = auto()
    CONDITION = auto()
    WITHOUT = auto()
    CONJUNCTION = auto()
    TURN = auto()
    COPULA = auto()
    PRONOUN = auto()
    DETERMINER = auto()
    FILLER = auto()
    PERSON = auto()
    AT_MOST = auto()
    AT_LEAST = auto()

    TERM = auto()
    NUMBER = auto()
    COMMA = auto()
    COLON = auto()
    BREAK = auto()
    STOP = auto()
    OPEN = auto()
    CLOSE = auto()


class Token(NamedTuple):
    role: Role
    text: str
    """As written, in lower case."""
    meaning: str = ""
    name: bool = False
    """It is code, a path or a proper noun."""
    option: tuple[str, str] | None = None
    """The choice and the option that it stands for."""


Tokens = Sequence[Token]


@dataclass(frozen=True)
class Choice:
    about: frozenset[str]
    needs: frozenset[str]
    by_area: bool
    of_things: bool


_PUNCTUATION = {
    ",": Role.COMMA,
    "/": Role.CONJUNCTION,
    "·": Role.COMMA,
    ":": Role.COLON,
    "(": Role.OPEN,
    ")": Role.CLOSE,
    **dict.fromkeys((";", "—", "–", "-", "--", "|"), Role.BREAK),
    **dict.fromkeys(("→", "->", "=>"), Role.COLON),
    **dict.fromkeys(".!?", Role.STOP),
}
_NUMBERS = {"two": "2", "three": "3", "four": "4", "five": "5", "eight": "8", "ten": "10"}
_PIECE = re.compile(
    r"""`[^`]+`
      | (?<!\w)--?[a-z][\w-]*                      # an option
      | (?<![\w.])[\w.@~*-]*/[\w./*@-]*[\w/*]      # a path, or words joined by a slash
      | (?<![\w.])[\w.-]+/(?!\w)
      | \d+(?:[.,]\d+)*
      | (?<!\w)(?:[Rr]e-|\.)?\w+(?:\.\w+)*(?:\+\+|\#)?
      | [-=]>|[<>]=?|(?<=\s)--?(?=\s)|[,:;()—–|·→.!?%&+≤≥/❌🚫⛔✗✘✅✓✔]""",
    re.VERBOSE,
)
_REWRITES = [
    (re.compile(pattern, re.IGNORECASE), replacement)
    for pattern, replacement in (
        (r"\b(?:can['’]t|cannot)\b", "can not"),
        (r"\bwon['’]t\b", "will not"),
        (r"n['’]t\b", " not"),
        (r"\b(it|that|there)['’]s\b", r"\1 is"),
        (r"['’]re\b", " are"),
        (r"['’](?:ll|ve|d|m)\b", ""),
        (r"(?<=\w)['’](?=t?s\b)", ""),
        (r"\b(e)\.(g)\.?|\b(i)\.(e)\.", r"\1\2\3\4"),
    )
]


def _key(phrase: str) -> tuple[str, ...]:
    return tuple(stem(word.strip("`")) for word in phrase.split())


class Lexicon:
    """The data files, indexed."""

    def __init__(self) -> None:
        grammar, words, choices = map(word_lists, ("grammar", "meanings", "choices"))
        self.answers = {
            phrase: answer == "yes"
            for answer, listed in grammar["answers"].items()
            for phrase in phrases(listed)
        }
        self._roles = {
            tuple(phrase.split()): Role(role)
            for role, listed in grammar["roles"].items()
            for phrase in phrases(listed)
        }
        self._meanings = {
            _key(phrase): meaning
            for meaning, listed in words["synonyms"].items()
            for phrase in (meaning, meaning.replace("-", " "), *phrases(listed))
        }
        self._options = {
            _key(phrase): (name, option)
            for name, choice in choices.items()
            for option, listed in choice["options"].items()
            for phrase in phrases(listed)
        }
        self._as_code = {
            _key(phrase)
            for choice in choices.values()
            for phrase in phrases(",".join(choice["options"].values()))
            if phrase.startswith("`")
        }
        self.light = self._classes(words["light-verbs"])
        self.areas = self._classes(words["areas"])
        self.verbs = self._terms(words["verbs"]).union(self.light)
        self.standalone = self._terms(words["standalone"])
        self.generic = self._terms(words["generic"])
        self.narrowing = self._terms(words["narrowing"])
        self.qualities = self._terms(words["qualities"])
        self.broad = self._terms(words["broad"])
        self.routine = self._terms(words["routine"])
        self.measures = self._terms(words["measures"])
        self.settings = self._terms(words["settings"])
        self.headings = {kind: self._terms(listed) for kind, listed in words["headings"].items()}
        self.implied = {word: self._terms(listed) for word, listed in words["implied"].items()}
        self.choices: Mapping[str, Choice] = {
            name: Choice(
                self._terms(choice["about"]),
                self._terms(choice.get("needs", "")),
                choice.get("by-area", False),
                choice.get("of-things", False),
            )
            for name, choice in choices.items()
        }
        self._longest: dict[str, int] = {}
        stemmed = ((stem(first), *rest) for first, *rest in self._roles)
        for first, *rest in (*stemmed, *self._meanings, *self._options):
            self._longest[first] = max(len(rest) + 1, self._longest.get(first, 1))

    def _terms(self, listed: str) -> frozenset[str]:
        return frozenset(self._meanings.setdefault(_key(term), term) for term in phrases(listed))

    def _classes(self, table: Mapping[str, str]) -> dict[str, str]:
        return {term: name for name, listed in table.items() for term in self._terms(listed)}

    def tokens(self, text: str) -> list[Token]:
        pieces = list(_pieces(text))
        words = [word for word, _ in pieces]
        stems = [stem(word.strip("`")) for word in words]
        tokens, at = [], 0
        while at < len(words):
            for size in range(min(self._longest.get(stems[at], 1), len(words) - at), 0, -1):
                span = slice(at, at + size)
                if token := self._match(tuple(words[span]), tuple(stems[span]), pieces[at][1]):
                    break
            tokens.append(token or _unknown(words[at], stems[at], pieces[at][1]))
            at += size
        return tokens

    def _match(self, words: tuple[str, ...], stems: tuple[str, ...], name: bool) -> Token | None:
        if words in self._roles:
            return Token(self._roles[words], " ".join(words))
        meaning, option = self._meanings.get(stems), self._options.get(stems)
        if stems in self._as_code and not name:
            option = None
        if meaning is None and option is None:
            return None
        return Token(Role.TERM, " ".join(words), meaning or "-".join(stems), name, option)


def _unknown(word: str, stemmed: str, name: bool) -> Token:
    if word in _PUNCTUATION:
        return Token(_PUNCTUATION[word], word)
    word = _NUMBERS.get(word, word)
    if word[0].isdigit() and not name:
        return Token(Role.NUMBER, word, word)
    return Token(Role.TERM, word, stemmed, name)


def _pieces(text: str) -> Iterator[tuple[str, bool]]:
    """Give each word in lower case, and whether it is a name. Code keeps its backticks."""
    if "'" in text or "’" in text or "." in text[:-1] or "annot" in text:
        for pattern, replacement in _REWRITES:
            text = pattern.sub(replacement, text)
    opening = True
    for piece in _PIECE.findall(text):
        word = f"re{piece[3:]}".lower() if piece[:3] in ("re-", "Re-") else piece.lower()
        if piece[0] == "`":
            yield from ((f"`{_plain(part)}`", True) for part in word[1:-1].split())
        elif "/" in word and word.replace("/", "").isalpha() and "/" not in (word[0], word[-1]):
            yield from ((part, False) for part in re.split("(/)", word))
        elif len(word) > 1 and ("/" in word or "." in word) and not word.replace(".", "").isdigit():
            yield _plain(word), True
        else:
            yield word, not opening and piece[0].isupper() and not piece.isupper()
        opening = word in _PUNCTUATION


def _plain(name: str) -> str:
    """Spell a path or a call one way: ``./docs/**`` is ``docs/``, ``README.md`` is ``readme``."""
    return name.removeprefix("./").rstrip("*").removesuffix("()") or name


def term(meaning: str) -> Token:
    return Token(Role.TERM, meaning, meaning)


def has(tokens: Tokens, *roles: Role) -> bool:
    return any(token.role in roles for token in tokens)


def meanings(tokens: Tokens) -> frozenset[str]:
    return frozenset(token.meaning for token in tokens if token.meaning)


@cache
def lexicon() -> Lexicon:
    return Lexicon()
