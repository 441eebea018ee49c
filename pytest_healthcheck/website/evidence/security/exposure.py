"""What the server shows that was not meant for visitors."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from msgspec import Struct

from pytest_healthcheck.core import textfile
from pytest_healthcheck.core.evidence import gatherer
from pytest_healthcheck.core.settings import Settings
from pytest_healthcheck.http.response import Response
from pytest_healthcheck.website.crawl.decoding import decode
from pytest_healthcheck.website.crawl.pages import Crawl
from pytest_healthcheck.website.evidence.security.signatures import SIGNATURES
from pytest_healthcheck.website.net import urls
from pytest_healthcheck.website.net.fetcher import Fetcher
from pytest_healthcheck.website.net.parallel import parallel_map

GIT_HEAD = ".git/HEAD"
_FILE_CONTENTS = {
    GIT_HEAD: re.compile(r"(?:ref: refs/\S+|[0-9a-f]{40}|[0-9a-f]{64})\s*\Z"),
    # The first line that is not a comment sets a variable.
    ".env": re.compile(r"(?:\s*+#.*+)*+\s*+(?:export +)?[A-Za-z_][A-Za-z0-9_]*+[ \t]*+="),
}
# PHP writes its warnings into pages with status 200. In a tutorial, this markup is escaped.
_PHP_WARNING = b"</b> on line <b>"
# An article may have a listing's title, but no server writes these.
_AUTHORED = re.compile(rb"<article[\s>]|<meta [^<>]{0,200}?(?:og:title|name=.?description)", re.I)
_PROBE_LIMIT = (262_144, "the most that a probe reads")
_TOP_BYTES = 1024
_MAX_ERRORS = 5
_MAX_FOLDERS = 3


class Exposure(Struct, frozen=True):
    """All URLs are on the audited site. No content is kept."""

    listings: tuple[str, ...]
    traces: tuple[tuple[str, str], ...]
    """Each URL with the platform whose stack trace or debug page it shows."""
    files: tuple[str, ...]
    probed: bool
    failed_requests: tuple[str, ...]
    """A message for each probe that got no response."""


@gatherer
def exposure(crawl: Crawl, fetcher: Fetcher, settings: Settings) -> Exposure:
    def get(url: str) -> Response:
        return fetcher.get(url, follow=False, limit=_PROBE_LIMIT)

    address = crawl.address
    listings, traces = [], []
    for page in crawl.distinct_pages:
        body = page.body.read()
        if _is_listing(body):
            listings.append(page.url)
        if _PHP_WARNING in body:
            traces.append((page.url, "PHP"))
    failed = sorted(url for url, response in crawl.responses.items() if response.status >= 500)
    for response in (crawl.made_up, *parallel_map(get, failed[:_MAX_ERRORS])):
        if response.status >= 400 and (platform := _traced_platform(response)):
            traces.append((response.url, platform))
    if settings.no_probes:
        return Exposure(tuple(listings), tuple(traces), (), False, ())

    folders = parallel_map(get, islice(_unlinked_folders(crawl), _MAX_FOLDERS))
    listings += [each.url for each in folders if each.status == 200 and _is_listing(each.body)]
    # Last, because a firewall may block a client that requests these.
    probed = parallel_map(get, [address.root + name for name in _FILE_CONTENTS])
    responses = dict(zip(_FILE_CONTENTS, probed, strict=True))
    files = [a.url for name, a in responses.items() if _is_exposed(name, a, crawl.made_up)]
    no_response = [
        f"{address.subject(a.url)} {a.outcome}" for a in responses.values() if not a.status
    ]
    return Exposure(tuple(listings), tuple(traces), tuple(files), True, tuple(no_response))


def _is_listing(body: bytes) -> bool:
    top = body[:_TOP_BYTES].decode("latin-1")
    is_titled = any(re.search(sign, top, re.IGNORECASE) for sign in SIGNATURES["listings"].values())
    return is_titled and not _AUTHORED.search(body)


def _traced_platform(response: Response) -> str | None:
    text = decode(response.body[: _PROBE_LIMIT[0]], response.headers)[0]
    return next(
        (name for name, sign in SIGNATURES["traces"].items() if re.search(sign, text)), None
    )


def _unlinked_folders(crawl: Crawl) -> Iterator[str]:
    """Return the folders that hold the site's files, those with the most first."""
    if crawl.address.from_folder:
        return
    held = Counter(
        urls.folder_of(url)
        for url, response in sorted(crawl.responses.items())
        if response.ok and not response.is_html and crawl.address.in_scope(url)
    )
    yield from (folder for folder, _ in held.most_common() if folder not in crawl.responses)


def _is_exposed(name: str, response: Response, made_up: Response) -> bool:
    """A status proves nothing: many hosts return 200 for every path."""

    def matches(each: Response) -> bool:
        return each.status == 200 and bool(
            _FILE_CONTENTS[name].match(textfile.decode(each.body).text)
        )

    return matches(response) and not matches(made_up)
