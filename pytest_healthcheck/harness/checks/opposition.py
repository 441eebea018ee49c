"""Decides whether one order asks for what another holds back. In doubt, it does not."""

from pytest_healthcheck.harness.gather.directives.model import (
    NO_TERMS,
    Action,
    Force,
    Order,
    Stance,
    Terms,
)
from pytest_healthcheck.harness.gather.directives.words import lexicon

OPPOSED = {
    Stance.NEVER: (Stance.MUST, Stance.MAY, Stance.ALONE, Stance.ASK),
    Stance.ASK: (Stance.MUST, Stance.MAY, Stance.ALONE),
    Stance.NEEDLESS: (Stance.MUST,),
}
_AGES = frozenset({"new", "existing"})


def essence(terms: Terms) -> Terms:
    """Leave out the words that narrow a ban and add nothing to an order, adverbs among them."""
    words = lexicon()
    kept = terms - words.narrowing - words.qualities
    return frozenset(term for term in kept if term[-2:] != "ly" or term in words.verbs)


def opposed(limit: Order, order: Order, is_step: bool, topics: Terms) -> bool:
    """Tell whether ``order`` asks for, or allows, what ``limit`` holds back.

    ``topics`` are what the limit's paragraph speaks of: an order for those is no exception.
    """
    if order.stance not in OPPOSED[limit.stance]:
        return False
    if order.stance is Stance.MUST and is_step and order.force is not Force.FIRM:
        return False
    if _takes_banned_tool(order, limit):
        return True
    if not _is_instance(order, limit):
        return order.stance is Stance.MUST and (_uses(order, limit) or _overrules(order, limit))
    wanted, held = order.action, limit.action
    extra = wanted.terms - held.terms - held.moment - wanted.incidental
    occasion = wanted.moment - held.moment - held.terms
    if order.stance is not Stance.MUST:
        # "With `make`" says how, and marks off no part.
        extra -= wanted.means - wanted.parts
    if order.stance is Stance.ASK:
        return limit.force is order.force is Force.FIRM and not extra and not occasion
    if order.stance is Stance.MUST:
        covered = wanted.parts & topics if limit.force is Force.FIRM else NO_TERMS
        return _duty_clashes(limit, order, essence(extra) - covered, occasion)
    return _leave_clashes(limit, order, essence(extra) | extra & lexicon().qualities, occasion)


def _leave_clashes(limit: Order, order: Order, extra: Terms, occasion: Terms) -> bool:
    """Leave for a part, or for a case, is an exception, unless the limit allows none."""
    wanted = order.action
    if limit.stance is Stance.ASK and (limit.emphatic or limit.action.sweeping):
        # Asking "always", or for "any", leaves no kind of the thing out.
        extra -= wanted.core
    is_habit = order.stance is Stance.ALONE or limit.stance is Stance.ASK
    regular = is_habit and wanted.timing != "if" and not _sets_apart(occasion)
    in_full = extra <= wanted.sweeping & lexicon().broad and (
        regular or _is_routine(wanted, occasion)
    )
    return limit.force is not Force.SOFT and (in_full or limit.absolute)


def _duty_clashes(limit: Order, order: Order, extra: Terms, occasion: Terms) -> bool:
    wanted, broad = order.action, lexicon().broad
    is_firm = order.force is Force.FIRM
    if limit.stance is Stance.ASK:
        # "Commit with a clear message" says how, and only "commit after each task" says when.
        says_when = bool(wanted.timing) and _is_routine(wanted, occasion)
        return not extra and (says_when or (is_firm and not occasion))
    if limit.stance is Stance.NEVER and limit.force is Force.FIRM and order.force is not Force.SOFT:
        # A ban for one place and an order for another case divide the ground between them.
        is_divided = wanted.timing == "when" and bool(limit.action.places and extra and occasion)
        is_case = (wanted.timing == "if" or is_divided) and not is_firm
        part = (extra - wanted.sweeping if is_firm else extra) - broad
        is_elsewhere = bool(extra) and limit.action.at_home
        is_part = _sets_apart(part) or (part & wanted.parts and not limit.emphatic)
        if limit.absolute or not (is_case or is_elsewhere or is_part):
            return True
    return extra <= wanted.sweeping & broad and _is_routine(wanted, occasion)


def _takes_banned_tool(order: Order, limit: Order) -> bool:
    """A flat "never use `sudo`" leaves nothing that may be done with it."""
    wanted, held = order.action, limit.action
    is_flat = held.core == held.names and not (held.places or held.moment)
    is_ban = limit.stance is Stance.NEVER and limit.force is Force.FIRM and is_flat
    is_deed = order.stance in (Stance.MUST, Stance.ALONE) and order.force is not Force.SOFT
    is_case = wanted.timing in ("if", "when") or _sets_apart(wanted.parts - wanted.sweeping)
    is_means = held.manner in ("", "run") and held.core <= wanted.means - wanted.parts
    return is_ban and is_deed and is_means and not is_case


def _uses(order: Order, limit: Order) -> bool:
    """An order to keep state in global variables uses what "no global variables" forbids."""
    wanted, held = order.action, limit.action
    is_thing = not (held.manner or held.places or held.core & lexicon().verbs)
    is_firm = limit.force is Force.FIRM or limit.absolute
    if not (limit.stance is Stance.NEVER and is_firm and is_thing) or wanted.moment:
        return False
    is_general = wanted.places == wanted.means
    if held.moment:
        # "Never use X when committing" and "commit with X".
        is_then = held.timing == "when" and held.moment == wanted.core
        return is_general and is_then and held.core == wanted.means - wanted.core
    is_exact = len(held.core) > 1 or held.core == held.names
    is_everywhere = is_general or wanted.places - wanted.means <= wanted.sweeping
    is_plain = (is_exact or bool(wanted.sweeping)) and is_everywhere
    return held.core == wanted.means and (limit.absolute or is_plain)


def _overrules(order: Order, limit: Order) -> bool:
    """An order that allows no exceptions is at odds with a narrower ban too."""
    wanted, held = order.action, limit.action
    is_total = order.absolute and wanted.places <= wanted.sweeping and not wanted.moment
    is_ban = limit.stance is not Stance.ASK and held.timing != "before"
    return is_total and is_ban and wanted.core == held.core


def _is_routine(wanted: Action, occasion: Terms) -> bool:
    every_time = wanted.timing != "if" and occasion <= wanted.sweeping
    return every_time or occasion <= lexicon().routine


def _sets_apart(terms: Terms) -> bool:
    """Tell whether the terms name a part of the project that may have rules of its own."""
    words = lexicon()
    parts = words.headings["situations"] | words.headings["containers"] | words.headings["folders"]
    return any(term in parts or term in words.areas or "/" in term for term in terms)


def _is_instance(order: Order, limit: Order) -> bool:
    wanted, held = order.action, limit.action
    narrowing = held.terms - wanted.terms
    if wanted.moment <= held.terms | held.moment:
        narrowing -= wanted.moment
    if order.stance in (Stance.MAY, Stance.ALONE):
        narrowing -= {"manual"}
    if wanted.means <= held.terms | lexicon().broad:
        narrowing -= {"directly"}
    if not wanted.terms & _AGES:
        narrowing -= held.core & _AGES
    if narrowing or not (_same_object(wanted, held) or _bans_any(order, held)):
        return False
    if not held.core & wanted.core and essence(wanted.terms - wanted.incidental) != held.terms:
        return False
    if wanted.manner and held.manner and wanted.manner != held.manner:
        return False
    return _same_direction(wanted, held) and _same_moment(wanted, held)


def _same_object(wanted: Action, held: Action) -> bool:
    named = wanted.core - (wanted.sweeping & lexicon().broad) - wanted.incidental
    return essence(named) <= held.terms | held.moment


def _bans_any(order: Order, held: Action) -> bool:
    """A ban on posting anything covers each thing that an order says to post."""
    is_verb = held.core <= lexicon().verbs and not held.manner
    is_deed = order.stance in (Stance.MUST, Stance.ALONE)
    return is_deed and is_verb and held.core <= held.sweeping & order.action.core


def _same_direction(wanted: Action, held: Action) -> bool:
    crossed = wanted.toward & held.source or wanted.source & held.toward
    return not crossed and not (wanted.toward and held.toward and not wanted.toward & held.toward)


def _same_moment(wanted: Action, held: Action) -> bool:
    if not held.moment:
        return True
    opposite = {wanted.timing, held.timing} == {"before", "after"}
    return not opposite and held.moment <= wanted.moment | wanted.terms
