"""Canonical URLs and hreflang links."""

import re
from collections.abc import Iterator, Mapping

from pytest_healthcheck.core.check import Effort, check
from pytest_healthcheck.core.errors import Skip
from pytest_healthcheck.core.finding import Finding, Findings, Location, Note, OutOf, fail, warn
from pytest_healthcheck.core.grading import ByShare
from pytest_healthcheck.core.impact import advice, broken, risk
from pytest_healthcheck.core.settings import Settings
from pytest_healthcheck.http.response import State
from pytest_healthcheck.website.checks.seo.crawling import PREVIEW_FIX, redirect_of
from pytest_healthcheck.website.checks.seo.tags import ABSOLUTE_URL_FIX, outside_head
from pytest_healthcheck.website.crawl.sitemap import Sitemaps
from pytest_healthcheck.website.html.head import Alternate
from pytest_healthcheck.website.html.languages import is_language, is_valid_tag, primary
from pytest_healthcheck.website.html.page_roles import PageRole, PageRoles
from pytest_healthcheck.website.net import urls

_Declared = Mapping[PageRole, tuple[Alternate, ...]]

_LOOPBACK = re.compile(r"https?://(?:localhost|127(?:\.\d+){3}|0\.0\.0\.0|\[::1\])[:/]")


@check(
    "seo.canonical",
    expected="Each page names itself as canonical. Missing on over {fail_over}% of pages fails.",
    fix='Add <link rel="canonical" href="..."> to the head, with the final URL of the page.',
    grade=ByShare(fail_over=50, codes=("missing",)),
    codes={
        "missing": advice("no canonical"),
        "invalid": risk("invalid canonical URL"),
        "several": risk("conflicting canonicals"),
        "outside-head": risk("canonical outside the head"),
        "other-host": risk("canonical on another host"),
        "localhost": broken("built for localhost"),
        "broken": risk("dead canonical"),
        "redirect": advice("canonical that redirects"),
        "other-page": risk("canonical names another page"),
    },
)
def canonical(roles: PageRoles) -> Findings:
    """Pages declare a canonical URL.

    Search engines index the canonical URL in the page's place, so a wrong one hides the page.
    """
    yield OutOf(len(roles.originals))
    yield from outside_head(roles, "canonical")
    address = roles.pages.address
    if address.from_folder and address.production and _LOOPBACK.match(address.production):
        message = f"is built for {address.production}, which no visitor can reach"
        fix = "Set the site's public address in its configuration, and build it again."
        yield warn("localhost", roles.pages.start.path, message, fix=fix)
    for each in roles.originals:
        named, path = each.head.canonicals, each.page.path
        if not named:
            yield warn("missing", path, "has no canonical")
        elif len(named) > 1:
            both = " and ".join(map(roles.pages.address.subject, named[:2]))
            yield warn("several", path, f"has conflicting canonicals, {both}")
        else:
            yield from _canonical_findings(each, named[0], roles)


@check(
    "seo.hreflang",
    effort=Effort.TECH_DEBT,
    expected="Translated pages name themselves and each other, with valid language tags.",
    fix='On each translation, add <link rel="alternate" hreflang="..." href="..."> for them all.',
    codes={
        "missing": advice("translated page with no hreflang"),
        "invalid": risk("invalid language tag"),
        "relative-url": risk("relative URL in hreflang"),
        "no-self": risk("hreflang without the page itself"),
        "asymmetric": risk("hreflang that is not reciprocal"),
        "broken": risk("dead hreflang target"),
    },
)
def hreflang(roles: PageRoles, sitemaps: Sitemaps, settings: Settings) -> Findings:
    """Translations link to each other with hreflang.

    Search engines then show each reader the page in their language. They ignore an hreflang
    that the other page does not return.
    """
    declared = _declared(roles, sitemaps)
    tags = {each.language.lower() for group in declared.values() for each in group} - {"x-default"}
    languages = set(filter(is_language, {primary(each.head.language) for each in roles}))
    if len(languages) < 2 and len(tags) < 2 and settings.conventions != "all":
        raise Skip("the site has one language")
    address = roles.pages.address
    for each, group in declared.items():
        if "hreflang" in each.head.relative_urls:
            message = "has hreflang links with relative URLs, which Google does not accept"
            yield warn("relative-url", each.page.path, message, fix=ABSOLUTE_URL_FIX)
        for alternate in group:
            yield from _alternate_findings(each, alternate, roles)
    yield from _reciprocity_findings(declared, roles)
    named = {alternate.url for group in declared.values() for alternate in group}
    if elsewhere := [url for url in named if urls.is_http(url) and not address.is_internal(url)]:
        yield Note(f"{len(elsewhere):,} on other hosts not verified")


def _canonical_findings(role: PageRole, url: str, roles: PageRoles) -> Iterator[Finding]:
    crawl, path = roles.pages.crawl, role.page.path
    prefix = f"has the canonical {crawl.address.subject(url)}"
    if not urls.is_http(url):
        yield warn("invalid", path, f"{prefix}, which is not an http or https URL")
    elif not crawl.address.is_internal(url):
        may_be_preview = not crawl.address.production and not crawl.address.is_own_host(url)
        fix = PREVIEW_FIX if may_be_preview else ""
        yield warn("other-host", path, f"{prefix}, on a different host or scheme", fix=fix)
    elif (response := crawl.response(url)).state is State.BROKEN:
        yield warn("broken", path, f"{prefix}, which {response.outcome}")
    elif onward := redirect_of(url, crawl):
        yield warn(
            "redirect", path, f"{prefix}, which redirects to {crawl.address.subject(onward)}"
        )
    elif (named := crawl.page(url)) is not None and named is not role.page:
        yield warn(
            "other-page", path, f"{prefix}, {'a noindex' if named.noindex else 'another'} page"
        )


def _declared(roles: PageRoles, sitemaps: Sitemaps) -> _Declared:
    """Return each page's alternates, from its markup and headers or else from the sitemap."""
    listed = {
        roles.of(entry.url): tuple(Alternate(*pair) for pair in entry.alternates)
        for entry in sitemaps.entries
        if entry.url and entry.alternates
    }
    return {
        each: each.head.alternates or listed.get(each, ()) for each in roles if not each.is_variant
    }


def _translation_pairs(roles: PageRoles) -> Iterator[tuple[PageRole, PageRole]]:
    """Pair the pages of different languages whose paths differ by the language's code only."""
    groups: dict[str, dict[str, PageRole]] = {}
    for each in roles.originals:
        if is_language(language := primary(each.head.language)) and not each.is_continuation:
            code = rf"(?:[/._-]|[?&](?:lang|hl|locale)=){language}(?:[-_][a-z]{{2,4}})?(?=[/.&]|$)"
            path = re.sub(code, "", each.page.path.lower(), count=1)
            path, _, query = path.replace("&", "?", "?" not in path).partition("?")
            key = f"{urls.stem_of(path).rstrip('/')}?{query}"
            groups.setdefault(key, {}).setdefault(language, each)
    for first, *others in (group.values() for group in groups.values()):
        yield from [(first, others[0])] if others else []
        yield from ((other, first) for other in others)


def _reciprocity_findings(declared: _Declared, roles: PageRoles) -> Iterator[Finding]:
    is_internal = roles.pages.address.is_internal
    named = {
        each: {roles.of(link.url) for link in group if is_internal(link.url)}
        for each, group in declared.items()
    }
    named_by_others = {other for each, group in named.items() for other in group - {each}}
    for each, twin in _translation_pairs(roles):
        names_none = all(roles.of(link.url) is each for link in declared[each])
        if names_none and each not in named_by_others:
            yield fail("missing", each.page.path, f"has no hreflang for {twin.page.path}")
    for each, group in declared.items():
        if each.is_continuation or not named[each]:
            continue
        if each not in named[each]:
            yield warn("no-self", each.page.path, "does not name itself in its hreflang links")
        # x-default may name a language chooser, which is not a translation.
        for other in (roles.of(link.url) for link in group if link.language.lower() != "x-default"):
            if other is not None and other in named and each not in named[other]:
                message = f"names {other.page.path} as a translation, which does not name it back"
                yield warn("asymmetric", each.page.path, message)


def _alternate_findings(
    role: PageRole, alternate: Alternate, roles: PageRoles
) -> Iterator[Finding]:
    crawl, at = roles.pages.crawl, Location(role.page.path)
    tag, url = alternate.language, alternate.url
    if tag.lower() != "x-default" and not is_valid_tag(tag):
        fix = "Write a language, then a region if it is needed, as in en or en-GB."
        yield warn(
            "invalid", f'hreflang="{tag[:40]}"', "is not a valid language tag", at=at, fix=fix
        )
    if not urls.is_http(url):
        yield warn("broken", url, "is not an http or https URL", at=at)
    elif crawl.address.is_internal(url) and (response := crawl.response(url)).state is State.BROKEN:
        yield warn("broken", crawl.address.subject(url), response.outcome, at=at, cause="broken")
