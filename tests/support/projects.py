"""Small projects for tests of the engine."""

import textwrap

HARNESS = {
    "CLAUDE.md": "# Project\n\nKeep functions short.\n",
    ".claude/settings.json": '{"permissions": {"deny": ["Read(./.env)"]}}',
}
WARNS = {".claude/settings.json": "{}"}
FAILS = {".claude/skills/empty/notes.txt": ""}


def fleet(*names):
    """A registry with a healthy agent for each name."""
    entries = "".join(f"  - name: {name}\n    path: agents/{name}\n" for name in names)
    return {
        ".aget/registry/agents.yaml": f"agents:\n{entries}",
        **{f"agents/{name}/.aget/version.json": '{"aget_version": "2.9.0"}' for name in names},
    }


def custom_check(body, parameters="project: Project", config=""):
    """A project's own check, ``acme.probe``, with the given body."""
    source = (
        "import os, pathlib, signal, time\n"
        "from pytest_healthcheck import *\n"
        '@check("acme.probe", fix="Mend it.")\n'
        f"def probe({parameters}):\n"
        '    """The probe passes."""\n'
    )
    return {
        "probe.py": source + textwrap.indent(textwrap.dedent(body), "    ") + "\n",
        "healthcheck.toml": f'plugins = ["probe.py"]\n{config}',
    }
