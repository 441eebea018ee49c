"""Reads a page's JSON-LD (JSON-LD 1.1, with the schema.org vocabulary)."""

import json
import re
import tomllib
from collections.abc import Iterator, Mapping
from importlib.resources import files
from typing import Any

from msgspec import Struct

from pytest_healthcheck.core.dates import read_date

_Node = Mapping[str, Any]

_PREFIX = re.compile(r"^(?:https?://schema\.org/|schema:)")
_CDATA = re.compile(r"\A\s*(?://|/\*)?\s*<!\[CDATA\[(?:\s*\*/)?|(?://|/\*)? ?\]\]>(?: ?\*/)?\s*\Z")
_REQUIRED = tomllib.loads((files(__package__) / "jsonld.toml").read_text("utf-8"))
_DATES = ("datePublished", "dateModified")
# A page may present such a work, whose release date is not the page's date.
_OTHER_WORK = re.compile(
    r"\w*Application|SoftwareSourceCode|\w*Game|(?:Image|Video|Audio|Media)Object|Book|Movie"
    r"|Music\w+|\w*Series|Product|Comment"
)


class JsonLdProblem(Struct, frozen=True):
    code: str
    """One of invalid, incomplete and bad-date."""
    message: str
    """Completes a sentence that starts with the page."""
    line: int | None = None


class JsonLdBlock(Struct, frozen=True):
    """The content of one script element."""

    types: tuple[str, ...] = ()
    """The types of its top-level nodes."""
    published: str = ""
    modified: str = ""
    problems: tuple[JsonLdProblem, ...] = ()
    """Their lines count from the start of the script."""


def read_block(text: str) -> JsonLdBlock:
    try:
        bare = _CDATA.sub("", text) if "CDATA" in text else text
        data = json.loads(bare, parse_int=str, parse_constant=_reject_constant)
        nodes = list(_nodes(data, has_context=False))
    except json.JSONDecodeError as error:
        cause = error.msg.removesuffix(" at") if text.strip() else "it is empty"
        problem = JsonLdProblem(
            "invalid", f"has JSON-LD that is not valid JSON: {cause}", error.lineno
        )
        return JsonLdBlock(problems=(problem,))
    except ValueError as error:
        return JsonLdBlock(problems=(JsonLdProblem("invalid", f"has JSON-LD that {error}"),))
    except RecursionError:
        return JsonLdBlock(
            problems=(JsonLdProblem("invalid", "has JSON-LD that is nested too deeply to read"),)
        )
    nodes = _merged(nodes)
    types = tuple(dict.fromkeys(kind for node in nodes for kind in _types(node)))
    own = [node for node in nodes if not all(map(_OTHER_WORK.fullmatch, _types(node) or [""]))]
    published, modified = (
        next((text for node in own if (text := _text(node.get(key)))), "") for key in _DATES
    )
    problems = [problem for node in nodes for problem in _problems(node)]
    if not types and not problems:
        problems.append(JsonLdProblem("incomplete", "has JSON-LD that describes nothing"))
    return JsonLdBlock(types, published, modified, tuple(dict.fromkeys(problems))[:5])


def _reject_constant(constant: str) -> None:
    raise ValueError(f"contains {constant}, which JSON does not allow")


def _nodes(data: object, *, has_context: bool) -> Iterator[_Node]:
    if isinstance(data, list):
        for item in data:
            yield from _nodes(item, has_context=has_context) if item is not None else ()
    elif not isinstance(data, dict):
        raise ValueError("contains a bare value instead of an object")
    elif not (has_context or data.get("@context")):
        raise ValueError("has no @context")
    elif "@graph" in data:
        yield from [data] if "@type" in data else []
        yield from _nodes(data["@graph"], has_context=True)
    else:
        yield data


def _merged(nodes: list[_Node]) -> list[_Node]:
    """Nodes that share an ``@id`` are one node."""
    by_id: dict[object, dict[str, Any]] = {}
    for at, node in enumerate(nodes):
        by_id.setdefault(_text(node.get("@id")) or at, {}).update(node)
    return list(by_id.values())


def _types(node: _Node) -> list[str]:
    # schema.org's context makes "type" an alias of "@type".
    written = node.get("@type") or node.get("type")
    kinds = written if isinstance(written, list) else [written]
    return [_PREFIX.sub("", kind)[:80] for kind in kinds if kind and isinstance(kind, str)]


def _text(value: object) -> str:
    value = value.get("@value") if isinstance(value, dict) else value
    return value.strip()[:200] if isinstance(value, str) else ""


def _problems(node: _Node) -> Iterator[JsonLdProblem]:
    kinds = _types(node)
    # A node with an @id refers to one that is described elsewhere, or adds to it.
    if not kinds and "@id" not in node:
        yield JsonLdProblem("incomplete", "has JSON-LD with no @type")
    is_reference = "@id" in node and all(key.startswith("@") for key in node)
    for kind in () if is_reference else kinds:
        wanted = _REQUIRED.get(kind, ())
        if lacking := [names for names in wanted if not any(map(node.get, names.split(" or ")))]:
            yield JsonLdProblem(
                "incomplete", f"has JSON-LD whose {kind} lacks {', '.join(lacking)}"
            )
    for key in _DATES:
        if (written := _text(node.get(key))) and read_date(written) is None:
            yield JsonLdProblem(
                "bad-date", f"has JSON-LD whose {key}, {written!r}, is not a valid date"
            )
