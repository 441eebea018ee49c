"""What an accessibility tool found on a page."""

import re

from msgspec import Struct

from pytest_healthcheck.core.finding import Detail

MAX_EXAMPLES = 2
_MAX_MARKUP_LENGTH = 400
_VALUE = re.compile(r'(?<=\s)value="[^"]+"?')


class Violation(Struct, frozen=True):
    """One rule, with every element of the page that breaks it."""

    rule: str
    message: str
    selectors: tuple[str, ...]
    impact: str = ""
    url: str = ""
    """Where the rule is explained."""
    examples: tuple[Detail, ...] = ()
    """The first few elements."""


def shortened(markup: str) -> str:
    """Fit markup into a report. A field's value is left out, because it may be a secret."""
    text = _VALUE.sub('value="…"', " ".join(markup.split()))
    return text if len(text) <= _MAX_MARKUP_LENGTH else f"{text[:_MAX_MARKUP_LENGTH]}…"
