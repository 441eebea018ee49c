"""The directives of a text: a pure function of its tokens."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from pytest_healthcheck.harness.gather.directives.actions import actions, phrases_of
from pytest_healthcheck.harness.gather.directives.clauses import (
    clauses,
    is_inflected,
    is_verb,
    opening,
)
from pytest_healthcheck.harness.gather.directives.consent import consented_action
from pytest_healthcheck.harness.gather.directives.forms import is_afterthought, is_order, main_part
from pytest_healthcheck.harness.gather.directives.idioms import plain_form
from pytest_healthcheck.harness.gather.directives.model import (
    Action,
    Directive,
    Force,
    Order,
    Stance,
)
from pytest_healthcheck.harness.gather.directives.rivals import split_rival, with_rival
from pytest_healthcheck.harness.gather.directives.stance import STANCE_ROLES, stance_of
from pytest_healthcheck.harness.gather.directives.values import amounts, approvals, may_pick, picks
from pytest_healthcheck.harness.gather.directives.words import (
    Role,
    Token,
    Tokens,
    find,
    has,
    lexicon,
    term,
)

_AFFIRMING = (Stance.MUST, Stance.MAY, Stance.ALONE)
_BE = ("is", "are", "be")
_LINKS = (Role.BEFORE, Role.PLACE, Role.TOWARD, Role.CONDITION)


def directives_in(tokens: Tokens) -> Iterator[Directive]:
    earlier: list[Token] = []
    found = clauses(tokens)
    # In "No classes. Error types are fine.", what follows a ban takes some of it back.
    last_leave = max((at for at, clause in enumerate(found) if _relents(clause)), default=0)
    for at, clause in enumerate(found):
        if not (first := opening(clause)) or is_afterthought(clause):
            continue
        if first.role is not Role.PERSON or has(clause, Role.CONSENT, Role.PREFERENCE):
            earlier = plain_form(clause, earlier)
            for directive in _read(earlier):
                if not (at and _leans_back(clause, directive)):
                    yield _softened(directive) if at < last_leave else directive


def _leans_back(clause: Tokens, directive: Directive) -> bool:
    """In "The branch is frozen. No merges.", the words before say where."""
    is_bare = isinstance(directive, Order) and len(directive.action.terms) == 1
    is_bare = is_bare and not any(token.option for token in clause)
    return is_bare and clause[0].text == "no" and not has(clause, Role.ABSOLUTE)


def _relents(clause: Tokens) -> bool:
    said = {token.text for token in clause}
    allows = has(clause, Role.LEAVE) and "can" not in said and not has(clause, Role.NEGATION)
    return allows or "if" in said


def _softened(directive: Directive) -> Directive:
    if isinstance(directive, Order) and directive.stance is Stance.NEVER:
        return replace(directive, force=Force.SOFT)
    return directive


def _read(clause: list[Token]) -> Iterator[Directive]:
    clause, rival = split_rival(clause)
    if has(clause, Role.UNTOUCHABLE):
        return
    if has(clause, Role.DUTY) and not has(clause, Role.EXCEPTION):
        yield from approvals(clause)
    if has(clause, Role.WITHOUT) and not has(clause, Role.CONSENT):
        yield from _with_prerequisite(clause)
        return
    if not (read := stance_of(_ruling_words(clause))):
        return
    stance, force = read
    if has(clause, Role.NUMBER) and stance in (Stance.MUST, Stance.MAY, Stance.NEVER):
        yield from amounts(clause, denied=stance is Stance.NEVER)
    is_choice = stance is Stance.MUST or (stance is Stance.MAY and has(clause, Role.ONLY))
    if is_choice and may_pick(clause) and not _offers_alternatives(clause):
        yield from picks(clause, phrases_of(clause))
    if _is_order(clause, stance):
        yield from _orders(clause, rival, stance, force)


def _orders(
    clause: list[Token], rival: list[Token], stance: Stance, force: Force
) -> Iterator[Order]:
    found = phrases_of(_action_words(clause))
    absolute = has(clause, Role.ABSOLUTE)
    emphatic = any(
        token.role is Role.BAN or token.text in ("never", "must not", "always") for token in clause
    )
    for action in actions(found):
        if _only_describes(clause, action):
            continue
        yield Order(stance, force, action, absolute, emphatic)
        if stance is Stance.MUST:
            yield from _implied_bans(action)
    if stance is Stance.MUST and force is not Force.SOFT:
        yield from (Order(stance, Force.PLAIN, action) for action in _ways(clause))
    if rival and stance in _AFFIRMING:
        force = Force.SOFT if force is Force.SOFT else Force.PLAIN
        for action in actions(with_rival(found, rival)):
            yield Order(Stance.NEVER, force, action, inferred=True)


def _ways(clause: Tokens) -> Iterator[Action]:
    """To order "update it by rebasing" is to order a rebase."""
    for at, (link, verb) in enumerate(pairwise(clause), 1):
        is_way = link.text == "by" and is_verb(verb) and verb.text.endswith("ing")
        if is_way and not has(clause, Role.CONDITION):
            yield from actions(phrases_of(clause[at:]))


def _only_describes(clause: Tokens, action: Action) -> bool:
    """A participle alone names no action: "the files changed", "tested and rejected"."""
    named = [token for token in clause if token.meaning in action.core and not token.name]
    is_past = all(is_inflected(token) and token.text.endswith("ed") for token in named)
    return bool(named) and is_past and not any(t.text in _BE for t in clause)


def _implied_bans(action: Action) -> Iterator[Order]:
    """To order "keep the logs" is to forbid deleting them."""
    for verb, opposite in lexicon().opposites.items():
        if verb in action.core or verb == action.manner:
            core = action.core - {verb} | {opposite}
            undoing = replace(action, core=core, manner="")
            yield Order(Stance.NEVER, Force.PLAIN, undoing, inferred=True)


def _ruling_words(clause: Tokens) -> Tokens:
    """In "retry if it is not ready", the denial is the condition's."""
    main = main_part(clause)
    rest = clause[len(main) :]
    if has(clause, Role.CONSENT) or not has(rest, *STANCE_ROLES):
        return clause
    if has(main, *STANCE_ROLES) or is_order(main):
        return [*main, *(t for t in rest if t.role not in STANCE_ROLES or t.role is Role.ALONE)]
    return clause


def _is_order(clause: Tokens, stance: Stance) -> bool:
    """Leave out what only limits an action, and an offer of alternatives."""
    if len(clause) == 1 or _points_elsewhere(clause):
        return False
    limited = has(clause, Role.ONLY) and has(clause, *_LINKS, Role.AFTER)
    if limited and stance in (Stance.MUST, Stance.MAY):
        return False
    return is_order(clause) and not (stance is Stance.MUST and _offers_alternatives(clause))


def _points_elsewhere(clause: Tokens) -> bool:
    """What "this file" or "these names" stands for is not in the clause."""
    if not has(clause, Role.PRONOUN):
        return False
    main = main_part(clause)
    said = pairwise(main[find(main, Role.TERM) :])
    return any(one.text in ("this", "these", "those") and other.meaning for one, other in said)


def _offers_alternatives(clause: Tokens) -> bool:
    return any(token.text == "or" for token in main_part(clause))


def _action_words(clause: list[Token]) -> list[Token]:
    if has(clause, Role.CONSENT):
        return consented_action(clause)
    # "A migration that has not run" is another thing than one that has.
    size = len(main_part(clause))
    return clause[:size] + [term("not") if t.role is Role.NEGATION else t for t in clause[size:]]


def _with_prerequisite(clause: list[Token]) -> Iterator[Directive]:
    """Read "never merge without a review" as "review before merging"."""
    at = find(clause, Role.WITHOUT)
    if not (read := stance_of(clause)):
        return
    deed = [token for token in clause[:at] if token.meaning]
    needed = [token for token in clause[at + 1 :] if token.role not in STANCE_ROLES]
    stance = Stance.MUST if read[0] is Stance.NEVER else Stance.NEEDLESS
    if read[0] is Stance.NEVER or _is_order(clause[:at], read[0]):
        found = phrases_of([*needed, Token(Role.BEFORE, "before"), *deed])
        yield from (Order(stance, Force.FIRM, action) for action in actions(found))
