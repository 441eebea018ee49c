"""A target's pages, as the baseline needs them. A suite whose targets have pages gathers them."""

from collections.abc import Mapping

from msgspec import Struct, field

from pytest_healthcheck.core.errors import Skip
from pytest_healthcheck.core.evidence import gatherer


class StoredPages(Struct, frozen=True):
    """Evidence that the engine provides when a baseline is in use."""

    by_root: Mapping[str, Mapping[str, bool]]
    """Each page in the baseline, and whether its removal is reported."""
    updating: bool


@gatherer
def no_stored_pages() -> StoredPages:
    raise Skip("no baseline is in use")


class InventoryPage(Struct, frozen=True):
    is_watched: bool
    """Whether its removal is reported."""
    is_list: bool
    """Whether it repeats parts of other pages, so that their faults come and go on it."""
    groups: tuple[str, ...]
    """The sets of similar pages that it belongs to. The first is the widest."""


class Inventory(Struct, frozen=True):
    root: str = ""
    """The folder of the host that was audited."""
    pages: Mapping[str, InventoryPage] = field(default_factory=dict)
    gone: frozenset[str] = frozenset()
    """Stored pages that no longer exist. Any other missing page was just not reached."""
    outage: str = ""
    """Why the target is not in its normal state, so that it must not become the baseline."""
