"""Reads a baseline of any format, and writes the current one. docs/baseline.md describes it."""

import hashlib
import json
import math
import os
import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from pytest_healthcheck.core.atomic import write_atomically
from pytest_healthcheck.core.baseline import ANY_ROOT, Area, Baseline, Entry, Key, Update
from pytest_healthcheck.core.errors import ConfigError
from pytest_healthcheck.core.occurrences import ONCE
from pytest_healthcheck.core.settings import MB
from pytest_healthcheck.core.status import Status
from pytest_healthcheck.core.textfile import FileMissing, FileUnreadable, read_text

FORMAT = 2
_MAX_FILE_BYTES = 1000 * MB
_FORMAT_1_KEYS = ("target", "check", "code", "subject", "status")
_PAGE_LISTS = {"pages": True, "other-pages": False}


def load_baseline(path: Path, *, updating: bool) -> Baseline:
    try:
        data = json.loads(read_text(path, _MAX_FILE_BYTES).text)
    except FileMissing:
        if updating:
            return Baseline(accepts_all=True)
        raise ConfigError(
            f"baseline {path} does not exist; write it with --healthcheck-baseline-update"
        ) from None
    except FileUnreadable as error:
        raise ConfigError(f"baseline {path} {error}") from None
    except (ValueError, RecursionError) as error:
        raise ConfigError(f"baseline {path} is not valid JSON: {error}") from None
    version = data.get("baseline") if isinstance(data, dict) else None
    if type(version) is not int or version < 1:
        raise ConfigError(f'{path} is not a baseline: it has no "baseline" key with its format')
    if version > FORMAT:
        raise ConfigError(
            f"baseline {path} has format {version}, and this release reads {FORMAT}; "
            "upgrade pytest-healthcheck"
        )
    try:
        baseline = _read_format_1(data) if version == 1 else _read_format_2(data)
    except ValueError as error:
        raise ConfigError(f"baseline {path}: {error}") from None
    return replace(baseline, accepts_all=updating)


def update_baseline(
    path: Path, updates: Iterable[tuple[str, str, Update]], lock_seconds: float
) -> Baseline:
    """Merge the updates into the file as it is now, which another run may have changed.

    Raises OSError or ConfigError.
    """
    from filelock import FileLock

    name = hashlib.sha256(os.fsencode(os.path.realpath(path))).hexdigest()[:16]
    lock = Path(tempfile.gettempdir(), f"pytest-healthcheck-baseline-{name}.lock")
    with FileLock(lock, timeout=lock_seconds, mode=0o666):
        baseline = load_baseline(path, updating=True).updated(updates)
        write_atomically(path, dumps(baseline))
    return baseline


def dumps(baseline: Baseline) -> str:
    """Write each page, subject and place on its own sorted line, so that diffs stay small."""
    targets = []
    for area in sorted({*baseline.entries, *baseline.pages}):
        findings: dict[str, dict[str, dict[str, object]]] = {}
        for check, entries in sorted(baseline.entries.get(area, {}).items()):
            for (code, subject), entry in sorted(entries.items()):
                findings.setdefault(check, {}).setdefault(code, {})[subject] = _written(entry)
        pages = sorted(baseline.pages.get(area, {}).items())
        content = {
            **{key: [p for p, flag in pages if flag is kind] for key, kind in _PAGE_LISTS.items()},
            "findings": findings,
        }
        if content := {key: value for key, value in content.items() if value}:
            targets.append({"name": area[0], "root": area[1], **content})
    return json.dumps({"baseline": FORMAT, "targets": targets}, ensure_ascii=False, indent=1) + "\n"


def _written(entry: Entry) -> object:
    details: dict[str, object] = {}
    if entry.value is not None:
        details |= {"value": entry.value, "unit": entry.unit}
    if entry.places and entry.places != ONCE:
        details["places"] = dict(sorted(entry.places.items()))
    return {"status": entry.status, **details} if details else entry.status


def _read_format_1(data: Mapping[str, object]) -> Baseline:
    entries: dict[Area, dict[str, dict[Key, Entry]]] = {}
    for number, item in enumerate(_typed(data.get("findings"), list, '"findings"'), 1):
        values = [item.get(key) if isinstance(item, dict) else None for key in _FORMAT_1_KEYS]
        if not all(isinstance(value, str) for value in values):
            raise ValueError(f"finding {number} needs the keys {', '.join(_FORMAT_1_KEYS)}")
        target, check, code, subject, status = map(str, values)
        entry = Entry(code, subject, _status(status, code, f"finding {number}"))
        entries.setdefault((target, ANY_ROOT), {}).setdefault(check, {})[entry.key] = entry
    return Baseline(entries)


def _read_format_2(data: Mapping[str, object]) -> Baseline:
    entries: dict[Area, dict[str, dict[Key, Entry]]] = {}
    pages: dict[Area, dict[str, bool]] = {}
    for number, item in enumerate(_typed(data.get("targets"), list, '"targets"'), 1):
        target = _typed(item, dict, f"target {number}")
        name = _typed(target.get("name"), str, f'the "name" of target {number}')
        root = _typed(target.get("root"), str, f'the "root" of {name}')
        for key, is_watched in _PAGE_LISTS.items():
            for page in _typed(target.get(key, []), list, f'"{key}" of {name}'):
                pages.setdefault((name, root), {})[_typed(page, str, f"a page of {name}")] = (
                    is_watched
                )
        for check, codes in _typed(
            target.get("findings", {}), dict, f'"findings" of {name}'
        ).items():
            for code, subjects in _typed(codes, dict, f"{check} of {name}").items():
                for subject, written in _typed(subjects, dict, f"{check} {code} of {name}").items():
                    entry = _entry(code, subject, written, root, f"{check} {subject}")
                    entries.setdefault((name, root), {}).setdefault(check, {})[entry.key] = entry
    return Baseline(entries, pages)


def _entry(code: str, subject: str, written: object, root: str, what: str) -> Entry:
    details: dict[str, Any] = written if isinstance(written, dict) else {"status": written}
    default = {} if root == ANY_ROOT else ONCE
    places = _typed(details.get("places", default), dict, f'"places" of {what}')
    for place, count in places.items():
        _typed(count, int, f"the count for {place!r} of {what}")
    value = details.get("value")
    if value is not None and not (type(value) in (int, float) and math.isfinite(value)):
        raise ValueError(f'"value" of {what} is not a number')
    unit = _typed(details.get("unit", ""), str, f'"unit" of {what}')
    return Entry(code, subject, _status(details.get("status"), code, what), places, value, unit)


def _status(written: object, code: str, what: str) -> Status:
    if written not in ("WARN", "FAIL") and (code or written != "PASS"):
        raise ValueError(f"the status of {what} is not WARN or FAIL")
    return Status(str(written))


def _typed(value: object, kind: type, what: str) -> Any:
    if type(value) is not kind:
        names = {list: "a list", dict: "an object", str: "a string", int: "a whole number"}
        raise ValueError(f"{what} is not {names[kind]}")
    return value
