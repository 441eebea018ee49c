import json
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest
from filelock import FileLock
from msgspec.structs import replace

from pytest_healthcheck.core.settings import Limits
from pytest_healthcheck.http.response import Response
from pytest_healthcheck.website.checks import links
from pytest_healthcheck.website.evidence.links import cache
from pytest_healthcheck.website.evidence.links.cache import LinkCache
from pytest_healthcheck.website.net.fetcher import Fetcher
from tests.support.server import Reply, redirect
from tests.support.site import closed_url, gathered, judge_site, links_to

DAY = 24 * 60 * 60


@pytest.fixture(autouse=True)
def file(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "user_cache_path", lambda name: tmp_path / "cache")
    return tmp_path / "cache" / "links" / "working.json"


@pytest.fixture
def other(serve):
    return serve({"/a": "A", "/b": "B", "/moved": redirect("/b"), "/denied": Reply(status=403)})


def run(*targets, **settings):
    settings = {"no_external": False, "link_cache_days": 7, **settings}
    return judge_site(links.external, {"/": links_to(*targets)}, **settings)


def stored(file):
    return json.loads(file.read_text())["links"]


def age(file, days):
    entries = {key: [at - days * DAY, kept] for key, (at, kept) in stored(file).items()}
    file.write_text(json.dumps({"format": 1, "links": entries}))


def test_it_is_off_by_default(other, file):
    judge_site(links.external, {"/": links_to(f"{other.url}/a")}, no_external=False)
    assert not file.parent.exists()
    run(f"{other.url}/a")
    assert run(f"{other.url}/a", link_cache_days=0).detail == "1 checked"
    assert other.asked() == ["/a"] * 3


def test_only_links_that_worked_are_kept(other):
    targets = [other.url + path for path in ("/a", "/moved", "/gone", "/denied")]
    first = run(*targets)
    other.requests.clear()
    second = run(*targets)
    assert set(other.asked()) == {"/gone", "/denied"}
    assert second.codes == first.codes == [("WARN", "not-found", f"{other.url}/gone")]
    assert second.listed == first.listed
    assert "3 checked (2 from the cache)" in second.detail


def test_cached_links_count_as_verified(other):
    targets = f"{other.url}/a", f"{other.url}/denied"
    assert [run(*targets).status for _ in range(2)] == ["PASS", "PASS"]


@pytest.mark.parametrize(
    ("days_old", "days", "status"),
    [(6.9, 7, "PASS"), (7, 7, "WARN"), (2, 1, "WARN"), (8, 30, "WARN"), (-1, 7, "WARN")],
)
def test_an_entry_expires(other, file, days_old, days, status):
    run(f"{other.url}/a")
    age(file, days_old)
    other.routes.clear()
    assert run(f"{other.url}/a", link_cache_days=days).status == status


def test_using_an_entry_does_not_renew_it(other, file):
    run(f"{other.url}/a")
    age(file, 3)
    before = stored(file)
    run(f"{other.url}/a", f"{other.url}/b")
    assert before.items() < stored(file).items()


def test_a_link_that_was_found_broken_is_forgotten(other, file):
    run(f"{other.url}/a")
    age(file, 2)
    other.routes.clear()
    run(f"{other.url}/a", link_cache_days=1)
    assert run(f"{other.url}/a").status == "WARN"


def test_entries_are_pruned_by_the_setting_that_wrote_them(other, file):
    run(f"{other.url}/a", link_cache_days=30)
    run(f"{other.url}/b", link_cache_days=2)
    age(file, 3)
    run(f"{other.url}/moved", link_cache_days=1)
    assert sorted(days for _, days in stored(file).values()) == [1, 30]


def test_a_full_cache_drops_its_oldest_entries(other, file, monkeypatch):
    monkeypatch.setattr(cache, "MAX_ENTRIES", 1)
    run(f"{other.url}/a")
    age(file, 1)
    run(f"{other.url}/b")
    other.requests.clear()
    run(f"{other.url}/a", f"{other.url}/b")
    assert other.asked() == ["/a"]


def test_the_file_has_a_format_and_no_address(serve, file):
    other = serve({"/a?key=first-secret": redirect("/b?sig=second-secret")}, default="Hi")
    run(f"{other.url}/a?key=first-secret")
    assert (json.loads(file.read_text())["format"], len(stored(file))) == (1, 1)
    assert not any(part in file.read_text() for part in ("secret", "127.0.0.1", "http"))


@pytest.mark.parametrize(
    "damage",
    [
        lambda text: "",
        lambda text: text[:-5],
        lambda text: "\0\xff",
        lambda text: "[" * 100_000,
        lambda text: "null",
        lambda text: '{"format": 1, "links": []}',
        lambda text: text.replace('"format": 1', '"format": 2'),
        lambda text: text.replace("7]", '"7"]'),
        lambda text: text.replace("7]", "NaN]"),
        lambda text: text.replace("7]", "7, 7]"),
        lambda text: text.replace("[", "[" + "9" * 5000),
    ],
)
def test_a_damaged_file_is_ignored_and_replaced(other, file, damage):
    targets = f"{other.url}/a", f"{other.url}/b"
    run(targets[0])
    file.write_text(damage(file.read_text()), "latin-1")
    del other.routes["/a"]
    assert run(*targets).codes == [("WARN", "not-found", targets[0])]
    assert "1 from the cache" in run(*targets).detail


@pytest.mark.parametrize("obstacle", ["a file for the folder", "a folder for the file", "a lock"])
def test_an_unwritable_cache_is_noted_and_changes_no_verdict(other, file, obstacle, monkeypatch):
    monkeypatch.setattr(cache, "_LOCK_SECONDS", 0.01)
    file.parent.parent.mkdir()
    lock = FileLock(file.with_suffix(".lock"))
    {
        "a file for the folder": file.parent.touch,
        "a folder for the file": lambda: file.mkdir(parents=True),
        "a lock": lock.acquire,
    }[obstacle]()
    result = run(f"{other.url}/a")
    lock.release()
    assert result.status == "PASS"
    assert f"the link cache was not updated: {file}" in result.detail


@pytest.mark.parametrize(
    ("link", "excluded"), [("/a", "/a"), ("/moved", "/b")], ids=["link", "redirect"]
)
def test_an_excluded_address_stays_unverified(other, link, excluded):
    run(other.url + link)
    assert run(other.url + link, exclude=(other.url + excluded,)).status == "SKIP"


def test_a_link_that_is_now_marked_as_an_action_stays_unverified(other):
    run(f"{other.url}/a")
    with gathered(Fetcher, {"/": "Hi"}, no_external=False) as fetcher:
        assert LinkCache(fetcher, 7).working([f"{other.url}/a"])
        withholding = replace(fetcher, withheld={f"{other.url}/a": "may change data"})
        assert not LinkCache(withholding, 7).working([f"{other.url}/a"])


def test_what_a_private_site_could_reach_does_not_count_for_a_public_one(other):
    run(f"{other.url}/a")
    with gathered(Fetcher, {"/": "Hi"}, no_external=False) as fetcher:
        public = replace(fetcher, address=replace(fetcher.address, private=False))
        assert LinkCache(fetcher, 7).working([f"{other.url}/a"])
        assert not LinkCache(public, 7).working([f"{other.url}/a"])


def test_a_lower_redirect_limit_applies(other):
    run(f"{other.url}/moved")
    assert run(f"{other.url}/moved", limits=Limits(redirects=0)).status == "SKIP"


def test_a_certificate_is_not_trusted_from_the_cache(serve, authority, monkeypatch):
    other = serve({"/": "Hi"}, tls=authority.issue().context())
    assert run(other.url).status == "PASS"
    monkeypatch.delenv("SSL_CERT_FILE")
    assert run(other.url).codes == [("WARN", "certificate", f"{other.url}/")]


def test_a_link_that_redirects_back_to_the_site_is_not_kept(serve, other):
    site = serve({"/": links_to(f"{other.url}/back"), "/page": "Hi"})
    other.routes["/back"] = redirect(f"{site.url}/page")
    assert judge_site(links.external, site, no_external=False, link_cache_days=7).status == "PASS"
    del site.routes["/page"]
    assert judge_site(links.external, site, no_external=False, link_cache_days=7).status == "WARN"


def test_no_external_is_skipped_despite_the_cache(other):
    run(f"{other.url}/a")
    assert run(f"{other.url}/a", no_external=True).status == "SKIP"


@pytest.fixture
def known_hosts(monkeypatch):
    """Resolve the names in this set to loopback, and no others."""
    known, real = {"127.0.0.1"}, socket.getaddrinfo

    def look_up(host, *args, **options):
        if host not in known:
            raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")
        return real("127.0.0.1", *args, **options)

    monkeypatch.setattr(socket, "getaddrinfo", look_up)
    monkeypatch.setenv("no_proxy", "*")
    return known


def test_dead_hosts_are_not_taken_for_an_outage_when_all_else_is_cached(other, known_hosts):
    dead = [f"http://host{n}.test/" for n in range(3)]
    for _ in range(2):
        result = run(*dead, f"{other.url}/a", f"{other.url}/b")
        assert result.codes == [("WARN", "unknown-host", url) for url in dead]
    assert "5 checked (1 from the cache)" in result.detail


def test_an_outage_is_not_taken_for_a_dead_link_when_all_else_is_cached(other, known_hosts):
    hosts = {f"host{n}.test" for n in range(3)}
    known_hosts |= hosts
    targets = [f"http://{host}:{other.port}/a" for host in hosts]
    assert run(*targets).status == "PASS"
    known_hosts -= hosts
    assert "network is down" in run(*targets, closed_url()).detail


def test_concurrent_updates_lose_nothing():
    targets = [f"http://host{n}.test/" for n in range(16)]
    with gathered(Fetcher, {"/": "Hi"}, no_external=False) as fetcher:

        def update(url):
            return LinkCache(fetcher, 7).update({url: Response(url, 200)})

        with ThreadPoolExecutor(8) as threads:
            assert set(threads.map(update, targets)) == {""}
        assert LinkCache(fetcher, 7).working(targets) == set(targets)


def test_xdist_workers_share_the_cache(audit, serve):
    other = serve(default="Hi")
    sites = [serve({"/": links_to(f"{other.url}/{n}")}) for n in range(2)]
    (audit.folder / "healthcheck.toml").write_text("link-cache-days = 0.5")
    options = [f"--healthcheck-url={site.url}" for site in sites]
    for _ in range(2):
        report = audit(*options, "-n2", "-k", "external").report
    details = [each["detail"] for each in report["checks"] if each["id"] == "links.external"]
    assert details == ["1 checked (1 from the cache)"] * 2
    assert sorted(other.asked()) == ["/0", "/1"]
