"""Compares one check's findings with the baseline: what it knows may get better, never worse."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property

from msgspec import Struct
from msgspec.structs import replace

from pytest_healthcheck.core.baseline import ANY_ROOT, Baseline, Entries, Entry, Key, Update
from pytest_healthcheck.core.finding import Measure
from pytest_healthcheck.core.inventory import Inventory
from pytest_healthcheck.core.occurrences import UNLISTED, instance_of, page_of
from pytest_healthcheck.core.status import Status

NEARLY_ALL = 0.8


class Comparison(Struct, frozen=True):
    is_known: bool = False
    worse: str = ""
    """How a stored finding got worse."""
    new_places: frozenset[str] = frozenset()


NEW, KNOWN = Comparison(), Comparison(is_known=True)


class Ratchet(Struct, frozen=True, dict=True):
    baseline: Baseline
    target: str
    check: str
    inventory: Inventory
    measures: Mapping[str, Measure]
    """By subject."""
    tolerance: float
    """The percentage by which a measured value may get worse."""
    is_complete: bool
    """Whether the check finished, and judged all that was gathered."""
    sample: Collection[str] | None = None
    """The pages that the check judged, if it took a sample."""

    def compare(self, found: Sequence[Entry], broken: Collection[Key]) -> dict[Key, Comparison]:
        if self.baseline.accepts_all:
            return {entry.key: KNOWN for entry in found}
        compared = {entry.key: self._against_stored(entry) for entry in found}
        # A finding about a page, such as "/a/" or "/a/#top", is matched with those of other pages.
        having: dict[tuple[str, str, int], set[str]] = defaultdict(set)
        for entry in found:
            page, _, anchor = entry.subject.partition("#")
            if compared[entry.key].is_known:
                for rank in range(entry.status.rank + 1):
                    having[entry.code, anchor, rank].add(page)
        for entry in found:
            page, _, anchor = entry.subject.partition("#")
            may_be_inherited = page in self._new_pages and entry.key not in broken
            if may_be_inherited and self._is_common(
                page, having[entry.code, anchor, entry.status.rank]
            ):
                compared[entry.key] = KNOWN
        return compared

    def fixed(self, present: Collection[Key]) -> list[Entry]:
        """Return the stored findings that the check looked for and did not find."""
        return [
            entry
            for key, entry in self._own.items()
            if key not in present
            and entry.status is not Status.PASS
            and not self._unjudged(entry)
            and not self._pages_of(entry) <= self.inventory.gone
        ]

    def update(self, found: Iterable[Entry], ignored: Collection[Key]) -> Update:
        entries = {
            key: entry
            for key, entry in self._own.items()
            if key in ignored or self._unjudged(entry)
        }
        found = list(found)
        for entry in (*found, *self._close_values({each.subject for each in found})):
            entries[entry.key] = self._merged(entry, self._own.get(entry.key))
        # Entries from format 1 stay as they are until their places are known.
        current = [e for e in entries.values() if e.places or e.status is Status.PASS]
        waiting = entries.keys() - {entry.key for entry in current}
        migrated = tuple(key for key in self._claimed if key not in waiting)
        return Update(self.inventory.root, tuple(current), migrated)

    def pages(self) -> dict[str, bool]:
        """Return the list of pages to store: those seen, and those that were not reached."""
        stored = self.baseline.pages.get(self._area, {})
        kept = {page: flag for page, flag in stored.items() if page not in self.inventory.gone}
        return kept | {path: page.is_watched for path, page in self.inventory.pages.items()}

    def _against_stored(self, entry: Entry) -> Comparison:
        stored = self._stored.get(entry.key)
        measured = stored or self._stored.get(("", entry.subject))
        if measured and (decline := self._decline(measured, entry)) is not None:
            if decline <= self.tolerance * (2 if self.measures[entry.subject].is_noisy else 1):
                return KNOWN
            was, now = (f"{each.value:g} {each.unit}".rstrip() for each in (measured, entry))
            return Comparison(worse=f"was {was}, now {now}")
        if stored is None:
            return NEW
        if entry.status.rank > stored.status.rank:
            return Comparison(worse=f"was {stored.status}, now {entry.status}")
        if not stored.places or not (added := self._added_places(stored, entry)):
            return KNOWN
        before, after = sum(stored.places.values()), sum(entry.places.values())
        now = f"now in {after:,}" if after > before else "and is now in a different one"
        return Comparison(False, f"was in {before:,} place{'s' * (before > 1)}, {now}", added)

    def _decline(self, stored: Entry, entry: Entry) -> float | None:
        """Return by how many percent the value got worse, or None if the two do not compare."""
        if stored.value is None or entry.value is None or stored.unit != entry.unit:
            return None
        measure = self.measures[entry.subject]
        direction = -1 if measure.fail_from < measure.warn_from else 1
        return direction * (entry.value - stored.value) * 100 / (abs(stored.value) or 1)

    def _added_places(self, stored: Entry, entry: Entry) -> frozenset[str]:
        """Return the places where the fault has appeared or multiplied."""
        pages, subject = self.inventory.pages, entry.subject
        added = Counter(entry.places) - Counter(stored.places)
        growth = sum(entry.places.values()) - sum(stored.places.values())
        if UNLISTED in stored.places or UNLISTED in entry.places:
            # Only totals compare. A fault in so many places is a template's, which new pages use.
            return frozenset(added if growth > len(self._new_pages) else ())
        if not pages:
            return frozenset(added)
        having = self._pages_of(stored) & self._pages_of(entry)
        instances = {instance_of(place) for place in stored.places}
        is_on_lists = any(pages[page].is_list for page in self._pages_of(stored) & pages.keys())
        expected_in_files = self._expected_in_files(stored, entry)

        def is_expected(place: str) -> bool:
            page = page_of(place, subject)
            if instance_of(place) not in instances:
                return False
            if page not in pages:
                return place in expected_in_files
            if pages[page].is_list and (is_on_lists or page in self._new_pages):
                return True
            return page in self._new_pages and self._is_common(page, having)

        return frozenset(place for place in added if not is_expected(place))

    def _expected_in_files(self, stored: Entry, entry: Entry) -> Collection[str]:
        """Return the places in a site's other files, such as images, that are no regression."""
        before, now = (
            {
                p: n
                for p, n in each.places.items()
                if page_of(p, each.subject) not in self._all_pages
            }
            for each in (stored, entry)
        )
        # A file such as the sitemap may have the fault once for each page.
        total = sum(before.values())
        is_per_page = total > 1 and total >= NEARLY_ALL * len(self._old_pages)
        # Totals are compared because a build may rename its files.
        if sum(now.values()) <= total + len(self._new_pages) * is_per_page:
            return now
        # A fault of several responses is the host's or the build's, so new files have it too.
        return now.keys() - before if before and len(stored.places) > 1 else ()

    def _is_common(self, page: str, having: set[str]) -> bool:
        """Return whether nearly all older pages that are like this one have a fault."""
        for number, group in enumerate(self.inventory.pages[page].groups):
            peers = self._peers.get(group, set())
            count = len(peers & having)
            is_whole_site = number == 0 and 0 < count == len(peers)
            # One exception is always allowed: the first of several equal pages is not a duplicate.
            if is_whole_site or (
                count > 1 and count >= min(len(peers) - 1, NEARLY_ALL * len(peers))
            ):
                return True
        return False

    def _merged(self, entry: Entry, stored: Entry | None) -> Entry:
        """Keep the places that were not judged, and a value that differs only by noise."""
        if stored is None:
            return entry
        decline = self._decline(stored, entry)
        if decline is not None and abs(decline) <= self.tolerance:
            return stored
        kept = Counter(
            {
                place: count
                for place, count in stored.places.items()
                if not self._was_judged(page_of(place, stored.subject))
            }
        )
        return replace(entry, places=dict(kept | Counter(entry.places)))

    def _close_values(self, faulty: Collection[str]) -> Iterable[Entry]:
        """Return the passing values that noise alone could push over their threshold."""
        for subject, measure in self.measures.items():
            is_close = (
                abs(measure.warn_from - measure.value) * 100 <= self.tolerance * measure.value
            )
            if is_close and subject not in faulty:
                yield Entry("", subject, Status.PASS, {}, rounded(measure.value), measure.unit)

    def _unjudged(self, entry: Entry) -> bool:
        return not all(map(self._was_judged, self._pages_of(entry)))

    def _was_judged(self, page: str) -> bool:
        if page in self.inventory.gone:
            return True
        if self.sample is not None and page in self._all_pages:
            return self.is_complete and page in self.sample
        return self.is_complete and (page in self.inventory.pages or page not in self._old_pages)

    def _pages_of(self, entry: Entry) -> set[str]:
        return {page_of(place, entry.subject) for place in entry.places or [""]}

    @property
    def _area(self) -> tuple[str, str]:
        return self.target, self.inventory.root

    @cached_property
    def _stored(self) -> Entries:
        stored: dict[Key, Entry] = {}
        for area in self.baseline.areas_around(self._area):
            stored |= self.baseline.entries.get(area, {}).get(self.check, {})
        return stored

    @cached_property
    def _own(self) -> Entries:
        """The entries that this run may report as fixed, and replace."""
        return {**self._claimed, **self.baseline.entries.get(self._area, {}).get(self.check, {})}

    @cached_property
    def _claimed(self) -> Entries:
        """The entries from format 1, except those that may belong to another folder of the host."""
        root, checks = self.inventory.root, self.baseline.entries.get((self.target, ANY_ROOT), {})
        subjects = (subject for entries in checks.values() for _, subject in entries)
        pages = (s for s in subjects if s.startswith("/") and s.endswith(("/", ".html")))
        is_shared = any(not page.startswith(root) for page in pages)
        entries = checks.get(self.check, {})
        return {k: e for k, e in entries.items() if not is_shared or e.subject.startswith(root)}

    @cached_property
    def _old_pages(self) -> set[str]:
        areas = self.baseline.areas_around(self._area)
        return {page for area in areas for page in self.baseline.pages.get(area, {})}

    @cached_property
    def _new_pages(self) -> set[str]:
        """Empty if the baseline has no list of pages."""
        return self.inventory.pages.keys() - self._old_pages if self._old_pages else set()

    @cached_property
    def _all_pages(self) -> set[str]:
        return self._old_pages | self.inventory.pages.keys()

    @cached_property
    def _peers(self) -> Mapping[str, set[str]]:
        """The judged pages of each group that the baseline has too."""
        peers = defaultdict(set)
        for path, page in self.inventory.pages.items():
            if path in self._old_pages and (self.sample is None or path in self.sample):
                for group in page.groups:
                    peers[group].add(path)
        return peers


def rounded(value: float) -> float:
    return float(f"{value:.3g}")
