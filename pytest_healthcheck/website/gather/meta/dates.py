"""Reads dates as standards write them, and never guesses one."""

import re
from datetime import date

_YEAR_FIRST = re.compile(r"(\d{4})(?:[-/](\d\d?)(?:[-/](\d\d?))?|(\d\d)(\d\d))?(?:[Tt ]\s*\d.*)?")
_DAY_FIRST = re.compile(r"(?:\w+,?\s+)??(\d\d?)[\s-]+([a-z]{3})[a-z]*\.?,?[\s-]+(\d{4}|\d\d)\b")
_MONTH_FIRST = re.compile(
    r"(?:\w+,?\s+)?([a-z]{3})[a-z]*\.?\s+(\d\d?)(?:st|nd|rd|th)?,?\s+(\d{4})\b"
)
_W3C = re.compile(
    r"\d{4}(?:-\d\d(?:-\d\d(?:[Tt ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?\s?(?:[Zz]|[+-]\d\d:?\d\d)?)?)?)?"
)
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")


def read_date(written: str) -> date | None:
    """Read ISO 8601, RFC 822 or an English date. A bare year or month gives its last sure day."""
    text = written.strip().lower()[:80]
    try:
        if found := _YEAR_FIRST.fullmatch(text):
            month, day = found[2] or found[4] or 12, found[3] or found[5] or 28
            return date(int(found[1]), int(month), int(day))
        if found := _DAY_FIRST.match(text):
            year = int(found[3])
            if len(found[3]) == 2:  # RFC 5322 4.3
                year += 2000 if year < 50 else 1900
            return date(year, _MONTHS.index(found[2]) + 1, int(found[1]))
        if found := _MONTH_FIRST.match(text):
            return date(int(found[3]), _MONTHS.index(found[1]) + 1, int(found[2]))
    except ValueError:
        return None
    return None


def real_date(written: str) -> date | None:
    """Read a date, unless it is the year 1 or 1970 that generators write where they have none."""
    day = read_date(written)
    return day if day and day.year > 1970 else None


def is_w3c_date(written: str) -> bool:
    return bool(_W3C.fullmatch(written.strip())) and read_date(written) is not None
