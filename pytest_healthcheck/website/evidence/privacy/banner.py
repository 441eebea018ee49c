"""Finds consent banners in HTML: a page's markup, or the browser's snapshot of what is visible."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import TYPE_CHECKING

from msgspec import Struct

from pytest_healthcheck.website.evidence.privacy.element_text import (
    CONTENT,
    ancestors,
    identifiers_of,
    is_inside,
    label_of,
    text_of,
)
from pytest_healthcheck.website.evidence.privacy.wording import (
    ConsentAction,
    action_of,
    name_matches,
    text_matches,
)

if TYPE_CHECKING:
    from selectolax.lexbor import LexborHTMLParser, LexborNode

_BOXES = "body :is(div, section, aside, dialog, form, p, span, header, footer, [role], [id])"
_CONTROLS = "a, button, summary, [role=button], [role=link], [onclick], input:is([type=button], [type=submit])"  # noqa: E501
_SWITCHES = "input[type=checkbox], [role=switch], [role=checkbox]"
_NOT_IN_A_BANNER = "main, [role=main], input:is([type=email], [type=password], [name*=email i])"
_FLOATING_STYLE = re.compile(r"position\s*:\s*(?:fixed|sticky)", re.IGNORECASE)
_LOOKS_LIKE_A_BUTTON = re.compile(r"btn|button")
_WORD_BREAKS = re.compile(r"[_-]+|(?<=[a-z])(?=[A-Z])")
_CHOICES = frozenset({ConsentAction.ACCEPT, ConsentAction.REJECT})
_MAX_NOTICE_LENGTH = 3000
_MAX_ANCESTORS = 4


class Control(Struct, frozen=True):
    label: str
    action: ConsentAction | None
    """None for a button whose wording is not known."""
    handle: int | None
    """Its index in the browser's snapshot."""


class Banner(Struct, frozen=True):
    controls: tuple[Control, ...]
    has_switches: bool
    ticked: tuple[str, ...]
    """The labels of the boxes that are ticked and can be unticked."""

    @property
    def actions(self) -> frozenset[ConsentAction]:
        found = {control.action for control in self.controls if control.action}
        return frozenset(found | {ConsentAction.SETTINGS} if self.has_switches else found)

    @property
    def rank(self) -> tuple[bool, bool]:
        """Sort key: the main banner, then a settings panel, then a notice without choices."""
        return not self.actions & _CHOICES, ConsentAction.SAVE in self.actions

    def control(self, action: ConsentAction) -> Control | None:
        return next((control for control in self.controls if control.action is action), None)


def banners_in(tree: "LexborHTMLParser") -> list[tuple["LexborNode", Banner]]:
    """Return each banner with its element, by rank."""
    found: dict[LexborNode, Banner] = {}
    for node in _candidates(tree):
        outer = next((above for above in ancestors(node) if above in found), None)
        # An application's whole shell may be fixed-position, with the banner inside it.
        if outer is not None and (
            _has_consent_name(outer) or not (_is_overlay(node) and _has_consent_name(node))
        ):
            continue
        if (banner := _read(node, tree)) and (outer is None or banner.actions & _CHOICES):
            found.pop(outer or node, None)
            found[node] = banner
    return sorted(found.items(), key=lambda pair: pair[1].rank)


def _candidates(tree: "LexborHTMLParser") -> Iterator["LexborNode"]:
    yield from (node for node in tree.css(_BOXES) if _is_overlay(node) or _has_consent_name(node))
    for button in tree.css("button"):
        if action_of(label_of(button)) is ConsentAction.REJECT:
            yield from islice(ancestors(button), _MAX_ANCESTORS)


def _is_overlay(node: "LexborNode") -> bool:
    attributes = node.attributes
    return (
        node.tag == "dialog"
        or "data-floats" in attributes
        or attributes.get("role") in ("dialog", "alertdialog")
        or "fixed" in (attributes.get("class") or "").split()
        or bool(_FLOATING_STYLE.search(attributes.get("style") or ""))
    )


def _has_consent_name(node: "LexborNode") -> bool:
    return name_matches("consent", identifiers_of(node))


def _is_content(node: "LexborNode") -> bool:
    """Detect a section about consent, whose id may look like a banner's."""
    stands_out = _is_overlay(node) or (
        name_matches("banner", identifiers_of(node)) and node.tag != "section"
    )
    return is_inside(node, "pre", "code", *(() if stands_out else CONTENT))


def _read(node: "LexborNode", tree: "LexborHTMLParser") -> Banner | None:
    if _is_content(node) or node.css_first(_NOT_IN_A_BANNER):
        return None
    switches = node.css(_SWITCHES)
    prose = text_of(node, without=_CONTROLS)
    if len(prose) > _MAX_NOTICE_LENGTH and not switches and not _has_consent_name(node):
        return None
    banner = Banner(
        controls=tuple(filter(None, map(_control, node.css(_CONTROLS)))),
        has_switches=bool(switches),
        ticked=tuple(_switch_label(switch, tree) for switch in switches if _is_ticked(switch)),
    )
    return banner if _asks_for_consent(node, banner, prose) else None


def _asks_for_consent(node: "LexborNode", banner: Banner, prose: str) -> bool:
    actions, is_banner = banner.actions, name_matches("banner", identifiers_of(node))
    if not (_is_overlay(node) or _has_consent_name(node)):
        return actions >= _CHOICES and text_matches("topic", prose)
    if actions & {*_CHOICES, ConsentAction.SAVE}:
        return text_matches("topic", prose) or (_has_consent_name(node) and bool(prose))
    if text_matches("uses-cookies", prose):
        return bool(banner.controls) or is_banner or _is_overlay(node)
    # Most languages that have no word list use the word "cookie" too.
    has_buttons = any(control.action is None for control in banner.controls)
    return has_buttons and "cookie" in prose.lower() and (is_banner or _is_overlay(node))


def _control(node: "LexborNode") -> Control | None:
    """Read a button, or a link that acts as one. A link to a page can only lead to settings."""
    attributes, label = node.attributes, label_of(node)
    href = (attributes.get("href") or "#").strip()
    is_button = (
        href.startswith(("#", "javascript:"))
        or "?" in href
        or bool(_LOOKS_LIKE_A_BUTTON.search(f"{identifiers_of(node)} {attributes.get('role')}"))
    )
    action = action_of(label)
    if action is None and is_button:
        action = action_of(_WORD_BREAKS.sub(" ", identifiers_of(node)))
    if action is ConsentAction.INFORM or not (is_button or action is ConsentAction.SETTINGS):
        return None
    if node.attributes.get("role") in ("switch", "checkbox") or not (action or label):
        return None
    handle = attributes.get("data-handle") or ""
    return Control(label, action, int(handle) if handle.isdecimal() else None)


def _is_ticked(switch: "LexborNode") -> bool:
    attributes = switch.attributes
    is_locked = "disabled" in attributes or attributes.get("aria-disabled") == "true"
    return not is_locked and ("checked" in attributes or attributes.get("aria-checked") == "true")


def _switch_label(switch: "LexborNode", tree: "LexborHTMLParser") -> str:
    """Return the switch's own label, else the nearest text that belongs to no other switch."""
    attributes = switch.attributes
    labels = (n for n in tree.css("label[for]") if switch.id and n.attributes["for"] == switch.id)
    if label := attributes.get("aria-label") or " ".join(map(text_of, labels)).strip():
        return label
    for above in ancestors(switch):
        if len(above.css(_SWITCHES)) > 1:
            break
        if text := text_of(above):
            return text
    return attributes.get("name") or attributes.get("value") or switch.id or ""
