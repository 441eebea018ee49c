"""Dates as people write them."""

import calendar
import re
from datetime import date

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = rf"(?P<name>{'|'.join(_MONTHS)})[a-z]*\.?"
_DAY = r"(?P<day>\d{1,2})(?:st|nd|rd|th)?"
_YEAR = r"(?P<year>\d{4})"
_FORMS = (
    rf"{_YEAR}[-/.年](?P<month>\d{{1,2}})(?:[-/.月](?P<day>\d{{1,2}}))?",
    rf"{_MONTH}\s+{_DAY},?\s+{_YEAR}",
    rf"(?:{_DAY}\.?[\s-]+(?:of\s+)?)?{_MONTH},?[\s-]+{_YEAR}",
    rf"(?P<day>\d{{1,2}})(?P<either>[-/.])(?P<month>\d{{1,2}})[-/.]{_YEAR}",
)
_ISO = re.compile(r"(?<!\d)(\d{4})-(\d\d)-(\d\d)(?!\d)")


def readings(text: str) -> list[date] | None:
    """Read the date that starts a text. None, if none does; empty, if the calendar lacks it.

    A month stands for its last day, and 01/02/2026 has two readings.
    """
    matches = (re.match(rf"{form}(?!\d)", text, re.IGNORECASE) for form in _FORMS)
    if not (found := next(filter(None, matches), None)):
        return None
    part = found.groupdict()
    name, year, day = part.get("name"), int(part["year"]), part["day"]
    month = _MONTHS.index(name.casefold()) + 1 if name else int(part["month"])
    pairs = [(month, int(day) if day else None)]
    if part.get("either"):
        pairs.append((int(day), month))
    return [known for pair in pairs if (known := _date(year, *pair))]


def iso_date_in(text: str) -> date | None:
    found = _ISO.search(text)
    return _date(int(found[1]), int(found[2]), int(found[3])) if found else None


def _date(year: int, month: int, day: int | None) -> date | None:
    try:
        return date(year, month, calendar.monthrange(year, month)[1] if day is None else day)
    except ValueError:
        return None
