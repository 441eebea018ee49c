"""Stand-ins with the names and the rules of plugins that a project's own tests use."""

import pytest

MARK_READER = """
def pytest_addoption(parser):
    parser.addoption("--{option}")

def pytest_configure(config):
    config.addinivalue_line("markers", "{mark}")

def pytest_runtest_setup(item):
    mark = item.get_closest_marker("{mark}")
    print("\\nlimit of", item.name, [*mark.args, *mark.kwargs.values()] if mark else "default")
"""
DJANGO = """
import importlib, os

def pytest_addoption(parser):
    parser.addini("DJANGO_SETTINGS_MODULE", "")

def pytest_load_initial_conftests(early_config):
    key = "DJANGO_SETTINGS_MODULE"
    if name := os.environ.get(key, early_config.getini(key)):
        importlib.import_module(name)
"""


@pytest.mark.parametrize(
    ("plugin", "option", "mark", "typed", "limit"),
    [
        ("timeout", "timeout", "timeout", (), "[0]"),
        ("timeout", "timeout", "timeout", ("--timeout=9",), "default"),
        ("rerunfailures", "reruns", "flaky", (), "[0]"),
    ],
)
def test_limits_for_the_projects_tests_spare_checks(
    project, audit, plugin, option, mark, typed, limit
):
    project(
        {
            f"{plugin}.py": MARK_READER.format(option=option, mark=mark),
            "pytest.ini": f"[pytest]\naddopts = -p {plugin} --{option}=2",
        }
    )
    run = audit("--healthcheck=harness", "test_own.py", "-s", *typed)
    assert f"limit of test_structure[S1] {limit}" in run.output
    assert "limit of test_own default" in run.output


@pytest.mark.parametrize(("paths", "loaded"), [((), False), (("test_own.py",), True)])
def test_django_settings_load_only_for_the_projects_tests(project, audit, paths, loaded):
    project(
        {
            "django.py": DJANGO,
            "mysite.py": "open('loaded', 'w').close()",
            "pytest.ini": "[pytest]\naddopts = -p django\nDJANGO_SETTINGS_MODULE = mysite",
        }
    )
    assert audit("--healthcheck=harness", *paths).gate == "PASS"
    assert (audit.folder / "loaded").exists() == loaded
