"""The HTML report: one self-contained page, which includes pytest-html's own table."""

import re
from functools import cache
from importlib.resources import files

from jinja2 import Environment, FunctionLoader, StrictUndefined, Template
from markupsafe import Markup
from msgspec import Struct

from pytest_healthcheck.core.report import Report
from pytest_healthcheck.report import charts, digest, html_data, recommendations, summary, table
from pytest_healthcheck.report.text import capitalized, count, printable

_PAGE = re.compile(r"<style[^>]*>(.*?)</style>.*?<body>(.*)</body>", re.DOTALL)
_BANNER = re.compile(r'<h1 id="title">.*?</p>', re.DOTALL)
_CODE_OR_URL = re.compile(r"`([^`]+)`|(https?://[^\s<>\"`]*[\w/])")


class _Embedded(Struct, frozen=True):
    """pytest-html's markup and styles. Our test ids are slugs, and it escapes our messages."""

    style: Markup
    body: Markup


def render(report: Report, pytest_html: str = "") -> str:
    clusters = digest.clusters(report, ("new", "repeated", "known"))
    return _template().render(
        report=report,
        outcome=summary.outcome(report),
        counts=summary.counts(report),
        causes=[(n, cluster) for n, cluster in enumerate(clusters) if cluster.standing == "new"],
        ranked=summary.ranked(report),
        numbers={(t.suite, t.name): number for number, t in enumerate(report.targets)},
        anchors={result.nodeid: f"check-{n}" for n, result in enumerate(report.results, 1)},
        plan=recommendations.recommend(report),
        table=table.table_of(report),
        data=Markup(html_data.encode(report, clusters)),
        embedded=_embedded(pytest_html),
    )


@cache
def _template() -> Template:
    environment = Environment(
        loader=FunctionLoader(_source),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
    environment.filters.update(prose=_prose, capitalized=capitalized, number="{:,}".format)
    environment.globals.update(
        asset=lambda name: Markup(_source(name)),
        charts=charts,
        count=count,
        digest=digest,
        recommendations=recommendations,
        summary=summary,
    )
    return environment.get_template("page.html")


def _prose(text: str) -> Markup:
    """Mark up code between backticks, and addresses as links."""
    forms = ("{}", '<code class="snippet">{}</code>', '<a href="{0}" rel="noreferrer">{0}</a>')
    parts = enumerate(_CODE_OR_URL.split(printable(text)))
    return Markup().join(Markup(forms[n % 3]).format(part) for n, part in parts if part)


def _source(name: str) -> str:
    return (files(__package__) / "templates" / name).read_text("utf-8")


def _embedded(page: str) -> _Embedded | None:
    found = _PAGE.search(page)
    if found is None:
        return None
    markup, tag, script = _BANNER.sub("", found[2], count=1).rpartition("<script>")
    # Its script adds a history entry on loading, which traps Back, and it decodes our fragment.
    script = script.replace(".pushState(", ".replaceState(").replace("unescape(url.href)", "url")
    return _Embedded(Markup(found[1]), Markup(markup + tag + script))
