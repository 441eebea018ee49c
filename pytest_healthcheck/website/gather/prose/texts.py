"""Takes the main text from each page, and keeps only what is measured on it."""

from dataclasses import dataclass
from hashlib import sha256
from typing import TYPE_CHECKING, NamedTuple

from pytest_healthcheck.core.evidence import gatherer
from pytest_healthcheck.website.gather.meta.languages import primary
from pytest_healthcheck.website.gather.meta.profiles import Profile, Profiles
from pytest_healthcheck.website.gather.meta.regions import Main
from pytest_healthcheck.website.gather.prose.language import Foreign, can_detect, foreign_text
from pytest_healthcheck.website.gather.prose.likeness import (
    Sketch,
    sketch_of_items,
    sketch_of_words,
)
from pytest_healthcheck.website.gather.prose.readability import reading_ease
from pytest_healthcheck.website.gather.prose.words import words_in
from pytest_healthcheck.website.gather.readers import PageSource, page_reader

if TYPE_CHECKING:
    from selectolax.lexbor import LexborHTMLParser, LexborNode

_NO_TEXT = "script,style,noscript,svg,select,textarea,iframe,rt"
_CODE = "pre,code,kbd,samp,math"
_BLOCKS = "p,div,li,dt,dd,td,th,h1,h2,h3,h4,h5,h6,blockquote,section,figcaption,summary"
# A form feed is white space to every split, and HTML text has next to none of its own.
_BREAK = "\f"


class Text(NamedTuple):
    words: int = 0
    is_links: bool = False
    """Most of it is the text of links, as in a table of contents."""
    digest: bytes = b""
    """SHA-256 of its words, code and pictures."""
    sketch: Sketch = b""
    extras: Sketch = b""
    """Of its code and pictures, which may be all that sets it apart from another page."""
    extras_share: float = 0
    language: str = ""
    """The declared one, if the detector knows it."""
    size: int = 0
    foreign: Foreign | None = None
    ease: float | None = None


@dataclass(frozen=True)
class Texts:
    pages: tuple[tuple[Profile, Text], ...]


@page_reader(Texts, mutates=True)
def read_text(tree: "LexborHTMLParser", source: PageSource) -> Text:
    main = Main(tree)
    root = main.node
    if root is None or not source.indexable:
        return Text()
    for node in (*main.chrome(), *root.css(_NO_TEXT)):
        node.remove(recursive=False)
    whole = len(_visible(root.text()))
    linked = len(_visible("".join([node.text() for node in root.css("a[href]")])))
    extras = _take_extras(root)
    for node in root.css(_BLOCKS):
        node.insert_before(_BREAK)
        node.insert_after(_BREAK)
    for node in root.css("br"):
        node.insert_after(" ")

    text = root.text()
    words, language = words_in(text), _language(root)
    size = len(_visible(text))
    paragraphs = _paragraphs(root, text, language)
    foreign = foreign_text(paragraphs, language) if can_detect(language) else None
    extra = "\n".join(extras).encode(errors="replace")
    return Text(
        words=len(words),
        is_links=linked * 2 > whole,
        digest=sha256(b" ".join(words) + extra).digest(),
        sketch=sketch_of_words(words),
        extras=sketch_of_items(extras),
        extras_share=len(extra) / max(len(extra) + size, 1),
        language=language if can_detect(language) else "",
        size=size,
        foreign=foreign,
        ease=reading_ease(paragraphs, language),
    )


@gatherer
def texts(profiles: Profiles) -> Texts:
    return Texts(tuple((each, each.page.read(read_text)) for each in profiles.originals))


def _visible(text: str) -> bytes:
    return text.encode(errors="replace").translate(None, b" \t\n\f")


def _take_extras(root: "LexborNode") -> list[str]:
    """Remove the code, and give its lines with the file names of the pictures."""
    pictures = [node.attributes.get("src") or "" for node in root.css("img,video")]
    code = []
    # From the end, so that a <code> is gone before the <pre> around it is read.
    for node in reversed(root.css(_CODE)):
        code.append(node.text())
        node.remove(recursive=False)
    return [*"\n".join(code).splitlines(), *(each.rpartition("/")[2][-80:] for each in pictures)]


def _language(node: "LexborNode | None") -> str:
    while node is not None and node.is_element_node:
        if tag := node.attributes.get("lang") or node.attributes.get("xml:lang"):
            return primary(tag.strip())
        node = node.parent
    return ""


def _paragraphs(root: "LexborNode", text: str, language: str) -> list[str]:
    """Split the text, without the parts that declare another language for themselves."""
    marked = [node for node in root.css("[lang]") if _language(node) != language]
    for node in marked:
        node.remove(recursive=False)
    parts = (root.text() if marked else text).split(_BREAK)
    return list(filter(None, map(str.strip, parts)))
