"""Sites as units of work, under local and remote workers, and a baseline across ports."""

import re
import socket
import subprocess
import sys
from collections import Counter
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest

from tests.support.files import write_tree
from tests.support.site import closed_url

QUIET = ("--healthcheck-no-browser", "--healthcheck-no-external")


def pages(number):
    return {
        "/": f'<title>Site {number}</title><a href="/a">a</a><a href="/gone{number}">b</a>',
        "/a": "<h1>A</h1>",
    }


@contextmanager
def remote_worker(folder, processes=None):
    """Start execnet's socket server in an empty folder, without the controller's variables."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{probe.getsockname()[1]}"
    command = [sys.executable, "-u", "-m", "execnet.script.socketserver", address]
    environment = {"HOME": str(folder)}
    with subprocess.Popen(
        command, cwd=folder, env=environment, stdout=subprocess.PIPE, text=True
    ) as server:
        if processes is not None:
            processes.append(server)
        try:
            assert any("Entering Accept loop" in line for line in server.stdout)
            yield ["--tx", f"socket={address}"]
        finally:
            server.kill()


@pytest.mark.parametrize(("sites", "workers"), [(3, "4"), (20, "2"), (20, "remote")])
def test_workers_give_the_same_results_and_crawl_each_site_once(
    audit, serve, monkeypatch, tmp_path_factory, sites, workers
):
    servers = [serve(pages(number)) for number in range(sites)]
    entry = '[[sites]]\nname = "site{}"\nurl = "{}"\nheaders = {{ X-Token = "${{TOKEN}}" }}\n'
    entries = "".join(entry.format(n, server.url) for n, server in enumerate(servers))
    write_tree(
        audit.folder, {"healthcheck.toml": f'[checks."links.internal"]\nfail-at = 1\n{entries}'}
    )
    monkeypatch.setenv("TOKEN", "from-the-controller")
    alone = audit("-m", "website", *QUIET)
    for server in servers:
        server.requests.clear()

    with ExitStack() as stack:
        args = ["-n", workers]
        if workers == "remote":
            folders = [tmp_path_factory.mktemp("worker") for _ in range(2)]
            args = [
                "--dist=load",
                *(a for f in folders for a in stack.enter_context(remote_worker(f))),
            ]
        spread = audit("-m", "website", *QUIET, *args, "-v")

    assert (spread.exit, spread["site2", "links.internal"]["status"]) == (1, "FAIL")
    assert spread.report | {"timestamp": ""} == alone.report | {"timestamp": ""}
    assert len(set(re.findall(r"\[(gw\d)\] \[ *\d+%\]", spread.output))) > 1
    for server in servers:
        assert Counter(server.asked("GET"))["/a"] == 1
        assert server.requests[0].headers["X-Token"] == "from-the-controller"


def test_the_site_checks_run_with_any_selected_check(audit, serve):
    run = audit(f"--healthcheck-url={serve(pages(0)).url}", *QUIET, "-k", "fragments")
    assert list(run.statuses) == ["site.reachable", "site.coverage", "links.fragments"]
    assert f"/ {run.report['summary']['deselected']} deselected /" in run.output


def test_a_baseline_holds_on_another_port_and_after_lines_move(audit, serve):
    args = (*QUIET, "--healthcheck-baseline=known.json", "--healthcheck-strict")
    first = serve(pages(0))
    assert audit(f"--healthcheck-url={first.url}", *args, "--healthcheck-baseline-update").exit == 0
    stored = (audit.folder / "known.json").read_text()

    moved = serve({path: f"\n\n{html}" for path, html in pages(0).items()})
    run = audit(f"--healthcheck-url={moved.url}", *args)
    assert (run.exit, run.gate, run.report["fixed"]) == (0, "PASS", [])

    moved.routes["/a"] += '<a href="/new">new</a>'
    run = audit(f"--healthcheck-url={moved.url}", *args)
    new = [
        (c["id"], f["subject"])
        for c in run.report["checks"]
        for f in c["findings"]
        if not f["baselined"]
    ]
    assert (run.exit, new) == (1, [("links.internal", "/new")])

    moved.stop()
    assert audit(f"--healthcheck-url={moved.url}", *args, "--healthcheck-baseline-update").exit == 1
    assert (audit.folder / "known.json").read_text() == stored


def _asks(process, request):
    """Whether the process holds the other end of the request's connection."""
    port = f":{request.handler.client_address[1]:04X}"
    rows = map(str.split, Path("/proc/net/tcp").read_text().splitlines())
    sockets = {f"socket:[{row[9]}]" for row in rows if row[1].endswith(port)}
    return any(str(fd.readlink()) in sockets for fd in Path(f"/proc/{process.pid}/fd").iterdir())


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
@pytest.mark.parametrize("workers", [1, 2])
def test_a_lost_machine_costs_only_its_site(audit, serve, tmp_path_factory, workers):
    processes = []

    def deadly(request):
        next(each for each in processes if _asks(each, request)).kill()
        return "Bye"

    servers = [serve({"/": deadly}), *(serve(pages(number)) for number in range(3))]
    urls = [f"--healthcheck-url={server.url}" for server in servers]
    with ExitStack() as stack:
        started = (remote_worker(tmp_path_factory.mktemp("w"), processes) for _ in range(workers))
        args = [arg for worker in started for arg in stack.enter_context(worker)]
        run = audit(*urls, *QUIET, "-m", "links", "--dist=load", *args)
    assert (run.exit, run.gate) == (1, "INCOMPLETE")
    assert "cannot be replaced" in run.output
    crawled = [target for target in run.report["targets"] if target.get("pages")]
    assert len(crawled) == (3 if workers > 1 else 0)


def test_a_worker_that_is_down_is_named(audit, serve):
    spec = f"socket={closed_url().split('/')[2]}"
    run = audit(f"--healthcheck-url={serve(pages(0)).url}", *QUIET, "--dist=load", "--tx", spec)
    assert run.exit == 4
    assert f"a worker cannot be reached ({spec})" in run.output
