"""Finds the single mistake behind many broken links."""

import re
from collections.abc import Mapping

from msgspec.structs import replace

from pytest_healthcheck.core.impact import Impact
from pytest_healthcheck.http.response import State
from pytest_healthcheck.website.crawl.pages import Pages
from pytest_healthcheck.website.crawl.reference import Kind, Reference
from pytest_healthcheck.website.evidence.links.faults import LinkFault

_FULL_URL = re.compile(r"\s*(?:https?:)?//", re.IGNORECASE)
# Fewer are clearer when they are listed one by one.
_MIN_LINKS_INTO_A_FOLDER = 3
_TOP_FOLDER = re.compile(r"[^/?]+(?=/)|[^/?.]+(?=$|\?)")


def with_causes(faults: Mapping[Reference, LinkFault], pages: Pages) -> dict[Reference, LinkFault]:
    """Mark the faults that one edit would fix."""
    explained = _in_absent_folders(faults, pages) | _in_templates(faults)
    return {reference: explained.get(fault, fault) for reference, fault in faults.items()}


def _in_templates(faults: Mapping[Reference, LinkFault]) -> dict[LinkFault, LinkFault]:
    """A relative URL in a template leads to a different missing target from each folder."""
    by_written: dict[str, set[LinkFault]] = {}
    for reference, fault in faults.items():
        by_written.setdefault(reference.written, set()).add(fault)
    fix = "Correct it once in the template. A URL that pages in many folders share starts with /."
    return {
        fault: replace(fault, shared_cause=f'the relative URL "{written}" is broken', fix=fix)
        for written, group in by_written.items()
        if len(group) > 1
        for fault in group
    }


def _in_absent_folders(
    faults: Mapping[Reference, LinkFault], pages: Pages
) -> dict[LinkFault, LinkFault]:
    """A top-level folder that a build lacks entirely may be published by another build."""
    address, responses = pages.address, pages.crawl.responses
    if not address.from_folder or not faults:
        return {}

    def folder_of(url: str) -> str:
        found = _TOP_FOLDER.match(url, len(address.root)) if url.startswith(address.root) else None
        return found[0] if found else ""

    present = {folder_of(url) for url, each in responses.items() if each.state is not State.BROKEN}
    by_folder: dict[str, list[Reference]] = {}
    for reference in faults:
        if (folder := folder_of(reference.url)) and folder not in present:
            by_folder.setdefault(folder, []).append(reference)

    explained = {}
    own = [
        each
        for each in pages.start.references
        if each.kind is Kind.LINK and pages.crawl.page(each.url)
    ]
    links_by_path = sum(bool(_FULL_URL.match(each.written)) for each in own) * 2 <= len(own)
    # A site that links its own pages by path writes a full URL for what it does not build.
    in_full = {
        folder: len({each.url for each in references})
        for folder, references in by_folder.items()
        if links_by_path and all(_FULL_URL.match(each.written) for each in references)
    }
    # One or two targets are as likely to be dead pages, and those in old posts to be left from an
    # earlier version of the site.
    has_siblings = any(
        in_full.get(folder_of(each.url), 0) >= _MIN_LINKS_INTO_A_FOLDER
        for each in pages.start.references
        if each.kind is Kind.LINK
    )
    for folder, references in by_folder.items():
        group = {faults[each] for each in references}
        is_elsewhere = has_siblings and folder in in_full
        if any(each.kind is not Kind.LINK for each in references) or not (
            is_elsewhere or len(group) >= _MIN_LINKS_INTO_A_FOLDER
        ):
            continue
        path = address.subject(address.root + folder)
        cause = f"the build has no {path}/ folder"
        fix = f'If another build publishes it, add exclude = ["{path}", "{path}/*"] to [[sites]].'
        for fault in group:
            impact = Impact.RISK if is_elsewhere else fault.impact
            explained[fault] = replace(fault, shared_cause=cause, fix=fix, impact=impact)
    return explained
