"""Extracts a clause's verb, object, qualifiers and occasion."""

from collections.abc import Iterator
from itertools import islice, product

from msgspec import Struct, field
from msgspec.structs import replace

from pytest_healthcheck.harness.evidence.contradictions.clauses import starts_order
from pytest_healthcheck.harness.evidence.contradictions.directives import (
    NO_TERMS,
    Action,
    Terms,
    Timing,
)
from pytest_healthcheck.harness.evidence.contradictions.lexicon import is_verb, lexicon
from pytest_healthcheck.harness.evidence.contradictions.tokens import (
    Role,
    Token,
    Tokens,
    has,
    is_gerund,
    meanings,
    term,
)

MAX_READINGS = 12
MAX_LIST_ITEMS = 5
_PART_LINKS = (
    "for",
    "in",
    "inside",
    "within",
    "under",
    "on",
    "at",
    "subject",
    ":",
    "that",
    "where",
)
_MEANS_LINKS = ("with", "using", "via", "through", "in", "as")
_TIMINGS: dict[Role, Timing] = {Role.BEFORE: "before", Role.AFTER: "after", Role.CONDITION: "when"}
_QUALIFYING = (Role.PLACE, Role.TOWARD, Role.SOURCE, Role.WITHOUT)
_MODALS = (Role.DUTY, Role.NEGATION, Role.WAIVER)
_STYLE_CHOICES = ("exports", "components", "import-paths", "quotes", "letter-case", "test-order")
"""Choices whose options have several spellings, which must compare as equal."""


class Phrase(Struct, frozen=True):
    """The words after one preposition, or after none. Each list item is a separate reading."""

    link: Token | None = None
    items: list[list[Token]] = field(default_factory=lambda: [[]])
    quantifiers: list[Token] = field(default_factory=list)
    verbs: list[Token] = field(default_factory=list)
    """The verbs that start its later items."""

    @property
    def tokens(self) -> list[Token]:
        return [token for item in self.items for token in item]

    @property
    def role(self) -> Role | None:
        return self.link.role if self.link else None

    @property
    def link_text(self) -> str:
        return self.link.text if self.link else ""


def phrases_of(clause: Tokens) -> list[Phrase]:
    """Split a clause. The first phrase is the action; an acting subject becomes a qualifier."""
    found = [Phrase()]
    for at, token in enumerate(clause):
        last = found[-1]
        if token.meaning:
            if last.items[1:] and not last.items[-1] and starts_order(clause[:at], clause[at:]):
                last.verbs.append(token)
            is_passive = token.meaning in lexicon().light and has(clause[:at][-1:], Role.COPULA)
            last.items[-1].append(replace(token, role=Role.COPULA) if is_passive else token)
        elif token.role is Role.EVERY:
            last.quantifiers.append(token)
            if token.text != "any" and not last.link and last.tokens and has(clause, Role.NEGATION):
                # "Never run all tests" allows running some.
                last.items[-1].append(term("full"))
        elif token.role in _QUALIFYING or token.role in _TIMINGS:
            if last.role not in _TIMINGS or token.role in _TIMINGS or clause[at - 1].text == ",":
                is_every_time = token.text in ("whenever", "every time", "each time")
                found.append(Phrase(token, quantifiers=[token] * is_every_time))
        elif token.role in (Role.CONJUNCTION, Role.COMMA) and last.items[-1]:
            last.items.append([])
        elif token.role in (*_MODALS, Role.COPULA) or token.text in ("may", "can"):
            if token.role is not Role.COPULA and _has_acting_subject(found, clause[at + 1 :]):
                subject = Phrase(Token(Role.PLACE, "subject"), found[0].items, found[0].quantifiers)
                found = [subject, *found[1:], Phrase()]
            elif last.link and last.tokens:
                found.append(Phrase(last.link if last.role in _TIMINGS else None))
    return _action_first([phrase for phrase in found if phrase.tokens])


def _action_first(found: list[Phrase]) -> list[Phrase]:
    action, *predicates = [phrase for phrase in found if not phrase.link] or [Phrase()]
    for item, predicate in product(action.items, predicates):
        item.extend(predicate.tokens)
    return [action, *(phrase for phrase in found if phrase.link)]


def _has_acting_subject(found: list[Phrase], rest: Tokens) -> bool:
    """Distinguish "tests must use fixtures" from "fixtures must be used"."""
    if found[0].link or not found[0].tokens or found[-1].role in _TIMINGS:
        return False
    ends = (Role.COPULA, Role.COMMA, *_QUALIFYING, *_TIMINGS)
    following = next((token for token in rest if token.meaning or token.role in ends), None)
    return bool(following and following.meaning)


def actions(found: list[Phrase]) -> Iterator[Action]:
    """Return one action for each reading of the lists in the phrases."""
    words = lexicon()
    lists = ([p.tokens] if p.role is Role.CONDITION else filter(None, p.items) for p in found[1:])
    for reading in islice(product(_expanded(found[0]), *lists), MAX_READINGS):
        action = _action(list(zip(found, reading, strict=True)))
        named = action.core - (words.vague - action.names)
        # Unlike "never commit", "never delete" depends on its context for an object.
        lacks_object = action.terms <= words.transitive and len(action.terms) < 2
        lacks_object &= len(reading[0]) < 2 and not action.names
        if any(not word.isdigit() for word in named) and not (lacks_object or "it" in action.core):
            yield action


def _expanded(phrase: Phrase) -> list[list[Token]]:
    """Expand "edit or delete logs" and "edit logs or caches" into two phrases each."""
    items = [item for item in phrase.items if item]
    if not 1 < len(items) <= MAX_LIST_ITEMS:
        return [phrase.tokens]
    first, *later = items
    if len(first) == 1:
        return [item if item[1:] else [*item, *items[-1][1:]] for item in items]
    return [first, *(item if item[0] in phrase.verbs else [first[0], *item] for item in later)]


def terms_of(tokens: Tokens) -> Terms:
    """Return the meanings that distinguish one action from another."""
    return frozenset(
        ":".join(t.option) if t.option and t.option[0] in _STYLE_CHOICES else t.meaning
        for at, t in enumerate(tokens)
        if t.meaning and _is_distinctive(tokens, at)
    )


def wording_of(tokens: Tokens) -> Terms:
    """Return all content words but the light verbs. File names and commands are kept verbatim."""
    words = lexicon()
    return frozenset(
        t.text.replace("`", "")
        if t.is_name and ("." in t.text or t.meaning == "test")
        else t.meaning
        for t in tokens
        if t.role in (Role.TERM, Role.EXAMPLE) and t.meaning not in words.light
    )


def _is_distinctive(tokens: Tokens, at: int) -> bool:
    words, token = lexicon(), tokens[at]
    is_object = at > 0 and is_verb(tokens[0])
    if token.meaning in words.generic:
        return token.is_name and at > 0 and tokens[at - 1].is_name
    if token.meaning in words.light and not token.is_name:
        # A light verb counts where it is a noun or an adjective: "the store", "generated files".
        is_adjective = token.text.endswith("ed") and at + 1 < len(tokens)
        return token.role is not Role.COPULA and (is_adjective or is_object)
    # "Commit your changes" says no more than "commit".
    return not (token.text in ("change", "changes") and is_object)


def _action(reading: list[tuple[Phrase, list[Token]]]) -> Action:
    words, main = lexicon(), reading[0][1]
    terms = [(phrase, terms_of(tokens)) for phrase, tokens in reading]
    everything = NO_TERMS.union(*(part for _, part in terms))
    redundant = {word for word in everything if words.implied.get(word, NO_TERMS) & everything}

    def after(*links: Role | str) -> Terms:
        parts = (
            part for phrase, part in terms if phrase.role in links or phrase.link_text in links
        )
        return NO_TERMS.union(*parts) - redundant

    core, qualifiers, said = after(""), after(*_QUALIFYING), meanings(main)
    if core <= words.narrowing | words.transitive:
        # Here a generic noun is the whole object: deleting a branch is not deleting a file.
        core |= said & words.generic & words.standalone
    if (
        not core
        and said & (words.light.keys() | redundant)
        and qualifiers != after("subject", "for")
    ):
        # "Work on main" is about main, but "use for new features" does not say what to use.
        core, qualifiers = qualifiers, NO_TERMS
    timed = next((phrase.link for phrase, _ in terms if phrase.role in _TIMINGS), None)
    verb = _verb(main)
    nouns = (t.meaning for t in reversed(main) if t is not verb and not t.text.endswith("ly"))
    purposes = (t for phrase, t in reading if phrase.link_text == "for" and any(map(is_gerund, t)))
    choices = (words.choices[t.option[0]] for _, tokens in reading for t in tokens if t.option)
    return Action(
        core=core,
        qualifiers=qualifiers,
        toward=after(Role.TOWARD),
        source=after(Role.SOURCE),
        parts=after(*_PART_LINKS),
        means=after(*_MEANS_LINKS),
        occasion=after(*_TIMINGS) - core - qualifiers,
        timing="" if not timed else "if" if timed.text == "if" else _TIMINGS[timed.role],
        verb=verb.meaning if verb else "",
        verb_class=next((c for t in main if (c := words.light.get(t.meaning, "any")) != "any"), ""),
        head=next((noun for noun in nouns if noun in core), ""),
        universal=NO_TERMS.union(*(part for phrase, part in terms if phrase.quantifiers)),
        incidental=NO_TERMS.union(
            *map(terms_of, purposes), *(c.about for c in choices if not c.can_coexist)
        ),
        names=terms_of([token for token in main if _is_name(token)]),
    )


def _is_name(token: Token) -> bool:
    """Capitalization alone does not turn a common word into a name, as in "No Secrets"."""
    is_common = token.text.isalpha() and token.meaning in lexicon().common
    return bool(token.option) or (token.is_name and not is_common)


def _verb(tokens: Tokens) -> Token | None:
    """Return the verb of "encrypt secrets" or of "secrets must be encrypted"."""
    if tokens and is_verb(tokens[0]):
        return tokens[0]
    is_passive = tokens[1:] and tokens[-1].meaning in lexicon().verbs
    return tokens[-1] if is_passive and tokens[-1].text.endswith("ed") else None
