"""The word lists, and the tokenizer that applies them."""

import re
import tomllib
from collections.abc import Mapping
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any

from msgspec import Struct

from pytest_healthcheck.harness.evidence.contradictions.tokens import Role, Token, is_inflected
from pytest_healthcheck.harness.text.english import phrases, stem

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
_NUMBER_WORDS = "two three four five six seven eight nine ten eleven twelve"
_NUMBERS = {word: str(value) for value, word in enumerate(_NUMBER_WORDS.split(), 2)}
_PIECE = re.compile(
    r"""`[^`]+`
      | (?<!\w)--?[a-z][\w-]*                      # an option
      | (?<![\w.])[\w.@~*-]*/[\w./*@-]*[\w/*]      # a path, or words joined by a slash
      | (?<![\w.])[\w.-]+/(?!\w)
      | \d+(?:[.,]\d+)*
      | (?<=\d)(?:m?s|min|h|[kKMG][bB]|px)\b        # a unit
      | (?<!\w)(?:[Rr]e-|[Nn]on-|\.)?\w+(?:\.\w+)*(?:\+\+|\#)?
      | [-=]>|[<>]=?|(?<=\s)(?:--?|=)(?=\s)|[,:;()—–|·→.!?%&+≤≥/❌🚫⛔✗✘✅✓✔]""",
    re.VERBOSE,
)
_CONTRACTION = re.compile(r"['’]|\.[gGeE]\b|annot|ANNOT")
_CONTRACTION = re.compile(
    r"""\b(?:can't|cannot|won't|it's|that's|there's)\b | \b(?:e\.g\.?|i\.e\.)
      | (?:n't|'re|'ll|'ve|'d|'m|(?<!\w)'em)\b | (?<=\w)'(?=t?s\b)""",
    re.IGNORECASE | re.VERBOSE,
)
_EXPANSIONS = {
    **{"can't": "can not", "cannot": "can not", "won't": "will not", "n't": " not"},
    **{"it's": "it is", "that's": "that is", "there's": "there is", "'re": " are"},
    **{"'em": "them", "e.g": "eg", "e.g.": "eg", "i.e.": "ie"},
}


class Choice(Struct, frozen=True):
    """A set of mutually exclusive options. choices.toml explains the fields."""

    about: frozenset[str]
    needs: frozenset[str] = frozenset()
    unless: frozenset[str] = frozenset()
    by_area: bool = True
    of_things: bool = False
    can_coexist: bool = False
    """Whether a project may use several of the options, each for its own purpose."""


def word_list(name: str) -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath(f"{name}.toml").read_text("utf-8"))


def _key(phrase: str) -> tuple[str, ...]:
    return tuple(map(stem, phrase.replace("`", "").split()))


class Lexicon:
    """An index of the word lists, whose files explain each attribute."""

    def __init__(self) -> None:
        grammar, words, choices = map(word_list, ("grammar", "meanings", "choices"))
        rivals = choices.pop("rivals")
        self.answers = {
            phrase: answer == "yes"
            for answer, listed in grammar["answers"].items()
            for phrase in phrases(listed)
        }
        self._roles = {
            tuple(phrase.split()): role
            for role in Role
            for phrase in grammar["roles"].get(role.name.lower(), "").split(",")
            if phrase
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
        for name, listed in rivals.items():
            for spellings in (phrases(option.replace("|", ",")) for option in phrases(listed)):
                first = _key(spellings[0])
                for key in map(_key, spellings):
                    self._meanings.setdefault(key, self._meanings.get(first, "-".join(first)))
                    self._options.setdefault(key, (name, spellings[0]))
        self._as_code = {
            _key(phrase)
            for choice in choices.values()
            for listed in choice["options"].values()
            if "`" in listed
            for phrase in phrases(listed)
            if phrase.startswith("`")
        }
        self._known_token = lru_cache(maxsize=20_000)(self._token)
        self.light = self._classes(words["light-verbs"])
        self.areas = self._classes(words["areas"])
        self.verbs = self._terms(words["verbs"]).union(self.light)
        self.standalone = self._terms(words["standalone"])
        self.transitive = self.verbs - self.standalone
        self.modifiers = self._terms(words["modifiers"])
        self.vague = self._terms(words["vague"])
        self.generic = self._terms(words["generic"])
        self.narrowing = self._terms(words["narrowing"])
        self.qualities = self._terms(words["qualities"])
        self.broad = self._terms(words["broad"])
        self.routine = self._terms(words["routine"])
        self.measures = self._terms(words["measures"])
        self.settings = self._terms(words["settings"])
        self.headings = {kind: self._terms(listed) for kind, listed in words["headings"].items()}
        self.untopical = self.generic | self.headings["topics"] | self.headings["actions"]
        self.implied = {word: self._terms(listed) for word, listed in words["implied"].items()}
        self.neutral = self._terms(words["neutral"])
        self.extensions: Mapping[str, str] = words["extensions"]
        self.choices: Mapping[str, Choice] = {
            name: Choice(
                self._terms(choice["about"]),
                self._terms(choice.get("needs", "")),
                self._terms(choice.get("unless", "")),
                choice.get("by-area", False),
                choice.get("of-things", False),
            )
            for name, choice in choices.items()
        } | {name: Choice(self._terms(name.replace("-", ",")), can_coexist=True) for name in rivals}
        self.common = frozenset(self._meanings.values())
        keys = [tuple(map(stem, words)) for words in self._roles if words[1:]]
        keys += [key for key in (*self._meanings, *self._options) if key[1:]]
        # The length of the longest phrase that starts with each pair of words.
        self._longest = {key[:2]: len(key) for key in sorted(keys, key=len)}

    def _terms(self, listed: str) -> frozenset[str]:
        return frozenset([self._meanings.setdefault(_key(term), term) for term in phrases(listed)])

    def _classes(self, table: Mapping[str, str]) -> dict[str, str]:
        return {term: name for name, listed in table.items() for term in self._terms(listed)}

    def tokens(self, text: str) -> list[Token]:
        if not (pieces := _pieces(text)):
            return []
        words, stems, names = zip(*pieces, strict=True)
        tokens, at = [], 0
        while at < len(words):
            end = self._end(words, stems, at) if stems[at : at + 2] in self._longest else at + 1
            tokens.append(self._known_token(words[at:end], stems[at:end], names[at]))
            at = end
        return tokens

    def _end(self, words: tuple[str, ...], stems: tuple[str, ...], at: int) -> int:
        """Return the end of the longest phrase that starts here."""
        for end in range(min(at + self._longest[stems[at : at + 2]], len(words)), at + 1, -1):
            key = stems[at:end]
            if words[at:end] in self._roles or key in self._meanings or key in self._options:
                return end
        return at + 1

    def _token(self, words: tuple[str, ...], stems: tuple[str, ...], is_name: bool) -> Token:
        if words in self._roles:
            return Token(self._roles[words], " ".join(words))
        meaning, option = self._meanings.get(stems), self._options.get(stems)
        if stems in self._as_code and not is_name:
            option = None
        if meaning is None and option is None:
            return _unknown(" ".join(words), "-".join(stems), is_name)
        return Token(Role.TERM, " ".join(words), meaning or "-".join(stems), is_name, option)


def _unknown(word: str, stemmed: str, is_name: bool) -> Token:
    if word in _PUNCTUATION:
        return Token(_PUNCTUATION[word], word)
    word = _NUMBERS.get(word, word)
    if word[0].isdecimal() and not is_name:
        return Token(Role.NUMBER, word, word)
    return Token(Role.TERM, word, stemmed, is_name)


def _pieces(text: str) -> list[tuple[str, str, bool]]:
    """Return each word in lower case, its stem, and whether it is a name."""
    text = _CONTRACTION.sub(lambda m: _EXPANSIONS.get(m[0].lower(), ""), text.replace("’", "'"))
    found: list[tuple[str, str, bool]] = []
    opening = True
    for piece in _PIECE.findall(text):
        found += _words(piece, opening)
        opening = piece in _PUNCTUATION
    return found


@lru_cache(maxsize=20_000)
def _words(piece: str, opening: bool) -> tuple[tuple[str, str, bool], ...]:
    """Split one match of ``_PIECE`` into words. Code keeps its backticks."""
    word = f"re{piece[3:]}".lower() if piece[:3] in ("re-", "Re-") else piece.lower()
    if piece[0] == "`":
        parts = map(_normalized, word[1:-1].split())
        return tuple((f"`{part}`", stem(part), True) for part in parts)
    if "/" in word and word.replace("/", "").isalpha() and "/" not in (word[0], word[-1]):
        return tuple((part, stem(part), False) for part in re.split("(/)", word) if part)
    if len(word) > 1 and ("/" in word or "." in word) and not word.replace(".", "").isdigit():
        return ((_normalized(word), stem(_normalized(word)), True),)
    is_proper = not opening and piece[0].isupper() and not piece.isupper()
    return ((word, stem(word), is_proper or (piece[0].islower() and not piece.islower())),)


def _normalized(name: str) -> str:
    """Normalize a path or a call: ``./docs/**`` becomes ``docs/``."""
    return name.removeprefix("./").rstrip("*").removesuffix("()") or name


def is_verb(token: Token) -> bool:
    """Detect a verb in its base or -ing form, unlike "commits", "generated" or "validation"."""
    is_known = token.meaning in lexicon().verbs and not token.is_name
    is_noun = token.text.endswith(("ation", "ption", "ssion"))
    return is_known and not (is_inflected(token) or is_noun)


@cache
def lexicon() -> Lexicon:
    return Lexicon()
