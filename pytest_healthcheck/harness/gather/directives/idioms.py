"""Rewrites turns of phrase into the plain form that the rest of the grammar reads."""

from itertools import pairwise, takewhile

from pytest_healthcheck.harness.gather.directives.actions import phrases_of
from pytest_healthcheck.harness.gather.directives.clauses import is_verb, opening
from pytest_healthcheck.harness.gather.directives.stance import STANCE_ROLES
from pytest_healthcheck.harness.gather.directives.words import (
    Role,
    Token,
    Tokens,
    find,
    has,
    lexicon,
    meanings,
    term,
)

_NEVER, _IN = Token(Role.NEGATION, "never"), Token(Role.PLACE, "in")
_RULINGS = (Role.NEGATION, Role.BAN, Role.LEAVE, Role.DUTY, Role.NEEDLESS)
_EDGES = ("start", "begin", "end", "finish", "prefix")
_KEEPING = ("edit", "treat", "leave", "keep")


def plain_form(clause: list[Token], earlier: Tokens) -> list[Token]:
    """``earlier`` is the clause before, to which a pronoun may refer."""
    clause = _custom(_resolved(_without_topic(clause), earlier))
    clause = [token for at, token in enumerate(clause) if not (at and _adds_nothing(clause, at))]
    clause = _edged_with(clause)
    if not has(clause, *STANCE_ROLES, Role.WITHOUT, Role.SOURCE):
        return clause
    clause = [term(t.text) if _is_plain_word(clause, at) else t for at, t in enumerate(clause)]
    for rewrite in (
        _asking_as_action,
        _approving_as_action,
        _changes_to,
        _not_needed,
        _kept_out,
        _untouchable,
        _bare_verb,
        _doing_without,
    ):
        clause = rewrite(clause)
    return clause


def _adds_nothing(clause: Tokens, at: int) -> bool:
    """Tell the last word of "the `--force` flag", and of "or any other"."""
    token, before = clause[at], clause[at - 1]
    if token.text == "other":
        return before.text == "any" and has(clause[at - 2 : at - 1], Role.CONJUNCTION)
    is_last = not any(t.meaning and not t.text.endswith("ed") for t in clause[at + 1 : at + 2])
    return token.meaning in lexicon().kinds and "`" in before.text and not token.name and is_last


def _edged_with(clause: list[Token]) -> list[Token]:
    """Read "start each message with an emoji" as "an emoji in each message"."""
    verb = find(clause, Role.TERM)
    link = next((at for at, token in enumerate(clause) if token.text == "with"), 0)
    if link <= verb + 1 or clause[verb].text not in _EDGES or has(clause, Role.CONSENT):
        return clause
    if not (has(clause[:link], Role.EVERY) or meanings(clause[:link]) & lexicon().broad):
        return clause
    edge = list(takewhile(lambda token: token.text not in ("that", "of", ","), clause[link + 1 :]))
    rest = clause[link + 1 + len(edge) :]
    if has(rest, Role.EXCEPTION, Role.CONDITION, Role.HEDGE, Role.ONLY):
        return clause
    return [*clause[:verb], term("include"), *edge, _IN, *clause[verb + 1 : link]]


def _is_plain_word(clause: Tokens, at: int) -> bool:
    """Tell a word that takes no stance here, as in "report to the user" or "list anti-patterns"."""
    token, before = clause[at], clause[:at]
    if token.role is Role.RESERVED:
        return token.text.startswith("to ") and "leave" not in meanings(before)
    if token.text.startswith("anti") and token.role is Role.BAN:
        return not has(clause, Role.COPULA) and has(before, Role.TERM)
    if token.role is Role.BAN:
        return has(before[-1:], Role.TERM) and is_verb(before[0]) and before[0].text[-3:] != "ing"
    if token.text in ("skipped", "omitted", "bypassed"):
        return not has(before, Role.COPULA)
    if token.text == "confirm" and has(clause[at + 1 : at + 2], Role.DETERMINER):
        return not any(other.text in ("first", "with") for other in clause[at:])
    if token.text != "confirm" or has(clause, Role.BEFORE, Role.PERSON):
        return False
    # "Confirm that it works" asks nobody.
    return not {"first", "with"}.intersection(other.text for other in clause[at:]) and at + 1 < len(
        clause
    )


def _without_topic(clause: list[Token]) -> list[Token]:
    """Drop a label such as "Git:", unless it names a part of the project or what is chosen."""
    label = Token(Role.PLACE, ":")
    if label not in clause:
        return clause
    at = clause.index(label)
    said, topic = clause[:at], clause[at:]
    words = lexicon()
    narrows = meanings(topic) & (words.areas.keys() | words.headings["situations"])
    needed = has(said, Role.NUMBER, Role.PRONOUN) or any(token.option for token in said)
    return clause if narrows or needed or any(token.name for token in topic) else said


def _resolved(clause: list[Token], earlier: Tokens) -> list[Token]:
    """Put what the condition or the clause before was about in the place of "it" or "them"."""
    if clause[1:] and clause[-1].text in ("those", "these") and clause[-2].meaning:
        return [*clause[:-1], term("it")]
    at = next((n for n, token in enumerate(clause) if token.text in ("it", "them", "one")), 0)
    if at > 1 and clause[at - 1].role is Role.TOWARD and len(meanings(clause[:at])) == 1:
        # "Do not commit to it" names a place, if an unknown one.
        return [*clause[:at], term("it"), *clause[at + 1 :]]
    if not at or not clause[at - 1].meaning or len(meanings(clause[:at])) > 1:
        return clause
    if any(token.role is Role.CONDITION or token.text == ":" for token in clause[at:]):
        about = [token for token in clause[at:] if token.meaning]
        return [*clause[:at], *about, *(t for t in clause[at:] if t.role in STANCE_ROLES)]
    cut = next((n for n, token in enumerate(earlier) if token.role is Role.COPULA), len(earlier))
    about = phrases_of(earlier[:cut])[0].tokens
    about = about[1:] if about and is_verb(about[0]) else about
    if not about and clause[at - 1].meaning not in lexicon().standalone:
        about = [term("it")]
    return [*clause[:at], *about, *clause[at + 1 :]]


def _custom(clause: list[Token]) -> list[Token]:
    """Read "every fix comes with a test" as a duty, and "using mocks is fine" without its verb."""
    if clause and clause[0].text == "using":
        return clause[1:]
    if not has(clause[:1], Role.EVERY) or has(clause, *STANCE_ROLES, Role.COPULA):
        return clause
    for at, token in enumerate(clause[2:6], 2):
        if token.meaning in lexicon().light and clause[at - 1].meaning:
            return [*clause[:at], Token(Role.DUTY, "must"), *clause[at:]]
    return clause


def _asking_as_action(clause: list[Token]) -> list[Token]:
    """In "if unsure, ask", asking is the action and no stance."""
    if not has(clause, Role.CONSENT) or not meanings(clause) & {"question", "ambiguous"}:
        return clause
    if "ambiguous" in meanings(clause) and not has(clause, Role.EXCEPTION, Role.ONLY, Role.RATHER):
        at = [token.role for token in clause].index(Role.CONSENT)
        near = [t for t in clause[max(at - 1, 0) : at] if t.role in (*STANCE_ROLES, Role.WITHOUT)]
        said = [_NEVER if token.role is Role.WITHOUT else token for token in near]
        return [*(said or [Token(Role.DUTY, "always")]), term("question")]
    end = next((n for n, t in enumerate(clause) if t.role is Role.BEFORE), len(clause))
    return [term("question") if t.role is Role.CONSENT else t for t in clause[:end]]


def _approving_as_action(clause: list[Token]) -> list[Token]:
    """In "never approve a pull request", approving is the action."""
    at = next((n for n, token in enumerate(clause) if token.text == "approve"), None)
    if at is None or has(clause, Role.PERSON, Role.BEFORE) or has(clause[:at], Role.TERM):
        return clause
    is_transitive = has(clause[at + 1 : at + 2], Role.TERM, Role.DETERMINER)
    return [*clause[:at], term(clause[at].text), *clause[at + 1 :]] if is_transitive else clause


def _bare_verb(clause: list[Token]) -> list[Token]:
    """Drop the link in "it is fine to amend" and in "avoid using mocks"."""
    for at, token in enumerate(clause[1:], 1):
        is_link = token.text in ("to", "using") and clause[at - 1].role in _RULINGS
        if is_link and not has(clause[:at], Role.TERM):
            return [*clause[:at], *clause[at + 1 :]]
    return clause


def _doing_without(clause: list[Token]) -> list[Token]:
    """Read "write code without semicolons" as "never semicolons in code"."""
    at = find(clause, Role.WITHOUT)
    if at == len(clause) or has(clause, *STANCE_ROLES) or "write" not in meanings(clause[:at]):
        return clause
    written = [token for token in clause[:at] if token.meaning and token.meaning != "write"]
    return [_NEVER, *clause[at + 1 :], _IN, *written]


def _changes_to(clause: list[Token]) -> list[Token]:
    """Read "changes to X need approval" as "edit X needs approval"."""
    for at, (noun, link) in enumerate(pairwise(clause[:3])):
        if noun.meaning == "edit" and link.text == "to" and not has(clause[:at], Role.TERM):
            return [*clause[:at], term("edit"), *clause[at + 2 :]]
    return clause


def _not_needed(clause: list[Token]) -> list[Token]:
    """Read "no review needed" as "no need for a review"."""
    said = [token.text for token in clause]
    if "no" not in said or not (needed := {"needed", "required", "necessary"}.intersection(said)):
        return clause
    rest = (t for t in clause if t.text not in needed and t.role is not Role.COPULA)
    return [Token(Role.NEEDLESS, "no need for") if t.text == "no" else t for t in rest]


def _kept_out(clause: list[Token]) -> list[Token]:
    """Read "keep secrets out of logs" as "never secrets in logs"."""
    first = opening([token for token in clause if token.role is not Role.DUTY])
    if first and first.text in ("keep", "leave") and any(t.text == "out of" for t in clause):
        return [_NEVER, *(_IN if t.text == "out of" else t for t in clause if t is not first)]
    return clause


def _untouchable(clause: list[Token]) -> list[Token]:
    """Read "X is read-only" as "never edit X". What is off limits may also be an action."""
    at = next((n for n, token in enumerate(clause) if token.role is Role.UNTOUCHABLE), None)
    if at is None or has(clause, Role.NEGATION, Role.LEAVE) or has(clause[at + 1 :][:1], Role.TERM):
        return clause
    first = opening(clause)
    if not has(clause[:at], Role.COPULA, Role.COMMA) and not meanings(clause[:at]) & {*_KEEPING}:
        return clause
    rest = [t for t in clause if t.role not in (Role.UNTOUCHABLE, Role.COPULA) and t.text != "as"]
    if clause[at].text == "off limits" and first and meanings(rest) & lexicon().verbs:
        return [_NEVER, *rest]
    return [_NEVER, term("edit"), *(token for token in rest if token.meaning not in _KEEPING)]
