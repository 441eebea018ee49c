"""A reference from a page or stylesheet to a URL."""

import re
from enum import StrEnum

from msgspec import Struct

LOCAL_FILE = re.compile(r"file:|[a-z]:[\\/]", re.IGNORECASE)
"""Browsers do not follow such a link from a website."""

MISTYPED_SCHEME = re.compile(
    r"(?!https?:|mailto:)(?:h*t{1,3}p{1,2}s{0,2}|htt?s|htt?sp|https?https?|e?-?mail(?:[-_]?to)?|"
    r"mai?l?to|mialto):",
    re.IGNORECASE,
)
"""A typo for http, https or mailto. Any other scheme may be an application's."""


class Kind(StrEnum):
    LINK = "link"
    """``<a>`` and ``<area>``: what a visitor clicks."""
    CHOICE = "choice"
    """An ``<option>`` whose value is an address, as in a language or version switcher."""
    REFRESH = "refresh"
    FRAME = "frame"
    IMAGE = "image"
    ICON = "icon"
    SCRIPT = "script"
    STYLE = "style"
    FONT = "font"
    MEDIA = "media"
    """Audio, video, their tracks, ``<object>`` and ``<embed>``."""
    PRELOAD = "preload"
    SOCIAL_IMAGE = "social-image"
    RELATED = "related"
    """A ``<link>`` to the next page, a search page, a manifest and the like."""
    CANONICAL = "canonical"
    TRANSLATION = "translation"


LOADED = frozenset(
    {
        Kind.FRAME,
        Kind.IMAGE,
        Kind.ICON,
        Kind.SCRIPT,
        Kind.STYLE,
        Kind.FONT,
        Kind.MEDIA,
        Kind.PRELOAD,
    }
)
"""What a browser may load along with the page."""

DECLARED = frozenset({Kind.CANONICAL, Kind.TRANSLATION, Kind.CHOICE})
"""For search engines or scripts. They are visited, but the links dimension does not judge them."""


class Reference(Struct, frozen=True, gc=False):
    """A reference to an http, https or invalid URL. Pages share equal references."""

    url: str
    """Resolved, mapped onto the audited address, with no fragment. Empty if it is invalid."""
    fragment: str
    kind: Kind
    element: str
    """The tag's name, or "css" for ``url()`` and ``@import``."""
    written: str
    nofollow: bool = False
