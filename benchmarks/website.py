"""A real site against lychee, a slow server against its bound, and generated sites by size."""

import random
import re
import time

from benchmarks.measure import BIN, PYTEST, finished_report, megabytes, seconds
from pytest_healthcheck.core.settings import Limits
from tests.support.nginx import static_site
from tests.support.server import NOT_FOUND, Server

DELAY = 0.05
WORDS = re.findall(
    r"\w+",
    "the of and to in is that for it with as was on be by at this have from or one had not but "
    "what all were when we there can an your which their said if do will each about how up out "
    "them then she many some so these would other into has more her two like him see time could "
    "garden river winter letter market window engine harbour village journey",
)


def audit(url, *more):
    offline = ["--healthcheck-no-browser", "--healthcheck-no-external"]
    return [*PYTEST, f"--healthcheck-url={url}", *offline, "--healthcheck-json=report.json", *more]


def python_docs(scratch, options):
    if not options.docs.is_dir():
        print(f"  skipped: {options.docs} is missing; install python3.11-doc or pass --docs=DIR")
        return
    with static_site(options.docs, scratch) as url:
        pages = (path.relative_to(options.docs).as_posix() for path in options.docs.rglob("*.html"))
        (scratch / "urls.txt").write_text("".join(f"{url}{page}\n" for page in pages))
        lychee = [BIN / "lychee", "--files-from", "urls.txt", "--scheme", "http"]
        lychee += ["--include", f"^{re.escape(url)}", "--exclude", ".*", "--include-fragments"]
        lychee += ["--host-request-interval", "0ms", "--no-progress", "--format", "json"]
        commands = {"lychee": lychee, "-m links": audit(url, "-m", "links"), "all": audit(url)}
        times = seconds([*commands.values()], scratch, options.rounds)
        finished_report(scratch / "report.json")
        for (name, command), taken in zip(commands.items(), times, strict=True):
            memory = megabytes(command, scratch)
            print(f"  {name:9} {taken:.2f} s, {taken / times[0]:.2f} times lychee, {memory:.0f} MB")


def generated(size):
    """Yield pages of 500 words and 30 links, each within a few clicks of the first."""
    chance = random.Random(size)

    def path(number):
        return f"/{number}.html" if number else "/"

    for number in range(size):
        children = range(number * 10 + 1, min(number * 10 + 11, size))
        linked = [*children, *chance.sample(range(size), 30 - len(children))]
        links = "".join(f'<a href="{path(other)}#top">Page {other}</a>\n' for other in linked)
        text = "".join(f"<p>{' '.join(chance.choices(WORDS, k=50))}.</p>\n" for _ in range(10))
        head = f'<!doctype html><html lang="en"><meta charset="utf-8"><title>Page {number}</title>'
        yield path(number), f"{head}<nav>{links}</nav><main><h1>Page {number}</h1>{text}</main>"


def delay(scratch, options):
    pages = dict(generated(1000))

    def slowly(request):
        time.sleep(DELAY)
        return pages.get(request.path, NOT_FOUND)

    with Server(default=slowly) as server:
        (taken,) = seconds([audit(server.url)], scratch, options.rounds)
    finished_report(scratch / "report.json")
    requests = len(server.requests) / (options.rounds + 1)
    bound = requests * DELAY / Limits.connections
    print(f"  {requests:.0f} requests: {taken:.2f} s, {taken / bound:.2f} times {bound:.2f} s")


def scale(scratch, options):
    times = []
    for size in (2000, 20_000):
        (site := scratch / str(size)).mkdir()
        for path, html in generated(size):
            (site / (path[1:] or "index.html")).write_text(html)
        with static_site(site, scratch) as url:
            command = audit(
                url, f"--healthcheck-max-pages={size}", "--healthcheck-html=report.html"
            )
            memory = megabytes(command, scratch)
            times += seconds([command], scratch, min(options.rounds, 3), warm=False)
        assert finished_report(scratch / "report.json")["targets"][0]["pages"] == size
        sizes = [(scratch / f"report.{kind}").stat().st_size / 1e6 for kind in ("json", "html")]
        print(
            f"  {size:6} pages: {times[-1]:.1f} s, {times[-1] / times[0]:.1f} times, "
            f"{memory:.0f} MB; JSON {sizes[0]:.1f} MB, HTML {sizes[1]:.1f} MB"
        )
