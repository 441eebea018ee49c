"""Reads the directives of instructions and rules, each in the context of its headings."""

import re
from collections.abc import Iterator
from functools import cached_property

from msgspec import Struct

from pytest_healthcheck.harness.evidence.contradictions.actions import terms_of
from pytest_healthcheck.harness.evidence.contradictions.directives import (
    NO_TERMS,
    Directive,
    Order,
    Terms,
)
from pytest_healthcheck.harness.evidence.contradictions.scope import Scope, path_tokens, scope_of
from pytest_healthcheck.harness.evidence.contradictions.sentences import directives_in
from pytest_healthcheck.harness.evidence.contradictions.tables import row_clauses
from pytest_healthcheck.harness.evidence.contradictions.titles import (
    context_of,
    continued,
    lacks_object,
    stance_in,
    tokens_of,
    topic_of,
)
from pytest_healthcheck.harness.evidence.contradictions.tokens import (
    STANCE_ROLES,
    Role,
    Tokens,
    has,
    meanings,
)
from pytest_healthcheck.harness.markdown.blocks import Block
from pytest_healthcheck.harness.markdown.document import Document
from pytest_healthcheck.harness.markdown.inline import Inline
from pytest_healthcheck.harness.model.briefing import Briefing

MAX_BRIEF_CHARACTERS = 220
_NOT_A_RULE = re.compile(r"\[[^\]]*\]$|`--?[a-z][^`]*`(?:(?:,| or| /) `[^`]+`)* ?[-–—→]")
"""A template's placeholder, or the description of a command-line option."""
_STEP = re.compile(r"[\s>]*(?:\d+[.)]|[-*+] \[[ xX]\])\s")
_LEGEND = re.compile(r"`[^`]+`(?:(?:,| or| /) `[^`]+`)* ?[-–—:|→]|[^`]+[-–—:|→] `[^`]+`\.?$")


class Passage(Struct, frozen=True, eq=False, dict=True):
    """A paragraph, list item or table row, with its context and its directives."""

    document: Document
    block: Block
    scope: Scope
    titles: tuple[str, ...]
    """The headings and lead-ins above it, outermost first."""
    is_step: bool
    """Whether it is an item of a procedure or a checklist."""
    directives: tuple[Directive, ...]

    @property
    def is_brief(self) -> bool:
        """In a long paragraph, the meaning of a clause depends on the sentences around it."""
        return len(self.block.text.plain) <= MAX_BRIEF_CHARACTERS

    @cached_property
    def words(self) -> Terms:
        return meanings(tokens_of(self.block.text.plain))

    @cached_property
    def topic(self) -> Terms:
        """What its nearest title says that it is about."""
        topics = (terms_of(topic_of(title)) for title in reversed(self.titles[-2:]))
        return next(filter(None, topics), NO_TERMS)

    @cached_property
    def context(self) -> Terms:
        """The words of its titles, its table's header and its rule's paths."""
        texts = (*self.titles, *(title.plain for title in self.block.header))
        paths = meanings(path_tokens(" ".join(self.scope.globs)))
        return paths.union(*(meanings(tokens_of(text)) for text in texts))


def read_passages(briefing: Briefing) -> Iterator[Passage]:
    for file in briefing.guidance:
        document, scope = file.document, scope_of(file.globs)
        if file.role != "memory":
            name = document.path.rpartition(".claude/rules/")[2].removesuffix(".md")
            scope = scope.under(path_tokens(name))
        is_main = file.role == "memory" or document.file_name == "AGENTS.md"
        yield from _passages(document, scope, _project_name(document) if is_main else None)


def _project_name(document: Document) -> Inline | None:
    """Return the title that spans a whole memory file, which never narrows the scope."""
    blocks = [block for block in document.blocks if block.kind != "comment"]
    if not blocks or blocks[0].kind != "heading":
        return None
    title, lines = blocks[0].text, document.text.split("\n")
    is_top = lines[title.line - 1].startswith("# ") or lines[blocks[0].lines[-1] - 1][:1] == "="
    spans_all = all(block.headings[:1] == (title,) for block in blocks[1:])
    return title if is_top and spans_all and not stance_in(title.plain) else None


def _passages(document: Document, base: Scope, project_name: Inline | None) -> Iterator[Passage]:
    lines = document.text.split("\n")
    leads = {block.lead for block in document.blocks if block.depth}
    for block in document.blocks:
        if block.kind in ("code", "comment") or "~~" in block.text.source:
            continue
        if _NOT_A_RULE.match(block.text.plain) or (block in leads and _is_lead_in(block)):
            continue
        titles = [heading.plain for heading in block.headings if heading is not project_name]
        titles += [
            lead.text.plain
            for lead in reversed(block.leads)
            if _is_lead_in(lead) or 0 < lead.depth < block.depth
        ]
        if not (context := context_of(base, tuple(titles))):
            continue
        scope, prefix = context
        # A pronoun at the start of a section refers to its title, if that is a short one.
        topic = topic_of(titles[-1]) if titles and block.lead is None else ()
        directives = dict.fromkeys(
            directive
            for tokens in _readings(block, prefix)
            for directive in directives_in(tokens, topic if len(topic) < 4 else ())
            if not (isinstance(directive, Order) and _is_legend(block, tokens))
        )
        is_step = bool(_STEP.match(lines[block.line - 1]))
        yield Passage(document, block, scope, tuple(titles), is_step, tuple(directives))


def _is_lead_in(block: Block) -> bool:
    text = block.text.plain
    return text.endswith(":") or (not block.depth and len(text.split()) < 6 and text[-1:] != ".")


def _is_legend(block: Block, tokens: Tokens) -> bool:
    """Detect the description of a command, as in "`make wipe`: Delete the database"."""
    text = " | ".join(inline.plain for inline in block.inlines)
    return bool(_LEGEND.match(text)) and not has(tokens, *STANCE_ROLES, Role.BEFORE, Role.AFTER)


def _readings(block: Block, prefix: Tokens) -> list[Tokens]:
    if block.kind == "row":
        return list(row_clauses(block, prefix))
    tokens = tokens_of(block.text.plain)
    if block.kind == "heading":
        is_rule = tokens and tokens[0].text in ("never", "always", "do not", "no")
        return [tokens] if is_rule and not lacks_object(tokens) else []
    return [continued(prefix, tokens) if block.depth else tokens]
