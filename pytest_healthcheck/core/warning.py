"""The warnings that show a WARN in pytest."""


class HealthWarning(UserWarning):
    """A check found something that needs attention."""


class HarnessHealthWarning(HealthWarning):
    """A WARN of the harness suite."""


class WebsiteHealthWarning(HealthWarning):
    """A WARN of the website suite."""


class FleetHealthWarning(HealthWarning):
    """A WARN of the fleet suite."""
