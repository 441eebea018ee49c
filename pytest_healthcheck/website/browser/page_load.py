"""Records what goes wrong while a page loads: uncaught exceptions and failed requests."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from msgspec import Struct

from pytest_healthcheck.website.browser.session import Visit
from pytest_healthcheck.website.net.address import SERVER_CODE_HEADER

if TYPE_CHECKING:
    from playwright import async_api as pw

BLOCKED = "net::ERR_BLOCKED_BY_CLIENT"
"""The error of a request that the audit did not let through."""

_MAX_EXCEPTIONS = 100


class Thrown(Struct, frozen=True):
    message: str
    url: str
    """The script or page that threw it. Empty if that is not known."""
    line: int | None
    kind: str
    """Its class, such as TypeError or DOMException."""
    in_promise: bool


class FailedRequest(Struct, frozen=True):
    url: str
    kind: str
    """Playwright's resource type, such as ``script`` or ``image``."""
    method: str = "GET"
    status: int = 0
    error: str = ""
    """Chromium's error code. With neither this nor a status, it refused what was delivered."""
    policy: str = ""
    """The Content Security Policy that blocked it."""
    is_async: bool = False
    """It is a script that the page does not wait for."""
    is_shown: bool = False
    """It is an image that a visible element displays."""


class PageLoad(Struct, frozen=True):
    exceptions: tuple[Thrown, ...]
    requests: tuple[FailedRequest, ...]


async def load_page(visit: Visit, url: str) -> PageLoad:
    """Open a page. What happens in its frames is left to the visits of those documents."""
    page = visit.page
    thrown: dict[int, Thrown] = {}
    failures: dict[pw.Request, tuple[int, str]] = {}

    def on_exception(event: dict[str, Any]) -> None:
        if len(thrown) < _MAX_EXCEPTIONS:
            thrown[event["exceptionDetails"]["exceptionId"]] = _thrown(event["exceptionDetails"])

    def on_late_handler(event: dict[str, Any]) -> None:
        thrown.pop(event["exceptionId"], None)

    def on_response(response: "pw.Response") -> None:
        # Our host for a built folder cannot run the server code that the real one would.
        if response.status >= 400 and SERVER_CODE_HEADER in response.headers:
            failures[response.request] = 0, BLOCKED
        elif response.status >= 400:
            failures[response.request] = response.status, ""

    def on_failure(request: "pw.Request") -> None:
        # A page cancels requests itself, as when it stops a video.
        if "ERR_ABORTED" not in (request.failure or ""):
            failures.setdefault(request, (0, request.failure or "failed"))

    devtools = await visit.context.new_cdp_session(page)
    devtools.on("Runtime.exceptionThrown", on_exception)
    devtools.on("Runtime.exceptionRevoked", on_late_handler)
    await devtools.send("Runtime.enable")
    page.on("response", on_response)
    page.on("requestfailed", on_failure)
    await page.add_init_script(path=Path(__file__).with_name("page_load.js"))
    await visit.open(url)

    own = {r: outcome for r, outcome in failures.items() if r.frame == page.main_frame}
    images = [request.url for request in own if request.resource_type == "image"]
    seen = await page.evaluate("(images) => __healthcheckLoad(images)", images)
    requests = [
        FailedRequest(
            request.url,
            request.resource_type,
            request.method,
            *outcome,
            policy=seen["violations"].get(request.url, ""),
            is_async=seen["failed"].get(request.url, False),
            is_shown=request.url in seen["shown"],
        )
        for request, outcome in own.items()
    ]
    refused = seen["failed"].keys() - {request.url for request in requests} - {""}
    kinds = {request.url: request.kind for request in visit.requests}
    # A module or stylesheet also fails if one of its imports does, and then that is the cause.
    explained = {request.kind for request in requests}
    others = (FailedRequest(url, kinds.get(url, "script")) for url in sorted(refused))
    requests += (request for request in others if request.kind not in explained)
    return PageLoad(tuple(dict.fromkeys(thrown.values())), tuple(dict.fromkeys(requests)))


def _thrown(details: dict[str, Any]) -> Thrown:
    """Read DevTools' Runtime.ExceptionDetails."""
    value = details.get("exception", {})
    message = str(value.get("description", value.get("value", details["text"])))
    frames = (*details.get("stackTrace", {}).get("callFrames", ()), details)
    frame = next((frame for frame in frames if frame.get("url")), None)
    return Thrown(
        message.strip().removeprefix("Uncaught ").partition("\n")[0][:200] or "an empty value",
        frame["url"] if frame else "",
        frame["lineNumber"] + 1 if frame else None,
        value.get("className", ""),
        in_promise="in promise" in details["text"],
    )
