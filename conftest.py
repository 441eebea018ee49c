"""Fixtures for real pytest runs and real servers on loopback."""

import os
from contextlib import ExitStack

import pytest
from hypothesis import HealthCheck, settings

from tests.support.audit import Auditor
from tests.support.server import Server
from tests.support.tls import Authority

pytest_plugins = ["pytester"]

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.register_profile(
    "fuzz", settings.get_profile("seeded"), derandomize=False, max_examples=20_000
)
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "seeded"))


@pytest.fixture
def serve():
    """Start loopback servers: ``serve({"/": "<h1>Hi</h1>", "/old": redirect("/")})``."""
    with ExitStack() as servers:
        yield lambda *args, **options: servers.enter_context(Server(*args, **options))


@pytest.fixture
def authority(tmp_path_factory, monkeypatch):
    """Make the only authority that the audit trusts: ``serve(tls=authority.issue().context())``."""
    made = Authority(tmp_path_factory.mktemp("authority"))
    monkeypatch.setenv("SSL_CERT_FILE", str(made.file))
    monkeypatch.delenv("SSL_CERT_DIR", raising=False)
    return made


@pytest.fixture
def audit(pytester, tmp_path_factory, monkeypatch):
    """Run real pytest in pytester's folder: ``audit("-m", "harness")["S1"]["status"]``."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
    # pytester makes its folder the home, which is never taken for a project.
    monkeypatch.setenv("HOME", str(tmp_path_factory.mktemp("home")))
    for name in ("GITHUB_ACTIONS", "GITHUB_STEP_SUMMARY", "PYTEST_XDIST_WORKER"):
        monkeypatch.delenv(name, raising=False)
    return Auditor(pytester, tmp_path_factory.mktemp("reports"))
