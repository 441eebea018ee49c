"""The URLs in an Ahrefs export, with their current responses."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from msgspec import Struct

from pytest_healthcheck.core.errors import CheckError, Skip
from pytest_healthcheck.core.evidence import gatherer
from pytest_healthcheck.core.settings import Settings
from pytest_healthcheck.core.textfile import FileUnreadable, read_text
from pytest_healthcheck.http.response import Response, State
from pytest_healthcheck.website.crawl.not_found import NotFoundBehaviour
from pytest_healthcheck.website.crawl.pages import Crawl
from pytest_healthcheck.website.net import urls
from pytest_healthcheck.website.net.address import Address
from pytest_healthcheck.website.net.fetcher import Fetcher
from pytest_healthcheck.website.net.parallel import parallel_map

# Each report names its columns differently. The first name present is used.
_URL = ("target url", "link url", "page url", "url", "current url")
_STATUS = (
    "target page http code",
    "target http status code",
    "page http code",
    "http status code",
    "http code",
)
_REFERRER = "referring page url"
_BACKLINKS = re.compile(r"(?:no of )?(?:backlinks|ref(?:erring)? domains|links to target|dofollow)")
_TRAFFIC = re.compile(r"(?:current |previous )?(?:organic )?traffic")
_MAX_TITLE_ROWS = 20


class Row(Struct, frozen=True):
    url: str
    line: int
    status: int | None
    has_backlinks: bool
    has_traffic: bool


class Export(Struct, frozen=True):
    name: str
    rows: tuple[Row, ...]


class ExportedUrl(Struct, frozen=True):
    """One URL of the site that the export lists."""

    subject: str
    rows: tuple[Row, ...]
    response: Response


class AhrefsComparison(Struct, frozen=True):
    export: str
    urls: tuple[ExportedUrl, ...]


@gatherer
def ahrefs_export(settings: Settings) -> Export:
    if settings.ahrefs is None:
        raise Skip("no export was given (--healthcheck-ahrefs=CSV)")
    try:
        text = read_text(settings.ahrefs, settings.limits.file_bytes).text
        return Export(_name(settings.ahrefs, settings.root), tuple(rows_in(text)))
    except (FileUnreadable, csv.Error) as error:
        cause = error if isinstance(error, FileUnreadable) else f"is not valid CSV: {error}"
        raise CheckError(f"{settings.ahrefs} {cause}") from None


@gatherer
def comparison(
    export: Export, crawl: Crawl, not_found: NotFoundBehaviour, fetcher: Fetcher, settings: Settings
) -> AhrefsComparison:
    address = crawl.address
    by_url: dict[str, list[Row]] = {}
    for row in export.rows:
        if url := _on_site(row.url, address):
            by_url.setdefault(url, []).append(row)
    if not by_url:
        several = len(settings.url) > 1 or ("url" not in settings.given and len(settings.sites) > 1)
        raise (Skip if several else CheckError)(
            f"{export.name} lists no URL of this site (its first is {export.rows[0].url}); "
            "for a preview, pass --healthcheck-production-url=URL"
        )

    def current_response(url: str) -> Response:
        known = crawl.response(url)
        return known if known.state is not State.UNVERIFIED else _request(url, not_found, fetcher)

    responses = parallel_map(current_response, by_url, settings.limits.connections)
    known = map(ExportedUrl, map(address.subject, by_url), map(tuple, by_url.values()), responses)
    return AhrefsComparison(export.name, tuple(known))


def rows_in(text: str) -> list[Row]:
    """Read an export with tabs, commas or semicolons, below any title rows."""
    for delimiter in "\t,;|":
        lines = io.StringIO(text, newline="")
        reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
        for _, cells in zip(range(_MAX_TITLE_ROWS), reader, strict=False):
            names = [" ".join(re.findall(r"[a-z0-9]+", cell.lower())) for cell in cells]
            if any(name in names for name in _URL):
                rows = list(_rows(names, ((reader.line_num, cells) for cells in reader)))
                if not rows:
                    raise FileUnreadable("lists no URL")
                return rows
    raise FileUnreadable(
        "has no column named URL, Page URL or Target URL: is it an Ahrefs CSV export?"
    )


def _rows(names: Sequence[str], records: Iterable[tuple[int, list[str]]]) -> Iterator[Row]:
    url_column = next(name for name in _URL if name in names)
    status_column = next((name for name in _STATUS if name in names), None)
    # In a backlinks report each row is a backlink, and the figures describe the referring page.
    of_backlinks = _REFERRER in names
    backlinks = [name for name in names if _BACKLINKS.fullmatch(name)]
    traffic = [name for name in names if _TRAFFIC.fullmatch(name) and not of_backlinks]
    if not (status_column or of_backlinks or backlinks or traffic):
        raise FileUnreadable("has no column for the HTTP code, backlinks or traffic")
    for line, cells in records:
        record = dict(zip(names, cells, strict=False))
        written = record.get(url_column, "").strip() or record.get("previous url", "").strip()
        if url := urls.absolute(written):
            status = re.match(r"\D*([1-5]\d\d)(?!\d)", record.get(status_column or "-", ""))
            yield Row(
                url=url,
                line=line,
                status=int(status[1]) if status else None,
                has_backlinks=of_backlinks or _any_positive(record, backlinks),
                has_traffic=_any_positive(record, traffic),
            )


def _any_positive(record: dict[str, str], columns: Iterable[str]) -> bool:
    """Look for a non-zero digit, which works for 1,200, 1.200 and 1.2K alike."""
    return any(re.search("[1-9]", record.get(column, "").partition("E")[0]) for column in columns)


def _on_site(url: str, address: Address) -> str | None:
    """Ahrefs lists a page under http and https, with and without ``www``."""
    for home in filter(None, (address.production, address.url)):
        if urls.bare_host_of(url) == urls.bare_host_of(home):
            mapped = address.audited(urls.origin_of(home) + urls.target_of(url))
            return mapped if address.is_internal(mapped) else None
    return None


def _request(url: str, not_found: NotFoundBehaviour, fetcher: Fetcher) -> Response:
    if not not_found.response.ok:
        return fetcher.probe(url)
    return not_found.unless_soft_404(fetcher.get(url, read=lambda response: response.is_html))


def _name(path: Path, root: Path) -> str:
    return path.relative_to(root).as_posix() if path.is_relative_to(root) else path.name
