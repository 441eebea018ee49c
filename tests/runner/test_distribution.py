import pytest

from tests.support.projects import custom_check, fleet

RECORDS = """
with open('workers', 'a') as file:
    file.write(f"{agent.name} {os.environ.get('PYTEST_XDIST_WORKER')}\\n")
yield warn('odd', agent.name + '\\udcff', 'has a lone surrogate')
"""


def workers_by_target(output):
    found = {}
    for line in output.splitlines():
        if line.startswith("[gw") and "healthcheck::" in line and "/" in line:
            target = line.rpartition("[")[2].partition("/")[0]
            found.setdefault(target, set()).add(line[:5])
    return found


@pytest.mark.parametrize(
    "args", [("--dist=each",), ("--dist=worksteal", "."), ("--dist=loadgroup", ".")]
)
def test_a_target_stays_on_one_worker(project, audit, args):
    project({**fleet("a", "b", "c"), **custom_check(RECORDS, "agent: Agent")})
    run = audit("--healthcheck=fleet", "-n", "2", "-v", *args)
    assert (run.exit, run.gate) == (0, "WARN")
    assert run.codes(("a", "acme.probe")) == [("WARN", "odd", "a\\udcff")]
    workers = workers_by_target(run.output)
    assert [len(workers[name]) for name in "abc"] == [1, 1, 1]
    assert len((audit.folder / "workers").read_text().splitlines()) == 3


def test_a_killed_worker_costs_its_target_only(project, audit):
    dies = "if agent.name == 'b':\n    open('deaths', 'a', 1).write('x\\n')\n    os._exit(1)"
    files = custom_check(dies, "agent: Agent")
    files["probe.py"] += '@check("acme.later")\ndef later(agent: Agent):\n    return []\n'
    project({**fleet(*"abcde"), **files})
    run = audit("-m", "fleet", "-n", "2", "--healthcheck-html=report.html")
    assert (run.exit, run.gate) == (1, "INCOMPLETE")
    assert "crashed while running" in run["b", "acme.probe"]["detail"]
    assert run["b", "acme.later"]["detail"] == "not run: the worker that audited b crashed"
    assert [run[name, "acme.later"]["status"] for name in "acde"] == ["PASS"] * 4
    assert (audit.folder / "deaths").read_text() == "x\n"
    assert "crashed while running" in (audit.folder / "report.html").read_text()


def test_a_target_on_disk_cannot_go_to_a_remote_worker(project, audit):
    run = audit("-m", "harness", "--dist=load", "--tx", "socket=127.0.0.1:1")
    assert run.exit == 4
    assert "is on this machine's disk" in run.output
