"""How a suite wants its targets to appear in reports."""

from collections.abc import Mapping
from typing import Literal

from msgspec import Struct, field


class Presentation(Struct, frozen=True):
    kind: str = "Target"
    """What the target is, such as "Website"."""
    title: str = "{name}"
    """A format string. It may use ``name``, ``date``, ``time`` and the target's facts."""
    places: Literal["files", "pages"] = "files"
    """What the locations of findings are. Pages share templates, so one edit can fix many."""
    headings: Mapping[str, str] = field(default_factory=dict)
    """The heading of each group for which the capitalized name will not do."""
    tabular: bool = False
    """The suite's targets share one table, instead of having a section each."""
    columns: tuple[str, ...] = ()
    """The ids of the checks in that table. A target without columns has no row."""
    lists_recommendations: bool = False
    """The brief terminal report lists the recommendations, instead of only the next step."""

    @property
    def has_pages(self) -> bool:
        return self.places == "pages"

    def heading(self, group: str) -> str:
        return self.headings.get(group, group.capitalize())
