"""The subject of the website suite."""

from pathlib import Path

from msgspec import Struct

from pytest_healthcheck.core.opaque import Opaque
from pytest_healthcheck.core.settings import HostName, Login
from pytest_healthcheck.website.target.stack.detect import Stack
from pytest_healthcheck.website.target.storage_state import StorageState


class Site(Opaque, Struct, frozen=True):
    """One site to audit, by address or by built folder."""

    name: str
    url: str | None = None
    """Normalised, and without credentials: those are in ``headers``."""
    dir: Path | None = None
    production_url: str | None = None
    """The public URL that the audited site represents. It ends in a slash."""
    headers: tuple[tuple[str, str], ...] = ()
    exclude: tuple[str, ...] = ()
    pages: tuple[str, ...] = ()
    """The pages that the browser tests besides those it picks, as the user wrote them."""
    allow: tuple[str, ...] = ()
    login: Login | None = None
    storage_state: StorageState | None = None
    private: bool = False
    """It is not meant for search engines or the public."""
    stack: Stack | None = None
    base: str = "/"
    """The path under which a built folder is served."""
    host: HostName | None = None
    """The service that publishes a built folder, if the user named it."""
    serve: str | None = None
    """The shell command that starts the site's server."""
    http_port: int | None = None
    """Where an HTTPS site serves plain HTTP, if not on port 80."""

    @property
    def signs_in(self) -> bool:
        return self.login is not None or self.storage_state is not None

    @property
    def has_session(self) -> bool:
        return self.signs_in or any(name.lower() == "cookie" for name, _ in self.headers)
