"""Decides whether two directives cannot both be followed. In doubt, they can."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from itertools import combinations

from pytest_healthcheck.harness.gather.directives.model import (
    Action,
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

Conflict = tuple[str, tuple[Statement, Statement]]
"""A finding's code, and the two sides."""

_OPPOSED = {
    Stance.NEVER: (Stance.MUST, Stance.MAY, Stance.ALONE, Stance.ASK),
    Stance.ASK: (Stance.MUST, Stance.MAY, Stance.ALONE),
    Stance.NEEDLESS: (Stance.MUST,),
}
_AGES = frozenset({"new", "existing"})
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
            values[directive.choice, directive.subject].append(statement)
        else:
            values[directive.quantity].append(statement)
    yield from _opposed_orders(orders)
    for alike in values.values():
        for one, other in combinations(alike[:_MOST_ALIKE], 2):
            if (code := _rival_values(one, other)) and _meet(one, other):
                yield code, (one, other)


def _opposed_orders(orders: list[tuple[Statement, Order]]) -> Iterator[Conflict]:
    by_term: dict[str, list[tuple[Statement, Order]]] = defaultdict(list)
    for statement, order in orders:
        for term in order.action.terms:
            by_term[term].append((statement, order))
    for one, limit in orders:
        if limit.stance in _OPPOSED and (terms := _essence(limit.action.core)):
            candidates = min((by_term[term] for term in sorted(terms)), key=len)
            for other, order in candidates[: _MOST_ALIKE * 10]:
                if (
                    _opposed(limit, order, other.is_step)
                    and _is_sure(one, other)
                    and _meet(one, other)
                ):
                    yield "stance", (one, other)


def _essence(terms: Terms) -> Terms:
    """Leave out the words that narrow a ban and add nothing to an order, adverbs among them."""
    words = lexicon()
    kept = terms - words.narrowing - words.qualities
    return frozenset(term for term in kept if term[-2:] != "ly" or term in words.verbs)


def _opposed(limit: Order, order: Order, is_step: bool) -> bool:
    """Tell whether ``order`` asks for, or allows, what ``limit`` holds back."""
    if order.stance not in _OPPOSED[limit.stance]:
        return False
    if order.stance is Stance.MUST and is_step and order.force is not Force.FIRM:
        return False
    if not _is_instance(order, limit):
        return order.stance is Stance.MUST and (_uses(order, limit) or _overrules(order, limit))
    wanted, held = order.action, limit.action
    extra = wanted.terms - held.terms - held.moment - wanted.incidental
    occasion = wanted.moment - held.moment - held.terms
    if order.stance is Stance.ASK:
        return limit.force is order.force is Force.FIRM and not extra and not occasion
    if order.stance is Stance.MUST:
        return _duty_clashes(limit, order, _essence(extra), occasion)
    return _leave_clashes(limit, order, _essence(extra) | extra & lexicon().qualities, occasion)


def _leave_clashes(limit: Order, order: Order, extra: Terms, occasion: Terms) -> bool:
    """Leave for a part, or for a case, is an exception, unless the limit allows none."""
    wanted = order.action
    is_habit = order.stance is Stance.ALONE or limit.stance is Stance.ASK
    regular = is_habit and wanted.timing != "if" and not _sets_apart(occasion)
    in_full = not extra and (regular or _is_routine(wanted, occasion))
    return limit.force is not Force.SOFT and (in_full or limit.absolute)


def _duty_clashes(limit: Order, order: Order, extra: Terms, occasion: Terms) -> bool:
    wanted, broad = order.action, lexicon().broad
    is_firm = order.force is Force.FIRM
    if limit.stance is Stance.ASK:
        # "Commit with a clear message" says how, and only "commit after each task" says when.
        says_when = bool(wanted.timing) and _is_routine(wanted, occasion)
        return not extra and (says_when or (is_firm and not occasion))
    if limit.stance is Stance.NEVER and limit.force is Force.FIRM:
        is_case = wanted.timing == "if" and not is_firm
        part = (extra - wanted.sweeping if is_firm else extra) - broad
        is_elsewhere = bool(extra) and limit.action.at_home
        if not (is_case or is_elsewhere or part & wanted.parts or _sets_apart(part)):
            return True
    return extra <= wanted.sweeping & broad and _is_routine(wanted, occasion)


def _uses(order: Order, limit: Order) -> bool:
    """ "Keep state in global variables" uses what "no global variables" forbids."""
    wanted, held = order.action, limit.action
    is_thing = not (held.manner or held.places or held.moment or held.core & lexicon().verbs)
    is_ban = limit.stance is Stance.NEVER and limit.force is Force.FIRM and is_thing
    is_general = wanted.places == wanted.means and not wanted.moment
    return is_ban and is_general and held.core == wanted.means and len(held.core) > 1


def _overrules(order: Order, limit: Order) -> bool:
    """An order that allows no exceptions is at odds with a narrower ban too."""
    wanted, held = order.action, limit.action
    is_total = order.absolute and wanted.places <= wanted.sweeping and not wanted.moment
    is_ban = limit.stance is not Stance.ASK and held.timing != "before"
    return is_total and is_ban and wanted.core == held.core


def _is_sure(one: Statement, other: Statement) -> bool:
    """Out of a long paragraph, trust only an action that is spelt out and the same in both."""
    if one.is_brief and other.is_brief:
        return True
    first, second = (s.directive for s in (one, other) if isinstance(s.directive, Order))
    if second.stance is Stance.MUST and second.force is not Force.FIRM and not other.is_brief:
        return False
    terms = _essence(first.action.terms)
    on_autonomy = second.stance is Stance.ALONE and terms <= lexicon().standalone
    return terms == _essence(second.action.terms) and (len(terms) > 1 or on_autonomy)


def _is_routine(wanted: Action, occasion: Terms) -> bool:
    every_time = wanted.timing != "if" and occasion <= wanted.sweeping
    return every_time or occasion <= lexicon().routine


def _sets_apart(terms: Terms) -> bool:
    """Tell whether the terms name a part of the project that may have rules of its own."""
    words = lexicon()
    parts = words.headings["situations"] | words.headings["containers"]
    return any(term in parts or term in words.areas or "/" in term for term in terms)


def _is_instance(order: Order, limit: Order) -> bool:
    wanted, held = order.action, limit.action
    narrowing = held.terms - wanted.terms - wanted.moment
    if order.stance in (Stance.MAY, Stance.ALONE):
        narrowing -= {"manual"}
    if not wanted.terms & _AGES:
        narrowing -= held.core & _AGES
    if (
        narrowing
        or _essence(wanted.core - (wanted.sweeping - lexicon().verbs) - wanted.incidental)
        - held.terms
        - held.moment
    ):
        return False
    if not held.core & wanted.core and _essence(wanted.terms - wanted.incidental) != held.terms:
        return False
    if wanted.manner and held.manner and wanted.manner != held.manner:
        return False
    return _same_direction(wanted, held) and _same_moment(wanted, held)


def _same_direction(wanted: Action, held: Action) -> bool:
    crossed = wanted.toward & held.source or wanted.source & held.toward
    return not crossed and not (wanted.toward and held.toward and not wanted.toward & held.toward)


def _same_moment(wanted: Action, held: Action) -> bool:
    if not held.moment:
        return True
    opposite = {wanted.timing, held.timing} == {"before", "after"}
    return not opposite and held.moment <= wanted.moment | wanted.terms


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
    return one.scope.areas != other.scope.areas and not one.scope.areas & other.scope.areas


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
    if _are_cases(one, other):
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


def _are_cases(one: Statement, other: Statement) -> bool:
    """Labelled neighbours, and rows of one table, tell cases apart."""
    if one.document is not other.document or one.block.headings != other.block.headings:
        return False
    return any(
        side.block.kind == "row" or side.block.lead or _LABEL.search(side.block.text.plain)
        for side in (one, other)
    )


def _holds_within(wide: Statement, narrow: Statement) -> bool:
    """A rule for a few files overrides a general one, unless both are firm orders for named files."""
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
