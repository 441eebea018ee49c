"""What headings and lead-ins add to the text below them: a scope, a stance or a topic."""

import re
from functools import lru_cache

from msgspec.structs import replace

from pytest_healthcheck.harness.evidence.contradictions.lexicon import is_verb, lexicon
from pytest_healthcheck.harness.evidence.contradictions.scope import Scope
from pytest_healthcheck.harness.evidence.contradictions.stance import is_stance_only
from pytest_healthcheck.harness.evidence.contradictions.tokens import (
    COMMA,
    IF,
    STANCE_ROLES,
    Role,
    Token,
    Tokens,
    find,
    has,
    meanings,
    opening,
    opens_with,
    split,
)

MAX_PASSAGE_CHARACTERS = 2000
PUNCTUATION = (Role.COLON, Role.BREAK, Role.OPEN, Role.CLOSE, Role.STOP)
_QUOTATION = re.compile(r'"[^"]*\s[^"]*"|“[^”]*\s[^”]*”')
_NUMBERING = re.compile(r"^(?:\[[ xX]\]|[\d.]+[.)]?)\s+(?=[A-Z])")


@lru_cache(maxsize=1024)
def tokens_of(text: str) -> Tokens:
    """Tokenize a passage. A quotation is not an instruction, so it becomes one opaque name."""
    text = _NUMBERING.sub("", text[:MAX_PASSAGE_CHARACTERS])
    text = _QUOTATION.sub(lambda quote: "`" + re.sub(r"\W+", "_", quote[0][1:-1]) + "`", text)
    return lexicon().tokens(text)


def topic_of(title: str) -> Tokens:
    """Return the words of a title that say what its text is about."""
    untopical = lexicon().untopical
    return [t for t in tokens_of(title) if t.role is Role.TERM and t.meaning not in untopical]


@lru_cache(maxsize=256)
def context_of(scope: Scope, titles: tuple[str, ...]) -> tuple[Scope, Tokens] | None:
    """Return the scope under these titles, and the words that each list item there continues.

    Return None if the text there is not a rule, as under "Examples" or "Look for:".
    """
    prefix: Tokens = ()
    for title in titles:
        tokens = last_sentence(title)
        is_lead_in = title.endswith(":")
        if has(tokens, Role.EXAMPLE, Role.EXCEPTION):
            return None
        if meanings(tokens) & lexicon().headings["illustrations"]:
            return None
        if stance := stance_in(title):
            prefix = stance
        elif lacks_object(tokens) and title == titles[-1]:
            prefix = tokens
        elif is_lead_in and opens_with(tokens, Role.CONDITION):
            prefix = [*prefix, *tokens, COMMA]
        elif is_lead_in and has(tokens, *STANCE_ROLES, Role.CONDITION):
            prefix = tokens
        elif has(tokens, Role.BAN, Role.PERSON) or (is_lead_in and has(tokens[-1:], Role.PLACE)):
            # "What gets a PR rejected" and "What the user does" do not list orders to the agent.
            return None
        elif _offers_remedy(tokens):
            prefix = ()
        else:
            scope = scope.under(tokens)
    return scope, prefix


def _offers_remedy(tokens: Tokens) -> bool:
    return any(token.text == "instead" for token in tokens)


def last_sentence(title: str) -> Tokens:
    return split(tokens_of(title.rstrip(":.?! ")), Role.STOP)[-1]


@lru_cache(maxsize=256)
def stance_in(title: str) -> Tokens:
    """Return the stance words of a title such as "Ask first" or "Tier 2: never"."""
    if (word := title.strip(":✅ ").lower()) in ("do", "confirm"):
        return [Token(Role.DUTY, word)] if word == "do" else ()
    tokens = [token for token in last_sentence(title) if token.text != "what"]
    parts = split(tokens, Role.COLON, Role.BREAK, Role.OPEN)
    for part in (tokens, parts[-1], parts[0]):
        # "No exceptions" takes no stance on the items, and "Dos and don'ts" takes two.
        is_bare_no = part and part[0].text == "no" and not has(part, Role.CONSENT)
        is_mixed = has(part, Role.CONJUNCTION) and has(part, Role.NEGATION)
        if is_stance_only(part) and not (is_bare_no or is_mixed):
            said = [t for t in part if not t.meaning and t.role not in (*PUNCTUATION, Role.FILLER)]
            said = [Token(Role.BAN, t.text) if t.role is Role.READ_ONLY else t for t in said]
            said = [replace(t, text="may") if t.text == "can" else t for t in said]
            words = [token for token in said if token.text[0].isalpha()] or said
            while has(words[-1:], Role.TOWARD, Role.PLACE):
                words.pop()
            return words
    return ()


def continued(prefix: Tokens, tokens: Tokens) -> Tokens:
    """Put a title's words before a list item, unless the item takes its own stance."""
    if not prefix or prefix[-1] == COMMA:
        return [*prefix, *tokens]
    first, is_banned = opening(tokens), has(prefix, Role.NEGATION, Role.BAN)
    # Under "Never", everything after the item's first sentence is a remark or a remedy.
    end = find(tokens, Role.STOP, Role.BREAK)
    if not first or (is_banned and (first.text == "no" or _offers_remedy(tokens[:end]))):
        return ()
    if first.role in (Role.NEGATION, Role.DUTY, Role.PERMISSION, Role.CONSENT):
        return tokens
    if has(prefix, Role.TERM):
        if meanings(tokens[:end]) <= lexicon().generic:
            return ()
        if is_verb(first) and not (has(prefix, Role.CONSENT) or lacks_object(prefix)):
            # "Errors must be handled:" is a full sentence, on which its items may depend.
            return [IF, *(token for token in prefix if token.meaning), COMMA, *tokens]
    elif has(prefix, Role.CONSENT) and not has(prefix, Role.BEFORE):
        prefix = [*prefix, Token(Role.BEFORE, "before")]
    item = [*tokens[:end], *(t for t in tokens[end:] if t.role is Role.EXCEPTION)]
    at = 2 if lacks_object(prefix) else len(prefix)
    return [*prefix[:at], *item, *prefix[at:]]


def lacks_object(title: Tokens) -> bool:
    """Detect a title such as "Never commit", whose objects are the list items below it."""
    main = title[: find(title, Role.PLACE, Role.WITHOUT)]
    is_order = len(main) == 2 and main[0].role in (Role.NEGATION, Role.DUTY)
    return is_order and is_verb(replace(main[1], is_name=False))
