"""Starts a session: through the site's sign-in form, or from a saved one."""

from collections.abc import Iterator, Mapping
from functools import partial
from typing import TYPE_CHECKING
from urllib.parse import urlencode

from msgspec.structs import replace

from pytest_healthcheck.core.errors import CheckError
from pytest_healthcheck.core.redaction import MASK
from pytest_healthcheck.core.settings import Login
from pytest_healthcheck.http.response import Cause, Response, failed_response
from pytest_healthcheck.website.crawl.decoding import decode, holds_html
from pytest_healthcheck.website.crawl.elements import Elements
from pytest_healthcheck.website.crawl.markup import has_sign_in_form
from pytest_healthcheck.website.crawl.nesting import is_deeper_than
from pytest_healthcheck.website.net.fetcher import Fetcher
from pytest_healthcheck.website.target.site import Site
from pytest_healthcheck.website.target.storage_state import StorageState

if TYPE_CHECKING:
    from selectolax.lexbor import LexborHTMLParser, LexborNode

_CONTROLS = ":is(input, select, textarea, button)[name]:not([disabled])"
_ALERTS = "[role=alert], [class*=error i], [id*=error i]"
_USE_A_SAVED_SESSION = "for a sign-in that needs scripts or another host, use storage-state"


def start_session(fetcher: Fetcher, site: Site) -> None:
    """Fill the fetcher's session, or raise CheckError with the cause."""
    from pytest_healthcheck.http.cookies import Cookies

    fetcher.session.cookies = Cookies()
    if site.login is not None:
        _sign_in(fetcher, site.login)
        fetcher.session.sign_in_again = partial(_sign_in, fetcher, site.login)
    elif site.storage_state is not None:
        _restore(fetcher, site.storage_state)


def is_sign_in_page(response: Response, max_nesting: int) -> bool:
    return has_sign_in_form(Elements(_tree(response, max_nesting)))


def _restore(fetcher: Fetcher, state: StorageState) -> None:
    session, address = fetcher.session, fetcher.address
    cookies = [cookie for cookie in state.cookies if cookie.applies_to(address.url)]
    session.local_storage = state.local_storage.get(address.origin, {})
    if not cookies and not session.local_storage:
        problem = f"has no unexpired cookie and no local storage for {address.origin}"
        raise CheckError(f"the saved session (storage-state) {problem}")
    if session.cookies is not None:
        session.cookies.store(address.url, (f"{c.name}={c.value}; Path={c.path}" for c in cookies))
    session.secrets.add((*(cookie.value for cookie in cookies), *session.local_storage.values()))


def _sign_in(fetcher: Fetcher, login: Login) -> None:
    """Get the form, and post it exactly once: a second attempt could lock the account."""
    # The sign-in's own addresses may be excluded from the crawl, or carry a token.
    address = replace(fetcher.address, exclude=(), allow=("*",))
    fetcher, max_nesting = replace(fetcher, address=address), fetcher.client.limits.page_nesting
    cookies = fetcher.session.cookies
    assert cookies is not None
    cookies.clear()

    def get(url: str) -> Response:
        if address.is_internal(url):
            return fetcher.get(url, follow=False)
        place = url.partition("?")[0]
        message = f"leads to another origin, {place}: {_USE_A_SAVED_SESSION}"
        return failed_response(url, Cause.NOT_REQUESTED, message)

    def failure(problem: str) -> CheckError:
        return CheckError(f"the sign-in failed: {login.url} {problem}")

    page = fetcher.follow(address.resolve(address.given, login.url) or login.url, get)
    tree = _tree(page, max_nesting)
    # Some sites send their form with status 401 or 403.
    if (form := _form_with(tree, login.fields)) is None:
        raise failure(_missing_form(tree, login.fields) if page.ok else page.outcome)
    base = tree.css_first("base[href]")
    base_url = base and address.resolve(page.url, base.attributes["href"] or "")
    written = form.attributes.get("action")
    action = address.resolve(base_url or page.url, written) if written else page.url
    if (form.attributes.get("method") or "").lower() != "post":
        raise failure(f"has a form whose method is not POST: {_USE_A_SAVED_SESSION}")
    if action is None or not address.is_internal(action):
        raise failure(f"has a form that posts to another origin: {_USE_A_SAVED_SESSION}")

    defaults = list(_default_values(form))
    fetcher.session.secrets.add(
        value for _, value in defaults if not value.startswith(("/", "http"))
    )
    values = [*(pair for pair in defaults if pair[0] not in login.fields), *login.fields.items()]
    encoding = decode(page.body, page.headers)[1]
    encoding = "utf-8" if encoding.startswith("utf") else encoding
    body = urlencode(values, encoding=encoding, errors="xmlcharrefreplace")
    reply = fetcher.post_form(action, body.encode(), referer=page.url)
    landing = fetcher.follow(reply.location, get) if reply.location else reply
    fetcher.session.remember_secrets()
    shown = _tree(landing, max_nesting)
    if _form_with(shown, login.fields) is not None:
        raise failure(f"showed its form again{_site_message(shown, login.fields)}")
    if reply.failure is not None or reply.status >= 400:
        raise failure(f"has a form whose submission {reply.outcome}")
    if not cookies.values():
        raise failure(f"set no cookie: {_USE_A_SAVED_SESSION}")


def _tree(response: Response, max_nesting: int) -> "LexborHTMLParser":
    from selectolax.lexbor import LexborHTMLParser

    text = decode(response.body, response.headers)[0] if holds_html(response) else ""
    return LexborHTMLParser("" if is_deeper_than(text, max_nesting) else text)


def _names_in(node: "LexborNode | LexborHTMLParser", selector: str = _CONTROLS) -> set[str]:
    return {control.attributes["name"] or "" for control in node.css(selector)}


def _form_with(tree: "LexborHTMLParser", fields: Mapping[str, str]) -> "LexborNode | None":
    """Of the forms that have these fields, take the smallest: another may register an account."""
    forms = [form for form in tree.css("form") if fields.keys() <= _names_in(form)]
    visible = f"{_CONTROLS}:not([type=hidden i], [type=checkbox i])"
    return min(forms, key=lambda form: len(_names_in(form, visible)), default=None)


def _missing_form(tree: "LexborHTMLParser", fields: Mapping[str, str]) -> str:
    names = ", ".join(sorted(_names_in(tree, "input[name]:not([type=hidden i])")))
    hint = f"its fields are {names}" if names else _USE_A_SAVED_SESSION
    return f"has no form with the fields {', '.join(fields)}: {hint}"


def _default_values(form: "LexborNode") -> Iterator[tuple[str, str]]:
    """Yield what a browser would submit if the user only pressed Enter."""
    button = form.css_first("button:not([type=button i], [type=reset i]), input[type=submit i]")
    for control in form.css(_CONTROLS):
        attributes = control.attributes
        name, kind = attributes["name"] or "", (attributes.get("type") or "").lower()
        if control.tag == "select":
            if option := control.css_first("option[selected]") or control.css_first("option"):
                yield name, option.attributes.get("value", option.text(strip=True)) or ""
        elif control.tag == "button" or kind in ("submit", "button", "reset", "image", "file"):
            if button is not None and control.mem_id == button.mem_id:
                yield name, attributes.get("value") or ""
        elif kind not in ("checkbox", "radio"):
            yield name, attributes.get("value") or control.text()
        elif "checked" in attributes:
            yield name, attributes.get("value") or "on"


def _site_message(tree: "LexborHTMLParser", fields: Mapping[str, str]) -> str:
    texts = (" ".join(node.text().split()) for node in tree.css(_ALERTS))
    message = min(filter(None, texts), key=len, default="")
    words = (MASK if word.strip("\"'.,:") in fields.values() else word for word in message.split())
    return f' and says "{" ".join(words)[:200]}"' if message else ": check the fields' values"
