"""``pytest-healthcheck init``: writes a configuration, a baseline and a pipeline."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import chdir
from importlib.util import find_spec
from pathlib import Path

from msgspec.structs import replace

from pytest_healthcheck import options
from pytest_healthcheck.cli import pipeline
from pytest_healthcheck.cli.arguments import Given
from pytest_healthcheck.cli.session import run_checks
from pytest_healthcheck.cli.site_project import SiteProject, find_site, in_folder
from pytest_healthcheck.core.baseline import Baseline
from pytest_healthcheck.core.baseline_file import dumps
from pytest_healthcheck.core.config import find_root, load_settings
from pytest_healthcheck.core.errors import ConfigError
from pytest_healthcheck.core.settings import Limits, Settings, SiteSettings
from pytest_healthcheck.runner.catalogue import load_suites
from pytest_healthcheck.website.target.stack.settings_files import text_or_empty

Keys = dict[str, object]

_DEFAULTS: Keys = {"profile": "gate", "baseline": "healthcheck-baseline.json"}
_NOT_KEYS = ("root", "config", "baseline-update", "explain", "issues")
_PIPELINES = {"github": ".github/workflows/health.yml", "gitlab": ".gitlab-ci.yml"}
_GITLAB_INCLUDE = ".gitlab/health.yml"
_CREDENTIALS = re.compile(r"^(?:\w+://)?[^/]*@")


def init(given: Given, ci: str | None) -> int:
    """Set the project up. The project's own code is not run, unless ``--serve`` is given."""
    start = Path.cwd().resolve()
    root = find_root(start)
    if ci and not (root / ".git").exists() and any((f / ".git").exists() for f in root.parents):
        raise ConfigError(f"--ci: {root} is not the root of its repository; run init there")
    keys = _keys(given, start, root)
    site = find_site(root, start) or SiteProject()
    with chdir(root):
        settings = _configure(keys, site)
        # The pipeline builds the site only if that is what it audits.
        site = _audited_site(site, settings)
        steps = list(_record_baseline(settings, site, may_serve="serve" in given))
        if ci:
            steps += _write_pipeline(ci, site, settings)
    print("\nNext:")
    for step in (*steps, "Commit these files. Run the gate with: pytest-healthcheck"):
        print(f"  - {step}")
    return 0


def _keys(given: Given, start: Path, root: Path) -> Keys:
    keys: Keys = {}
    kinds = {suffix: kind for suffix, kind, _ in options.OPTIONS}
    for key, values in given.items():
        if key in _NOT_KEYS:
            raise ConfigError(f"--{key} is not a configuration key, so init cannot store it")
        for value in (value for value in values if "${" not in value):
            if key == "header" or (key.endswith("url") and _CREDENTIALS.match(value)):
                raise ConfigError(f"--{key} would store a secret in the file; write it as ${{VAR}}")
        if len(values) > 1 and key not in options.REPEATABLE:
            raise ConfigError(f"--{key} can be given only once")
        if kinds[key] in options.PATH_VALUES:
            values = [Path(os.path.relpath(start / values[0], root)).as_posix()]
        if not values:
            keys[key] = True
        elif kinds[key] == "N" and values[0].isdecimal():
            keys[key] = int(values[0])
        else:
            keys[key] = values if len(values) > 1 else values[0]
    return keys


def _configure(keys: Keys, site: SiteProject) -> Settings:
    existing = load_settings({}, Path.cwd())
    if existing.source is not None:
        unused = f" These keys were not added: {', '.join(keys)}." if keys else ""
        print(f"Kept {existing.source.name}, which exists.{unused}")
        return existing
    if keys.keys().isdisjoint(("url", "dir")):
        found = {"dir": site.output, "url": site.url, "serve": site.serve}
        keys = {key: value for key, value in found.items() if value} | keys
    keys = _DEFAULTS | keys
    settings = load_settings(keys, Path.cwd())
    if not _required(settings):
        raise ConfigError(
            "found no site, harness or fleet here. Name the site: pytest-healthcheck init URL|DIR"
        )
    lines = (f"{key} = {json.dumps(value, ensure_ascii=False)}\n" for key, value in keys.items())
    _create(Path("healthcheck.toml"), "".join(lines))
    for name in _suites_present(settings):
        print(f"  Found a {name}, which is audited without any key.")
    if settings.dir or settings.url:
        print(f"  The site to audit: {keys.get('dir') or keys['url']}")
    return settings


def _audited_site(site: SiteProject, settings: Settings) -> SiteProject:
    entries = (SiteSettings(dir=settings.dir, serve=settings.serve), *settings.sites)
    folders = [entry.dir for entry in entries if entry.dir]
    serve = next((entry.serve for entry in entries if entry.serve), "")
    if not (folders or serve):
        return SiteProject()
    output = Path(os.path.relpath(folders[0])).as_posix() if folders else ""
    return replace(site, output=output, serve=serve)


def _suites_present(settings: Settings) -> list[str]:
    suites = load_suites(("harness", "fleet"), settings)
    return [name for name, suite in suites.items() if suite.is_present(settings)]


def _required(settings: Settings) -> list[str]:
    """List what the pipeline requires, so that a target that disappears is not a pass."""
    has_site = bool(settings.url or settings.dir or settings.sites)
    return [*_suites_present(settings), *["links.internal"] * has_site]


def _record_baseline(settings: Settings, site: SiteProject, *, may_serve: bool) -> Iterator[str]:
    """Write the baseline, and yield what is left to do."""
    if settings.baseline is None:
        return
    path = Path(os.path.relpath(settings.baseline))
    if not _create(path, dumps(Baseline())):
        return
    update = "accept today's findings: pytest-healthcheck --baseline-update"
    if (site.serve and not may_serve) or (site.output and not os.path.isdir(site.output)):
        command = f" ({in_folder(site.folder, ' && '.join(site.build))})" if site.build else ""
        yield f"The baseline is empty. Build the site{command}, then {update}"
    elif run_checks({"baseline-update": [], "summary": []}, ["-q"]) != 0:
        yield f"The first audit did not finish. Fix the cause shown above, then {update}"


def _write_pipeline(ci: str, site: SiteProject, settings: Settings) -> Iterator[str]:
    source = pipeline.installed_source()
    # With the same tools as here, the pipeline finds what the baseline knows.
    browser = not settings.no_browser and find_spec("playwright") is not None
    required = [*_required(settings), *settings.require]
    text = pipeline.render(ci, site, required or ["website"], source, browser=browser)
    path = Path(_PIPELINES[ci])
    if ci == "gitlab" and os.path.lexists(path) and "pytest-healthcheck" not in _text(path):
        if _GITLAB_INCLUDE not in _text(path):
            yield f"Add this to {path}: include: [{{local: {_GITLAB_INCLUDE}}}]"
        path = Path(_GITLAB_INCLUDE)
    if not _create(path, text):
        return
    if not source:
        yield (
            f"Set the CI variable {pipeline.SOURCE_VARIABLE} to where the pipeline can install "
            "pytest-healthcheck from, such as git+https://HOST/pytest-healthcheck.git@COMMIT"
        )
    if (site.output or site.serve) and not site.generator:
        yield f"If the site has to be built, add that step to {path}"


def _text(path: Path) -> str:
    return text_or_empty(path, Limits.file_bytes)


def _create(path: Path, text: str) -> bool:
    if os.path.lexists(path):
        print(f"Kept {path}, which exists.")
        return False
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("x", encoding="utf-8") as file:
            file.write(text)
    except OSError as error:
        raise ConfigError(f"cannot write {path}: {error.strerror or error}") from None
    print(f"Wrote {path}")
    return True
