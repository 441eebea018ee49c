"""Whether a Content Security Policy allows a file or an inline block (CSP Level 3, 6.7)."""

import re
from collections.abc import Iterable
from urllib.parse import unquote

from msgspec import Struct

from pytest_healthcheck.website.evidence.security.csp import ContentSecurityPolicy
from pytest_healthcheck.website.evidence.security.integrity import digest_of, parse_hashes
from pytest_healthcheck.website.net import urls
from pytest_healthcheck.website.net.address import Address

_FALLBACKS = {
    "script": ("script-src-elem", "script-src", "default-src"),
    "style": ("style-src-elem", "style-src", "default-src"),
    "image": ("img-src", "default-src"),
    "font": ("font-src", "default-src"),
    "fetch": ("connect-src", "default-src"),
}
_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*:", re.IGNORECASE)
_HOST = re.compile(
    r"(?:(https?)://)?(\*|(?:\*\.)?[a-z0-9-]+(?:\.[a-z0-9-]+)*\.?)(?::(\d+|\*))?(/[^?#]*)?.*",
    re.IGNORECASE,
)


class Subresource(Struct, frozen=True):
    """What a policy decides about: a file if it has a URL, else an inline block."""

    kind: str
    """A key of ``_FALLBACKS``."""
    url: str = ""
    text: str = ""
    nonce: str = ""
    integrity: str = ""


def blocking_directive(
    policies: Iterable[ContentSecurityPolicy], resource: Subresource, address: Address
) -> str:
    """Return the directive that blocks the resource where the site is published, if any."""
    policies = tuple(policies)
    page, url = _published(address.url, address), _published(resource.url, address)
    if any("upgrade-insecure-requests" in policy.directives for policy in policies):
        url = url if url.startswith(urls.origin_of(page)) else url.replace("http:", "https:", 1)
    for policy in policies:
        name = next((name for name in _FALLBACKS[resource.kind] if name in policy.directives), "")
        if name and not _allows(policy.directives[name], resource, url, page):
            return name
    return ""


def _published(url: str, address: Address) -> str:
    """Without a production address, assume that a built folder is published over HTTPS."""
    if not address.is_internal(url):
        return url
    origin = "https://site.invalid" if address.from_folder else address.origin
    origin = urls.origin_of(address.production) if address.production else origin
    return origin + urls.target_of(address.published(url))


def _allows(sources: tuple[str, ...], resource: Subresource, url: str, page: str) -> bool:
    hashes = parse_hashes(source.strip("'") for source in sources if source.startswith("'"))
    is_strict = resource.kind == "script" and "'strict-dynamic'" in sources
    if resource.nonce and f"'nonce-{resource.nonce}'" in sources:
        return True
    if not url:
        text = resource.text.encode(errors="replace")
        if hashes or is_strict or any(source.startswith("'nonce-") for source in sources):
            return any(digest_of(text, each.algorithm) == each.digest for each in hashes)
        return "'unsafe-inline'" in sources
    declared = parse_hashes(resource.integrity.split())
    if resource.kind == "script" and declared and declared <= hashes:
        return True
    return not is_strict and any(_matches(source, url, page) for source in sources)


def _matches(source: str, url: str, page: str) -> bool:
    scheme = url.partition(":")[0]
    if _SCHEME.fullmatch(source):
        return scheme in (source[:-1], source.replace("http:", "https"))
    if not urls.is_http(url):
        return False
    if source == "*":
        return True
    parts = _HOST.fullmatch(urls.origin_of(page) if source == "'self'" else source)
    if parts is None:
        # The grammar has no IPv6 addresses.
        return source == "'self'" and urls.origin_of(url) == urls.origin_of(page)
    allowed_scheme, host, port, path = parts.groups()
    allowed_scheme = allowed_scheme or page.partition(":")[0]
    actual, default_port = urls.host_of(url), 443 if scheme == "https" else 80
    ports = {default_port} if port in (None, "80") else {port}
    return (
        scheme in (allowed_scheme, "https")
        and (actual.endswith(host[1:]) if host.startswith("*") else actual == host)
        and (port == "*" or str(urls.port_of(url)) in map(str, ports))
        and _path_matches(unquote(path or "/"), unquote(urls.path_of(url)))
    )


def _path_matches(allowed: str, path: str) -> bool:
    return path.startswith(allowed) if allowed.endswith("/") else path == allowed
