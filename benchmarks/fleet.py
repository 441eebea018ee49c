"""Measures the fleet suite's CPU time and peak memory: ``python benchmarks/fleet.py``."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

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


def audit(root: Path, *options: str) -> tuple[float, float, list]:
    """Give the CPU seconds, the largest process's megabytes, and each agent's results."""
    report = root / "report.json"
    command = [sys.executable, "-m", "pytest", "-m", "fleet", f"--healthcheck-json={report}"]
    process = subprocess.Popen([*command, *options], cwd=root, stdout=subprocess.DEVNULL)
    _, _, usage = os.wait4(process.pid, 0)
    megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)
    agents = json.loads(report.read_text())["fleet"]["agents"]
    return usage.ru_utime + usage.ru_stime, megabytes, agents


def main() -> None:
    for size in (100, 1000):
        with tempfile.TemporaryDirectory() as folder:
            write_fleet(Path(folder), size)
            results = []
            for options in ((), ("-n", "2")):
                seconds, megabytes, agents = audit(Path(folder), *options)
                print(f"{size:5} agents {' '.join(options):4} {seconds:5.1f} s {megabytes:4.0f} MB")
                results.append(agents)
            if results[0] != results[1] or len(agents) != size:
                sys.exit("the two runs disagree")


if __name__ == "__main__":
    main()
