"""What a baseline holds, and how a run's results change it."""

import hashlib
import json
from collections.abc import Iterable, Mapping

from msgspec import Struct, field

from pytest_healthcheck.core.status import Status

ANY_ROOT = "*"
"""The root of the entries from format 1, which recorded neither a root nor places."""

Area = tuple[str, str]
"""A target's name and its root: the folder of a host that was audited, or else empty."""
Key = tuple[str, str]
"""A finding's code and subject."""
Entries = Mapping[Key, "Entry"]


def fingerprint(target: str, check: str, code: str, subject: str) -> str:
    """Identify a finding between runs. Stored reports depend on this recipe."""
    return hashlib.sha256(json.dumps([target, check, code, subject]).encode()).hexdigest()[:16]


class KnownFinding(Struct, frozen=True, order=True):
    """A baseline's entry, as reports show it."""

    target: str
    check: str
    code: str
    subject: str
    status: Status
    label: str = ""
    """What was wrong, such as "no description"."""

    @property
    def fingerprint(self) -> str:
        return fingerprint(self.target, self.check, self.code, self.subject)


class Entry(Struct, frozen=True):
    """How bad one finding is. With the status PASS and no code, a value close to a threshold."""

    code: str
    subject: str
    status: Status
    places: Mapping[str, int] = field(default_factory=dict)
    """The number of occurrences at each place (see ``core.occurrences``). Empty if unknown."""
    value: float | None = None
    unit: str = ""

    @property
    def key(self) -> Key:
        return self.code, self.subject


class Update(Struct, frozen=True):
    """What one check's result changes in the baseline."""

    root: str
    entries: tuple[Entry, ...]
    """They replace the check's entries for this root."""
    migrated: tuple[Key, ...] = ()
    """The entries from format 1 that these replace."""
    pages: Mapping[str, bool] | None = None
    """The new list of the target's pages, if this result carries it."""
    refusal: str = ""
    """Why this run must not change the baseline."""


class Baseline(Struct, frozen=True):
    entries: Mapping[Area, Mapping[str, Entries]] = field(default_factory=dict)
    """By area, and then by check."""
    pages: Mapping[Area, Mapping[str, bool]] = field(default_factory=dict)
    """Each page of a site, and whether its removal is reported."""
    accepts_all: bool = False
    """The run updates the baseline, so whatever it finds is known."""
    in_use: bool = True

    def areas_around(self, area: Area) -> list[Area]:
        """Return the areas whose entries apply to this one, which comes last."""
        target, root = area
        others = (
            (name, other)
            for name, other in sorted({*self.entries, *self.pages} - {area})
            if name == target
            and (other == ANY_ROOT or other.startswith(root) or root.startswith(other))
        )
        return [*others, area]

    def findings(self) -> list[KnownFinding]:
        return [
            KnownFinding(target, check, entry.code, entry.subject, entry.status)
            for (target, _), checks in self.entries.items()
            for check, entries in checks.items()
            for entry in entries.values()
            if entry.status is not Status.PASS
        ]

    def updated(self, updates: Iterable[tuple[str, str, Update]]) -> "Baseline":
        """Apply the updates, each with its target and check. Everything else is kept."""
        entries = {area: dict(checks) for area, checks in self.entries.items()}
        pages = dict(self.pages)
        for target, check, update in updates:
            entries.setdefault((target, update.root), {})[check] = {
                entry.key: entry for entry in update.entries
            }
            if migrated := set(update.migrated):
                old = entries.setdefault((target, ANY_ROOT), {})
                old[check] = {k: e for k, e in old.get(check, {}).items() if k not in migrated}
            if update.pages is not None:
                pages[target, update.root] = update.pages
        return Baseline(entries, pages)


NO_BASELINE = Baseline(in_use=False)
