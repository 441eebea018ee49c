"""What the drift checks judge: statements about the project, each compared with the project."""

from msgspec import Struct

from pytest_healthcheck.core.finding import Location


class Claim(Struct, frozen=True):
    """One mention of a path, command, version or name. With no problem and no excuse, it holds."""

    subject: str
    at: Location
    problem: str = ""
    """Completes a sentence that starts with the subject."""
    is_proven: bool = False
    """A link, a manifest, git history or its neighbours prove the problem."""
    excuse: str = ""
    """Why it could not be verified, or need not hold."""


class Claims(Struct, frozen=True):
    all: tuple[Claim, ...]
    history_gap: str = ""
    """What git history could not tell, if anything."""
