"""Remembers between runs which external links worked (``link-cache-days``)."""

import hashlib
import json
import os
import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from msgspec import Struct
from platformdirs import user_cache_path

from pytest_healthcheck.core.atomic import write_atomically
from pytest_healthcheck.core.settings import MB
from pytest_healthcheck.core.textfile import FileUnreadable, read_bytes
from pytest_healthcheck.http.response import Response, State
from pytest_healthcheck.website.net.fetcher import Fetcher

FORMAT = 1
MAX_ENTRIES = 200_000

_MAX_BYTES = 20 * MB
_LOCK_SECONDS = 10
_SECONDS_A_DAY = 24 * 60 * 60
_DAMAGED = (FileUnreadable, ValueError, LookupError, TypeError, AttributeError, RecursionError)


class _Entry(Struct, frozen=True):
    worked_at: float
    days: float
    """The setting of the run that wrote it. Projects with other settings share the file."""

    def is_fresh(self, days: float) -> bool:
        return 0 <= time.time() - self.worked_at < min(days, self.days) * _SECONDS_A_DAY


class LinkCache:
    """The file holds digests only, because an address may contain a token."""

    def __init__(self, fetcher: Fetcher, days: float) -> None:
        self._fetcher, self._days = fetcher, days
        self._conditions = _conditions(fetcher)

    def working(self, links: Iterable[str]) -> set[str]:
        """Return the links that worked recently, and that may still be requested."""
        entries = _read(_path()) if self._days else {}
        return {
            url
            for url in (links if entries else ())
            if (entry := entries.get(self._key(url)))
            and entry.is_fresh(self._days)
            and not self._fetcher.refusal(url)
        }

    def update(self, responses: Mapping[str, Response]) -> str:
        """Keep the links that worked and forget the others. Return why that failed, if it did."""
        if not self._days or not responses:
            return ""
        from filelock import FileLock, Timeout

        path, entry = _path(), _Entry(float(int(time.time())), self._days)
        worked = {self._key(url): entry for url, each in responses.items() if self._lasts(each)}
        outdated = set(map(self._key, responses))
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(path.with_suffix(".lock"), timeout=_LOCK_SECONDS):
                others = {key: each for key, each in _read(path).items() if key not in outdated}
                _write(path, others | worked)
        except Timeout:
            return f"{path} is locked by another run"
        except (OSError, NotImplementedError) as error:  # Some file systems have no locks.
            return f"{path} cannot be written: {getattr(error, 'strerror', None) or error}"
        return ""

    def _key(self, url: str) -> str:
        return hashlib.sha256(json.dumps([self._conditions, url]).encode()).hexdigest()[:32]

    def _lasts(self, response: Response) -> bool:
        """A link that leads back to the audited site depends on the version under audit."""
        stops = (each.url for each in (*response.hops, response))
        is_own = any(map(self._fetcher.address.is_own_host, stops))
        return response.state is State.ALIVE and not is_own


def _conditions(fetcher: Fetcher) -> list[object]:
    """List what decides whether a link's addresses are requested and trusted.

    Redirects are not stored, so an entry counts only under the conditions that it was made under.
    """
    address = fetcher.address
    return [
        address.production or address.host,
        address.private,
        sorted(address.exclude),
        sorted(address.allow),
        fetcher.user_agent,
        fetcher.client.limits.redirects,
        os.environ.get("SSL_CERT_FILE"),
        os.environ.get("SSL_CERT_DIR"),
    ]


def _path() -> Path:
    return user_cache_path("pytest-healthcheck") / "links" / "working.json"


def _read(path: Path) -> dict[str, _Entry]:
    """Return the entries that have not expired. A damaged file or another format has none."""
    with suppress(*_DAMAGED):
        stored = json.loads(read_bytes(path, _MAX_BYTES), parse_int=float)
        if stored["format"] == FORMAT:
            entries = {key: _Entry(*values) for key, values in stored["links"].items()}
            return {key: entry for key, entry in entries.items() if entry.is_fresh(entry.days)}
    return {}


def _write(path: Path, entries: Mapping[str, _Entry]) -> None:
    newest = sorted(entries.items(), key=lambda item: item[1].worked_at)[-MAX_ENTRIES:]
    links = {key: [entry.worked_at, entry.days] for key, entry in newest}
    write_atomically(path, json.dumps({"format": FORMAT, "links": links}))
