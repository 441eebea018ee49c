"""Links that are buttons: a handler takes each click, so their fragment names no anchor."""

import re
from functools import lru_cache

from pytest_healthcheck.website.gather.page import Page

_CANCELS = re.compile(r"preventDefault|return\s*(?:false|!1)")


@lru_cache(maxsize=1)
def button_hrefs(page: Page) -> frozenset[str]:
    """This may parse the page again: use it for findings only."""
    from selectolax.lexbor import LexborHTMLParser

    if "onclick" not in page.text:
        return frozenset()
    links = [node.attributes for node in LexborHTMLParser(page.text).css('a[href^="#"]')]
    plain = {each["href"] for each in links if not _CANCELS.search(each.get("onclick") or "")}
    return frozenset(each["href"] or "" for each in links if each["href"] not in plain)
