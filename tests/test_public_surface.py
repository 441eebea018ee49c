"""What pipelines rely on: the names are frozen, and each is documented."""

import pytest

import pytest_healthcheck
from pytest_healthcheck import options
from pytest_healthcheck.core.schema import keys_of
from pytest_healthcheck.core.settings import Ignore, Limits, Settings, SiteSettings
from pytest_healthcheck.report.explain import recipes
from tests.support import catalogue
from tests.support.files import REPOSITORY

TABLES = {"": Settings, "limits.": Limits, "ignore.": Ignore, "sites.": SiteSettings}
RULES = catalogue.every_rule()


def public_names():
    yield from (f"python {name}" for name in pytest_healthcheck.__all__)
    yield from (f"option {options.PREFIX}-{suffix}" for suffix, _, _ in options.OPTIONS)
    yield from (f"marker {name}" for name in options.MARKERS)
    yield from (f"key {at}{key}" for at, table in TABLES.items() for key in keys_of(table))
    for rule in RULES:
        yield f"check {rule.check.id} in {rule.check.group}"
        yield from (f"check {rule.check.id} code {code}" for code in rule.check.codes)
        yield from (f"check {rule.check.id} key {key}" for key in rule.values)


def test_public_names_are_frozen():
    frozen = set((REPOSITORY / "tests/public_names.txt").read_text().splitlines())
    assert frozen - set(public_names()) == set(), "a released name must keep working"
    assert set(public_names()) - frozen == set(), "add new names to tests/public_names.txt"


def test_each_python_name_loads_and_is_documented():
    page = (REPOSITORY / "docs/custom-checks.md").read_text("utf-8")
    assert all(getattr(pytest_healthcheck, name) for name in pytest_healthcheck.__all__)
    assert [name for name in pytest_healthcheck.__all__ if f"`{name}" not in page] == []


def test_each_option_and_key_is_documented():
    text = "".join(
        (REPOSITORY / f"docs/{n}.md").read_text("utf-8") for n in ("configuration", "limits")
    )
    names = [f"{options.PREFIX}-{suffix}" for suffix, _, _ in options.OPTIONS]
    keys = [key for table in TABLES.values() for key in keys_of(table)]
    assert [name for name in names if name not in text] == []
    assert [key for key in keys if key not in text] == []


def test_the_catalogue_is_current():
    assert (REPOSITORY / "docs/checks.md").read_text("utf-8") == catalogue.page(), "run: make docs"


@pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule.check.id)
def test_each_check_says_why_and_how_to_fix(rule):
    check = rule.check
    assert all((check.reason, rule.expected, check.fix, recipes()[check.id].steps))
    assert check.group in options.MARKERS


def test_no_recipe_is_left_without_its_check():
    assert set(recipes()) <= {rule.check.id for rule in RULES}
