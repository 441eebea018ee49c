"""Tells whether a page is nested too deeply to parse: that takes quadratic time."""

import re
from collections import Counter

_TAG = re.compile(r"<(/?)([a-zA-Z][^\s/<>]*+)[^<>]*+(?<!/)>")
# Void elements, and those that the next of their kind closes.
_NEVER_PILE_UP = re.compile(
    r"a|area|base|br|col|embed|hr|img|input|link|meta|param|source|track|wbr"
    r"|p|li|dt|dd|tr|td|th|option|optgroup|rt|rp|tbody|thead|tfoot"
)
_STEP = 4096


def is_deeper_than(html: str, most: int) -> bool:
    return _may_be_deeper_than(html, most) and _is_deeper_than(html, most)


def _may_be_deeper_than(html: str, most: int) -> bool:
    """Count start tags less end tags, which is quick and clears nearly every page."""
    open_tags = 0
    for at in range(0, len(html), _STEP):
        surplus = html.count("<", at, at + _STEP) - 2 * html.count("</", at, at + _STEP + 1)
        open_tags = max(0, open_tags + surplus)
        if open_tags > most:
            return True
    return False


def _is_deeper_than(html: str, most: int) -> bool:
    stack: list[str] = []
    opened: Counter[str] = Counter()
    for tag in _TAG.finditer(html):
        name = tag[2].lower()
        if not tag[1] and not _NEVER_PILE_UP.fullmatch(name):
            stack.append(name)
            opened[name] += 1
            if len(stack) > most:
                return True
        elif tag[1] and opened[name]:
            while (closed := stack.pop()) != name:
                opened[closed] -= 1
            opened[name] -= 1
    return False
