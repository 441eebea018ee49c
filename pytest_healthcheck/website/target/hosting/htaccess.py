"""The syntax of ``.htaccess``: directives, their sections, and mod_rewrite's conditions."""

import re
from collections.abc import Iterator, Sequence
from fnmatch import translate

from msgspec import Struct

from pytest_healthcheck.website.net import urls
from pytest_healthcheck.website.target.hosting.rules import HeaderRule

_ARGUMENT = re.compile(r"""(["'])((?:\\.|(?!\1)[^\\])*)\1|((?:\\ |\S)+)""")
_SECTION = re.compile(r"<(/?)(\w+)(?:\s+(.*?))?\s*>")
_NO_SUCH_FILE = ("!-f", "!-d", "!-l", "!-s")


class Directive(Struct, frozen=True):
    name: str
    """In lower case."""
    arguments: list[str]
    paths: str
    """A pattern for the paths that its section covers. It is empty outside any ``<Files>``."""


def directives(text: str) -> Iterator[Directive]:
    """List the directives, except those in a section that may not apply."""
    sections: list[str | None] = [""]
    for line in filter(None, map(str.strip, text.replace("\\\n", "").split("\n"))):
        if section := _SECTION.fullmatch(line):
            if not section[1]:
                sections.append(_narrowed(sections[-1], section[2].lower(), section[3] or ""))
            elif len(sections) > 1:
                sections.pop()
        elif (paths := sections[-1]) is not None:
            name, *arguments = (
                quoted.replace(f"\\{mark}", mark) if mark else bare
                for mark, quoted, bare in _ARGUMENT.findall(line)
            )
            yield Directive(name.lower(), arguments, paths)


def flags_of(arguments: Sequence[str]) -> dict[str, str]:
    """Read the ``[R=301,L]`` that follows the two arguments of a rewrite or a condition."""
    written = "".join(arguments[2:3]).strip("[]").lower().split(",")
    return {name: value for name, _, value in (flag.partition("=") for flag in written)}


def conditions_hold(conditions: Sequence[Sequence[str]], production: str) -> bool | None:
    """Evaluate ``RewriteCond`` lines for a path that has no file. None means unknown."""
    groups: list[list[bool | None]] = [[]]
    for arguments in conditions:
        groups[-1].append(_holds(arguments, production))
        if not flags_of(arguments).keys() & {"or", "ornext"}:
            groups.append([])
    results = [any(group) or (None if None in group else False) for group in groups if group]
    return False if False in results else (None if None in results else True)


def anchored_after(pattern: str, start: str) -> str:
    """Make a pattern's ``^`` match after the given expression."""
    return re.sub(r"(?<![\[\\])\^", lambda _: f"(?<={start})", pattern)


def _holds(arguments: Sequence[str], production: str) -> bool | None:
    variable, pattern, *_ = (*arguments, "", "")
    if variable in ("%{REQUEST_FILENAME}", "%{SCRIPT_FILENAME}") and pattern in _NO_SUCH_FILE:
        return True
    test = pattern.removeprefix("!")
    if variable not in ("%{HTTP_HOST}", "%{SERVER_NAME}") or not production:
        return None
    expression = f"^{re.escape(test[1:])}$" if test.startswith("=") else test
    try:
        return bool(re.search(expression, urls.host_of(production), re.I)) == (test == pattern)
    except (re.error, OverflowError):
        return None


def _narrowed(outer: str | None, kind: str, argument: str) -> str | None:
    """Return the paths that a section covers, or None if it may not apply."""
    if kind in ("ifmodule", "ifversion"):
        # Hosts load the common modules, so the negated form is the fallback that is not used.
        return None if argument.startswith("!") else outer
    if outer != "" or kind not in ("files", "filesmatch") or not argument:
        return None
    is_regex = kind == "filesmatch" or argument.startswith("~")
    argument = argument.strip("~ \"'")
    # Python accepts (?i) only at the start of a whole expression.
    flags = "i" * argument.startswith("(?i)")
    expression = anchored_after(argument.removeprefix("(?i)"), "/")
    # The section matches file names, so a folder's URL counts as its index.html.
    name = f"[^/]*?(?{flags}:{expression})" if is_regex else translate(argument)
    pattern = f"/(?![^/]*/){name}"
    return f"{pattern}|/$" if HeaderRule(pattern, "").applies_to("/index.html") else pattern
