"""What a site uses its declared fonts for: text, icons, or nothing."""

import re
from collections.abc import Iterable, Mapping

from msgspec import Struct

from pytest_healthcheck.website.crawl.assets import Assets
from pytest_healthcheck.website.crawl.pages import Pages
from pytest_healthcheck.website.crawl.reference import Kind
from pytest_healthcheck.website.html.stylesheets import font_uses_in, icon_files_in

_STYLE_ELEMENT = re.compile(r"<style\b[^<>]*+>((?:[^<]++|<(?!/style))*+)", re.IGNORECASE)
_DECLARATION = re.compile(r"@font-face\s*+\{[^{}]*+|[?&;]family=[^\"'()<>]*+")
_MAX_FONT_SETTING_LENGTH = 300


class FontRoles(Struct, frozen=True):
    icons: frozenset[str] = frozenset()
    """An icon font is often named after its theme, so it is recognised by its rules."""
    unused: frozenset[str] = frozenset()
    """No rule or markup uses these, so no browser downloads them."""


def roles_of(
    declared_in: Mapping[str, str], assets: Assets, pages: Pages, *, all_read: bool
) -> FontRoles:
    """Classify font families, given the path of a file that declares each."""
    if not declared_in:
        return FontRoles()
    sheets = [asset.css for asset in assets if asset.kind is Kind.STYLE and asset.response.ok]
    paths = {pages.start.path, *declared_in.values()}
    for document in (page for page in pages if page.path in paths):
        sheets += _STYLE_ELEMENT.findall(document.text)
    names = {family: family.lower() for family in declared_in}
    naming = [css for css in sheets if any(map(css.lower().__contains__, names.values()))]
    uses = {use for css in naming for use in font_uses_in(css)}
    kinds = {f: {use.is_icon for use in uses if name in use.value} for f, name in names.items()}
    icons = {family for family, used in kinds.items() if used == {True}}
    icons.update(family for css in naming for family in icon_files_in(css))
    # Where scripts do the styling, the rules that name a font cannot be seen.
    is_styled = not pages.crawl.rendered and any(any(font_uses_in(css)) for css in sheets)
    if not (all_read and is_styled and pages.complete):
        return FontRoles(frozenset(icons))
    unnamed = (family for family, used in kinds.items() if not used)
    return FontRoles(frozenset(icons), _in_no_page(unnamed, pages))


def _in_no_page(families: Iterable[str], pages: Pages) -> frozenset[str]:
    left = set(families)
    for page in pages:
        if not left:
            break
        text = page.text.lower()
        if named := [family for family in left if family.lower() in text]:
            text = _DECLARATION.sub("", text)
            left.difference_update(each for each in named if _sets_font(text, each.lower()))
    return frozenset(left)


def _sets_font(text: str, name: str) -> bool:
    """Whether the name occurs in a style, an attribute or a script, rather than in prose."""
    starts = (found.start() for found in re.finditer(re.escape(name), text))
    before = (text[max(at - _MAX_FONT_SETTING_LENGTH, 0) : at] for at in starts)
    return any("font" in each.rpartition(">")[2] for each in before)
