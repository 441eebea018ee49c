"""Reads a session that was saved in Playwright's format."""

import json
import re
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from msgspec import Struct

from pytest_healthcheck.core.errors import ConfigError
from pytest_healthcheck.core.opaque import Opaque
from pytest_healthcheck.core.textfile import FileUnreadable, read_text
from pytest_healthcheck.website.net import urls

_UNSENDABLE = re.compile(r"[\x00-\x1f\x7f;]")


class SavedCookie(Opaque, Struct, frozen=True):
    name: str
    value: str
    domain: str
    """With a leading dot if it covers subdomains."""
    path: str
    secure: bool

    def applies_to(self, url: str) -> bool:
        host = urls.host_of(url)
        is_trusted = url.startswith("https:") or host in ("localhost", "127.0.0.1", "::1")
        covers = self.domain.startswith(".") and f".{host}".endswith(self.domain)
        return (covers or host == self.domain.strip("[]")) and (is_trusted or not self.secure)


class StorageState(Opaque, Struct, frozen=True):
    cookies: tuple[SavedCookie, ...]
    """Without those that have expired."""
    local_storage: Mapping[str, Mapping[str, str]]
    """By origin."""

    def __hash__(self) -> int:
        return hash(self.cookies)


class _InvalidCookie(Exception):
    pass


def read_storage_state(path: Path, max_bytes: int) -> StorageState:
    """No message quotes the file, whose values are secrets."""
    try:
        return _parsed(json.loads(read_text(path, max_bytes).text))
    except (FileUnreadable, _InvalidCookie) as error:
        problem = str(error)
    except json.JSONDecodeError as error:
        problem = f"is not valid JSON (line {error.lineno}: {error.msg})"
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        problem = "is not a storage state in Playwright's format, with cookies and origins"
    raise ConfigError(f"storage-state: {path} {problem}")


def _parsed(state: Any) -> StorageState:
    cookies = (_cookie(entry, number) for number, entry in enumerate(state["cookies"], 1))
    storage = {
        str(origin["origin"]): {str(e["name"]): str(e["value"]) for e in origin["localStorage"]}
        for origin in state.get("origins", ())
    }
    return StorageState(tuple(filter(None, cookies)), storage)


def _cookie(entry: Any, number: int) -> SavedCookie | None:
    """Return None if it has expired."""
    for key in ("name", "value", "domain", "path"):
        if not isinstance(entry.get(key), str) or _UNSENDABLE.search(entry[key]):
            raise _InvalidCookie(f"is not valid: cookie {number} has a missing or bad {key}")
    # -1 stands for a cookie that lasts as long as the browser.
    if not isinstance(expires := entry.get("expires", -1), int | float):
        raise _InvalidCookie(f"is not valid: cookie {number} has an expiry that is not a number")
    secure = bool(entry.get("secure"))
    cookie = SavedCookie(entry["name"], entry["value"], entry["domain"], entry["path"], secure)
    return None if 0 <= expires < time.time() else cookie
