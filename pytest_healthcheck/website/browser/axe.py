"""Runs axe-core in the shared browser, with the rules of WCAG 2.1 A and AA."""

import base64
from contextlib import suppress
from pathlib import Path
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from pytest_healthcheck.core.finding import Detail
from pytest_healthcheck.website.browser.page_results import PageResults
from pytest_healthcheck.website.browser.session import Visit, playwright_error
from pytest_healthcheck.website.browser.violations import MAX_EXAMPLES, Violation, shortened
from pytest_healthcheck.website.net.address import Address

_TAGS = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa"]
_MAX_ILLUSTRATED_RULES = 15
_SCREENSHOT_MILLISECONDS = 5000


class AxeResult(Struct, frozen=True):
    violations: tuple[Violation, ...]
    needs_review: tuple[Violation, ...] = ()
    """The rules that axe-core could not decide automatically."""


class Axe(PageResults[AxeResult], frozen=True):
    pass


async def run_axe(visit: Visit, library: str, address: Address, illustrated: set[str]) -> AxeResult:
    """Audit the open page. ``illustrated`` collects the rules that the site has pictures of."""
    # Unlike a script tag, evaluate is not subject to the page's Content-Security-Policy.
    await visit.page.evaluate(library)
    # The site's owner cannot fix a third party's frame.
    for frame in visit.page.frames[1:]:
        if address.is_internal(frame.url) or frame.url == "about:srcdoc":
            with suppress(playwright_error()):
                await frame.evaluate(library)
    script = Path(__file__).with_name("axe.js").read_text("utf-8")
    found = await visit.page.evaluate(script, [_TAGS, MAX_EXAMPLES])
    violations = []
    for rule in found["violations"]:
        violation = _violation(rule)
        if violation.rule not in illustrated and len(illustrated) < _MAX_ILLUSTRATED_RULES:
            illustrated.add(violation.rule)
            pictures = [await _picture(visit, node["index"]) for node in rule["examples"]]
            pairs = zip(violation.examples, pictures, strict=True)
            violation = replace(violation, examples=tuple(replace(e, picture=p) for e, p in pairs))
        violations.append(violation)
    return AxeResult(tuple(violations), tuple(map(_violation, found["needsReview"])))


def _violation(rule: dict[str, Any]) -> Violation:
    selectors = tuple(rule["selectors"])
    examples = tuple(
        Detail(selector, shortened(node["html"]), facts=(*_facts(node), ("Help", rule["url"])))
        for selector, node in zip(selectors, rule["examples"], strict=False)
    )
    return Violation(
        rule["rule"], rule["message"], selectors, rule["impact"], rule["url"], examples
    )


def _facts(node: dict[str, Any]) -> tuple[tuple[str, str], ...]:
    contrast = node["contrast"]
    if not contrast or not contrast.get("bgColor"):
        return (("Problem", node["problem"]),)
    return (
        ("Text", " ".join(node["text"].split())[:80]),
        ("Text colour", contrast["fgColor"]),
        ("Background", contrast["bgColor"]),
        ("Contrast", f"{contrast['contrastRatio']}:1, needs {contrast['expectedContrastRatio']}"),
    )


async def _picture(visit: Visit, index: int | None) -> str:
    """Return a data URI, or nothing for an element that cannot be brought into view."""
    if index is not None:
        with suppress(playwright_error()):
            clip = await visit.page.evaluate("(index) => __healthcheckOutline(index)", index)
            image = await visit.page.screenshot(
                type="jpeg", quality=60, clip=clip, timeout=_SCREENSHOT_MILLISECONDS
            )
            return f"data:image/jpeg;base64,{base64.b64encode(image).decode()}"
    return ""
