"""How much a finding matters, whatever the thresholds of its check."""

from collections.abc import Iterable
from enum import StrEnum
from typing import Literal

from msgspec import Struct

ImpactName = Literal["broken", "risk", "advice"]


class Impact(StrEnum):
    """From the least to the most harmful."""

    ADVICE = "advice"
    """It could be better."""
    RISK = "risk"
    """It may do harm, or that depends on the law or the audience."""
    BROKEN = "broken"
    """Someone is harmed now."""

    @property
    def rank(self) -> int:
        return _RANKS[self]


_RANKS = {impact: rank for rank, impact in enumerate(Impact)}


def highest(impacts: Iterable[Impact]) -> Impact | None:
    return max(impacts, key=_RANKS.__getitem__, default=None)


class Code(Struct, frozen=True):
    """What a check declares about one of its finding codes."""

    label: str
    """Names a group of such findings, as in "no title"."""
    impact: Impact
    """Evidence may lower it for a single finding."""


def broken(label: str) -> Code:
    return Code(label, Impact.BROKEN)


def risk(label: str) -> Code:
    return Code(label, Impact.RISK)


def advice(label: str) -> Code:
    return Code(label, Impact.ADVICE)
