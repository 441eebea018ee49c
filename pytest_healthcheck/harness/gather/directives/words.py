"""Turns text into tokens: phrases with a grammatical role, and terms with one meaning each."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum, auto
from functools import cache, lru_cache
from operator import attrgetter
from typing import NamedTuple

from pytest_healthcheck.harness.gather.english import phrases, stem, word_lists


class Role(IntEnum):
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
    unless: frozenset[str]
    by_area: bool
    of_things: bool


_PUNCTUATION = {
    ",": Role.COMMA,
    "/": Role.CONJUNCTION,
    "·": Role.COMMA,
    ":": Role.COLON,
    "=": Role.COPULA,
    "(": Role.OPEN,
    ")": Role.CLOSE,
    **dict.fromkeys((";", "—", "–", "-", "--", "|"), Role.BREAK),
    **dict.fromkeys(("→", "->", "=>"), Role.COLON),
    **dict.fromkeys(".!?", Role.STOP),
}
_ROLE = attrgetter("role")
_NUMBERS = {"two": "2", "three": "3", "four": "4", "five": "5", "eight": "8", "ten": "10"}
_PIECE = re.compile(
    r"""`[^`]+`
      | (?<!\w)--?[a-z][\w-]*                      # an option
      | (?<![\w.])[\w.@~*-]*/[\w./*@-]*[\w/*]      # a path, or words joined by a slash
      | (?<![\w.])[\w.-]+/(?!\w)
      | \d+(?:[.,]\d+)*
      | (?<!\w)(?:[Rr]e-|\.)?\w+(?:\.\w+)*(?:\+\+|\#)?
      | [-=]>|[<>]=?|(?<=\s)(?:--?|=)(?=\s)|[,:;()—–|·→.!?%&+≤≥/❌🚫⛔✗✘✅✓✔]""",
    re.VERBOSE,
)
_CONTRACTED = re.compile(r"['’]|\.[gGeE]\b|annot|ANNOT")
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
            tuple(phrase.split()): Role[role.upper()]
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
        self._known_token = lru_cache(maxsize=20_000)(self._token)
        self.light = self._classes(words["light-verbs"])
        self.areas = self._classes(words["areas"])
        self.verbs = self._terms(words["verbs"]).union(self.light)
        self.standalone = self._terms(words["standalone"])
        self.modifiers = self._terms(words["modifiers"])
        self.kinds = self._terms(words["kinds"])
        self.vague = self._terms(words["vague"])
        self.generic = self._terms(words["generic"])
        self.records = self._terms(words["records"])
        self.narrowing = self._terms(words["narrowing"])
        self.qualities = self._terms(words["qualities"])
        self.testing = self._terms(words["testing"])
        self.opposites: Mapping[str, str] = words["opposites"]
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
                self._terms(choice.get("unless", "")),
                choice.get("by-area", False),
                choice.get("of-things", False),
            )
            for name, choice in choices.items()
        }
        keys = (
            *(tuple(map(stem, words)) for words in self._roles),
            *self._meanings,
            *self._options,
        )
        # By its first two words, the length of the longest phrase that starts so.
        self._longest = {key[:2]: len(key) for key in sorted(keys, key=len)}

    def _terms(self, listed: str) -> frozenset[str]:
        return frozenset(self._meanings.setdefault(_key(term), term) for term in phrases(listed))

    def _classes(self, table: Mapping[str, str]) -> dict[str, str]:
        return {term: name for name, listed in table.items() for term in self._terms(listed)}

    def tokens(self, text: str) -> list[Token]:
        pieces = list(_pieces(text))
        words = tuple(word for word, _ in pieces)
        stems = tuple(stem(word.strip("`")) for word in words)
        tokens, at = [], 0
        while at < len(words):
            size = self._span(words, stems, at)
            tokens.append(
                self._known_token(words[at : at + size], stems[at : at + size], pieces[at][1])
            )
            at += size
        return tokens

    def _span(self, words: tuple[str, ...], stems: tuple[str, ...], at: int) -> int:
        """Give the length of the longest phrase that starts here."""
        for end in range(
            min(at + self._longest.get(stems[at : at + 2], 1), len(words)), at + 1, -1
        ):
            key = stems[at:end]
            if words[at:end] in self._roles or key in self._meanings or key in self._options:
                return end - at
        return 1

    def _token(self, words: tuple[str, ...], stems: tuple[str, ...], name: bool) -> Token:
        if words in self._roles:
            return Token(self._roles[words], " ".join(words))
        meaning, option = self._meanings.get(stems), self._options.get(stems)
        if stems in self._as_code and not name:
            option = None
        if meaning is None and option is None:
            return _unknown(" ".join(words), "-".join(stems), name)
        return Token(Role.TERM, " ".join(words), meaning or "-".join(stems), name, option)


def _unknown(word: str, stemmed: str, name: bool) -> Token:
    if word in _PUNCTUATION:
        return Token(_PUNCTUATION[word], word)
    word = _NUMBERS.get(word, word)
    if word[0].isdecimal() and not name:
        return Token(Role.NUMBER, word, word)
    return Token(Role.TERM, word, stemmed, name)


def _pieces(text: str) -> Iterator[tuple[str, bool]]:
    """Give each word in lower case, and whether it is a name. Code keeps its backticks."""
    if _CONTRACTED.search(text):
        for pattern, replacement in _REWRITES:
            text = pattern.sub(replacement, text)
    opening = True
    for piece in _PIECE.findall(text):
        word = f"re{piece[3:]}".lower() if piece[:3] in ("re-", "Re-") else piece.lower()
        if piece[0] == "`":
            yield from ((f"`{_plain(part)}`", True) for part in word[1:-1].split())
        elif "/" in word and word.replace("/", "").isalpha() and "/" not in (word[0], word[-1]):
            yield from ((part, False) for part in re.split("(/)", word) if part)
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
    return not set(roles).isdisjoint(map(_ROLE, tokens))


def find(tokens: Tokens, *roles: Role) -> int:
    """Give the index of the first token with one of the roles, or the length."""
    return next((at for at, token in enumerate(tokens) if token.role in roles), len(tokens))


def meanings(tokens: Tokens) -> frozenset[str]:
    return frozenset(token.meaning for token in tokens if token.meaning)


@cache
def lexicon() -> Lexicon:
    return Lexicon()
