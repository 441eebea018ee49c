"""Reads the directives in a sequence of tokens."""

from collections.abc import Iterator
from itertools import pairwise

from msgspec.structs import replace

from pytest_healthcheck.harness.evidence.contradictions.actions import (
    Phrase,
    actions,
    phrases_of,
    wording_of,
)
from pytest_healthcheck.harness.evidence.contradictions.clauses import clauses
from pytest_healthcheck.harness.evidence.contradictions.directives import (
    Directive,
    Force,
    Order,
    Stance,
)
from pytest_healthcheck.harness.evidence.contradictions.forms import is_order, main_part
from pytest_healthcheck.harness.evidence.contradictions.lexicon import is_verb
from pytest_healthcheck.harness.evidence.contradictions.rewrites import plain_form
from pytest_healthcheck.harness.evidence.contradictions.stance import consented_action, stance_of
from pytest_healthcheck.harness.evidence.contradictions.tokens import (
    OPENERS,
    STANCE_ROLES,
    Role,
    Token,
    Tokens,
    find,
    has,
    is_gerund,
    opens_with,
)
from pytest_healthcheck.harness.evidence.contradictions.values import amounts, picks

_LINKS = (*OPENERS, Role.TOWARD)


def directives_in(tokens: Tokens, earlier: Tokens = ()) -> Iterator[Directive]:
    """Return the directives. ``earlier`` is what a pronoun in the first clause refers to."""
    found = clauses(tokens)
    for at, clause in enumerate(found):
        if opens_with(clause, Role.PERSON) and not has(clause, Role.CONSENT, Role.PREFERENCE):
            continue
        earlier = plain_form(clause, earlier)
        for directive in _read(earlier) if earlier else ():
            is_ban = isinstance(directive, Order) and directive.stance is Stance.NEVER
            if isinstance(directive, Order) and is_ban and any(map(_relaxes, found[at + 1 :])):
                yield replace(directive, force=Force.SOFT)
            else:
                yield directive


def _relaxes(clause: Tokens) -> bool:
    """Detect a clause that may weaken an earlier ban: "No classes. Error types are fine."."""
    allows = has(clause, Role.PERMISSION) and not has(clause, Role.NEGATION)
    return allows or has(clause, Role.EXCEPTION) or any(token.text == "if" for token in clause)


def _read(clause: list[Token]) -> Iterator[Directive]:
    clause, rejected = _split_alternative(clause)
    has_prerequisite = has(clause, Role.WITHOUT) and not has(clause, Role.CONSENT)
    if has_prerequisite or has(clause, Role.READ_ONLY):
        return
    if not (read := stance_of(_stance_words(clause))):
        return
    stance, force = read
    if stance in (Stance.MUST, Stance.MAY, Stance.NEVER) and has(clause, Role.NUMBER):
        yield from amounts(clause, is_denied=stance is Stance.NEVER)
    if stance is Stance.MUST and any(token.text == "or" for token in main_part(clause)):
        return
    if stance is Stance.MUST or (stance is Stance.MAY and has(clause, Role.ONLY)):
        yield from picks(clause)
    only_restricts = stance in (Stance.MUST, Stance.MAY) and has(clause, Role.ONLY)
    only_restricts &= has(clause, *_LINKS)
    if len(clause) > 1 and not (only_restricts or _refers_elsewhere(clause)) and is_order(clause):
        yield from _orders(clause, rejected, stance, force)


def _orders(
    clause: list[Token], rejected: list[Token], stance: Stance, force: Force
) -> Iterator[Order]:
    absolute = has(clause, Role.ABSOLUTE)
    words = consented_action(clause) if has(clause, Role.CONSENT) else clause
    found, wording = phrases_of(words), wording_of(words)
    yield from (Order(stance, force, action, wording, absolute) for action in actions(found))
    if rejected and stance in (Stance.MUST, Stance.MAY, Stance.AUTONOMOUS):
        force = Force.SOFT if force is Force.SOFT else Force.PLAIN
        for action in actions(_substitute(found, rejected)):
            yield Order(Stance.NEVER, force, action, wording, implied=True)


def _stance_words(clause: Tokens) -> Tokens:
    """Drop the stance words of a subordinate clause, as in "retry if it is not ready"."""
    main = main_part(clause)
    rest = clause[len(main) :]
    if has(clause, Role.CONSENT) or not has(rest, *STANCE_ROLES):
        return clause
    if has(main, *STANCE_ROLES) or is_order(main):
        return [*main, *(t for t in rest if t.role not in STANCE_ROLES or t.role is Role.AUTONOMY)]
    return clause


def _refers_elsewhere(clause: Tokens) -> bool:
    """Detect an object that is outside the clause: "edit this file", "never commit either"."""
    pairs = pairwise(main_part(clause)[find(clause, Role.TERM) :])
    has_pointer = any(a.text in ("this", "these", "those") and b.meaning for a, b in pairs)
    is_cut_short = has(clause[-1:], Role.PLACE, Role.TOWARD, Role.SOURCE, Role.AFTER)
    return has_pointer or is_cut_short or clause[-1].text in ("these", "those", "either", "both")


def _split_alternative(clause: list[Token]) -> tuple[list[Token], list[Token]]:
    """Separate the Y of "instead of Y", ", not Y" and "prefer X over Y" from the clause."""
    for at in range(find(clause, Role.TERM) + 1, len(clause)):
        token = clause[at]
        is_joined = clause[at - 1].role in (Role.COMMA, Role.CONJUNCTION) or clause[at - 1].is_name
        if (
            token.role is Role.RATHER
            or (token.text in ("not", "never") and is_joined and has(clause[at:], Role.TERM))
            or (token.text in ("over", "to") and has(clause[:at], Role.PREFERENCE))
        ):
            start = at + find(clause[at:], Role.TERM)
            end = start + find(clause[start:], *_LINKS, Role.COMMA, Role.EXCEPTION, Role.HEDGE)
            return [*clause[:at], *clause[end:]], clause[at + 1 : end]
    return clause, []


def _substitute(found: list[Phrase], rejected: list[Token]) -> list[Phrase]:
    """Put the rejected alternative in the place of the phrase that it competes with."""
    theirs = phrases_of(rejected)
    words = theirs[0].tokens
    means = [phrase for phrase in found if phrase.link_text in ("to", "with", "from", "as")]
    if theirs[1:] or (means and words and not is_verb(words[0])):
        target = (means or found)[-1]
        return [replace(p, items=theirs[-1].items) if p is target else p for p in found]
    if not words or (is_verb(words[0]) and is_gerund(words[0])):
        return [theirs[0], *found[1:]]
    verb = [token for token in found[0].tokens[:1] if is_verb(token)]
    return [Phrase(items=[[*verb, *item] for item in theirs[0].items if item]), *found[1:]]
