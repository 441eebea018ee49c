"""Where the audited site is served, and how other URLs relate to it."""

from fnmatch import fnmatchcase
from functools import cached_property
from urllib.parse import unquote

from msgspec import Struct

from pytest_healthcheck.core.errors import Skip
from pytest_healthcheck.website.net import urls
from pytest_healthcheck.website.net.actions import NOT_REQUESTED, action_in

EXCLUDED = "is excluded"
SERVER_CODE_HEADER = "x-healthcheck-server-code"
"""Marks the response of a built folder's server for a path that the real host passes to code."""


class Address(Struct, frozen=True, dict=True):
    """The live address of a site. It is known even if the site does not respond."""

    url: str
    """The start page, after its redirects. For a folder, on our loopback host."""
    given: str
    """The start page before its redirects."""
    root: str
    """The URL of the folder that is crawled, ending in a slash."""
    production: str | None = None
    """The public address that this one represents, ending in a slash."""
    from_folder: bool = False
    private: bool = False
    """It is on a loopback or private address."""
    exclude: tuple[str, ...] = ()
    hosting: str = ""
    """The host that a built folder is served as, and the evidence for it."""
    known_headers: frozenset[str] = frozenset()
    """The kinds of headers that we send for a built folder as its host would."""
    allow: tuple[str, ...] = ()
    """Globs of the URLs to request although they look like actions."""
    is_public: bool = True
    """If not, ``noindex`` is normal, and does not exempt a page from the checks."""
    signed_in: bool = False
    """Requests carry a session, so a visit can do more harm."""

    @cached_property
    def origin(self) -> str:
        return urls.origin_of(self.url)

    @property
    def host(self) -> str:
        return urls.host_of(self.url)

    @property
    def port(self) -> int:
        return urls.port_of(self.url)

    @property
    def is_https(self) -> bool:
        return self.url.startswith("https:")

    @property
    def is_preview(self) -> bool:
        """Whether it is a live copy of another address, which may keep search engines out.

        A built folder is not a preview: its robots.txt and its headers are deployed as they are.
        """
        is_copy = self.production is not None and not self.url.startswith(self.production)
        return is_copy and not self.from_folder

    def is_internal(self, url: str) -> bool:
        return url.startswith(self.origin + "/")

    def is_host_service(self, url: str) -> bool:
        """Whether the host itself serves this internal URL, so that it cannot be verified here."""
        path = urls.path_of(url) if self.is_internal(url) else ""
        # Cloudflare's own paths respond only to its scripts. The others exist once deployed.
        is_local = self.from_folder or self.private
        return path.startswith("/cdn-cgi/") or (
            is_local and path.startswith(("/.netlify/", "/_vercel/"))
        )

    def in_scope(self, url: str) -> bool:
        """Whether a page at this URL is crawled, and not only checked."""
        return url.startswith(self.root) or url.partition("?")[0] == self.root[:-1]

    def is_own_host(self, url: str) -> bool:
        """Whether the URL is internal, or differs only by its scheme or by ``www``."""
        return urls.bare_host_of(url) in map(urls.bare_host_of, (self.url, self.given))

    def subject(self, url: str) -> str:
        """Return a URL's name in a finding: the site path if it is internal, else the URL."""
        return urls.readable(url[len(self.origin) :]) if self.is_internal(url) else url

    def audited(self, url: str) -> str:
        """Map a production URL onto the audited address. Any other URL stays as it is."""
        if self.production is None:
            return url
        if url.startswith(self.production):
            return self._mapped_root + url[len(self.production) :]
        return self._mapped_root if url == self.production[:-1] else url

    def published(self, url: str) -> str:
        """Map an audited URL onto the production address."""
        if self.production is None or not url.startswith(self._mapped_root):
            return url
        return self.production + url[len(self._mapped_root) :]

    def resolve(self, base: str, written: str) -> str | None:
        """Resolve a reference and map it onto the audited address. None if it is invalid."""
        url = urls.resolve(base, written)
        # "//host/" takes its page's scheme, which is that of the production address.
        if url and written.startswith("//") and self.production and not self.is_internal(url):
            url = urls.resolve(self.published(base), written)
        return url and self.audited(url)

    def refusal(self, url: str) -> str:
        """Return why a URL must not be requested: it is excluded, or it looks like an action."""
        if url in (self.url, self.given):
            return ""
        if self.exclude and self._matches(url, self.exclude):
            return EXCLUDED
        is_internal = self.is_internal(url)
        if not urls.is_http(url) or (self.from_folder and is_internal):
            return ""
        sign = action_in(url, signed_in=self.signed_in and is_internal)
        return f"{NOT_REQUESTED} ({sign})" if sign and not self.allows(url) else ""

    def excludes(self, url: str) -> bool:
        return bool(self.refusal(url))

    def allows(self, url: str) -> bool:
        return self._matches(url, self.allow)

    def _matches(self, url: str, globs: tuple[str, ...]) -> bool:
        sent = url[len(self.origin) :] if self.is_internal(url) else url
        return any(
            fnmatchcase(spelling, glob)
            for glob in globs
            for spelling in (sent, unquote(sent), self.subject(url))
        )

    def require_host(self, headers: str = "") -> None:
        """Skip a check of the host's behaviour where the host is our own."""
        if self.from_folder and headers not in self.known_headers:
            raise Skip("a built folder has no host to judge")

    def require_https(self) -> None:
        """Skip a check of HTTPS where plain HTTP is not a fault."""
        self.require_host()
        if not self.is_https and self.private:
            raise Skip("plain HTTP on a loopback or private address")
        if not self.is_https and self.is_preview:
            raise Skip("a plain-HTTP preview of another address")

    @cached_property
    def _mapped_root(self) -> str:
        """The audited folder that the production address maps onto."""
        same_path = self.origin + urls.path_of(self.production or self.root)
        return same_path if self.root.startswith(same_path) else self.root
