"""What a page says about itself: in meta and link elements, Link headers, JSON-LD and dates."""

import re
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from pytest_healthcheck.core.dates import read_date
from pytest_healthcheck.website.crawl.elements import href_of
from pytest_healthcheck.website.crawl.readers import PageSource
from pytest_healthcheck.website.html.jsonld import JsonLdProblem, read_block
from pytest_healthcheck.website.html.lines import Lines
from pytest_healthcheck.website.net import urls

if TYPE_CHECKING:
    from selectolax.lexbor import LexborHTMLParser, LexborNode

SOCIAL_TAGS = ("og:title", "og:type", "og:image", "og:url", "twitter:card")

_SOCIAL_URLS = ("og:image", "og:url", "twitter:image")
_SCHEME = re.compile(r"\s*[a-z][a-z0-9+.-]*:", re.IGNORECASE)
_ELEMENTS = ("meta", "link", "script", "time", "article", "main", "h1")
_VERSION_CHOOSER = "starlight-version-select"
_PUBLISHED = ("article:published_time", "datepublished", "date", "dc.date", "dcterms.date")
_MODIFIED = (
    "article:modified_time",
    "og:updated_time",
    "datemodified",
    "dcterms.modified",
    "last-modified",
)
_FEED_TYPES = ("application/rss+xml", "application/atom+xml", "application/feed+json")
_MODIFIED_LABEL = re.compile(
    r"updat|modif|revis|review|edited|aggiorn|a[ck]tuali|mise? à jour", re.I
)
_PUBLISHED_LABEL = re.compile(r"pub+li|pubdate|post|entry|byline|veröffentlicht", re.IGNORECASE)
_LINK_VALUE = re.compile(r'<([^<>]*)>((?:[^,"<]|"[^"]*")*)')
_LINK_PARAMETER = re.compile(r';\s*([\w-]+)\s*=\s*(?:"([^"]*)"|([^\s;]*))')
_WRITTEN_HEAD = re.compile(r"<head[\s>].*?(?=</head[\s>]|<body[\s>]|\Z)", re.I | re.S)

_Attributes = Mapping[str, str | None]


class Alternate(Struct, frozen=True):
    language: str
    """The hreflang value, as written."""
    url: str
    """The resolved URL. Anything but an http or https URL is kept as written, in quotes."""


class Head(Struct, frozen=True):
    language: str
    """The ``lang`` of ``<html>``, as written."""
    main_language: str
    """The ``lang`` of ``<main>``, if it has one."""
    heading: str
    description: str
    missing_social_tags: tuple[str, ...]
    relative_urls: tuple[str, ...]
    """Which of og:image, og:url, twitter:image and hreflang has a URL that is not absolute."""
    og_type: str
    canonicals: tuple[str, ...]
    """Distinct URLs, in the form of ``Alternate.url``."""
    alternates: tuple[Alternate, ...]
    feeds: tuple[str, ...]
    outside_head: tuple[str, ...]
    """Which of "description" and "canonical" appear only in the body."""
    closed_by: str
    """What ended the head before its end tag, if ``outside_head`` is not empty."""
    has_structured_data: bool
    """In JSON-LD, microdata or RDFa."""
    types: tuple[str, ...]
    problems: tuple[JsonLdProblem, ...]
    published: str
    modified: str
    has_published_time: bool
    """It has ``article:published_time``."""
    is_teasers: bool
    """Most of its text is in ``<article>`` elements that lead to other pages."""
    version: str
    """The version selected in starlight-versions, or Docusaurus's ``docsearch:version``."""


def read_head(tree: "LexborHTMLParser", source: PageSource) -> Head:
    nodes = {tag: source.elements.named(tag) for tag in _ELEMENTS}
    metas = _metas(nodes["meta"])
    links: list[tuple[_Attributes, bool]]
    links = [(node.attributes, _in_head(node)) for node in nodes["link"]]
    links += [(link, True) for link in _header_links(source)]
    canonicals = [(link, in_head) for link, in_head in links if _has_rel(link, "canonical")]
    others = [link for link, _ in links if _has_rel(link, "alternate") and link.get("href")]
    translations = [
        link for link in others if "hreflang" in link and "html" in (_type(link) or "html")
    ]
    full_urls = [(name, metas[name][0]) for name in _SOCIAL_URLS if name in metas]
    full_urls += [("hreflang", link["href"] or "") for link in translations]
    description, description_in_head = metas.get("description", ("", True))
    outside_head = ("description",) * (not description_in_head)
    if any(in_head for _, in_head in canonicals):
        canonicals = [(link, in_head) for link, in_head in canonicals if in_head]
    elif canonicals:
        outside_head += ("canonical",)

    scripts = [node for node in nodes["script"] if _type(node.attributes) == "application/ld+json"]
    blocks = [read_block(node.text()) for node in scripts]
    lines = Lines(tree, source.text)
    is_teasers = _is_teasers(nodes["article"], next(iter(nodes["main"]), tree.body), source)
    published, modified = ("", "") if is_teasers else _times(nodes["time"])
    has_versions = f"<{_VERSION_CHOOSER}" in source.text
    selected = tree.css_first(f"{_VERSION_CHOOSER} option[selected]") if has_versions else None
    tagged = metas.get("docsearch:version", ("",))[0][:40]
    return Head(
        language=_language(tree.root),
        main_language=_language(nodes["main"][0]) if nodes["main"] else "",
        heading=" ".join(nodes["h1"][-1].text().split())[:100] if nodes["h1"] else "",
        description=" ".join(description.split())[:1000],
        missing_social_tags=tuple(
            tag for tag in SOCIAL_TAGS if not {tag, f"{tag}:url"} & metas.keys()
        ),
        og_type=metas.get("og:type", ("",))[0].lower()[:40],
        canonicals=tuple(dict.fromkeys(_url(link, source) for link, _ in canonicals)),
        alternates=tuple(
            Alternate((link["hreflang"] or "").strip(), _url(link, source)) for link in translations
        ),
        relative_urls=tuple(
            dict.fromkeys(name for name, url in full_urls if not _SCHEME.match(url))
        ),
        feeds=tuple(_url(link, source) for link in others if _type(link) in _FEED_TYPES),
        outside_head=outside_head,
        closed_by=_head_closer(tree, source.text) if outside_head else "",
        has_structured_data=bool(blocks) or _has_marked_up_items(tree, source.text),
        types=tuple(kind for block in blocks for kind in block.types),
        problems=tuple(
            replace(problem, line=(start := lines.of(node)) and start + (problem.line or 1) - 1)
            for node, block in zip(scripts, blocks, strict=True)
            for problem in block.problems
        ),
        published=_date(metas, _PUBLISHED, [block.published for block in blocks], published),
        modified=_date(metas, _MODIFIED, [block.modified for block in blocks], modified),
        has_published_time="article:published_time" in metas,
        is_teasers=is_teasers,
        version=selected.text().strip() if selected else tagged.removeprefix("current"),
    )


def _metas(nodes: "list[LexborNode]") -> dict[str, tuple[str, bool]]:
    """Return each name's first content, and whether that element is in the head."""
    metas: dict[str, tuple[str, bool]] = {}
    for node in nodes:
        attributes = node.attributes
        if content := (attributes.get("content") or "").strip():
            names = f"{attributes.get('name') or ''} {attributes.get('property') or ''}".lower()
            item = (attributes.get("itemprop") or "").lower()
            for name in (*names.split(), *([item] if item.startswith("date") else [])):
                metas.setdefault(name, (content, _in_head(node)))
    return metas


def _has_marked_up_items(tree: "LexborHTMLParser", text: str) -> bool:
    """Detect schema.org microdata or RDFa."""
    items = '[itemscope][itemtype*="schema.org"], [vocab*="schema.org"], [typeof*="schema"]'
    return "schema.org" in text and tree.css_first(items) is not None


def _header_links(source: PageSource) -> Iterator[_Attributes]:
    """Read ``Link`` headers (RFC 8288) as the attributes of link elements."""
    for value in source.headers.all("link"):
        for target, rest in _LINK_VALUE.findall(value):
            found = _LINK_PARAMETER.findall(rest)
            yield {name.lower(): quoted or bare for name, quoted, bare in found} | {"href": target}


def _in_head(node: "LexborNode") -> bool:
    return node.parent is not None and node.parent.tag == "head"


def _has_rel(link: _Attributes, relation: str) -> bool:
    return relation in (link.get("rel") or "").lower().split()


def _type(attributes: _Attributes) -> str:
    return (attributes.get("type") or "").partition(";")[0].strip().lower()


def _language(node: "LexborNode | None") -> str:
    attributes = node.attributes if node else {}
    return (attributes.get("lang") or attributes.get("xml:lang") or "").strip()[:40]


def _url(link: _Attributes, source: PageSource) -> str:
    written = (link.get("href") or "").strip()
    url = source.resolve(written)
    # The quotes keep an invalid "https://" from being mistaken for a resolved URL.
    return url if url and urls.is_http(url) else repr(written[:200])


def _head_closer(tree: "LexborHTMLParser", text: str) -> str:
    first = tree.body.first_child if tree.body else None
    head = _WRITTEN_HEAD.search(text)
    if first is None or head is None or first.tag in ("meta", "link", "script", "style"):
        return ""
    written = f"<{first.tag}" if first.is_element_node else first.text().strip()[:20]
    if not written or written.lower() not in text[: head.end()].lower():
        return ""
    return f"<{first.tag}>" if first.is_element_node else f"the text {written!r}"


def _is_teasers(
    articles: "list[LexborNode]", main: "LexborNode | None", source: PageSource
) -> bool:
    # A theme that makes a whole card clickable lays an empty link over it.
    leads = ":is(h1,h2,h3,h4) a[href], a[href]:has(h2,h3,h4), article > a[href]:empty"
    size = 0
    for article in articles:
        link = article.css_first(leads)
        target = source.resolve(href_of(link)) if link else None
        if target and source.address.is_internal(target) and target != source.url:
            is_own_text = article.css_first(
                "h1:not(:has(a)), article article, :is(h2,h3) ~ :is(h2,h3)"
            )
            size += 0 if is_own_text else len("".join(article.text().split()))
    return bool(size and main and size * 2 > len("".join(main.text().split())))


def _times(nodes: "list[LexborNode]") -> tuple[str, str]:
    """Find the page's own dates. Any other ``<time>`` belongs to an event or a comment."""
    published = modified = ""
    for node in nodes[:10]:
        written, parent = node.attributes.get("datetime") or node.text(), node.parent
        if parent is None or read_date(written) is None:
            continue
        own = " ".join(f"{name} {value}" for name, value in node.attributes.items())
        around = parent.text(deep=False).strip()
        if len(around) > 60:
            continue
        label = f"{own} {around} {node.text()[:60]} {parent.attributes.get('class')}"
        above = (parent.tag, parent.parent.tag if parent.parent else None)
        if _MODIFIED_LABEL.search(label):
            modified = modified or written
        if _PUBLISHED_LABEL.search(label) or (not modified and {"header", "article"} & {*above}):
            published = published or written
    return published, modified


def _date(
    metas: Mapping[str, tuple[str, bool]], names: tuple[str, ...], json_ld: list[str], shown: str
) -> str:
    """Return the first valid date, or else the first invalid one."""
    written = [*(metas[name][0] for name in names if name in metas), *json_ld, shown]
    return next(filter(read_date, written), next(filter(None, written), ""))[:80]
