"""Builds small sites for the SEO and content checks."""

import json
import random

from tests.support.server import Reply
from tests.support.site import links_to

PRODUCTION = "https://prod.test"


def page(body="", head="", *, title="Title", lang="en"):
    html = f'<html lang="{lang}">' if lang else "<html>"
    return f"<!doctype html>{html}<head><title>{title}</title>{head}</head><body>{body}</body>"


def site(routes):
    """Add a start page that links to each route."""
    return {"/": page(f"<h1>Home</h1>{links_to(*routes)}", title="Home"), **routes}


def meta(name, content):
    return f'<meta {"property" if ":" in name else "name"}="{name}" content="{content}">'


def canonical_to(url):
    return f'<link rel="canonical" href="{url}">'


def alternates(**by_language):
    return "".join(
        f'<link rel="alternate" hreflang="{language}" href="{url}">'
        for language, url in by_language.items()
    )


def json_ld(data):
    text = data if isinstance(data, str) else json.dumps(data)
    return f'<script type="application/ld+json">{text}</script>'


def words(count, seed=0):
    """Make text that shares next to no run of words with that of another seed."""
    choose = random.Random(seed).randrange
    return " ".join(f"w{choose(5000)}" for _ in range(count))


def teasers(*paths):
    return "".join(
        f'<article><h2><a href="{path}">Post</a></h2><p>{words(30)}</p></article>' for path in paths
    )


def xml(body):
    return Reply(body, type="application/xml")


def text(body):
    return Reply(body, type="text/plain")


def urlset(*entries):
    """Make a sitemap of paths on the production host, or of pairs of a path and more markup."""
    pairs = [(entry, "") if isinstance(entry, str) else entry for entry in entries]
    rows = "\n".join(f"<url><loc>{PRODUCTION}{path}</loc>{more}</url>" for path, more in pairs)
    return xml(
        '<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9"'
        f' xmlns:xhtml="http://www.w3.org/1999/xhtml">\n{rows}</urlset>'
    )
