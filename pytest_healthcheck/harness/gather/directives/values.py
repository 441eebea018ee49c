"""Reads the options that a clause picks, and the numbers that it sets."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Literal

from pytest_healthcheck.harness.gather.directives.actions import Phrase, terms_of
from pytest_healthcheck.harness.gather.directives.model import Amount, Pick, Terms
from pytest_healthcheck.harness.gather.directives.words import (
    Role,
    Token,
    Tokens,
    has,
    lexicon,
    meanings,
)

Bound = Literal["most", "least", "exactly"]

_SECONDS = {"ms": 0.001, "s": 1, "second": 1, "minute": 60, "hour": 3600, "day": 86400}
_APPROVALS = ("approval", "approvals", "approving")
_FEW = 24
_BELOW = ("under", "below", "within")
_ABOVE = ("over", "above", "+")
_OPPOSITE: dict[Bound, Bound] = {"most": "least", "least": "most"}


def may_pick(clause: Tokens) -> bool:
    return any(token.option for token in clause) or sum(token.name for token in clause) == 1


def picks(clause: Tokens, found: list[Phrase]) -> Iterator[Pick]:
    """Give the options of known choices that an affirming clause takes."""
    options = {token.option for token in clause if token.option}
    said = meanings(clause) | {token.text for token in clause}
    exclusive = has(clause, Role.ONLY, Role.EVERY, Role.ABSOLUTE) or "always" in said
    for name, option in sorted(options):
        choice = lexicon().choices[name]
        is_alone = sum(other == name for other, _ in options) == 1
        if is_alone and not choice.unless & said and (not choice.needs or choice.needs & said):
            # A bare "Korean" is an entry of a list, and picks nothing.
            is_said = (
                said & (choice.about | choice.needs | lexicon().verbs | {"must", "should"})
                or exclusive
            )
            for subject in _subjects(found, name) if is_said or choice.of_things else ():
                yield Pick(name, option, subject, exclusive, has(clause, Role.ABSOLUTE))
    if not options:
        yield from _named_pick(clause, found, exclusive)


def _subjects(found: list[Phrase], name: str) -> Iterator[Terms]:
    """Give what an option is for: one subject for each item of "variables and functions"."""
    choice = lexicon().choices[name]

    def rest(tokens: Tokens) -> Terms:
        left = [t for t in tokens if t.role is Role.TERM and (t.option or ("",))[0] != name]
        terms = frozenset().union(*(terms_of([token]) for token in left))
        things = meanings(left) & {"file", "branch", "folder", "directory"}
        things |= {"file"} if meanings(left) & {"filename", "source file"} else set()
        return (terms | things if choice.of_things else terms) - choice.about - lexicon().narrowing

    # A routine moment, such as "before committing", is no subject.
    timed = (phrase for phrase in found if phrase.role in (Role.BEFORE, Role.AFTER))
    routine = [phrase for phrase in timed if terms_of(phrase.tokens) <= lexicon().routine]
    found = [phrase for phrase in found if phrase not in routine]
    listed = max(found, key=lambda phrase: len(phrase.items))
    shared = frozenset().union(*(rest(p.tokens) for p in found if p is not listed))
    subjects = {shared | rest(item) for item in listed.items if item}
    yield from (subject for subject in subjects if subject or len(subjects) == 1)


def _named_pick(clause: Tokens, found: list[Phrase], exclusive: bool) -> Iterator[Pick]:
    """Read "Use `X` for all Y" and "Y live in `X/`", where X stands in no table."""
    names = [token for token in clause if token.name]
    if len(names) != 1 or has(clause, Role.CONJUNCTION, Role.NUMBER):
        return
    home = next((phrase for phrase in found if names[0] in phrase.tokens), None)
    if not home or home.role in (Role.BEFORE, Role.AFTER, Role.CONDITION):
        return
    others = [token for token in clause if token.meaning and not token.name]
    subject = frozenset().union(*(terms_of([token]) for token in others)) - lexicon().narrowing
    if not subject or meanings(others) & {"run", "read", "add", "include", "edit", "call"}:
        return
    if home.opener and names[0].meaning.endswith("/") and home.opener.text in _INSIDE:
        yield Pick("folder", names[0].meaning, subject, exclusive=True)
    elif terms_of(home.tokens) == {names[0].meaning} and _names_a_means(home, others):
        yield Pick("tool", names[0].meaning, subject, exclusive)


_INSIDE = ("in", "under", "inside", "into")


def _names_a_means(home: Phrase, others: list[Token]) -> bool:
    if home.opener:
        return home.opener.text in ("with", "using", "via", "through")
    return bool(meanings(others) & {"use", "go through"})


def amounts(clause: Tokens, denied: bool) -> Iterator[Amount]:
    """Give the bound that a clause with one number sets."""
    numbers = [at for at, token in enumerate(clause) if token.role is Role.NUMBER]
    if len(numbers) != 1:
        return
    at, words = numbers[0], lexicon()
    bound = _bound(clause, at)
    if denied and bound == "exactly":
        return
    terms = {t.meaning for t in clause if t.role is Role.TERM and t.meaning not in words.light}
    terms |= {"file"} if "source file" in terms else set()
    terms -= words.measures | (words.generic - {"file"}) | words.narrowing
    if "coverage" in terms:
        terms |= meanings(clause) & {"branch", "statement"}
    scale = next((_SECONDS[unit] for unit in sorted(terms) if unit in _SECONDS), None)
    quantity = _quantity(terms, counts_lines="line" in meanings(clause[at + 1 : at + 2]))
    is_default = "default" in meanings(clause) and len(quantity) > 1
    is_setting = is_default or bool(quantity & words.settings)
    if not (is_setting or (len(quantity) + bool(scale) > 1 and bound != "exactly")):
        return
    if bound == "exactly" and quantity & {"character", "coverage"}:
        bound = "least" if "coverage" in quantity else "most"
    elif denied:
        bound = _OPPOSITE[bound]
    parts = [float(part) for part in clause[at].text.replace(",", "").split(".")]
    if scale or "percent" in terms:
        parts = [float(".".join(clause[at].text.replace(",", "").split(".")[:2])) * (scale or 1)]
    # A few columns are those of a table or a page.
    if "column" not in {token.text.removesuffix("s") for token in clause} or parts[0] > _FEW:
        yield Amount(quantity, bound, tuple(parts))


def approvals(clause: Tokens) -> Iterator[Amount]:
    """Read "a pull request needs one approval", where the word is a quantity and no stance."""
    for at, (count, token) in enumerate(pairwise(clause)):
        is_count = count.text == "one" or (count.role is Role.NUMBER and count.text.isdecimal())
        if token.text in _APPROVALS and is_count and not has(clause, Role.NEGATION, Role.HEDGE):
            where = terms_of(clause) - {"pr", "merge", "review", "exactly", count.meaning}
            value = 1.0 if count.text == "one" else float(count.text)
            yield Amount(where | {"approval"}, _bound(clause, at), (value,))


def _bound(clause: Tokens, at: int) -> Bound:
    near = {token.text for token in clause[max(at - 1, 0) : at]}
    if has(clause, Role.AT_MOST) or near.intersection(_BELOW):
        return "most"
    plus = any(token.text == "+" for token in clause[at + 1 : at + 3])
    return "least" if has(clause, Role.AT_LEAST) or near.intersection(_ABOVE) or plus else "exactly"


def _quantity(terms: set[str], counts_lines: bool) -> Terms:
    """Leave out the units that a quantity implies: line length is in characters."""
    terms = terms - _SECONDS.keys()
    if any("." in term for term in terms) or (terms & lexicon().areas.keys() and not counts_lines):
        terms -= {"file"}
    if "indent" in terms:
        terms -= {"space", "character"}
    if "coverage" in terms:
        terms -= {"percent", "test", "line"}
    if not counts_lines and (terms == {"line"} or "commit-message" in terms):
        terms |= {"character"}
    return frozenset(terms - {"line"} if "character" in terms else terms)
