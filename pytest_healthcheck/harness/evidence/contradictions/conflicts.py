"""Gathers the pairs of rules that apply in the same place and cannot both be followed."""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from itertools import chain, combinations, islice, product

from msgspec import Struct

from pytest_healthcheck.core.evidence import gatherer
from pytest_healthcheck.core.finding import Location
from pytest_healthcheck.core.settings import Settings
from pytest_healthcheck.harness.evidence.contradictions.directives import (
    Amount,
    Directive,
    Order,
    Pick,
)
from pytest_healthcheck.harness.evidence.contradictions.lexicon import lexicon
from pytest_healthcheck.harness.evidence.contradictions.opposition import (
    OPPOSED,
    Match,
    essence,
    match_amounts,
    match_orders,
    match_picks,
)
from pytest_healthcheck.harness.evidence.contradictions.overlap import has_same_scope, may_overlap
from pytest_healthcheck.harness.evidence.contradictions.reader import Passage, read_passages
from pytest_healthcheck.harness.model.briefing import Briefing

Side = tuple[Passage, Directive]


class QuotedRule(Struct, frozen=True):
    at: Location
    text: str


class Conflict(Struct, frozen=True):
    kind: str
    """``stance``, ``choice`` or ``number``."""
    first: QuotedRule
    """The rule that comes first by path and line."""
    second: QuotedRule
    is_sure: bool
    """Whether both state the same action or choice for the same scope."""


class Conflicts(Struct, frozen=True):
    pairs: tuple[Conflict, ...]
    """One for each pair of places, the sure ones first."""
    passages: int
    """How many paragraphs, list items and rows were read."""
    limit_reached: int
    """The value of ``limits.max-rule-pairs`` if it cut the comparison short, and otherwise 0."""


@gatherer
def find_conflicts(briefing: Briefing, settings: Settings) -> Conflicts:
    passages = list(read_passages(briefing))
    sides = [(passage, directive) for passage in passages for directive in passage.directives]
    candidates = chain(_order_candidates(sides), _value_candidates(sides))
    limit = settings.limits.max_rule_pairs
    found = [conflict for pair in islice(candidates, limit) if (conflict := _compare(*pair))]
    by_places: dict[tuple[Location, Location], Conflict] = {}
    for conflict in sorted(found, key=lambda conflict: not conflict.is_sure):
        by_places.setdefault((conflict.first.at, conflict.second.at), conflict)
    return Conflicts(tuple(by_places.values()), len(passages), limit if any(candidates) else 0)


def _order_candidates(sides: list[Side]) -> Iterator[tuple[Side, Side]]:
    """Pair each restriction with the opposed orders that share its rarest term."""
    orders = [(passage, order) for passage, order in sides if isinstance(order, Order)]
    index: dict[Hashable, list[Side]] = defaultdict(list)
    for passage, order in orders:
        for term in order.action.terms:
            index[order.stance, term].append((passage, order))
    for passage, limit in orders:
        terms = sorted(essence(limit.action.core))
        for stance in OPPOSED.get(limit.stance, ()) if terms else ():
            for side in min((index[stance, term] for term in terms), key=len):
                yield (passage, limit), side


def _value_candidates(sides: list[Side]) -> Iterator[tuple[Side, Side]]:
    """Pair the different options of each choice, and the different values of each quantity."""
    index: dict[Hashable, dict[Hashable, list[Side]]] = defaultdict(lambda: defaultdict(list))
    for passage, directive in sides:
        if isinstance(directive, Pick):
            index[directive.choice][directive.option].append((passage, directive))
        elif isinstance(directive, Amount):
            quantity = directive.quantity.difference(lexicon().areas) or directive.quantity
            index[quantity][directive.value].append((passage, directive))
    for by_value in index.values():
        for one, other in combinations(by_value.values(), 2):
            yield from product(one, other)


def _compare(left: Side, right: Side) -> Conflict | None:
    (one, first), (other, second) = left, right
    match first, second:
        case Order(), Order():
            kind, terms = "stance", first.action.terms & second.action.terms
            match = match_orders(one, first, other, second)
        case Pick(), Pick():
            kind, terms = "choice", first.subject & second.subject
            match = match_picks(one, first, other, second)
        case Amount(), Amount():
            kind, terms = "number", first.quantity
            match = match_amounts(one, first, other, second)
    if match is Match.NONE or not may_overlap(one, other, terms):
        return None
    earlier, later = (
        QuotedRule(side.document.at(side.block.line), side.block.text.plain)
        for side in sorted((one, other), key=lambda side: (side.document.path, side.block.line))
    )
    return Conflict(kind, earlier, later, match is Match.SURE and has_same_scope(one, other))
