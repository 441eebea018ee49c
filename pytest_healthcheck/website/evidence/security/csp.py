"""Content Security Policy, parsed and interpreted by CSP Level 3."""

import re
from collections.abc import Iterable, Mapping
from enum import StrEnum

from msgspec import Struct

_WORD = re.compile(r"[^\t\n\f\r ]+")
_NONCE_OR_HASH = re.compile(r"'(?:nonce|sha256|sha384|sha512)-[A-Za-z0-9+/_-]+={0,2}'")
_CASE_SENSITIVE = re.compile(r"'(?:nonce|sha\d+)-|(?:\w+://)?[^/']++/", re.IGNORECASE)
_DIRECTIVE_NAME = re.compile(
    r"[a-z]+-src(?:-elem|-attr)?|base-uri|form-action|frame-ancestors|report-(?:to|uri)"
    r"|upgrade-insecure-requests|block-all-mixed-content"
)
_ANY_HOST = re.compile(r"https?:|(?:https?://)?\*(?::(?:\d+|\*))?(?:/.*)?")
_IGNORED_IN_META = ("frame-ancestors", "sandbox", "report-uri")


class Weakness(StrEnum):
    """A way for injected markup to run a script."""

    INLINE = "inline scripts"
    ANY_HOST = "scripts from any host"
    DATA = "scripts from data: URLs"
    EVAL = "eval()"


class ContentSecurityPolicy(Struct, frozen=True):
    directives: Mapping[str, tuple[str, ...]]
    """In lower case, except for nonces, hashes and paths."""

    @property
    def weaknesses(self) -> frozenset[Weakness]:
        if "allow-scripts" not in self.directives.get("sandbox", ("allow-scripts",)):
            return frozenset()
        elements = self._sources("script-src-elem", "script-src", "default-src")
        handlers = self._sources("script-src-attr", "script-src", "default-src")
        strings = self._sources("script-src", "default-src")
        # With 'strict-dynamic', a browser ignores every host and scheme in the list.
        hosts = () if "'strict-dynamic'" in elements else elements
        allowed = {
            Weakness.INLINE: _allows_all_inline(elements) or _allows_all_inline(handlers),
            Weakness.ANY_HOST: _allows_any_host(hosts),
            Weakness.DATA: "data:" in hosts,
            Weakness.EVAL: "'unsafe-eval'" in strings,
        }
        return frozenset(weakness for weakness in Weakness if allowed[weakness])

    @property
    def swallowed(self) -> list[str]:
        """The directives that lack a semicolon before them, and so are read as host names."""
        values = (value for values in self.directives.values() for value in values)
        return list(filter(_DIRECTIVE_NAME.fullmatch, values))

    @property
    def limits_framing(self) -> bool | None:
        """None if it does not say who may frame the page."""
        ancestors = self.directives.get("frame-ancestors")
        return None if ancestors is None else not _allows_any_host(ancestors)

    def _sources(self, *fallbacks: str) -> tuple[str, ...]:
        for name in fallbacks:
            if name in self.directives:
                return self.directives[name]
        return ("*", "data:", "'unsafe-inline'", "'unsafe-eval'")


def policies(
    headers: Iterable[str], metas: Iterable[str] = ()
) -> tuple[ContentSecurityPolicy, ...]:
    """Parse the policies of a page. A header line can hold several, separated by commas."""
    found = [_directives(each) for line in headers for each in line.split(",")]
    for content in metas:
        declared = _directives(content).items()
        found.append({name: value for name, value in declared if name not in _IGNORED_IN_META})
    return tuple(ContentSecurityPolicy(directives) for directives in found if directives)


def weaknesses(enforced: Iterable[ContentSecurityPolicy]) -> list[Weakness]:
    """List what all policies allow, since a script must pass each of them."""
    each = [policy.weaknesses for policy in enforced]
    return [weakness for weakness in Weakness if all(weakness in allowed for allowed in each)]


def _directives(serialized: str) -> dict[str, tuple[str, ...]]:
    directives: dict[str, tuple[str, ...]] = {}
    for token in serialized.split(";"):
        if token.isascii() and (words := [*map(_lower_case, _WORD.findall(token))]):
            directives.setdefault(words[0], tuple(words[1:]))
    return directives


def _lower_case(word: str) -> str:
    sensitive = _CASE_SENSITIVE.match(word)
    at = sensitive.end() if sensitive else len(word)
    return word[:at].lower() + word[at:]


def _allows_all_inline(sources: tuple[str, ...]) -> bool:
    overruled = "'strict-dynamic'" in sources or any(map(_NONCE_OR_HASH.fullmatch, sources))
    return "'unsafe-inline'" in sources and not overruled


def _allows_any_host(sources: tuple[str, ...]) -> bool:
    return any(map(_ANY_HOST.fullmatch, sources))
