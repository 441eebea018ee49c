"""Extracts each page's main text, and keeps only its measurements."""

import re
from collections.abc import Iterable
from hashlib import sha256
from typing import TYPE_CHECKING

from msgspec import Struct

from pytest_healthcheck.core.evidence import gatherer
from pytest_healthcheck.website.crawl.readers import PageSource, page_reader
from pytest_healthcheck.website.evidence.content.language import (
    ForeignText,
    can_detect,
    foreign_text,
)
from pytest_healthcheck.website.evidence.content.readability import reading_ease
from pytest_healthcheck.website.evidence.content.similarity import (
    Sketch,
    sketch_of_lines,
    sketch_of_words,
)
from pytest_healthcheck.website.evidence.content.words import words_in
from pytest_healthcheck.website.html.languages import primary
from pytest_healthcheck.website.html.page_roles import PageRole, PageRoles
from pytest_healthcheck.website.html.regions import MainContent

if TYPE_CHECKING:
    from selectolax.lexbor import LexborHTMLParser, LexborNode

_NO_TEXT = frozenset({"script", "style", "noscript", "svg", "select", "textarea", "iframe", "rt"})
_CODE = frozenset({"pre", "code", "samp", "math", "xmp"})
# Ruling out the commonest elements first makes a search a third faster.
_SPECIAL = f":not(span,a,li,p):is({','.join(sorted(_CODE | _NO_TEXT))},img,br),[lang]"
_BLOCKS = (
    ":not(span,a):is(p,li,dt,dd,td,div,th,h1,h2,h3,h4,h5,h6,"
    "blockquote,figcaption,summary,aside,section)"
)
_LINK = 'a[href]:not([href^="#"])'
_DOXYGEN_CODE = "div.fragment"
_WORKS_CITED = ".csl-entry, [role=doc-bibliography], [role=doc-biblioentry]"
_HEAD_LENGTH = 1000
# The source listings of Sphinx, rustdoc, Doxygen and Javadoc.
_LISTING_PATH = re.compile(r"/_modules/|\.rs\.html$|_source\.html$|/src-html/")
_MIN_LISTING_LINES = 20
_MIN_CODE_TO_PROSE_RATIO = 5
_SHORT_PAGE_WORDS = 500
_MAX_WORDS_PER_LINK = 10
_MIN_PLAIN_TEXT_LENGTH = 1000
_CODE_SYMBOL = re.compile(r"[{}=<>$|_\\#]")
_SENTENCE_END = re.compile(r"[^\W\d]{2}\.\s|。")
_MAX_CHARACTERS_PER_SENTENCE = 400
_MIN_CHARACTERS_PER_SYMBOL = 500
# Marks a paragraph break: a form feed is white space to split(), and is very rare in HTML.
_BREAK = "\f"


class MainText(Struct, frozen=True):
    words: int = 0
    is_links: bool = False
    """It is mostly links, or entries that lead elsewhere, as a table of contents is."""
    is_listing: bool = False
    """It shows a source file, with a caption at most."""
    digest: bytes = b""
    """SHA-256 of its words, code and pictures."""
    sketch: Sketch = b""
    extras: Sketch = b""
    """A sketch of its code and images, which may be all that sets it apart from another page."""
    extras_share: float = 0
    language: str = ""
    """The declared language, if the detector supports it."""
    size: int = 0
    foreign: ForeignText | None = None
    ease: float | None = None


class MainTexts(Struct, frozen=True):
    pages: tuple[tuple[PageRole, MainText], ...]


@page_reader(MainTexts, mutates=True)
def read_text(tree: "LexborHTMLParser", source: PageSource) -> MainText:
    main = MainContent(tree)
    root = main.node
    if root is None or not source.indexable:
        return MainText()
    for node in main.chrome():
        node.remove(recursive=False)
    extras, marked = _strip(root, _DOXYGEN_CODE * ("doxygen" in source.text[:_HEAD_LENGTH].lower()))
    for node in root.css(_BLOCKS):
        node.insert_before(_BREAK)
        node.insert_after(_BREAK)

    text = root.text()
    words, size, language = words_in(text), _size(text), _language(root)
    may_be_links = len(words) < _SHORT_PAGE_WORDS + _MAX_WORDS_PER_LINK * len(source.references)
    is_links = may_be_links and _is_links(root, size, is_short=len(words) < _SHORT_PAGE_WORDS)
    # A passage that declares another language for itself is neither foreign nor scored.
    marked = [node for node in marked if _language(node) != language]
    paragraphs = _paragraphs(_text_without(marked, root) if marked else text)
    foreign = foreign_text(paragraphs, language) if can_detect(language) else None
    # The titles in a list of works cited stay in their own languages.
    if foreign and (cited := root.css(_WORKS_CITED)):
        foreign = foreign_text(_paragraphs(_text_without(cited, root)), language)
    extra = "\n".join(extras).encode(errors="replace")
    return MainText(
        words=len(words),
        is_links=is_links,
        is_listing=len(words) < _SHORT_PAGE_WORDS and _is_listing(extras, size, source.url),
        digest=sha256(b" ".join(words) + extra).digest(),
        sketch=sketch_of_words(words),
        extras=sketch_of_lines(extra),
        extras_share=len(extra) / max(len(extra) + size, 1),
        language=language if can_detect(language) else "",
        size=size,
        foreign=foreign,
        ease=reading_ease(paragraphs, language),
    )


@gatherer
def texts(roles: PageRoles) -> MainTexts:
    return MainTexts(tuple((each, each.page.read(read_text)) for each in roles.with_body))


def _strip(root: "LexborNode", more_code: str) -> "tuple[list[str], list[LexborNode]]":
    """Remove all but prose. Return the code and images, and the elements with a ``lang``."""
    extras, marked = [], []
    for node in root.css(more_code) if more_code else ():
        extras.append(node.text())
        node.remove(recursive=False)
    # From the end, so that a <code> is gone before the <pre> around it is read.
    for node in reversed(root.css(_SPECIAL)):
        tag = node.tag
        if tag in _CODE:
            code = node.text()
            if tag == "pre" and len(code) >= _MIN_PLAIN_TEXT_LENGTH and _is_prose(code):
                marked += [node] * ("lang" in node.attributes)
                continue
            extras.append(code)
            node.remove(recursive=False)
        elif tag in _NO_TEXT:
            node.remove(recursive=False)
        elif tag == "img":
            extras.append((node.attributes.get("src") or "").rpartition("/")[2][-80:])
        elif tag == "br":
            node.insert_after(" ")
        else:
            marked.append(node)
    return extras, marked


def _text_without(nodes: "list[LexborNode]", root: "LexborNode") -> str:
    for node in nodes:
        node.remove(recursive=False)
    return root.text()


def _paragraphs(text: str) -> list[str]:
    return list(filter(None, map(str.strip, text.split(_BREAK))))


def _is_listing(extras: list[str], prose_size: int, url: str) -> bool:
    if extras and _LISTING_PATH.search(url):
        return True
    blocks = "".join(each for each in extras if "\n" in each)
    is_long = blocks.count("\n") >= _MIN_LISTING_LINES
    return is_long and _size(blocks) >= _MIN_CODE_TO_PROSE_RATIO * prose_size


def _is_prose(preformatted: str) -> bool:
    """Detect a licence, letter or other prose in a ``<pre>``, from its opening."""
    opening = preformatted[: 3 * _MIN_PLAIN_TEXT_LENGTH]
    if len(_CODE_SYMBOL.findall(opening)) * _MIN_CHARACTERS_PER_SYMBOL > len(opening):
        return False
    return len(_SENTENCE_END.findall(opening)) * _MAX_CHARACTERS_PER_SENTENCE > len(opening)


def _size(text: str) -> int:
    return len(text.replace("\xa0", "").encode(errors="replace").translate(None, b" \t\n\f"))


def _is_links(root: "LexborNode", size: int, *, is_short: bool) -> bool:
    def share(nodes: "Iterable[LexborNode]") -> float:
        return _size("".join([node.text() for node in nodes])) / max(size, 1)

    if share(root.css("a[href]")) > 0.5:
        return True
    if not is_short:
        return False
    # Sphinx names a chapter's pages in code, which is not counted.
    if root.css_first(f".toctree-wrapper {_LINK}"):
        return True
    entries = root.css(f"li:has({_LINK}):not(li li)")
    if len(entries) > 1 and share(entries) > 0.4:
        return True
    titles = root.css(f":is(h2,h3):has(> {_LINK}), {_LINK}:has(h2,h3)")
    cards = {node.parent.mem_id: node.parent for node in titles if node.parent}
    return len(titles) > 1 and share(cards.values()) > 0.5


def _language(node: "LexborNode | None") -> str:
    while node is not None and node.is_element_node:
        if tag := node.attributes.get("lang") or node.attributes.get("xml:lang"):
            return primary(tag.strip())
        node = node.parent
    return ""
