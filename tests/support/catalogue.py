"""Writes docs/checks.md from the checks: ``make docs``."""

from itertools import groupby

from pytest_healthcheck import options
from pytest_healthcheck.core.settings import Settings
from pytest_healthcheck.report.explain import settings_of
from pytest_healthcheck.runner.catalogue import load_suites, rules_of

INTRODUCTION = """# Catalogue of checks

`make docs` writes this page from the code. `pytest --healthcheck-explain=ID` adds a fix recipe.
Settings go under `[checks."ID"]` in the [configuration](configuration.md)."""


def rules_by_suite():
    suites = load_suites(options.SUITES, Settings())
    return {name: rules_of(suite, Settings()) for name, suite in suites.items()}


def every_rule():
    return [rule for rules in rules_by_suite().values() for rule in rules]


def page():
    blocks = [INTRODUCTION]
    for suite, rules in rules_by_suite().items():
        for group, members in groupby(rules, lambda rule: rule.check.group):
            blocks.append(f"## {suite}: {group}")
            blocks += map(_entry, members)
    return "\n\n".join(blocks) + "\n"


def _entry(rule):
    check = rule.check
    rows = {
        "Expected": _literal(rule.expected),
        "Fix": _literal(check.fix),
        "Codes": ", ".join(f"`{code}`" for code in check.codes),
        "Settings": ", ".join(f"`{line}`" for line in settings_of(rule)),
    }
    facts = "\n".join(f"- {name}: {text}" for name, text in rows.items() if text)
    return f"### {check.id}\n\n**{_literal(check.name)}.** {_literal(check.reason)}\n\n{facts}"


def _literal(text):
    parts = text.split("`")
    parts[::2] = (part.replace("<", "&lt;").replace("*", r"\*") for part in parts[::2])
    return "`".join(parts)


if __name__ == "__main__":
    print(page(), end="")
