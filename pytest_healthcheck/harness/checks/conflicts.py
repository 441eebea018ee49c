"""Finds the pairs of directives that hold in one place and cannot both be followed."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import replace
from itertools import chain, combinations

from pytest_healthcheck.harness.checks.opposition import OPPOSED, essence, opposed
from pytest_healthcheck.harness.gather.directives.model import (
    NO_TERMS,
    Amount,
    Force,
    Order,
    Pick,
    Stance,
    Terms,
)
from pytest_healthcheck.harness.gather.directives.reader import Statement
from pytest_healthcheck.harness.gather.directives.scope import areas_differ
from pytest_healthcheck.harness.gather.directives.words import lexicon
from pytest_healthcheck.harness.gather.inline import Inline

Conflict = tuple[str, tuple[Statement, Statement]]
"""A finding's code, and the two sides."""

_LABEL = re.compile(r"[:→—(]|->| - ")
_MOST_ALIKE = 40
"""How many directives of one wording are compared, which bounds the pairs of a repetitive file."""


def conflicts(statements: Iterable[Statement]) -> Iterator[Conflict]:
    orders: list[tuple[Statement, Order]] = []
    values: dict[Hashable, list[Statement]] = defaultdict(list)
    for statement in statements:
        directive = statement.directive
        if isinstance(directive, Order):
            orders.append((statement, directive))
        elif isinstance(directive, Pick):
            values[directive.choice, directive.subject - _named_areas(statement)].append(statement)
        else:
            values[directive.quantity - _named_areas(statement)].append(statement)
    yield from _opposed_orders(orders)
    pairs = (combinations(alike[:_MOST_ALIKE], 2) for alike in values.values())
    alike = (pair for pair in chain(*pairs) if _name_one_area(*pair))
    for one, other in chain(alike, _across_subjects([*chain(*values.values())])):
        if (code := _rival_values(one, other)) and _meet(one, other):
            yield code, (one, other)


def _named_areas(statement: Statement) -> Terms:
    """Give the languages, layers and stages that a choice or a number is expressly for."""
    directive = statement.directive
    if isinstance(directive, Order):
        return NO_TERMS
    named = directive.subject if isinstance(directive, Pick) else directive.quantity
    return frozenset(named & lexicon().areas.keys())


def _name_one_area(one: Statement, other: Statement) -> bool:
    """A rule may name its area itself, or leave that to its heading."""
    first, second = _named_areas(one), _named_areas(other)
    return first <= second | other.scope.areas and second <= first | one.scope.areas


def _within(order: Order, areas: Terms) -> Order:
    """Leave out the qualifiers that the other rule's heading says too."""
    action = order.action
    if areas.isdisjoint(action.places | action.moment):
        return order
    left = {name: getattr(action, name) - areas for name in ("places", "moment", "toward", "means")}
    return replace(order, action=replace(action, **left))


def _across_subjects(statements: list[Statement]) -> Iterator[tuple[Statement, Statement]]:
    """A choice that is made "everywhere" is made for each subject."""
    picks = [(each, each.directive) for each in statements if isinstance(each.directive, Pick)]
    total = [(one, pick) for one, pick in picks if pick.absolute and not pick.subject]
    for one, pick in total[:_MOST_ALIKE]:
        yield from (
            (one, other) for other, its in picks if its.subject and its.choice == pick.choice
        )


def _opposed_orders(orders: list[tuple[Statement, Order]]) -> Iterator[Conflict]:
    by_term: dict[str, list[tuple[Statement, Order]]] = defaultdict(list)
    for statement, order in orders:
        for term in order.action.terms:
            by_term[term].append((statement, order))
    for one, limit in orders:
        if limit.stance in OPPOSED and (terms := essence(limit.action.core)):
            candidates = min((by_term[term] for term in sorted(terms)), key=len)
            for other, order in candidates[: _MOST_ALIKE * 10]:
                if order.stance not in OPPOSED[limit.stance]:
                    continue
                held, wanted = _within(limit, other.scope.areas), _within(order, one.scope.areas)
                is_opposed = opposed(held, wanted, other.is_step, one.topics)
                if is_opposed and _is_sure(one, other) and _meet(one, other):
                    yield "stance", (one, other)


def _is_sure(one: Statement, other: Statement) -> bool:
    """Where a reading is weak, trust only an action that is the same in both rules."""
    limit, order = (s.directive for s in (one, other) if isinstance(s.directive, Order))
    words, terms = lexicon(), essence(limit.action.terms)
    is_same = terms == essence(order.action.terms)
    if not (one.is_brief and other.is_brief):
        if order.stance is Stance.MUST and order.force is not Force.FIRM and not other.is_brief:
            return False
        on_autonomy = order.stance is Stance.ALONE and terms <= words.standalone
        return is_same and (len(terms) > 1 or on_autonomy)
    if limit.inferred:
        return is_same
    return len(terms) > 1 or limit.stance is not Stance.NEVER or _is_flat_ban(limit, order)


def _is_flat_ban(ban: Order, order: Order) -> bool:
    """Few projects ban all that one word names, so such a ban has mostly lost a part."""
    words, held, wanted = lexicon(), ban.action, order.action
    if ban.force is Force.PLAIN and order.force is not Force.FIRM:
        # "No tests" may only say that there are none.
        return False
    if held.manner == "run" and not wanted.manner and wanted.places:
        # "Never run tests" leaves room for "each fix includes tests".
        return False
    if essence(held.terms) <= words.verbs - words.standalone:
        # "Do not edit them" leaves its object to the context.
        return held.terms == wanted.terms and wanted.moment <= words.routine
    return True


def _rival_values(one: Statement, other: Statement) -> str:
    first, second = one.directive, other.directive
    if isinstance(first, Pick) and isinstance(second, Pick):
        return "choice" if _exclusive(first, second, _areas_apart(one, other)) else ""
    if isinstance(first, Amount) and isinstance(second, Amount) and not _areas_apart(one, other):
        return "number" if _incompatible(first, second) else ""
    return ""


def _exclusive(one: Pick, other: Pick, areas_apart: bool) -> bool:
    if choice := lexicon().choices.get(one.choice):
        is_open = (choice.of_things and not one.subject) or (choice.by_area and areas_apart)
        return one.option != other.option and not is_open
    # Of two names from no table, one may be a part of the other, as a folder of a folder.
    nested = one.option in other.option or other.option in one.option
    return one.exclusive and other.exclusive and not (nested or areas_apart)


def _areas_apart(one: Statement, other: Statement) -> bool:
    """A language or a layer may have a style of its own."""
    # A bare line length under "Git" is that of commit messages.
    is_width = isinstance(one.directive, Amount) and one.directive.quantity == {"character"}
    topics = {"test", "source", "public"} | (set() if is_width else {"git"})
    first, second = one.scope.areas - topics, other.scope.areas - topics
    is_shared = first & (second | other.topics) or second & one.topics
    return first != second and not is_shared


def _incompatible(one: Amount, other: Amount) -> bool:
    size = min(len(one.value), len(other.value))
    low, high = sorted((one, other), key=lambda amount: amount.value[:size])
    if low.value[:size] == high.value[:size]:
        return False
    # Two different limits for one quantity leave open which holds.
    return low.bound == high.bound or (low.bound != "least" and high.bound != "most")


def _meet(one: Statement, other: Statement) -> bool:
    """Tell whether both hold in the same place, with neither an exception to the other."""
    if one.block is other.block or one.block in other.block.leads or other.block in one.block.leads:
        return False
    if _are_cases(one, other) or _is_local_leave(one, other) or _is_local_leave(other, one):
        return False
    first, second = one.scope, other.scope
    if first.situation != second.situation or areas_differ(first.areas, second.areas):
        return False
    if first.contains(second) and second.contains(first):
        return True
    return any(
        wide.scope.contains(narrow.scope) and _holds_within(wide, narrow)
        for wide, narrow in ((one, other), (other, one))
    )


def _is_local_leave(one: Statement, other: Statement) -> bool:
    """Leave that stands under "Tests" or "Scripts" is an exception for that code."""
    own = (one.scope.areas - other.scope.areas) & {"test", "script", "internal", "private"}
    if not (own and _is_leave(one) and isinstance(one.directive, Order)):
        return False
    return own != {"test"} or not one.directive.action.terms & lexicon().testing


def _are_cases(one: Statement, other: Statement) -> bool:
    """Labelled neighbours, and rows of one table, tell cases apart."""
    if one.document is not other.document:
        return False
    if one.block.headings != other.block.headings:
        return _are_twin_sections(one.block.headings, other.block.headings)
    return any(
        side.block.kind == "row" or side.block.lead or _LABEL.search(side.block.text.plain)
        for side in (one, other)
    )


def _are_twin_sections(one: tuple[Inline, ...], other: tuple[Inline, ...]) -> bool:
    """Subsections with titles of one pattern, as "Slack rules" and "Email rules", are cases."""
    if len(one) < 3 or one[:-1] != other[:-1]:
        return False
    first, second = (lexicon().tokens(titles[-1].plain) for titles in (one, other))
    ends = zip((*first[:1], *first[-1:]), (*second[:1], *second[-1:]), strict=False)
    return any(word.meaning and word.meaning == twin.meaning for word, twin in ends)


def _holds_within(wide: Statement, narrow: Statement) -> bool:
    """A rule for a few files overrides a general one, unless both are firm and name files."""
    if narrow.scope.is_whole:
        return True
    first, second = wide.directive, narrow.directive
    if not (isinstance(first, Order) and isinstance(second, Order)):
        return False
    both_firm = first.force is second.force is Force.FIRM and not _is_leave(narrow)
    return first.absolute or (both_firm and bool(wide.scope.globs) and not narrow.scope.is_special)


def _is_leave(statement: Statement) -> bool:
    stance = statement.directive.stance if isinstance(statement.directive, Order) else None
    return stance in (Stance.MAY, Stance.NEEDLESS)
