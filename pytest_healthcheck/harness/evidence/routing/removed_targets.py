"""The agents, skills and commands that routing names, and that git history shows were removed."""

from msgspec import Struct

from pytest_healthcheck.core.evidence import gatherer
from pytest_healthcheck.harness.evidence.routing.route_names import BUILT_IN, RouteName, slug
from pytest_healthcheck.harness.evidence.routing.routes import Routing
from pytest_healthcheck.harness.files.history import History
from pytest_healthcheck.harness.model.harness import Harness

_PATHS = {"agent": ("agents/{}.md",), "skill": ("skills/{}/SKILL.md", "commands/{}.md")}


class RemovedTargets(Struct, frozen=True):
    paths: dict[RouteName, str]
    """The removed file, by the name in the route."""


def own_names(harness: Harness) -> set[str]:
    """Return the slugs of the project's agents, skills and commands."""
    names = {agent.name for agent in harness.agents if agent.name}
    names.update(*(s.names for s in harness.skills), *(c.names for c in harness.commands))
    return set(map(slug, names))


@gatherer
def find_removed_targets(harness: Harness, routing: Routing, history: History) -> RemovedTargets:
    own = own_names(harness)
    routed = {name for route in routing.routes for name, _ in route.names}
    return RemovedTargets(
        {
            name: removal.path
            for name in routed
            if slug(name.text) not in own | BUILT_IN
            for kind, paths in _PATHS.items()
            if name.kind in (kind, "")
            for path in paths
            for removal in history.removals(path.format(slug(name.text)))[:1]
        }
    )
