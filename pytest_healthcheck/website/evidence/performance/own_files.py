"""The site's own pages and files, with the headers that they are sent with."""

from msgspec import Struct

from pytest_healthcheck.core.evidence import gatherer
from pytest_healthcheck.http.response import Headers
from pytest_healthcheck.website.crawl.assets import Assets
from pytest_healthcheck.website.crawl.pages import Pages


class OwnFile(Struct, frozen=True):
    path: str
    headers: Headers
    size: int
    """As sent, or 0 if it is not known."""
    is_page: bool


class OwnFiles(Struct, frozen=True):
    files: tuple[OwnFile, ...]


@gatherer
def own_files(pages: Pages, assets: Assets) -> OwnFiles:
    address = pages.address
    address.require_host("cache")
    files = {page.url: OwnFile(page.path, page.header_lines, page.size, True) for page in pages}
    for response in (asset.response for asset in assets):
        if response.ok and not response.is_html and address.is_internal(response.url):
            path = address.subject(response.url)
            files.setdefault(
                response.url, OwnFile(path, response.headers, response.size or 0, False)
            )
    return OwnFiles(tuple(files.values()))
