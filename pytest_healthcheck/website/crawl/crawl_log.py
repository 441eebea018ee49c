"""Records what the crawl has seen, compactly: equal references, headers and facts are shared."""

from collections.abc import Iterable
from sys import intern

from msgspec.structs import astuple, replace

from pytest_healthcheck.http.response import (
    Cause,
    Failure,
    Headers,
    Response,
    failed_response,
)
from pytest_healthcheck.website.crawl.crawl_result import Gap
from pytest_healthcheck.website.crawl.page import CrawledFile, Page
from pytest_healthcheck.website.crawl.parsing import Parsed, is_indexable
from pytest_healthcheck.website.crawl.readers import Reader
from pytest_healthcheck.website.crawl.reference import Reference
from pytest_healthcheck.website.crawl.spool import Spooled
from pytest_healthcheck.website.net import urls
from pytest_healthcheck.website.net.address import Address

_NO_RESPONSE = (
    Cause.PROXY,
    Cause.UNKNOWN_HOST,
    Cause.REFUSED,
    Cause.CERTIFICATE,
    Cause.TIMEOUT,
    Cause.DROPPED,
)


class CrawlLog:
    def __init__(self, address: Address, readers: tuple[Reader, ...]) -> None:
        self._address = address
        self._readers = {reader.function: index for index, reader in enumerate(readers)}
        self._last_readings: tuple[object, ...] = (None,) * len(readers)
        self.responses: dict[str, Response] = {}
        self.stylesheets: dict[str, CrawledFile] = {}
        self.gaps: dict[str, Gap] = {}
        self._pages: dict[tuple[str, bytes], Page] = {}
        self._keys: dict[str, tuple[str, bytes]] = {}
        self._stems: set[str] = set()
        self._references: dict[Reference, Reference] = {}
        self._lines: dict[tuple[str, str], tuple[str, str]] = {}

    def __len__(self) -> int:
        return len(self._pages)

    def pages(self) -> dict[str, Page]:
        return {url: self._pages[key] for url, key in sorted(self._keys.items())}

    def has(self, response: Response, parsed: Parsed) -> bool:
        """Whether the page is known under another URL."""
        return (urls.stem_of(response.url), parsed.digest) in self._pages

    def has_file(self, url: str, listed: frozenset[str]) -> bool:
        """Whether a built folder's page was crawled, under any of its URLs."""
        stem = urls.stem_of(url)
        # Vercel serves a/index.html at /a too, which is a.html only if that file exists.
        short = stem if f"{url[:-1]}.html" in listed else stem.removesuffix("/")
        return stem in self._stems or short in self._stems

    def add_response(self, response: Response) -> None:
        failure = response.failure
        if failure is not None and failure.cause in _NO_RESPONSE:
            # The start page responded, so this is a fault of the server and not of the link.
            response = replace(response, failure=Failure(Cause.DROPPED, failure.message))
            self.gaps[response.url] = Gap.NO_RESPONSE
        elif response.status == 429 or response.is_challenge:
            self.gaps[response.url] = Gap.NO_RESPONSE
        elif failure is not None and failure.cause is Cause.LIMIT:
            self.gaps[response.url] = Gap.TOO_LARGE
        headers = Headers(map(self._lines.setdefault, response.headers, response.headers))
        self.responses[response.url] = response.without_body(headers)

    def skip(self, url: str, gap: Gap | None, message: str) -> None:
        self.responses[url] = failed_response(url, Cause.NOT_REQUESTED, intern(message))
        if gap is not None:
            self.gaps[url] = gap

    def discard_page(self, url: str, gap: Gap, message: str) -> None:
        """Record that what a URL returned was not its own page."""
        self._keys.pop(url, None)
        self.skip(url, gap, message)

    def add_stylesheet(
        self, response: Response, body: Spooled, references: Iterable[Reference]
    ) -> CrawledFile:
        url, headers = response.url, self.responses[response.url].headers
        path, shared = self._address.subject(url), self._shared(references)
        self.stylesheets[url] = CrawledFile(url, path, headers, response.size or 0, shared, body)
        return self.stylesheets[url]

    def add_page(self, response: Response, body: Spooled, parsed: Parsed) -> Page:
        """Add a page. Of the URLs that serve one file, the shortest is its name."""
        url = response.url
        key = self._keys[url] = urls.stem_of(url), parsed.digest
        self._stems.add(key[0])
        known = self._pages.get(key)
        if known is not None and (known.url == self._address.url or len(known.url) <= len(url)):
            return known
        self._pages[key] = Page(
            url=url,
            path=self._address.subject(url),
            header_lines=self.responses[url].headers,
            status=response.status,
            size=response.size or 0,
            references=self._shared(parsed.references),
            body=body,
            title=parsed.title,
            indexable=is_indexable(parsed, self._address),
            noindex=parsed.noindex_meta or parsed.noindex_header,
            redirects_to=parsed.redirects_to,
            is_error_page=parsed.is_error_page,
            is_shell=parsed.is_shell,
            digest=parsed.digest,
            anchors=intern(parsed.anchors),
            has_sign_in_form=parsed.has_sign_in_form,
            readings=self._shared_readings(parsed.readings),
            readers=self._readers,
        )
        return self._pages[key]

    def _shared(self, references: Iterable[Reference]) -> tuple[Reference, ...]:
        known = self._references.get
        return tuple([known(each) or self._add_reference(each) for each in references])

    def _add_reference(self, reference: Reference) -> Reference:
        url, fragment, kind, element, written, nofollow = astuple(reference)
        kept = Reference(intern(url), intern(fragment), kind, intern(element), written, nofollow)
        self._references[kept] = kept
        return kept

    def _shared_readings(self, readings: tuple[object, ...]) -> tuple[object, ...]:
        """Most facts come from the template, and so equal those of the page before."""
        pairs = zip(self._last_readings, readings, strict=True)
        self._last_readings = tuple([last if last == new else new for last, new in pairs])
        return self._last_readings
