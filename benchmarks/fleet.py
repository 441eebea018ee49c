"""Generated fleets of two sizes."""

import sys
from pathlib import Path

from benchmarks.measure import PYTEST, finished_report, megabytes, seconds

FOLDERS = [f".aget/{name}" for name in ("context", "memory", "persona", "reasoning", "skills")]
FILES_PER_FOLDER = 5


def write_fleet(root: Path, size: int) -> None:
    """Write agents of 31 files and a link each. Every tenth link is broken."""
    for number in range(size):
        agent = root / f"agent-{number}"
        for folder in (*FOLDERS, "governance"):
            (agent / folder).mkdir(parents=True)
            for file in range(FILES_PER_FOLDER):
                (agent / folder / f"{file}.md").touch()
        (agent / ".aget/version.json").write_text('{"aget_version": "3.10.0"}')
        (agent / "CLAUDE.md").symlink_to("governance/0.md" if number % 10 else "missing.md")
    entries = "".join(f"  - path: agent-{number}\n" for number in range(size))
    (root / "FLEET_STATE.yaml").write_text(f"agents:\n{entries}")


def scale(scratch, options):
    for size in (100, 1000):
        root = scratch / str(size)
        write_fleet(root, size)
        alone = [*PYTEST, "-m", "fleet", "--healthcheck-json=alone.json"]
        spread = [*PYTEST, "-m", "fleet", "--healthcheck-json=spread.json", "-n", "2"]
        taken, with_workers = seconds([alone, spread], root, options.rounds)
        one, two = (finished_report(root / f"{n}.json")["checks"] for n in ("alone", "spread"))
        if one != two:
            sys.exit("the runs with and without workers disagree")
        memory = megabytes(alone, root)
        print(f"  {size:5} agents: {taken:.1f} s, {memory:.0f} MB; with -n 2: {with_workers:.1f} s")
