"""The site's own pages and files, with the headers that they are sent with."""

from typing import NamedTuple

from pytest_healthcheck.core.evidence import gatherer
from pytest_healthcheck.core.record import record
from pytest_healthcheck.website.gather.assets import Assets
from pytest_healthcheck.website.gather.net.answer import Headers
from pytest_healthcheck.website.gather.pages import Pages


class File(NamedTuple):
    path: str
    headers: Headers
    size: int
    """As sent, or 0 if it is not known."""
    is_page: bool


@record
class Served:
    files: tuple[File, ...]


@gatherer
def served(pages: Pages, assets: Assets) -> Served:
    address = pages.address
    address.require_host()
    files = {page.url: File(page.path, page.headers, page.size, True) for page in pages}
    for answer in (asset.answer for asset in assets):
        if answer.ok and not answer.is_html and address.is_internal(answer.url):
            path = address.subject(answer.url)
            files.setdefault(answer.url, File(path, answer.headers, answer.size or 0, False))
    return Served(tuple(files.values()))
