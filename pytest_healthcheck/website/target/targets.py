"""Builds the website suite's targets from the settings, without network access."""

import dataclasses
import os
import re
from base64 import b64encode
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from urllib.parse import unquote_to_bytes

from msgspec.structs import replace

from pytest_healthcheck.core.errors import ConfigError
from pytest_healthcheck.core.redaction import Redactor, secrets_of, without_tokens
from pytest_healthcheck.core.settings import Settings, SiteSettings
from pytest_healthcheck.core.suite import NoTarget, Target
from pytest_healthcheck.website.net import urls
from pytest_healthcheck.website.net.url_parser import URL
from pytest_healthcheck.website.target.jsconfig.values import Unknown
from pytest_healthcheck.website.target.production import detect_base, detect_production_url
from pytest_healthcheck.website.target.site import Site
from pytest_healthcheck.website.target.stack.detect import STACK_GROUPS, Stack, detect_stack
from pytest_healthcheck.website.target.stack.published_url import base_path, published_url
from pytest_healthcheck.website.target.storage_state import StorageState, read_storage_state

_URL_HINT = "Run: pytest --healthcheck-url=<url>"
NO_SITE = f"No URL provided and no website project detected. {_URL_HINT}"

# These check what search engines and the public see.
_FOR_PUBLIC_SITES = (
    *(
        "seo",
        "content",
        "links.orphans",
        "links.depth",
        "links.nofollow",
        "links.ahrefs",
        "links.removed",
    ),
    *("privacy.policy", "privacy.cookie-policy", "privacy.consent-banner"),
)
_HEADER_NAME = re.compile(r"[-!#$%&'*+.^_`|~0-9A-Za-z]+")
_CONTROL = re.compile(r"[\x00-\x08\x0a-\x1f\x7f]")
_LOOPBACK = re.compile(r"(?:localhost|127(?:\.\d+){3}|\[::1\])(?:$|[:/])")


def targets(settings: Settings) -> list[Target]:
    entries = _entries(settings) or [SiteSettings(url=_detected_url(settings))]
    if settings.production_url and len(entries) > 1:
        raise ConfigError("production-url applies to one site only: set it in each [[sites]] entry")
    if _CONTROL.search(settings.user_agent or ""):
        raise ConfigError("user-agent contains a control character")
    if settings.serve and len(entries) > 1:
        raise ConfigError("serve applies to one site only: set it in each [[sites]] entry")
    sites = list(dict.fromkeys(_site(entry, settings) for entry in entries))
    if len(sites) > 1 and settings.stack is None:
        sites = [
            site if _belongs_to_project(site, settings) else replace(site, stack=None)
            for site in sites
        ]
    return [_target(site) for site in _with_unique_names(sites, settings)]


def serving(site: object, settings: Settings) -> AbstractContextManager[None]:
    if not (isinstance(site, Site) and site.serve and site.url):
        return nullcontext()
    from pytest_healthcheck.website.target.server import running_server

    return running_server(site.serve, site.url, settings)


def _target(site: Site) -> Target:
    stack = site.stack
    groups = stack.groups if stack else frozenset()
    return Target(
        "website",
        site.name,
        site,
        # The checks of a stack's own groups read the project's files.
        local=site.dir is not None or site.serve is not None or bool(groups),
        without_groups=STACK_GROUPS - groups,
        skipped=_skipped_checks(site),
        facts={"url": site.url or site.production_url, "stack": stack.name if stack else None},
        folder=site.dir,
        base=site.base,
    )


def _skipped_checks(site: Site) -> dict[str, str]:
    skipped = dict.fromkeys(_FOR_PUBLIC_SITES if site.private else (), "the site is private")
    if site.has_session:
        skipped["privacy.reject"] = "with a session, nothing is clicked that may send a request"
    return skipped


def _detected_url(settings: Settings) -> str:
    stack = detect_stack(settings)
    if stack is None:
        raise NoTarget(NO_SITE)
    url = published_url(stack, settings)
    if isinstance(url, Unknown):
        raise ConfigError(
            f"No URL provided for this {stack.name} project: {url.reason}. {_URL_HINT}"
        )
    if settings.serve and not _LOOPBACK.match(url.partition("//")[2]):
        raise ConfigError(f"serve needs the URL that the server listens at. {_URL_HINT}")
    return url


def _belongs_to_project(site: Site, settings: Settings) -> bool:
    """Return whether one of several sites is built from the detected project."""
    if site.dir is not None or site.stack is None:
        return True
    own = published_url(site.stack, settings)
    hosts = {urls.host_of(url) for url in (site.url, site.production_url) if url}
    return isinstance(own, str) and urls.host_of(own) in hosts


def _entries(settings: Settings) -> list[SiteSettings]:
    """Sites on the command line replace the file's, but inherit a matching entry's settings."""
    given = settings.given & {"url", "dir"}
    requested = [SiteSettings(url=url) for url in settings.url if not given or "url" in given]
    if settings.dir is not None and (not given or "dir" in given):
        requested.append(SiteSettings(dir=settings.dir))
    known = {_identity(entry): entry for entry in settings.sites}
    merged = []
    for entry in requested:
        configured = known.get(_identity(entry), entry)
        has_credentials = entry.url is not None and "@" in entry.url
        merged.append(
            dataclasses.replace(configured, url=entry.url) if has_credentials else configured
        )
    if given:
        return merged
    seen = {_identity(entry) for entry in merged}
    return merged + [entry for entry in settings.sites if _identity(entry) not in seen]


def _identity(entry: SiteSettings) -> str:
    if entry.url is not None and entry.dir is None:
        return _parse_url(entry.url, "url")[0].removesuffix("/")
    if entry.dir is not None and entry.url is None:
        return os.path.realpath(entry.dir)
    raise ConfigError("each [[sites]] entry needs either url or dir")


def _site(entry: SiteSettings, settings: Settings) -> Site:
    url, credentials = _parse_url(entry.url, "url") if entry.url is not None else (None, [])
    production = entry.production_url or settings.production_url
    if "production_url" in settings.given:
        production = settings.production_url
    if production:
        production = _as_folder(_parse_url(production, "production-url")[0])
    folder = _folder(entry.dir) if entry.dir is not None else None
    stack = detect_stack(settings, folder)
    if folder is not None and not production:
        production = _production_url_of(folder, stack, settings)
    state = _saved_session(entry, settings)
    serve = settings.serve if "serve" in settings.given else entry.serve or settings.serve
    if serve and url is None:
        raise ConfigError("serve needs the server's URL, not a built folder")
    common = [_split_header(header) for header in settings.header]
    own = list(entry.headers.items())
    layers = own + common if "header" in settings.given else common + own
    return Site(
        name=entry.name or "",
        url=url,
        dir=folder,
        production_url=production or None,
        headers=_headers(credentials + layers),
        exclude=(*settings.exclude, *entry.exclude),
        pages=(*settings.page, *entry.pages),
        allow=entry.allow,
        login=entry.login,
        storage_state=state,
        private=bool(entry.login or state) if entry.private is None else entry.private,
        stack=stack,
        host=entry.host or settings.host,
        serve=serve,
        http_port=entry.http_port,
        base=_base(production, folder, stack, settings),
    )


def _saved_session(entry: SiteSettings, settings: Settings) -> StorageState | None:
    """Validate how the site is signed in to, and read its saved session if it has one."""
    if entry.login and entry.storage_state:
        raise ConfigError("a [[sites]] entry takes either login or storage-state, not both")
    if (entry.login or entry.storage_state) and entry.url is None:
        raise ConfigError("login and storage-state need a url: a built folder has no sign-in")
    if entry.login and not entry.login.fields:
        raise ConfigError("sites.login.fields is empty: name the form's fields and their values")
    path = entry.storage_state
    return read_storage_state(path, settings.limits.file_bytes) if path else None


def _production_url_of(folder: Path, stack: Stack | None, settings: Settings) -> str | None:
    """Return the config's URL, unless the pages show that they were built for another base."""
    declared = detect_production_url(folder, settings.limits)
    configured = published_url(stack, settings) if stack else None
    if not isinstance(configured, str) or _LOOPBACK.match(configured.partition("//")[2]):
        return declared
    configured = _as_folder(configured)
    return (
        declared if declared and urls.path_of(declared) != urls.path_of(configured) else configured
    )


def _base(
    production: str | None, folder: Path | None, stack: Stack | None, settings: Settings
) -> str:
    if production:
        return urls.path_of(production)
    if folder is None:
        return "/"
    if stack and stack.is_astro:
        return base_path(stack, settings)
    return detect_base(folder, settings.limits)


def _parse_url(value: str, key: str) -> tuple[str, list[tuple[str, str]]]:
    """Return the URL, and its credentials as a header. A bare host means https."""
    value = value.strip()
    masked = without_tokens(re.sub(r"[^/]*@", "", value))
    if "://" not in value:
        if value.startswith(("/", ".", "~")):
            raise ConfigError(f"{key}: {masked} is a path; for a folder use --healthcheck-dir=DIR")
        value = f"{'http' if _LOOPBACK.match(masked) else 'https'}://{value}"
    url = urls.absolute(value)
    if url is None:
        raise ConfigError(f"{key}: {masked!r} is not an http or https address")
    parsed = URL(value)
    if not (parsed.username or parsed.password):
        return url, []
    token = b64encode(unquote_to_bytes(f"{parsed.username}:{parsed.password}")).decode()
    return url, [("Authorization", f"Basic {token}")]


def _as_folder(url: str) -> str:
    url = url.partition("?")[0]
    return urls.folder_of(url) if url.endswith(("/", ".html")) else url + "/"


def _folder(path: Path) -> Path:
    if not os.path.isdir(path):
        raise ConfigError(f"dir: {path} is not a folder; build the site first")
    return path.resolve()


def _split_header(header: str) -> tuple[str, str]:
    name, colon, value = header.partition(":")
    if not colon:
        raise ConfigError("header: write each as 'Name: value'")
    return name, value


def _headers(pairs: Iterable[tuple[str, str]]) -> tuple[tuple[str, str], ...]:
    """Keep each name's last value. No message shows a value, which may be a secret."""
    headers = {}
    for name, value in ((name.strip(), value.strip()) for name, value in pairs):
        if not _HEADER_NAME.fullmatch(name):
            raise ConfigError("header: a name is empty, or contains a space or a separator")
        if _CONTROL.search(value):
            raise ConfigError(f"header: the value of {name} contains a control character")
        headers[name.lower()] = name, value
    return tuple(headers.values())


def _with_unique_names(sites: Sequence[Site], settings: Settings) -> list[Site]:
    """Name each site with its shortest candidate name that is unique."""
    # A name becomes part of test ids, which pytest prints without our redaction.
    redact = Redactor(secrets_of(settings))
    choices = [[redact(n) if "?" in n else n for n in _candidate_names(site)] for site in sites]
    taken = Counter(name for names in choices for name in set(names))
    named = [
        replace(site, name=next((name for name in names if taken[name] == 1), names[-1]))
        for site, names in zip(sites, choices, strict=True)
    ]
    for name, count in Counter(site.name for site in named).items():
        if count > 1:
            raise ConfigError(f"{count} sites are named {name!r}: give each its own name")
    return named


def _candidate_names(site: Site) -> list[str]:
    if site.name:
        return [site.name]
    names = []
    for url in filter(None, (site.production_url, site.url)):
        host, authority = urls.host_of(url), urls.origin_of(url).partition("//")[2]
        path = urls.target_of(url).rstrip("/")
        names += [host, authority, host + path, authority + path]
    if site.dir is not None:
        return [*names, site.dir.name or "site", "/".join(site.dir.parts[-2:])]
    return [*names, str(site.url).rstrip("/")]
