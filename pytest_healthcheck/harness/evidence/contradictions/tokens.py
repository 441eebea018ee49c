"""Tokens, their grammatical roles, and searches in a sequence of them."""

from collections.abc import Sequence
from enum import IntEnum, auto

from msgspec import Struct


class Role(IntEnum):
    """The keys of ``[roles]`` in grammar.toml, followed by the roles that the tokenizer assigns."""

    NEGATION = auto()
    BAN = auto()
    READ_ONLY = auto()
    RESERVED = auto()
    OMISSION = auto()
    DUTY = auto()
    PERMISSION = auto()
    WAIVER = auto()
    CONSENT = auto()
    AUTONOMY = auto()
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
    CONTRAST = auto()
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


class Token(Struct, frozen=True):
    role: Role
    text: str
    """As written, in lower case."""
    meaning: str = ""
    """The same for all inflections and synonyms. Only terms and numbers have one."""
    is_name: bool = False
    """Whether it is code, a path or a proper noun."""
    option: tuple[str, str] | None = None
    """The choice and the option that it names, such as indentation and tabs."""


Tokens = Sequence[Token]

DENIALS = (Role.NEGATION, Role.BAN, Role.READ_ONLY, Role.RESERVED)
STANCE_ROLES = (
    *DENIALS,
    *(Role.OMISSION, Role.DUTY, Role.PERMISSION, Role.WAIVER),
    *(Role.CONSENT, Role.AUTONOMY, Role.PREFERENCE),
)
OPENERS = (Role.BEFORE, Role.AFTER, Role.CONDITION, Role.PLACE)
"""The roles that start an introductory phrase, as in "before merging, ..."."""

COMMA = Token(Role.COMMA, ",")
IF = Token(Role.CONDITION, "if")
NEVER = Token(Role.NEGATION, "never")
LABEL = Token(Role.PLACE, ":")
"""Introduces the topic of "Git: never rebase"."""


def term(meaning: str) -> Token:
    return Token(Role.TERM, meaning, meaning)


def has(tokens: Tokens, *roles: Role) -> bool:
    for token in tokens:  # noqa: SIM110 (the suite's most frequent call; any() is much slower)
        if token.role in roles:
            return True
    return False


def find(tokens: Tokens, *roles: Role) -> int:
    """Return the index of the first token with one of the roles, or else the length."""
    for at, token in enumerate(tokens):
        if token.role in roles:
            return at
    return len(tokens)


def split(tokens: Tokens, *roles: Role) -> list[list[Token]]:
    parts: list[list[Token]] = [[]]
    for token in tokens:
        if token.role in roles:
            parts.append([])
        else:
            parts[-1].append(token)
    return parts


def opening(tokens: Tokens) -> Token | None:
    """Return the first token that is not a filler or a determiner."""
    return next((t for t in tokens if t.role not in (Role.FILLER, Role.DETERMINER)), None)


def opens_with(tokens: Tokens, *roles: Role) -> bool:
    first = opening(tokens)
    return first is not None and first.role in roles


def meanings(tokens: Tokens) -> frozenset[str]:
    return frozenset([token.meaning for token in tokens if token.meaning])


def is_inflected(token: Token) -> bool:
    first = token.text.partition(" ")[0]
    return first.endswith(("s", "ed")) and not first.endswith(("ss", "eed"))


def is_gerund(token: Token) -> bool:
    return token.text.endswith("ing") and token.text not in ("bring", "ping", "string")
