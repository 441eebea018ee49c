"""Finds the static and literal dynamic imports of JavaScript, outside comments and strings."""

import re
from collections.abc import Iterator

from msgspec import Struct

# An unclosed literal ends with its line, so that no text is scanned twice.
_STRING = r""""(?:[^"\\\n]|\\.)*+"?|'(?:[^'\\\n]|\\.)*+'?"""
_SPECIFIER = r""""[^"\\\n]++"|'[^'\\\n]++'|`[^`\\$]++`"""
_COMMENT = r"//[^\n]*+|/\*.*?(?:\*/|\Z)"
_IMPORT = rf"""
    import\s*+\((?:\s|/\*[^*]*+\*/)*+(?P<dynamic>{_SPECIFIER})\s*+(?:\)|(?P<options>,))
  | (?:import|from)\s*+(?!`)(?P<static>{_SPECIFIER})(?P<attributes>\s*+(?:with|assert)\s*+\{{)?
"""
# Where an import may be, strings and comments aside. A literal start makes a search much faster.
_CANDIDATES = (
    re.compile(r"""import\s*+[("']"""),
    re.compile(r"""from\s*+["']"""),
)
# Whatever cannot start an import, a template, a regular expression or a block.
_SKIPPED = rf"""(?:[^"'`/{{}}if]++|{_STRING}|{_COMMENT}|i(?!mport)|f(?!rom))*+"""
_TOKEN = re.compile(rf"{_SKIPPED}(?P<token>[`/{{}}]|{_IMPORT}|[if])", re.VERBOSE | re.DOTALL)
_TEMPLATE_TEXT = re.compile(r"(?:[^`\\$]|\\.|\$(?!\{))*+(\$\{|`|)", re.DOTALL)
_REGEX_BODY = re.compile(r"(?:[^\\/\[\n]|\\.|\[(?:[^\]\\\n]|\\.)*+\]?)*+/?")
# After anything else, a slash divides.
_BEFORE_A_REGEX = re.compile(r"(?:[(,=:\[!&|?{};*%<>~^]|\b(?:return|typeof|case|else|in|of))\s*\Z")
_PART_OF_A_NAME = re.compile(r"[\w$]|(?<!\.\.)\.")


class Import(Struct, frozen=True):
    specifier: str
    is_javascript: bool
    """False if it has import attributes, as a JSON or CSS module does."""


def imports_in(code: str) -> Iterator[Import]:
    end = max((found.end() for each in _CANDIDATES for found in each.finditer(code)), default=0)
    # For each open brace, whether it began a substitution in a template literal.
    braces: list[bool] = []
    at = 0
    while at < end and (token := _TOKEN.match(code, at)):
        start, at, text = token.start("token"), token.end(), token["token"]
        if quoted := token["static"] or token["dynamic"]:
            if not (start and _PART_OF_A_NAME.match(code, start - 1)):
                yield Import(quoted[1:-1], not (token["attributes"] or token["options"]))
            braces += [False] * bool(token["attributes"])
        elif text == "{":
            braces.append(False)
        elif text == "`" or (text == "}" and braces and braces.pop()):
            if rest := _TEMPLATE_TEXT.match(code, at):
                at = rest.end()
                braces += [True] * (rest[1] == "${")
        elif text == "/" and (not start or _BEFORE_A_REGEX.search(code, max(start - 40, 0), start)):
            body = _REGEX_BODY.match(code, at)
            at = body.end() if body else at
