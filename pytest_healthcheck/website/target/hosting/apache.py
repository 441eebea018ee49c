"""Apache: the built folder's own ``.htaccess`` (mod_alias, mod_rewrite, mod_dir, mod_headers)."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

from msgspec.structs import replace

from pytest_healthcheck.website.target.hosting import htaccess
from pytest_healthcheck.website.target.hosting.files import HostFiles
from pytest_healthcheck.website.target.hosting.interface import Host
from pytest_healthcheck.website.target.hosting.rules import GONE, HeaderAction, HeaderRule, Rule

_REQUESTED_PATH = re.compile(r"%\{(?:REQUEST_URI|REQUEST_FILENAME)\}")
_OWN_ORIGIN = re.compile(r"^https?://%\{(?:HTTP_HOST|SERVER_NAME)\}(?=/[^$%])")
_ANY_PATH = re.compile(r"\^?(?:/\?)?\(?(?:\.[*+]?)?\)?\$?")
_STATUSES = {"permanent": 301, "temp": 302, "seeother": 303, "gone": GONE}
_HEADER_ACTIONS: dict[str, HeaderAction] = {
    "set": "set",
    "setifempty": "default",
    "add": "append",
    "append": "append",
    "merge": "merge",
    "unset": "unset",
}


class Apache(Host):
    label = "Apache"
    # Caching usually comes from mod_expires or the server's own configuration.
    known_headers = frozenset({"security"})

    def __init__(self, files: HostFiles) -> None:
        super().__init__(files)
        self._text = files.text(".htaccess")
        options = [word.lower().removeprefix("+") for word in self._arguments("options")]
        self._adds_html, self._lists_folders = (
            name in options and f"-{name}" not in options for name in ("multiviews", "indexes")
        )
        self._indexes = self._arguments("directoryindex")

    @staticmethod
    def marker(files: HostFiles) -> str:
        """Templates ship this file, so it only counts without any other host's files."""
        return "" if files.has("_redirects", "_headers") else files.has(".htaccess")

    def rules(self) -> Iterator[Rule]:
        return parse_rules(self._text, self.files.base, self.files.production)

    def header_rules(self) -> Iterator[HeaderRule]:
        # <Files> sections apply last, wherever they stand.
        ordered = sorted(htaccess.directives(self._text), key=lambda each: bool(each.paths))
        for directive in ordered:
            if directive.name != "header":
                continue
            arguments, paths = directive.arguments, directive.paths
            if "".join(arguments[:1]).lower() in ("always", "onsuccess"):
                del arguments[0]
            action = _HEADER_ACTIONS.get("".join(arguments[:1]).lower())
            # A further argument is a condition.
            if action and len(arguments) == (2 if action == "unset" else 3):
                yield HeaderRule(paths, arguments[1].rstrip(":"), "".join(arguments[2:]), action)

    def locate(self, path: str) -> Path | str | None:
        if path.endswith("/"):
            return self.index(path)
        if path.endswith(".php"):
            return None
        page = self.file(f"{path}.html") if self._adds_html else None
        return self.file(path) or (self.index(path) and f"{path}/") or page

    def index(self, path: str) -> Path | None:
        if not self._indexes:
            return super().index(path)
        names = (name for name in self._indexes if not name.endswith(".php"))
        return self.file(*(n if n.startswith("/") else f"{path.rstrip('/')}/{n}" for n in names))

    def runs_code(self, path: str) -> bool:
        script = path if path.endswith(".php") else f"{path.rstrip('/')}/index.php"
        return self.file(script) is not None or (self._lists_folders and self._is_folder(path))

    def _is_folder(self, path: str) -> bool:
        relative = unquote(path.removeprefix(self.files.base)).strip("/")
        return ".." not in relative.split("/") and os.path.isdir(self.files.built / relative)

    def _arguments(self, name: str) -> list[str]:
        found = (each for each in htaccess.directives(self._text) if each.name == name)
        return [argument for each in found if not each.paths for argument in each.arguments]


def parse_rules(text: str, base: str = "/", production: str = "") -> Iterator[Rule]:
    """List the rules in the order in which they take effect, which is not that of the file."""
    found = [each for each in htaccess.directives(text) if not each.paths]
    last = {each.name: "".join(each.arguments[:1]) for each in found}
    rules = [_alias_rule(d.name, d.arguments) for d in found if d.name.startswith("redirect")]
    # Without this directive, the server's own configuration may have switched the engine on.
    if (engine := last.get("rewriteengine", "").lower()) != "off":
        prefix = last.get("rewritebase", base).rstrip("/") + "/"
        rules += _rewrite_rules(found, unquote(base), prefix, production, is_on=engine == "on")
    if fallback := last.get("fallbackresource"):
        rules.append(Rule("", fallback, 200))
    for rule in filter(None, rules):
        # Server variables and a condition's groups cannot be evaluated here.
        is_literal = not re.search(r"%\{|%\d(?![\dA-Fa-f])", rule.target)
        if is_literal and (200 <= rule.status < 400 or rule.status == GONE):
            yield rule


def _rewrite_rules(
    found: list[htaccess.Directive], base: str, prefix: str, production: str, *, is_on: bool
) -> Iterator[Rule]:
    conditions: list[list[str]] = []
    is_reached = is_on
    for directive in found:
        name, arguments = directive.name, directive.arguments
        if name == "rewritecond":
            conditions.append(arguments)
        elif name == "rewriterule":
            holds = htaccess.conditions_hold(conditions, production)
            if rule := _rewrite_rule(arguments, holds, base, prefix):
                is_forced = is_reached and not conditions and rule.status != 200
                yield replace(rule, is_forced=is_forced)
            # "-" may exempt any file from the rules that follow.
            is_reached, conditions = is_reached and arguments[1:2] != ["-"], []


def _rewrite_rule(arguments: list[str], holds: bool | None, base: str, prefix: str) -> Rule | None:
    """Compile a rule for paths that have no file, where a rewrite does no harm if in doubt."""
    if len(arguments) < 2 or arguments[0].startswith("!") or holds is False:
        return None
    flags, target = htaccess.flags_of(arguments), _target(arguments[1])
    redirect = flags.get("r", flags.get("redirect", "" if target.startswith("http") else None))
    status = 200 if redirect is None else _status(redirect or "temp")
    status = GONE if flags.keys() & {"g", "gone"} else status
    target = _REQUESTED_PATH.sub("{0}", _OWN_ORIGIN.sub("", target))
    # A move to www or https would hide every dead link behind an external address.
    moves_site = _ANY_PATH.fullmatch(arguments[0]) and re.match(r"https?://.*\{\d\}", target)
    if (status != 200 and (moves_site or not holds)) or (target == "-" and status != GONE):
        return None
    # mod_rewrite matches the path without the folder's own, and puts RewriteBase before the result.
    start = f"^{re.escape(base)}"
    pattern = f"{start}.*?(?:{htaccess.anchored_after(arguments[0], start)}).*"
    pattern = "(?i)" * bool(flags.keys() & {"nc", "nocase"}) + pattern
    is_relative = not target.startswith(("/", "http:", "https:", "{0}"))
    return Rule(pattern, prefix * is_relative + target, status)


def _alias_rule(name: str, arguments: list[str]) -> Rule | None:
    if arguments and _status(arguments[0]) == GONE:
        arguments = [*arguments[:2], "/"]
    elif len(arguments) == 2 and not _status(arguments[0]):
        arguments = ["permanent" if name == "redirectpermanent" else "temp", *arguments]
    if len(arguments) != 3:
        return None
    status, source, target = arguments
    if name == "redirectmatch":
        return Rule(source, _target(target), _status(status), is_forced=True)
    # The source is a prefix of whole segments, and the rest of the path is kept.
    rest = "(.*)" if source.endswith("/") else "(/.*|)"
    rule = Rule(f"^{re.escape(source)}{rest}$", f"{target}{{1}}", _status(status), True, source)
    return rule if source.startswith("/") else None


def _target(written: str) -> str:
    return re.sub(r"\\(.)|\$(\d)", lambda found: found[1] or f"{{{found[2]}}}", written)


def _status(written: str) -> int:
    return int(written) if re.fullmatch("[0-9]{3}", written) else _STATUSES.get(written.lower(), 0)
