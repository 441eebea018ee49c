"""The site's sitemaps (sitemaps.org): XML, plain text or a feed, gzipped or not."""

import io
import re
from collections.abc import Iterator
from functools import partial

from msgspec import Struct
from msgspec.structs import replace

from pytest_healthcheck.core.evidence import gatherer
from pytest_healthcheck.core.textfile import decode
from pytest_healthcheck.http.decompression import GZIP_MAGIC, Undecodable, decoded
from pytest_healthcheck.http.response import Cause, Failure, Response
from pytest_healthcheck.website.crawl.robots import Robots
from pytest_healthcheck.website.net import urls
from pytest_healthcheck.website.net.address import Address
from pytest_healthcheck.website.net.fetcher import Fetcher
from pytest_healthcheck.website.net.parallel import parallel_map

_USUAL_NAMES = ("sitemap.xml", "sitemap-index.xml", "sitemap_index.xml")
_NAMESPACES = ("sitemaps.org/schemas/sitemap/0.9", "google.com/schemas/sitemap/0.84")
_HTML = re.compile(r"<!doctype html|<html[\s>]|<body[\s>]|<h1[\s>]|<title>", re.IGNORECASE)
_XML_ROOT = re.compile(r"<(?:\w+:)?(?:urlset|sitemapindex|rss|feed)[\s>/]")
_XML_DECLARATION = re.compile(r"\A<\?xml[^>]*>")
_MAX_PER_FILE = 50_000


class SitemapEntry(Struct, frozen=True):
    url: str
    """Mapped onto the audited address. Empty if ``written`` is not a full http or https URL."""
    written: str
    lastmod: str
    """As written, or empty."""
    line: int | None
    alternates: tuple[tuple[str, str], ...] = ()
    """Each ``xhtml:link``'s hreflang, with its URL mapped as ``url`` is."""


class Problem(Struct, frozen=True):
    code: str
    """One of leading-space, malformed, not-a-sitemap, namespace and too-many."""
    message: str
    """Completes a sentence that starts with the file."""
    line: int | None = None


class SitemapFile(Struct, frozen=True):
    url: str
    response: Response
    """Without its body."""
    declared: bool
    """robots.txt or an index names it. Otherwise it was found at a usual location."""
    is_html: bool = False
    """A page was served in its place, so the file is missing."""
    is_index: bool = False
    entries: tuple[SitemapEntry, ...] = ()
    """Its pages, or an index's sitemaps."""
    problems: tuple[Problem, ...] = ()

    @property
    def found(self) -> bool:
        return self.response.ok and not self.is_html


class Sitemaps(Struct, frozen=True):
    files: tuple[SitemapFile, ...]
    """Each declared or found file. If none was found, /sitemap.xml is among them too."""
    complete: bool = True
    """False if the site has more files or entries than we read."""

    @property
    def found(self) -> bool:
        return any(file.found for file in self.files)

    @property
    def entries(self) -> Iterator[SitemapEntry]:
        """The pages that the files list."""
        return (entry for file in self.files if not file.is_index for entry in file.entries)


@gatherer
def sitemaps(fetcher: Fetcher, robots: Robots) -> Sitemaps:
    address = fetcher.address
    declared = [address.resolve(robots.url, written) for written in robots.sitemaps]
    files: dict[str, SitemapFile] = {}
    complete = _read_all(fetcher, [url for url in declared if url and urls.is_http(url)], files)
    if not any(file.found for file in files.values()):
        folders = dict.fromkeys((address.root, urls.folder_of(robots.url)))
        usual = [folder + name for folder in folders for name in _USUAL_NAMES]
        tried = parallel_map(
            partial(_read, fetcher, declared=False), [url for url in usual if url not in files]
        )
        for file in [file for file in tried if file.found][:1] or tried[:1]:
            files[file.url] = file
            complete = _read_all(fetcher, _children(file), files)
    return Sitemaps(tuple(files.values()), complete)


def _read_all(fetcher: Fetcher, pending: list[str], files: dict[str, SitemapFile]) -> bool:
    """Read these files and all that they list, each once. Return False at a limit."""
    while pending := [url for url in dict.fromkeys(pending) if url not in files]:
        entries = sum(len(file.entries) for file in files.values())
        limits = fetcher.client.limits
        if len(files) >= limits.sitemap_files or entries >= limits.sitemap_entries:
            return False
        for file in parallel_map(partial(_read, fetcher, declared=True), pending[:4]):
            files[file.url] = file
            pending += _children(file)
    return True


def _children(file: SitemapFile) -> list[str]:
    return [entry.url for entry in file.entries if entry.url] if file.is_index else []


def _read(fetcher: Fetcher, url: str, *, declared: bool) -> SitemapFile:
    max_bytes, name = fetcher.client.limits.sitemap_bytes, "limits.sitemap-bytes"
    response = fetcher.get(url, limit=(max_bytes, name), read=lambda response: response.ok)
    file, body = SitemapFile(url, replace(response, body=b""), declared), response.body
    if not response.ok:
        return file
    try:
        body = decoded(body, "gzip", max_bytes) if body.startswith(GZIP_MAGIC) else body
    except Undecodable:
        return replace(file, problems=(Problem("malformed", "is a damaged gzip file"),))
    if len(body) > max_bytes:
        failure = Failure(Cause.LIMIT, f"is larger than {max_bytes:,} bytes ({name})")
        return replace(file, response=replace(file.response, failure=failure))
    return _parsed(file, decode(body).text, fetcher.address)


def _parsed(file: SitemapFile, text: str, address: Address) -> SitemapFile:
    head = text[:4096].lstrip()
    if not _XML_ROOT.search(head) and (
        _HTML.search(head) or (file.response.is_html and "<" in head)
    ):
        return replace(file, is_html=True)
    if head.startswith("<") or _XML_ROOT.search(head):
        file = _from_xml(file, text, address)
    else:
        lines = enumerate(map(str.strip, text.split("\n")), 1)
        entries = tuple(_entry(address, line, "", number) for number, line in lines if line)
        if not any(entry.url for entry in entries):
            message = "is neither XML nor a list of URLs" if entries else "is empty"
            return replace(file, problems=(Problem("not-a-sitemap", message),))
        file = replace(file, entries=entries)
    if len(file.entries) > _MAX_PER_FILE:
        problem = Problem("too-many", f"lists more than {_MAX_PER_FILE:,} URLs")
        return replace(file, problems=(*file.problems, problem))
    return file


def _from_xml(file: SitemapFile, text: str, address: Address) -> SitemapFile:
    from lxml import etree

    problems, entries = [], []
    xml = text.lstrip()
    if xml != text and xml.startswith("<?xml "):
        problems.append(Problem("leading-space", "has whitespace before <?xml", 1))
    # The text is decoded, so its declaration must go. The lines stay where they were.
    xml = "\n" * text.count("\n", 0, len(text) - len(xml)) + _XML_DECLARATION.sub("", xml)
    elements = etree.iterparse(
        io.BytesIO(xml.encode()),
        tag=("{*}url", "{*}sitemap", "{*}item", "{*}entry"),
        recover=True,
        resolve_entities=False,
        no_network=True,
    )
    try:
        for _, element in elements:
            if etree.QName(element).localname in ("url", "sitemap"):
                written, line = element.findtext("{*}loc"), element.sourceline
                if element.getparent() is not None and element.getparent().getparent() is None:
                    lastmod = element.findtext("{*}lastmod")
                    entry = _entry(address, written or "", lastmod or "", line)
                    alternates = tuple(
                        (each.get("hreflang", ""), _entry(address, href, "", None).url)
                        for each in element.iterfind("{*}link[@hreflang]")
                        if (href := each.get("href"))
                    )
                    entries.append(replace(entry, alternates=alternates))
            elif (link := element.find("{*}link")) is not None:
                written = link.get("href") or link.text or ""
                entries.append(_entry(address, written, "", link.sourceline))
            element.clear()
    except (etree.XMLSyntaxError, ValueError) as error:
        problems.append(Problem("malformed", f"is not well-formed XML: {error}"))
    else:
        for logged in list(elements.error_log.filter_from_errors())[:1]:
            problems.append(
                Problem("malformed", f"is not well-formed XML: {logged.message}", logged.line)
            )
    root = getattr(elements, "root", None)
    tag = "" if root is None else str(root.tag)
    problems += _root_problems(tag) if tag else []
    is_index = tag.endswith("sitemapindex")
    return replace(file, is_index=is_index, entries=tuple(entries), problems=tuple(problems))


def _root_problems(tag: str) -> Iterator[Problem]:
    namespace, _, name = tag.rpartition("}")
    if name not in ("urlset", "sitemapindex", "rss", "feed"):
        yield Problem("not-a-sitemap", f"has the root <{name}>, not <urlset> or <sitemapindex>")
    elif name in ("urlset", "sitemapindex") and not namespace.endswith(_NAMESPACES):
        yield Problem("namespace", f"lacks the namespace http://www.{_NAMESPACES[0]}")


def _entry(address: Address, written: str, lastmod: str, line: int | None) -> SitemapEntry:
    written = written.strip()
    url = urls.absolute(written)
    return SitemapEntry(address.audited(url) if url else "", written, lastmod.strip(), line)
