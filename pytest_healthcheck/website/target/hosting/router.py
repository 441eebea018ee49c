"""Decides the response to a request, from a host's files and rules."""

import re
from fnmatch import fnmatchcase
from pathlib import Path
from urllib.parse import quote, unquote

from msgspec import Struct

from pytest_healthcheck.website.net import urls
from pytest_healthcheck.website.target.hosting.interface import Host
from pytest_healthcheck.website.target.hosting.rules import GONE, HeaderRule

_ORIGIN_AND_QUERY = re.compile(r"^https?://[^/]*|[?#].*")
_OPTIONAL_SUFFIX = re.compile(r"(?:/index)?(?:\.html)?/?$")
_PRINTABLE_ASCII = "".join(map(chr, range(0x21, 0x7F)))
_HEADER_NAME = re.compile(r"[-!#$%&'*+.^_`|~0-9a-z]+")
# Our own server frames the response. Netlify's Basic-Auth is a password, and is never sent.
_RESERVED_HEADERS = frozenset(
    {
        "basic-auth",
        "connection",
        "content-encoding",
        "content-length",
        "location",
        "transfer-encoding",
    }
)


class Route(Struct, frozen=True):
    status: int
    file: Path | None = None
    location: str = ""
    runs_code: bool = False


class Router:
    def __init__(self, host: Host) -> None:
        self.host = host
        self._rules = list(host.rules())
        self._header_rules = [
            rule
            for rule in host.header_rules()
            if _HEADER_NAME.fullmatch(name := rule.name.lower()) and name not in _RESERVED_HEADERS
        ]

    def route(self, path: str, query: str = "") -> Route:
        """Route a request. ``query`` includes its question mark."""
        host = self.host
        if (normal := host.normalize(path)) != path:
            return Route(308, location=normal + query)
        found = host.locate(path)
        if ruled := self._apply_rules(path, has_file=found is not None):
            return ruled
        if isinstance(found, str):
            return Route(301, location=found + query)
        if found is None and host.runs_code(path):
            return Route(404, runs_code=True)
        file = found or host.fallback()
        return Route(200, file) if file else self._not_found()

    def headers(self, path: str) -> dict[str, str]:
        """Return the headers that the host adds, by lower-case name."""
        headers = {name.lower(): value for name, value in self.host.default_headers.items()}
        customized = set()
        for rule in (rule for rule in self._header_rules if rule.applies_to(path)):
            name, value = rule.name.lower(), " ".join(rule.value.split())
            previous = headers.pop(name, None)
            if rule.action != "unset":
                headers[name] = _combined(previous if name in customized else None, value, rule)
            customized.add(name)
        if (policy := headers.get("content-security-policy")) and self.host.files.production:
            headers["content-security-policy"] = _allow_self(policy, self.host.files.production)
        return headers

    def _apply_rules(self, path: str, *, has_file: bool) -> Route | None:
        decoded = unquote(path)
        for rule in (rule for rule in self._rules if decoded.startswith(rule.prefix)):
            if (target := rule.target_of(path)) is None:
                continue
            if has_file and (not rule.is_forced or _is_same_page(path, target)):
                return None
            if rule.status == GONE:
                return Route(GONE)
            route = self._follow(quote(target, _PRINTABLE_ASCII), rule.status)
            if has_file and route and route.runs_code:
                # The code cannot run here, and the file is the closest thing to its output.
                return None
            if route or rule.is_forced:
                return route or self._not_found()
        return None

    def _follow(self, target: str, status: int) -> Route | None:
        """Return None for a rewrite that leads nowhere, so that later rules get their turn."""
        if 300 <= status < 400:
            return Route(status, location=target)
        if status == 200 and target.startswith("http"):
            # The host would proxy the other server, which a redirect checks just as well.
            return Route(302, location=target)
        path = target.partition("?")[0]
        if self.host.runs_code(path) and not isinstance(self.host.locate(path), Path):
            return Route(404, runs_code=True)
        file = self.host.file(path, f"{path}.html") or self.host.index(path)
        return Route(status, file) if file else None

    def _not_found(self) -> Route:
        return Route(404, self.host.folder.file_at("404.html"))


def _combined(earlier: str | None, value: str, rule: HeaderRule) -> str:
    if earlier is None or rule.action == "set":
        return value
    is_there = rule.action == "merge" and value in map(str.strip, earlier.split(","))
    return earlier if is_there or rule.action == "default" else f"{earlier}, {value}"


def _is_same_page(path: str, target: str) -> bool:
    """Whether a rule only changes the host, the trailing slash or the extension."""
    other = _ORIGIN_AND_QUERY.sub("", target)
    return _OPTIONAL_SUFFIX.sub("", other) == _OPTIONAL_SUFFIX.sub("", unquote(path))


def _allow_self(policy: str, production: str) -> str:
    """Add ``'self'`` wherever a CSP allows the production origin, which we serve on loopback."""
    scheme, host = production.partition("//")[0], urls.host_of(production)

    def extended(directive: re.Match[str]) -> str:
        sources = directive[0].lower().split()[1:]
        hosts = (source.removeprefix(f"{scheme}//").partition("/")[0] for source in sources)
        allowed = scheme in sources or any(h != "*" and fnmatchcase(host, h) for h in hosts)
        return f"{directive[0]} 'self'" if allowed and "'self'" not in sources else directive[0]

    return re.sub(r"[^;,]+", extended, policy)
