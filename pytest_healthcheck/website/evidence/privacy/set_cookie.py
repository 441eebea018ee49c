"""Parses a Set-Cookie line as a browser does (RFC 6265bis, "The Set-Cookie Header Field")."""

import re
from datetime import UTC, datetime

from msgspec import Struct

_SPACE = " \t"
_CONTROLS = re.compile(r"[\x00-\x08\x0a-\x1f\x7f]")
_MAX_PAIR_LENGTH, _MAX_ATTRIBUTE_LENGTH = 4096, 1024
_SECONDS = re.compile(r"-?[0-9]+")
_DATE_DELIMITERS = re.compile(r"[\x09\x20-\x2f\x3b-\x40\x5b-\x60\x7b-\x7e]+")
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
# Each token fills the first of these that it matches and that is still empty.
_DATE_PARTS = {
    "time": re.compile(r"(\d\d?):(\d\d?):(\d\d?)(?!\d)", re.ASCII),
    "day": re.compile(r"\d\d?(?!\d)", re.ASCII),
    "month": re.compile("|".join(_MONTHS), re.ASCII | re.IGNORECASE),
    "year": re.compile(r"\d{2,4}(?!\d)", re.ASCII),
}


class SetCookie(Struct, frozen=True):
    """A cookie without its value, which may be a credential."""

    name: str
    domain: str = ""
    path: str = ""
    secure: bool = False
    http_only: bool = False
    partitioned: bool = False
    same_site: str = ""
    """``strict``, ``lax`` or ``none``. Empty if it is absent or anything else."""
    max_age: int | None = None
    expires: datetime | None = None

    def is_deletion(self, now: datetime) -> bool:
        if self.max_age is not None:
            return self.max_age <= 0
        return self.expires is not None and self.expires <= now

    @property
    def refusal(self) -> str:
        """Why a browser refuses to store it. Empty if it is stored."""
        name = self.name.lower()
        if name.startswith("__host-") and (self.domain or self.path != "/" or not self.secure):
            return "the prefix __Host- needs Secure, Path=/ and no Domain"
        needing_secure = {
            "the prefix __Secure-": name.startswith("__secure-"),
            "SameSite=None": self.same_site == "none",
            "Partitioned": self.partitioned,
        }
        needs = next((what for what, applies in needing_secure.items() if applies), "")
        return f"{needs} needs Secure" if needs and not self.secure else ""


def parse_set_cookie(line: str) -> SetCookie | None:
    """Return None for a line that a browser ignores."""
    pair, *rest = line.split(";")
    name, value = (
        part.strip(_SPACE) for part in (pair.split("=", 1) if "=" in pair else ("", pair))
    )
    if _CONTROLS.search(line) or not 0 < len(name) + len(value) <= _MAX_PAIR_LENGTH:
        return None
    given: dict[str, list[str]] = {}
    for attribute in rest:
        key, _, text = (part.strip(_SPACE) for part in attribute.partition("="))
        if len(text) <= _MAX_ATTRIBUTE_LENGTH:
            # The last of an attribute's valid values counts, so that one comes first.
            given.setdefault(key.lower(), []).insert(0, text)
    same_site = given.get("samesite", [""])[0].lower()
    return SetCookie(
        name=name,
        domain=given.get("domain", [""])[0].removeprefix(".").lower(),
        path=given.get("path", [""])[0],
        secure="secure" in given,
        http_only="httponly" in given,
        partitioned="partitioned" in given,
        same_site=same_site if same_site in ("strict", "lax", "none") else "",
        max_age=next(map(int, filter(_SECONDS.fullmatch, given.get("max-age", ()))), None),
        expires=next(filter(None, map(parse_cookie_date, given.get("expires", ()))), None),
    )


def parse_cookie_date(text: str) -> datetime | None:
    found: dict[str, re.Match[str]] = {}
    for token in _DATE_DELIMITERS.split(text):
        for part, pattern in _DATE_PARTS.items():
            if part not in found and (match := pattern.match(token)):
                found[part] = match
                break
    if len(found) < len(_DATE_PARTS):
        return None
    year, month = int(found["year"][0]), _MONTHS.index(found["month"][0].lower()) + 1
    year += 2000 if year < 70 else 1900 if year < 100 else 0
    hour, minute, second = map(int, found["time"].groups())
    try:
        date = datetime(year, month, int(found["day"][0]), hour, minute, second, tzinfo=UTC)
    except ValueError:
        return None
    return date if year >= 1601 else None
