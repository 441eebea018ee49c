"""Scripts from the hosts in script_hosts.toml, in tags and in the inline code that loads them."""

import tomllib
from functools import cache
from importlib.resources import files

from msgspec import Struct

from pytest_healthcheck.core.evidence import gatherer
from pytest_healthcheck.core.finding import Location
from pytest_healthcheck.website.crawl.page import Page
from pytest_healthcheck.website.evidence.locations import locate
from pytest_healthcheck.website.evidence.privacy.resource_tags import Tags
from pytest_healthcheck.website.evidence.security.cdn import CdnScripts, read_external_scripts
from pytest_healthcheck.website.net import urls


class CompromisedHost(Struct, frozen=True):
    host: str
    what: str
    """Completes a sentence that starts with the host."""
    source: str
    is_certain: bool
    """A tag without ``integrity`` loads it. A URL in inline code may never be used."""
    locations: tuple[Location, ...]


class CompromisedHosts(Struct, frozen=True):
    all: tuple[CompromisedHost, ...]


@gatherer
def compromised_hosts(tags: Tags, cdn: CdnScripts) -> CompromisedHosts:
    """``CdnScripts`` is needed only for its page reader."""
    table = tomllib.loads((files(__package__) / "script_hosts.toml").read_text("utf-8"))
    incidents = {host: each for each in table["incidents"] for host in each["hosts"]}

    @cache
    def listed_host(url: str) -> str:
        return next((h for h in incidents if f".{urls.host_of(url)}".endswith(f".{h}")), "")

    uses: dict[tuple[str, bool], list[tuple[Page, str]]] = {}
    for page, read in tags.pages:
        for tag in read.tags:
            if tag.is_script and (host := listed_host(tag.url)):
                needle = tag.written.partition("&")[0]
                scripts = page.read(read_external_scripts)
                is_certain = any(s.url == tag.url and not s.has_integrity for s in scripts)
                uses.setdefault((host, is_certain), []).append((page, needle))
    return CompromisedHosts(
        tuple(
            CompromisedHost(
                host, incidents[host]["what"], incidents[host]["source"], is_certain, locate(found)
            )
            for (host, is_certain), found in uses.items()
        )
    )
