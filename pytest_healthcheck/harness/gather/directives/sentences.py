"""The directives of a text: a pure function of its tokens."""

from collections.abc import Iterator
from dataclasses import replace

from pytest_healthcheck.harness.gather.directives.actions import Phrase, actions, phrases_of
from pytest_healthcheck.harness.gather.directives.clauses import clauses, is_verb, opening
from pytest_healthcheck.harness.gather.directives.forms import is_order, main_part
from pytest_healthcheck.harness.gather.directives.idioms import plain_form
from pytest_healthcheck.harness.gather.directives.model import Directive, Force, Order, Stance
from pytest_healthcheck.harness.gather.directives.stance import STANCE_ROLES, stance_of
from pytest_healthcheck.harness.gather.directives.values import amounts, picks
from pytest_healthcheck.harness.gather.directives.words import (
    Role,
    Token,
    Tokens,
    has,
    lexicon,
    meanings,
    term,
)

_AFFIRMING = (Stance.MUST, Stance.MAY, Stance.ALONE)
_LINKS = (Role.BEFORE, Role.PLACE, Role.TOWARD, Role.CONDITION)
_APPROVER = ("by", "with", "from")


def directives_in(tokens: Tokens) -> Iterator[Directive]:
    earlier: list[Token] = []
    for clause in clauses(tokens):
        first = opening(clause)
        if first and (first.role is not Role.PERSON or has(clause, Role.CONSENT, Role.PREFERENCE)):
            earlier = plain_form(clause, earlier)
            yield from _read(earlier)


def _read(clause: list[Token]) -> Iterator[Directive]:
    clause, rival = _split_rival(clause)
    if has(clause, Role.UNTOUCHABLE):
        return
    if has(clause, Role.WITHOUT) and not has(clause, Role.CONSENT):
        yield from _with_prerequisite(clause)
        return
    if not (read := stance_of(_ruling_words(clause))):
        return
    stance, force = read
    if has(clause, Role.NUMBER) and stance in (Stance.MUST, Stance.MAY, Stance.NEVER):
        yield from amounts(clause, denied=stance is Stance.NEVER)
    found = phrases_of(_action_words(clause))
    if stance is Stance.MUST and not _offers_alternatives(clause):
        yield from picks(clause, found)
    if not _is_order(clause, stance):
        return
    absolute = has(clause, Role.ABSOLUTE)
    yield from (Order(stance, force, action, absolute) for action in actions(found))
    if rival and stance in _AFFIRMING:
        force = Force.SOFT if force is Force.SOFT else Force.PLAIN
        yield from (Order(Stance.NEVER, force, action) for action in actions(_with(found, rival)))


def _ruling_words(clause: Tokens) -> Tokens:
    """In "retry if it is not ready", the denial is the condition's."""
    main = main_part(clause)
    rest = clause[len(main) :]
    if has(clause, Role.CONSENT) or not has(rest, *STANCE_ROLES):
        return clause
    if has(main, *STANCE_ROLES) or is_order(main):
        return [
            *main,
            *(
                token
                for token in rest
                if token.role not in STANCE_ROLES or token.role is Role.ALONE
            ),
        ]
    return clause


def _is_order(clause: Tokens, stance: Stance) -> bool:
    """Leave out what only limits an action, and an offer of alternatives."""
    limited = has(clause, Role.ONLY) and has(clause, *_LINKS, Role.AFTER)
    if limited and stance in (Stance.MUST, Stance.MAY):
        return False
    return is_order(clause) and not (stance is Stance.MUST and _offers_alternatives(clause))


def _offers_alternatives(clause: Tokens) -> bool:
    return any(token.text == "or" for token in main_part(clause))


def _action_words(clause: list[Token]) -> list[Token]:
    """Leave the action alone: "ask before you push" is about a push, not about a moment."""
    if not has(clause, Role.CONSENT):
        size = len(main_part(clause))
        return [
            *clause[:size],
            *(term("not") if t.role is Role.NEGATION else t for t in clause[size:]),
        ]
    at = next(n for n, token in enumerate(clause) if token.role is Role.CONSENT)
    while has(clause[at + 1 : at + 3], Role.CONSENT) and not has(clause[at : at + 2], Role.TERM):
        at += 1
    head = [token for token in clause[:at] if token.meaning not in ("request", "want")]
    if has(head, Role.TERM):
        # What follows "without asking" or "only when asked" tells of the consent.
        if head[-1].meaning and any(t.text in _APPROVER for t in head[-3:-1]):
            head.pop()
        while head[1:] and head[-1].role is not Role.TERM:
            head.pop()
        tail = clause[at:]
        links = (n for n, t in enumerate(tail) if t.role in (*_LINKS, Role.AFTER))
        start = next((n for n in links if tail[n].text not in _APPROVER), len(tail))
        if not _is_subject_of_approval(head, tail):
            # "Pull requests need approval before merging".
            deed = (
                [t for t in tail[start:] if t.meaning] if has(tail[start:][:1], Role.BEFORE) else []
            )
            if deed:
                return [*deed, *(token for token in head if token.role is Role.TERM)]
            return [*head, *(t for t in tail[start:] if t.role is not Role.BEFORE)]
    tail = clause[at + 1 :]
    roles = [token.role for token in tail]
    link = next((role for role in _LINKS if role in roles[: _first_term(tail)]), None)
    if Role.BEFORE in roles:
        link = Role.BEFORE
    return tail[roles.index(link) + 1 :] if link else tail


def _first_term(tokens: Tokens) -> int:
    return next((at for at, token in enumerate(tokens) if token.meaning), len(tokens))


def _is_subject_of_approval(head: Tokens, tail: Tokens) -> bool:
    """In "show the diff and get approval before committing", the action comes last."""
    if Role.BEFORE not in (roles := [token.role for token in tail]):
        return False
    after = tail[roles.index(Role.BEFORE) :]
    return bool(meanings(after) - lexicon().light.keys()) and any(
        map(is_verb, head[_first_term(head) :][:1])
    )


def _with_prerequisite(clause: list[Token]) -> Iterator[Directive]:
    """Read "never merge without a review" as "review before merging"."""
    at = [token.role for token in clause].index(Role.WITHOUT)
    if not (read := stance_of(clause)):
        return
    deed = [token for token in clause[:at] if token.meaning]
    needed = [token for token in clause[at + 1 :] if token.role not in STANCE_ROLES]
    stance = Stance.MUST if read[0] is Stance.NEVER else Stance.NEEDLESS
    if read[0] is Stance.NEVER or _is_order(clause[:at], read[0]):
        found = phrases_of([*needed, Token(Role.BEFORE, "before"), *deed])
        yield from (Order(stance, Force.FIRM, action) for action in actions(found))


def _split_rival(clause: list[Token]) -> tuple[list[Token], list[Token]]:
    """Take "instead of Y", ", not Y" and "over Y" out of a clause."""
    for at, token in enumerate(clause):
        after_pause = at and clause[at - 1].role in (Role.COMMA, Role.CONJUNCTION)
        if has(clause[:at], Role.TERM) and (
            token.role is Role.RATHER
            or (token.text in ("not", "never") and after_pause and has(clause[at:], Role.TERM))
            or (token.text in ("over", "to") and has(clause[:at], Role.PREFERENCE))
        ):
            start = at + 1 + _first_term(clause[at + 1 :])
            ends = (*_LINKS, Role.AFTER, Role.COMMA, Role.EXCEPTION, Role.HEDGE, Role.ABSOLUTE)
            end = next(
                (n for n in range(start, len(clause)) if clause[n].role in ends), len(clause)
            )
            return [*clause[:at], *clause[end:]], clause[at + 1 : end]
    return clause, []


def _with(found: list[Phrase], rival: list[Token]) -> list[Phrase]:
    """Put the rival in the place of the phrase that it competes with."""
    theirs = phrases_of(rival)
    words = [token for token in rival if token.meaning]
    verb = [token for token in found[0].tokens[:1] if is_verb(token)]
    means = [p for p in found[1:] if p.opener and p.opener.text in ("to", "with", "from", "as")]
    if not words:
        return [Phrase()]
    if len(theirs) > 1 or (means and not is_verb(words[0])):
        target = means[-1] if means else found[-1]
        items = theirs[-1].items
        return [replace(p, items=items) if p is target else p for p in found]
    if is_verb(words[0]) and (words[0].text.endswith("ing") or not found[0].tokens[1:]):
        shared = found[0].tokens[1:] if len(words) == 1 and verb else []
        shared = [] if verb and verb[0].meaning in lexicon().light else shared
        return [Phrase(items=[[*words, *shared]]), *found[1:]]
    return [Phrase(items=[[*verb, *item] for item in theirs[0].items if item]), *found[1:]]
