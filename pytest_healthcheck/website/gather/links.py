"""Each link target with its answer, and where it is used."""

import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count
from typing import NamedTuple

from pytest_healthcheck.core.errors import Unavailable
from pytest_healthcheck.core.evidence import Progress, gatherer
from pytest_healthcheck.website.gather import urls
from pytest_healthcheck.website.gather.net.answer import Answer, Cause, Failure, State, unanswered
from pytest_healthcheck.website.gather.net.fetcher import Fetcher
from pytest_healthcheck.website.gather.outside import ask_all
from pytest_healthcheck.website.gather.page import Document
from pytest_healthcheck.website.gather.pages import Crawl, Pages
from pytest_healthcheck.website.gather.reference import DECLARED, Kind, Reference

_NEVER_HTML = (Kind.IMAGE, Kind.ICON, Kind.SCRIPT, Kind.STYLE, Kind.FONT, Kind.SOCIAL_IMAGE)
_PAGE_FOR_A_FILE = Failure(Cause.SOFT_404, "gives a page in place of the file (soft 404)")
_HOSTS_THAT_TELL_AN_OUTAGE = 3


class Use(NamedTuple):
    """One way of writing a link, and the pages and stylesheets that have it."""

    reference: Reference
    documents: Sequence[Document]


@dataclass(frozen=True)
class Link:
    subject: str
    answer: Answer
    """The final one, after redirects."""
    uses: Sequence[Use]


@dataclass(frozen=True)
class Links:
    internal: Mapping[str, Link]
    outward: Mapping[str, Sequence[Use]]
    """By external URL, also where an internal URL redirects to it. Invalid URLs are under ""."""


@dataclass(frozen=True)
class ExternalLinks:
    links: tuple[Link, ...]
    out_of_time: bool


@gatherer
def links(pages: Pages) -> Links:
    crawl, address = pages.crawl, pages.address
    internal: dict[str, Link] = {}
    outward: dict[str, list[Use]] = {}
    for url, uses in _uses_by_url((*pages, *crawl.stylesheets.values())).items():
        end = url
        if address.is_internal(url):
            internal[url] = Link(address.subject(url), _answer(crawl, url, uses), uses)
            end = internal[url].answer.url
        if not address.is_internal(end) and (not end or urls.is_http(end)):
            outward.setdefault(end, []).extend(uses)
    return Links(internal, outward)


@gatherer
def external_links(
    fetcher: Fetcher, crawl: Crawl, links: Links, progress: Progress
) -> ExternalLinks:
    if fetcher.no_external:
        raise Unavailable("--healthcheck-no-external contacts no other host")
    wanted = [url for url in links.outward if url]
    late = Failure(Cause.NOT_ASKED, "was not reached in time (limits.crawl-seconds)")
    done = count(1)

    def verify(url: str) -> Answer:
        if time.monotonic() >= crawl.deadline:
            return Answer(url, failure=late)
        progress.show(f"external link {next(done):,} of {len(wanted):,}")
        return _for_the_reader(url, fetcher.probe(url))

    answers = ask_all(verify, wanted, fetcher)
    _require_network(answers.values())
    found = [Link(url, answers[url], links.outward[url]) for url in wanted]
    invalid = unanswered("", Cause.INVALID, "is not a valid URL")
    found += [Link(use.reference.written, invalid, [use]) for use in links.outward.get("", ())]
    return ExternalLinks(tuple(found), any(answer.failure is late for answer in answers.values()))


def _uses_by_url(documents: Iterable[Document]) -> dict[str, list[Use]]:
    users: dict[Reference, list[Document]] = {}
    for document in documents:
        for reference in document.references:
            users.setdefault(reference, []).append(document)
    by_url: dict[str, list[Use]] = {}
    for reference, its_users in users.items():
        if reference.kind not in DECLARED:
            by_url.setdefault(reference.url, []).append(Use(reference, its_users))
    return dict(sorted(by_url.items()))


def _answer(crawl: Crawl, url: str, uses: Iterable[Use]) -> Answer:
    answer = crawl.answer(url)
    is_fallback = crawl.made_up.ok and answer.status == 200 and answer.is_html
    if is_fallback and all(use.reference.kind in _NEVER_HTML for use in uses):
        return replace(answer, failure=_PAGE_FOR_A_FILE)
    return answer


def _for_the_reader(url: str, answer: Answer) -> Answer:
    """A link to localhost means the reader's machine, of which ours tells nothing."""
    if answer.state is State.BROKEN and f".{urls.host_of(url)}".endswith(".localhost"):
        return unanswered(url, Cause.NOT_ASKED, "is on the reader's own machine")
    return answer


def _require_network(answers: Iterable[Answer]) -> None:
    silent = set()
    for answer in answers:
        cause = answer.failure.cause if answer.failure else None
        if answer.status or answer.hops or cause is Cause.CERTIFICATE:
            return
        if cause is not Cause.NOT_ASKED:
            silent.add(urls.host_of(answer.url))
    if len(silent) >= _HOSTS_THAT_TELL_AN_OUTAGE:
        raise Unavailable(f"the network is down: none of {len(silent)} other hosts answered")
