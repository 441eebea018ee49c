"""Why a browser refuses a file that the server did deliver (WHATWG Fetch and MIME Sniffing)."""

import re

from msgspec import Struct

from pytest_healthcheck.http.response import Response
from pytest_healthcheck.website.evidence.runtime.tags import JAVASCRIPT_TYPES, FileUse
from pytest_healthcheck.website.evidence.security.header_values import is_nosniff
from pytest_healthcheck.website.evidence.security.integrity import digest_of, strongest

_NEVER_A_SCRIPT = ("audio/", "image/", "video/", "text/csv")
_UNKNOWN_TYPES = ("", "application/x-unknown-content-type")
# PNG, JPEG, GIF, WebP, BMP, ICO and CUR, AVIF, JPEG XL.
_IMAGE = re.compile(
    rb"\x89PNG\r\n\x1a\n|\xff\xd8\xff|GIF8[79]a|RIFF....WEBPVP|BM|\0\0[\1\2]\0"
    rb"|....ftyp.{0,60}?avi[fs]|\xff\x0a|\0\0\0\x0cJXL ",
    re.DOTALL,
)
_XML = re.compile(rb"(?:\xef\xbb\xbf)?\s*<(?!!doctype html|html)|\xff\xfe|\xfe\xff", re.IGNORECASE)
_SVG_ROOT = re.compile(rb"<svg(?:\s[^>]*)?>")
_OTHER_CONTENT = {
    "is a Git LFS pointer": re.compile(rb"version https://git-lfs"),
    "is empty": re.compile(rb"\s*\Z"),
    "is an HTML page": re.compile(rb"\s*<(?:!doctype html|html)", re.IGNORECASE),
    "is a TIFF or HEIC file, which only Safari shows": re.compile(
        rb"II\*\0|MM\0\*|....ftyp(?:hei|mif1)", re.DOTALL
    ),
}


class Refusal(Struct, frozen=True):
    code: str
    message: str
    """Completes a sentence that starts with the file."""


def refusal_of(use: FileUse, response: Response, *, same_origin: bool) -> Refusal | None:
    """Judge a successful response. For an image, the start of the body is enough."""
    if use.destination == "image":
        return _image_refusal(response)
    if expected := _expected_type(use, response, same_origin):
        sent = f"as {response.headers.media_type}" if response.headers.media_type else "untyped"
        return Refusal("wrong-type", f"is sent {sent}, but a browser requires {expected}")
    hashes = strongest(use.integrity)
    if not same_origin and use.cors and not response.headers.get("access-control-allow-origin"):
        return Refusal("cors", "is requested with CORS, but has no Access-Control-Allow-Origin")
    if not same_origin and hashes and not use.cors:
        return Refusal("cors", "is on another origin and has integrity, but not crossorigin")
    if hashes and not any(digest_of(response.body, h.algorithm) == h.digest for h in hashes):
        return Refusal("integrity", "does not match its integrity hash")
    return None


def _expected_type(use: FileUse, response: Response, same_origin: bool) -> str:
    """Return the media type that the file should have had, if its own is not acceptable."""
    sent = response.headers.media_type
    nosniff = is_nosniff(response.headers.all("x-content-type-options"))
    if use.destination in ("script", "module"):
        is_strict = nosniff or use.destination == "module"
        is_wrong = (
            not JAVASCRIPT_TYPES.fullmatch(sent) if is_strict else sent.startswith(_NEVER_A_SCRIPT)
        )
        return "text/javascript" if is_wrong else ""
    if use.destination == "data" or sent == "text/css":
        return ""
    is_tolerated = sent in _UNKNOWN_TYPES or (use.destination == "quirks-style" and same_origin)
    return "" if is_tolerated and not nosniff else "text/css"


def _image_refusal(response: Response) -> Refusal | None:
    """A browser detects every format from the bytes, except SVG, which needs its media type."""
    body, sent = response.body, response.headers.media_type
    is_bitmap, root = _IMAGE.match(body), _SVG_ROOT.search(body)
    if sent == "image/svg+xml" and _XML.match(body):
        has_namespace = not root or b"xmlns=" in root[0].replace(b" ", b"")
        return None if has_namespace else Refusal("not-an-image", "is an SVG file without xmlns")
    if is_bitmap and sent == "image/svg+xml":
        return Refusal("wrong-type", "is sent as image/svg+xml, but is not an SVG file")
    if is_bitmap:
        return None
    if root and _XML.match(body):
        return Refusal("wrong-type", f"is sent as {sent}, but a browser requires image/svg+xml")
    known = (what for what, start in _OTHER_CONTENT.items() if start.match(body))
    return Refusal("not-an-image", next(known, "is not in an image format that browsers show"))
