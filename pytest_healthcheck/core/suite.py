"""What a suite provides to the engine: its checks, its targets and their presentation."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Protocol

from msgspec import Struct, field

from pytest_healthcheck.core.check import Check
from pytest_healthcheck.core.errors import ConfigError
from pytest_healthcheck.core.evidence import Fact
from pytest_healthcheck.core.finding import Location
from pytest_healthcheck.core.presentation import Presentation
from pytest_healthcheck.core.settings import Settings


class NoTarget(ConfigError):
    """The project has nothing for this suite. ``--healthcheck=all`` skips the suite."""


class Target(Struct, frozen=True):
    """One thing to audit. It is pickled and sent to xdist workers."""

    suite: str
    name: str
    """Unique in the suite."""
    subject: object
    """The initial evidence. A check applies if it needs this type, directly or indirectly."""
    named_in_ids: bool = True
    """Whether test ids include the name. False if a run has only one such target."""
    local: bool = True
    """It is on the controller's disk, so a remote worker cannot audit it."""
    without_groups: frozenset[str] = frozenset()
    facts: Mapping[str, Fact] = field(default_factory=dict)
    """Facts for the report that are known before any check runs."""
    alias: str = ""
    """Replaces the name in baselines and fingerprints, if the name differs between clones."""
    folder: Path | None = None
    """Where its pages or files are on disk, if that is not the project's root."""
    base: str = "/"
    """The site path under which ``folder`` is served."""
    skipped: Mapping[str, str] = field(default_factory=dict)
    """Why a check or a group does not apply to this target, by its id."""


class Silencer(Protocol):
    """Evidence of the suppression comments in a target's own files."""

    def silences(self, check: str, location: Location) -> bool: ...


class Suite(Struct, frozen=True):
    name: str
    checks: tuple[Check, ...]
    """In catalogue order."""
    subjects: Mapping[type, Presentation]
    """The type of each kind of target's subject, and how reports present such a target."""
    targets: Callable[[Settings], Sequence[Target]]
    """Finds the targets without the network, or raises ConfigError or NoTarget."""
    is_present: Callable[[Settings], bool] = lambda settings: True
    """Whether ``--healthcheck=all`` should look for its targets."""
    set_up: Callable[[object, Settings], AbstractContextManager[None]] = lambda *_: nullcontext()
    """Holds what a subject needs for the whole run, such as its server. May raise ConfigError."""
    silencer: type[Silencer] | None = None
    has_pages: bool = False
    """Whether it gathers an ``Inventory`` of each target's pages for the baseline."""
