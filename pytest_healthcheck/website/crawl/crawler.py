"""Visits a site breadth first.

Requests and parsing run ahead on other threads, but their results are recorded in the order in
which the URLs were found. So nothing, not even where the page cap falls, depends on which
response arrives first.
"""

import codecs
import time
from collections import deque
from collections.abc import Callable, Iterable
from concurrent.futures import Future
from contextlib import closing

from msgspec import Struct
from msgspec.structs import replace

from pytest_healthcheck.core.errors import CheckError, Unavailable
from pytest_healthcheck.core.settings import Settings
from pytest_healthcheck.http.response import Cause, Failure, Response
from pytest_healthcheck.website.crawl.crawl_log import CrawlLog
from pytest_healthcheck.website.crawl.crawl_result import Crawl, Gap
from pytest_healthcheck.website.crawl.decoding import decode
from pytest_healthcheck.website.crawl.frontier import Frontier, QueuedUrl, is_file
from pytest_healthcheck.website.crawl.markup import mentions_in_css, resolved
from pytest_healthcheck.website.crawl.not_found import NotFoundBehaviour
from pytest_healthcheck.website.crawl.outage import may_be_outage, wait_for_recovery
from pytest_healthcheck.website.crawl.page import CrawledFile, Page
from pytest_healthcheck.website.crawl.parsing import Parsed, ParseOptions, parse
from pytest_healthcheck.website.crawl.readers import Reader
from pytest_healthcheck.website.crawl.reference import LOADED, Kind, Reference
from pytest_healthcheck.website.crawl.rendering import Renderer
from pytest_healthcheck.website.crawl.robots import Robots
from pytest_healthcheck.website.crawl.spool import Spool, Spooled
from pytest_healthcheck.website.crawl.variants import Views
from pytest_healthcheck.website.crawl.visit import Visit, examine
from pytest_healthcheck.website.crawl.visit_pool import VisitPool
from pytest_healthcheck.website.crawl.walls import Walls
from pytest_healthcheck.website.net.actions import NOT_REQUESTED
from pytest_healthcheck.website.net.fetcher import ROBOT_NAME, Fetcher
from pytest_healthcheck.website.net.parallel import is_done_by

# How far requests may run ahead of the oldest one, which may be slow.
_MAX_IN_FLIGHT = 512
_FILES = (LOADED | {Kind.SOCIAL_IMAGE}) - {Kind.FRAME}


class _Stored(Struct, frozen=True):
    """A visit whose body, if it is a page or a stylesheet, is in the spool."""

    response: Response
    body: Spooled | None = None
    is_page: bool = False
    parsed: Parsed | None = None


class Crawler:
    def __init__(
        self,
        fetcher: Fetcher,
        settings: Settings,
        robots: Robots,
        not_found: NotFoundBehaviour,
        readers: tuple[Reader, ...],
        renderer: Renderer,
        spool: Spool,
    ) -> None:
        self._fetcher, self._address, self._limits = fetcher, fetcher.address, settings.limits
        self._renderer, self._spool = renderer, spool
        self._seconds = self._limits.crawl_seconds or (4 * 3600 if settings.full else 1800)
        self._deadline = time.monotonic() + self._seconds
        self._log = CrawlLog(self._address, readers)
        obeys = settings.obey_robots or robots.names_us
        self._frontier = Frontier(
            self._address,
            settings,
            lambda url: not obeys or robots.allows(url, ROBOT_NAME),
            self._log.skip,
        )
        self._not_found = not_found
        wants_signature = self._not_found.page is not None
        self._options = ParseOptions(
            self._address, self._limits.page_nesting, readers, wants_signature
        )
        self._rendering, self._unrendered, self._overflowed = False, "", False
        self._walls = Walls(self._address.url, not_found)
        self._views = Views(self._limits)
        self._postponed: list[tuple[QueuedUrl, Response]] = []
        self._may_postpone, self._outage = self._limits.outage_seconds > 0, False
        self._withheld: dict[str, str] = {}

    def crawl(
        self, start: Response, listed: Callable[[], Iterable[str]], show: Callable[[str], None]
    ) -> Crawl:
        """Follow links from the start page, and then from the listed pages that remain."""
        frontier = self._frontier
        with closing(self._renderer):
            self._begin(start)
            with VisitPool(self._fetcher, self._options, self._finish, self._rendering) as pool:
                self._drain(pool, show)
                pages = tuple(dict.fromkeys(filter(self._address.in_scope, listed())))
                self._queue_listed(() if self._unrendered else pages)
                self._drain(pool, show)
        frontier.abandon(Gap.PAGE_CAP, frontier.cap_message)
        for url in self._views.waiting():
            if url not in frontier.seen:
                self._log.skip(url, Gap.TRAP, self._views.message)
        self._record_withheld()
        sign_in_in_place = self._record_walls()
        return Crawl(
            address=self._address,
            pages=self._log.pages(),
            stylesheets=self._log.stylesheets,
            responses=self._log.responses,
            gaps=self._log.gaps,
            listed=pages,
            made_up=self._not_found.response,
            max_redirects=self._limits.redirects,
            deadline=self._deadline,
            rendered=self._rendering,
            unrendered=self._unrendered,
            sign_in_in_place=sign_in_in_place,
            outage=self._outage,
        )

    def _begin(self, start: Response) -> None:
        for hop in (*start.hops, start):
            self._frontier.seen.add(hop.url)
            self._log.add_response(hop)
        visit = self._stored(examine(self._options, replace(start, hops=())))
        if visit.parsed is not None and visit.parsed.is_shell:
            try:
                visit = self._rendered(visit.response)
                self._rendering = True
                if self._not_found.page is not None:
                    shown = self._rendered(self._not_found.response).parsed
                    self._not_found = replace(self._not_found, page=shown)
            except (Unavailable, CheckError) as error:
                install = getattr(error, "install", "")
                self._unrendered = f"{error}; install: {install}" if install else str(error)
                return
        self._record(QueuedUrl(start.url, 0), visit)

    def _queue_listed(self, pages: tuple[str, ...]) -> None:
        listed = frozenset(pages)
        for url in (url for url in pages if url not in self._frontier.seen):
            if not (self._address.from_folder and self._log.has_file(url, listed)):
                self._frontier.add(QueuedUrl(url, 0))

    def _drain(self, pool: VisitPool[_Stored], show: Callable[[str], None]) -> None:
        """Visit all that is queued. What fails as in an outage is requested again at the end."""
        self._visit_queued(pool, show)
        while self._postponed:
            postponed, self._postponed = self._postponed, []
            failed = [response for _, response in postponed]
            show(f"waiting to request {len(failed):,} failed URLs again")
            may_retry = self._may_postpone and time.monotonic() < self._deadline
            if may_retry and not wait_for_recovery(self._fetcher, failed):
                self._may_postpone, self._outage, may_retry = False, True, False
            for queued, response in postponed:
                if may_retry:
                    self._frontier.retry(queued)
                else:
                    failure = Failure(Cause.DROPPED, response.outcome)
                    self._log.add_response(replace(response, failure=failure))
            self._visit_queued(pool, show)

    def _visit_queued(self, pool: VisitPool[_Stored], show: Callable[[str], None]) -> None:
        frontier, log = self._frontier, self._log
        running: deque[tuple[QueuedUrl, Future[_Stored]]] = deque()
        while time.monotonic() < self._deadline:
            while len(running) < _MAX_IN_FLIGHT:
                # Only a page beyond the cap proves that the cap was exceeded.
                has_room = len(log) + len(running) <= frontier.max_pages
                queued = frontier.next(include_pages=has_room and not self._overflowed)
                if queued is None:
                    break
                running.append((queued, pool.submit(queued.url)))
            if not running:
                return
            if not is_done_by(running[0][1], self._deadline):
                break
            queued, future = running.popleft()
            self._record(queued, future.result())
            show(f"{len(log):,} pages, {len(running) + len(frontier):,} URLs to go")
        message = f"was not reached within {self._seconds:g} s (limits.crawl-seconds)"
        for queued, _ in running:
            log.skip(queued.url, Gap.TIME, message)
        frontier.abandon(Gap.TIME, message)

    def _finish(self, visit: Visit) -> _Stored:
        """Store a visit, or render it if it is a script shell. This runs on any thread."""
        if not (self._rendering and visit.parsed is not None and visit.parsed.is_shell):
            return self._stored(visit)
        response = visit.response.without_body()
        try:
            return self._rendered(response)
        except CheckError as error:
            failure = Failure(Cause.DROPPED, f"could not be rendered: {error}")
            return _Stored(replace(response, failure=failure))

    def _stored(self, visit: Visit) -> _Stored:
        is_kept = visit.is_page or visit.is_stylesheet
        body = self._spool.keep(visit.response.body) if is_kept else None
        return _Stored(visit.response.without_body(), body, visit.is_page, visit.parsed)

    def _record(self, queued: QueuedUrl, visit: _Stored) -> None:
        response = visit.response
        # A host that limits our rate is not down, and must not be asked for more.
        self._may_postpone &= response.status != 429
        if may_be_outage(response) and not queued.is_retry and (self._may_postpone or self._outage):
            self._postponed.append((queued, response))
            return
        if failure := self._not_found.judge_redirect(response):
            response = replace(response, failure=failure, location=None)
        self._log.add_response(response)
        if response.location is not None:
            onward = QueuedUrl(response.location, queued.depth, queued.redirects + 1)
            self._frontier.add(onward, loaded=is_file(queued.url))
        elif visit.is_page:
            parsed = visit.parsed
            page = self._record_page(visit, is_redirected=queued.redirects > 0)
            self._follow(page, queued.depth + 1, parsed.action_links if parsed else frozenset())
        elif (
            visit.body is not None and len(self._log.stylesheets) >= self._frontier.max_stylesheets
        ):
            self._log.skip(response.url, Gap.PAGE_CAP, self._frontier.cap_message)
        elif visit.body is not None:
            css = decode(visit.body.read(), response.headers)[0]
            references = resolved(dict.fromkeys(mentions_in_css(css)), response.url, self._address)
            sheet = self._log.add_stylesheet(response, visit.body, references)
            self._follow(sheet, queued.depth + 1)

    def _record_page(self, visit: _Stored, *, is_redirected: bool) -> CrawledFile | None:
        response, parsed = visit.response, visit.parsed
        if parsed is not None and is_redirected and parsed.has_sign_in_form:
            # Each return address and each token would make the sign-in page another page.
            parsed = replace(parsed, digest=parsed.signature or parsed.digest)
        elif parsed is not None and not self._address.from_folder:
            self._walls.add(response.url, parsed)
        if parsed is None or visit.body is None:
            depth = f"{self._limits.page_nesting:,} elements deep (limits.page-nesting)"
            failure: Failure | None = Failure(Cause.LIMIT, f"is nested more than {depth}")
        elif (failure := self._not_found.judge_page(response.url, parsed)) is None:
            if len(self._log) < self._frontier.max_pages or self._log.has(response, parsed):
                return self._log.add_page(response, visit.body, parsed)
            self._overflowed = True
            self._log.skip(response.url, Gap.PAGE_CAP, self._frontier.cap_message)
            return None
        self._log.add_response(replace(response, failure=failure))
        return None

    def _follow(
        self, document: CrawledFile | None, depth: int, actions: frozenset[str] = frozenset()
    ) -> None:
        seen = self._frontier.seen
        if document is None:
            return
        if isinstance(document, Page):
            links = (each.url for each in document.references if each.kind is Kind.LINK)
            new = (url for url in links if "?" not in url and url not in seen)
            has_new_paths = any(map(self._address.is_internal, new))
            for url in self._views.record(document, has_new_paths=has_new_paths):
                self._frontier.add(QueuedUrl(url, depth))
        for reference in document.references:
            url = reference.url
            # Menus that sort or filter a list would multiply the pages.
            if url in seen or (reference.kind is Kind.CHOICE and "?" in url):
                continue
            if sign := self._sign_of_action(reference, actions):
                self._withheld.setdefault(url, f"{NOT_REQUESTED} ({sign})")
                continue
            self._withheld.pop(url, None)
            is_loaded = reference.kind in _FILES
            if is_loaded or not self._is_rationed(url, document.url):
                self._frontier.add(QueuedUrl(url, depth), loaded=is_loaded)

    def _is_rationed(self, url: str, source: str) -> bool:
        if "?" not in url or not self._address.is_internal(url) or self._address.excludes(url):
            return False
        return not self._views.admits(url, source)

    def _sign_of_action(self, link: Reference, actions: frozenset[str]) -> str:
        address = self._address
        if link.written in actions:
            sign = "its link asks for confirmation or changes the method"
        elif link.nofollow and address.signed_in and address.is_internal(link.url):
            sign = "its link is nofollow"
        else:
            return ""
        return "" if address.allows(link.url) or address.refusal(link.url) else sign

    def _record_withheld(self) -> None:
        """Keep every later request, the browser's too, from URLs that only action links name."""
        for url in sorted(self._withheld.keys() - self._frontier.seen - {""}):
            self._fetcher.withheld[url] = self._withheld[url]
            if self._address.is_internal(url):
                self._log.skip(url, None, self._withheld[url])

    def _record_walls(self) -> tuple[str, ...]:
        """Record pages that were returned in place of others. Return those that ask to sign in."""
        behind_sign_in = []
        for page, urls in self._walls.found():
            title = f' ("{page.title[:60]}")' if page.title else ""
            message = f"returns the same page{title} as {len(urls) - 1:,} other addresses"
            behind_sign_in += urls if page.has_sign_in_form else []
            for url in urls:
                self._log.discard_page(url, Gap.SAME_PAGE, message)
        if self._walls.covers_start_page():
            self._log.gaps[self._address.url] = Gap.SAME_PAGE
        return tuple(behind_sign_in)

    def _rendered(self, response: Response) -> _Stored:
        # A byte-order mark overrides whatever encoding the headers or the markup declare.
        html = codecs.BOM_UTF8 + self._renderer.render(response.url).encode(errors="replace")
        parsed = parse(self._options, response.url, response.headers, html)
        return _Stored(response, self._spool.keep(html), is_page=True, parsed=parsed)
