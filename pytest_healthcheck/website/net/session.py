"""The state of a signed-in visit, which the crawler and the browser share."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING

from msgspec import Struct, field

from pytest_healthcheck.core.opaque import Opaque
from pytest_healthcheck.core.redaction import Secrets
from pytest_healthcheck.http.response import Response

if TYPE_CHECKING:
    from pytest_healthcheck.http.cookies import Cookies


class Session(Opaque, Struct):
    """By default there is no session, and no cookie is kept."""

    cookies: "Cookies | None" = None
    local_storage: Mapping[str, str] = field(default_factory=dict)
    secrets: Secrets = field(default_factory=Secrets)
    sign_in_again: Callable[[], None] | None = None
    """Raises CheckError if it fails. None if there is no form, or once it has been used."""
    protected_page: str | None = None
    """A page that is known to need the session, and so shows whether it still holds."""

    def store_cookies(self, response: Response) -> None:
        if self.cookies is not None and (lines := response.headers.all("set-cookie")):
            self.cookies.store(response.url, lines)

    def remember_secrets(self) -> None:
        """Have the current cookies masked. Some sites change them with every response."""
        self.secrets.add(self.cookies.values() if self.cookies else ())

    def renew(self) -> bool:
        """Sign in once more, if that is possible."""
        sign_in, self.sign_in_again = self.sign_in_again, None
        if sign_in is not None:
            sign_in()
        return sign_in is not None
