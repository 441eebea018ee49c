"""The five verdicts and their order."""

from collections.abc import Iterable
from enum import StrEnum


class Status(StrEnum):
    """A check's verdict, from the least to the most serious."""

    SKIP = "SKIP"
    PASS = "PASS"
    WARN = "WARN"
    ERROR = "ERROR"
    FAIL = "FAIL"

    @property
    def rank(self) -> int:
        return _RANKS[self]

    @property
    def is_verdict(self) -> bool:
        """Whether the target was judged."""
        return self not in (Status.SKIP, Status.ERROR)


_RANKS = {status: rank for rank, status in enumerate(Status)}


def worst(statuses: Iterable[Status], default: Status = Status.SKIP) -> Status:
    return max(statuses, key=_RANKS.__getitem__, default=default)
