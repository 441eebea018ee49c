"""Reads the directives of instructions and rules, each in the light of what stands above it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby, zip_longest

from pytest_healthcheck.core.evidence import gatherer
from pytest_healthcheck.harness.gather.blocks import Block
from pytest_healthcheck.harness.gather.directives.clauses import OPENERS, is_verb, opening
from pytest_healthcheck.harness.gather.directives.model import Directive, Order
from pytest_healthcheck.harness.gather.directives.scope import Scope, scope_of
from pytest_healthcheck.harness.gather.directives.sentences import directives_in
from pytest_healthcheck.harness.gather.directives.stance import (
    STANCE_ROLES,
    is_stance_only,
    stance_of,
)
from pytest_healthcheck.harness.gather.directives.words import (
    Role,
    Token,
    Tokens,
    find,
    has,
    lexicon,
    meanings,
)
from pytest_healthcheck.harness.gather.document import Document
from pytest_healthcheck.harness.gather.inline import Inline
from pytest_healthcheck.harness.gather.model import Harness

_COLON, _COMMA = Token(Role.COLON, ":"), Token(Role.COMMA, ",")
_QUOTATION = re.compile(r'"[^"]*\s[^"]*"|“[^”]*\s[^”]*”')
_NUMBERING = re.compile(r"^(?:\[[ xX]\]|[\d.]+[.)]?)\s+(?=[A-Z])|\[[A-Z]{3}[\w:]*\]")
_TAG = re.compile(r"(`[^`]*`)|</?(?:details|summary|br|b|i|em|strong|p|sub|sup|kbd)>")
_NO_RULE = re.compile(r"\[[^\]]*\]$|`--?[a-z][^`]*`(?:(?:,| or| /) `[^`]+`)* ?[-–—→]")
"""A template's blank, or what an option of a command does."""
_STEP = re.compile(r"[\s>]*(?:\d+[.)]|[-*+] \[[ xX]\])\s")
_LEGEND = re.compile(r"`[^`]+`(?:(?:,| or| /) `[^`]+`)* ?[-–—:|→]|[^`]+[-–—:|→] `[^`]+`\.?$")
_BRIEF = 220
_LONGEST = 2000


@dataclass(frozen=True)
class Statement:
    """A directive, where it stands."""

    directive: Directive
    scope: Scope
    document: Document
    block: Block
    is_step: bool
    """It is an item of a procedure or a checklist."""

    @property
    def is_brief(self) -> bool:
        """In a long paragraph, a short clause leans on the sentences around it."""
        return len(self.block.text.plain) <= _BRIEF

    @property
    def topics(self) -> frozenset[str]:
        """All that its paragraph speaks of."""
        return meanings(_tokens(self.block.text.plain))


@dataclass(frozen=True)
class Statements:
    all: tuple[Statement, ...]


@gatherer
def read_statements(harness: Harness) -> Statements:
    paths = {rule.document: rule.paths for rule in harness.rules}
    found: list[Statement] = []
    for document in harness.guidance:
        scope = scope_of(paths.get(document, ()))
        if document not in harness.memory:
            name = document.path.removeprefix(".claude/rules/").removesuffix(".md")
            scope = scope.under(_tokens(re.sub(r"[\W_]+", " ", name)))
        is_main = document in harness.memory or document.path == "AGENTS.md"
        found += _statements(document, scope, _project_name(document) if is_main else None)
    return Statements(tuple(found))


@lru_cache(maxsize=1024)
def _tokens(text: str) -> Tokens:
    # Words in quotation marks are shown, not said.
    text = _NUMBERING.sub("", text[:_LONGEST])
    text = _TAG.sub(r"\1", text) if "<" in text else text
    return lexicon().tokens(_QUOTATION.sub(_as_name, text))


def _as_name(quotation: re.Match[str]) -> str:
    return "`" + re.sub(r"\W+", "_", quotation[0][1:-1]) + "`"


def _project_name(document: Document) -> Inline | None:
    """Give the title that spans a whole memory file. It limits nothing, whatever its words."""
    blocks = [block for block in document.blocks if block.kind != "comment"]
    if not blocks or blocks[0].kind != "heading":
        return None
    title, lines = blocks[0].text, document.text.split("\n")
    if title.plain.lower().startswith(("claude.md", "agents.md")):
        return title
    is_top = lines[title.line - 1].startswith("# ") or lines[blocks[0].lines[-1] - 1][:1] == "="
    spans_all = all(block.headings[:1] == (title,) for block in blocks[1:])
    is_stance = _stance_in(title.plain, _tokens(title.plain))
    return title if is_top and spans_all and not is_stance else None


def _statements(document: Document, base: Scope, name: Inline | None) -> Iterator[Statement]:
    lines = document.text.split("\n")
    leads = {block.lead for block in document.blocks if block.depth}
    for block, following in zip_longest(document.blocks, document.blocks[1:]):
        if block.kind in ("code", "comment") or "~~" in block.text.source:
            continue
        if _NO_RULE.match(block.text.plain):
            continue
        if block in leads and (block.text.plain.endswith(":") or _is_caption(block)):
            continue
        if block.kind == "heading" and following and following.depth and _lacks_object(block):
            continue
        titles = [heading.plain for heading in block.headings if heading is not name]
        titles += [lead.text.plain for lead in reversed(block.leads) if _introduces(lead, block)]
        if not (context := _context(base, tuple(titles))):
            continue
        scope, prefix = context
        is_step = bool(_STEP.match(lines[block.line - 1]))
        for tokens in _readings(block, prefix):
            is_legend = _is_legend(block, tokens)
            for directive in dict.fromkeys(directives_in(tokens)):
                if not (is_legend and isinstance(directive, Order)):
                    yield Statement(directive, scope, document, block, is_step)


def _is_legend(block: Block, tokens: Tokens) -> bool:
    """In "`make wipe`: Delete the database", the words only say what the command does."""
    text = " | ".join(inline.plain for inline in block.inlines)
    return bool(_LEGEND.match(text)) and not has(tokens, *STANCE_ROLES, Role.BEFORE, Role.AFTER)


def _is_caption(block: Block) -> bool:
    return not block.depth and len(block.text.plain.split()) < 4 and block.text.plain[-1:] != "."


def _lacks_object(heading: Block) -> bool:
    """The list under "Never commit" says what."""
    named = meanings(_tokens(heading.text.plain))
    return len(named) == 1 and named <= lexicon().verbs


def _introduces(lead: Block, block: Block) -> bool:
    text = lead.text.plain
    return text.endswith(":") or len(text.split()) < 6 or 0 < lead.depth < block.depth


@lru_cache(maxsize=256)
def _context(scope: Scope, titles: tuple[str, ...]) -> tuple[Scope, Tokens] | None:
    """Give the scope under these titles, and the words that each item there continues."""
    prefix: Tokens = ()
    for title in titles:
        tokens = _last_sentence(_tokens(title))
        if has(tokens, Role.EXAMPLE, Role.EXCEPTION):
            return None
        if meanings(tokens) & lexicon().headings["illustrations"] or _lists_things(title, tokens):
            return None
        if stance := _stance_in(title, tokens):
            prefix = stance
        elif title.endswith(":") and has(tokens, *STANCE_ROLES, Role.CONDITION):
            # The items are the objects or conditions of this sentence.
            first = opening(tokens)
            ruling = tokens[find(tokens, Role.COMMA) :] if _is_condition(first) else tokens
            is_setting = first and first.role in OPENERS and not has(ruling, *STANCE_ROLES)
            prefix = [*prefix, *tokens, _COMMA] if is_setting else tokens
        elif title.endswith(":") and has(tokens[-1:], Role.PLACE):
            # After "Look for:", the items are things and no orders.
            return None
        elif ban := _ban_in(tokens):
            # Its subsections hold remedies as often as faults.
            return (scope.under(tokens), ban) if title == titles[-1] else None
        elif has(tokens[-1:], Role.BAN) and tokens[-1].text.startswith("anti"):
            # The items under "Common layout anti-patterns" are faults, however they are worded.
            return None
        elif _offers_remedy(tokens):
            prefix = ()
        else:
            scope = scope.under(tokens)
    return scope, prefix


def _is_condition(first: Token | None) -> bool:
    """In "If there is no lockfile:", the denial is the condition's, and bans nothing."""
    return first is not None and first.role is Role.CONDITION


def _lists_things(title: str, tokens: Tokens) -> bool:
    """The items of "Confirm:", "Do not include:" and "Read before starting:" are no orders."""
    said = meanings(tokens)
    is_contents = bool(said) and said <= lexicon().headings["contents"]
    wants_objects = title.endswith(":") and has(tokens[1:2], Role.BEFORE) and is_verb(tokens[0])
    return is_contents or wants_objects or title.lower() == "confirm:"


def _ban_in(title: Tokens) -> Tokens:
    """Give the ban of a title that names its topic too, as "Forbidden test patterns" does."""
    is_listing = bool(title) and title[-1].meaning in lexicon().generic
    return title[:1] if is_listing and has(title[:1], Role.BAN) else ()


def _offers_remedy(tokens: Tokens) -> bool:
    return any(token.text == "instead" for token in tokens)


def _last_sentence(tokens: Tokens) -> Tokens:
    while tokens and tokens[-1].role in (Role.COLON, Role.STOP):
        tokens = tokens[:-1]
    stops = [at for at, token in enumerate(tokens) if token.role is Role.STOP]
    return tokens[stops[-1] + 1 :] if stops else tokens


def _stance_in(title: str, tokens: Tokens) -> Tokens:
    """Give the stance of a title such as "Ask first" or "Tier 2: never"."""
    if (word := title.strip(":✅ ").lower()) in ("do", "confirm"):
        return [Token(Role.DUTY, word)] if word == "do" else ()
    tokens = tokens[1:] if tokens and tokens[0].text == "what" else tokens
    cuts = [at for at, t in enumerate(tokens) if t.role in (Role.COLON, Role.BREAK, Role.OPEN)]
    parts = [tokens, tokens[cuts[-1] + 1 :], tokens[: cuts[0]]] if cuts else [tokens]
    for part in parts:
        # "Dos and don'ts" has two stances.
        if part and part[0].text == "no" and not has(part, Role.CONSENT):
            continue
        if is_stance_only(part) and not (has(part, Role.CONJUNCTION) and has(part, Role.NEGATION)):
            said = [t for t in part if not t.meaning and t.role not in _MARKS]
            said = [Token(Role.BAN, t.text) if t.text == "off limits" else t for t in said]
            words = [token for token in said if token.text[0].isalpha()] or said
            while words[-1].role in (Role.TOWARD, Role.PLACE):
                words.pop()
            return words
    return ()


_MARKS = (Role.COLON, Role.BREAK, Role.OPEN, Role.CLOSE, Role.STOP)


def _readings(block: Block, prefix: Tokens) -> Iterator[Tokens]:
    if block.kind == "row":
        # A table of anti-patterns holds their remedies too.
        yield from () if has(prefix, Role.BAN) and len(block.cells) > 1 else _row(block, prefix)
        return
    tokens = _tokens(block.text.plain)
    if block.kind == "heading":
        if tokens and tokens[0].text in ("never", "always", "do not", "no"):
            yield tokens
    else:
        yield _continued(prefix, tokens) if block.depth else tokens


def _continued(prefix: Tokens, tokens: Tokens) -> Tokens:
    """Put a title's words before an item, unless the item takes a stance of its own."""
    if not prefix or prefix[-1] == _COMMA:
        return [*prefix, *tokens]
    first = opening(tokens)
    if first and first.text == "no" and has(prefix, Role.BAN):
        # Among anti-patterns, "no tests" is the fault.
        return ()
    if first and first.role in (Role.NEGATION, Role.DUTY, Role.LEAVE, Role.CONSENT):
        return tokens
    if has(prefix, Role.TERM) and first and is_verb(first) and not has(prefix, Role.CONSENT):
        # "Errors must be handled:" is a sentence of its own, and its items may depend on it.
        return [Token(Role.CONDITION, "if"), *(t for t in prefix if t.meaning), _COMMA, *tokens]
    if has(prefix, Role.CONSENT) and not has(prefix, Role.BEFORE, Role.TERM):
        prefix = [*prefix, Token(Role.BEFORE, "before")]
    end = next(
        (at for at, t in enumerate(tokens) if t.role in (Role.STOP, Role.BREAK)), len(tokens)
    )
    if _offers_remedy(tokens[:end]) and has(prefix, Role.NEGATION, Role.BAN):
        return ()
    if has(prefix, Role.TERM) and meanings(tokens[:end]) <= lexicon().generic:
        # Under "Never mock:", an item that names nothing in particular leaves no ban on all mocks.
        return ()
    # Under "Never", the rest of an item is a remark or the remedy.
    return [*prefix, *tokens[:end], *(t for t in tokens[end:] if t.role is Role.EXCEPTION)]


@lru_cache(maxsize=64)
def _column_stances(titles: tuple[str, ...]) -> tuple[Tokens, ...]:
    """Give each column's stance, or nothing for a table of fields, options or terms."""
    stances = tuple(_stance_in(title, _last_sentence(_tokens(title))) for title in titles)
    of_actions = any(meanings(_tokens(t)) & lexicon().headings["actions"] for t in titles[:2])
    of_stances = all(stances) or any(has(stance, Role.CONSENT) for stance in stances)
    return stances if len(titles) < 3 or of_actions or of_stances else ()


def _row(block: Block, prefix: Tokens) -> Iterator[Tokens]:
    if not (stances := _column_stances(tuple(title.plain for title in block.header))):
        return
    cells = [_tokens(cell.plain.replace('"', "")) for cell in block.cells]
    if any(has(cell, Role.EXCEPTION) for cell in cells) or has(cells[0], Role.COLON):
        return
    subject = next((cell for cell in cells if not is_stance_only(cell)), ())
    for inline, cell, stance in zip(block.cells, cells, stances, strict=False):
        answer = lexicon().answers.get(inline.plain.lower().strip(" .\ufe0f"))
        if stance and answer is not None:
            yield _continued(stance if answer else _denied(stance), subject)
        elif stance and not is_stance_only(cell):
            yield _continued(stance, cell)
        elif cell is subject:
            yield _continued(prefix, cell) if prefix else ()
        elif verdict := _verdict(cell, subject):
            yield [*subject, _COMMA, *verdict] if _has_one_verdict(cells) else ()
        elif len(cells) == 2:
            yield [*subject, _COLON, *cell]


def _has_one_verdict(cells: list[Tokens]) -> bool:
    """A row with a verdict in each of several columns has a case for each."""
    return len({stance_of(cell) for cell in cells if is_stance_only(cell)}) < 2


def _verdict(cell: Tokens, subject: Tokens) -> Tokens:
    """Give a cell's stance on its row, as in "Ask first" or "Proactive, after each task"."""
    if is_stance_only(cell):
        return [token for token in cell if not token.meaning and token.role not in _MARKS]
    first = opening(cell)
    if first and first.role in (Role.ALONE, Role.LEAVE) and has(cell, Role.AFTER):
        return cell
    if has(cell, Role.CONDITION, Role.ONLY) or any(token.text == "for" for token in cell):
        return ()
    for _, group in groupby(cell, lambda token: token.role in (*_MARKS, Role.COMMA, Role.TURN)):
        # "Ask before committing", in the row of commits, only repeats its subject.
        part = [token for token in group if token.meaning not in meanings(subject)]
        if is_stance_only(part) and has(part, Role.CONSENT, Role.ALONE, Role.BAN):
            return [token for token in part if not token.meaning]
    return ()


def _denied(stance: Tokens) -> Tokens:
    """Give the stance that "no" takes in the column of this one."""
    if has(stance, Role.CONSENT):
        waived = has(stance, Role.WITHOUT, Role.NEGATION, Role.NEEDLESS)
        return [Token(Role.CONSENT, "ask")] if waived else [Token(Role.ALONE, "freely")]
    if has(stance, Role.ALONE):
        return [Token(Role.CONSENT, "ask")]
    if has(stance, Role.LEAVE):
        return [Token(Role.NEGATION, "never")]
    return [Token(Role.NEEDLESS, "optional") if has(stance, Role.DUTY) else Token(Role.HEDGE, "")]
