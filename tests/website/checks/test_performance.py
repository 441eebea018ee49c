import gzip
import random

import brotli
import pytest
import zstandard
from hypothesis import given
from hypothesis import strategies as st

from pytest_healthcheck.website.checks.performance import (
    cache,
    compression,
    fonts,
    images,
    page_weight,
)
from pytest_healthcheck.website.html.stylesheets import Face, faces_in
from tests.support.files import write_tree
from tests.support.server import Reply
from tests.support.site import judge_site, judge_site_all, links_to

CODERS = {"br": brotli.compress, "zstd": zstandard.compress, "gzip": gzip.compress}
MB = 1_000_000


def file(size, type="image/png"):
    return Reply(b" " * size, type=type)


def css(text):
    return Reply(text, type="text/css")


def negotiated(*codings, type="text/html", body="<p>" + "word " * 400):
    def response(request):
        offered = request.headers["Accept-Encoding"].split(", ")
        for coding in filter(offered.__contains__, codings):
            return Reply(CODERS[coding](body.encode()), 200, {"Content-Encoding": coding}, type)
        return Reply(body, type=type)

    return response


@pytest.mark.parametrize(
    ("total", "status"), [(MB - 1, "PASS"), (MB, "WARN"), (3 * MB - 1, "WARN"), (3 * MB, "FAIL")]
)
def test_weight_is_the_page_and_each_file_once(total, status):
    html = '<img src="/a"><img src="/a">'
    result = judge_site(page_weight, {"/": html, "/a": file(total - len(html))}, no_browser=True)
    assert result.status == status
    assert [(m.subject, m.value, m.warn_from, m.fail_from) for m in result.measures] == [
        ("/", total / MB, 1, 3)
    ]


@pytest.mark.parametrize(
    ("markup", "status"),
    [
        ('<script src="/big"></script>', "WARN"),
        ('<link rel="stylesheet" href="/imports.css">', "WARN"),
        ('<link rel="preload" as="font" href="/big">', "WARN"),
        ('<img src="/big" loading="lazy">', "WARN"),
        ('<video autoplay><source src="/big"></video>', "WARN"),
        ('<video poster="/big"></video>', "WARN"),
        ('<p style="background: url(/big)">', "WARN"),
        ('<img src="/big" srcset="/small 1x, /big 2x">', "PASS"),
        ('<picture><source srcset="/small"><img src="/big"></picture>', "PASS"),
        ('<img src="/small">' * 3 + '<img src="/big" loading="lazy">', "PASS"),
        ('<video src="/big"></video><a href="/big">download</a>', "PASS"),
        ('<script nomodule src="/big"></script>', "PASS"),
        ('<iframe loading="lazy" src="/big"></iframe>', "PASS"),
        ('<noscript><img src="/big"></noscript>', "PASS"),
        ('<meta property="og:image" content="/big">', "PASS"),
    ],
)
def test_only_what_a_browser_downloads_is_weighed(markup, status):
    site = {
        "/": f"{markup}<h1>Hi</h1>",
        "/big": file(2 * MB),
        "/small": file(9),
        "/imports.css": css("@import '/imports.css'; @import '/big.css';"),
        "/big.css": file(2 * MB, "text/css"),
    }
    assert judge_site(page_weight, site, no_browser=True).status == status


@pytest.mark.parametrize("inline", [False, True])
@pytest.mark.parametrize(
    ("rules", "loaded"),
    [
        ("body { background: #fff url(/big) }", True),
        ("@layer a { /* } */ .none, h1.hero::before { background-image: url('/big') } }", True),
        (".other { background: url(/big) }", False),
        (".hero:hover { background: url(/big) }", False),
        (".hero { background: url(/big) } .hero { background: none }", False),
        ("@media print { .hero { background: url(/big) } }", False),
        (".hero:what(, { background: url(/big) }", False),
    ],
)
def test_a_background_counts_where_its_rule_applies(rules, loaded, inline):
    head = f"<style>{rules}</style>" if inline else '<link rel="stylesheet" href="/a.css">'
    site = {"/": f'{head}<h1 class="hero">Hi</h1>', "/a.css": css(rules), "/big": file(2 * MB)}
    results = judge_site_all([page_weight, images], site, no_browser=True)
    statuses = [each.status for each in results.values()]
    assert statuses == (["WARN", "FAIL"] if loaded else ["PASS", "PASS"])


def test_weight_counts_bytes_as_sent():
    site = {"/": '<h1>Hi</h1><script src="/a.js"></script>'}
    site["/a.js"] = negotiated("gzip", type="text/javascript", body=" " * 4 * MB)
    assert judge_site(page_weight, site, no_browser=True).status == "PASS"


def test_a_folder_is_weighed_as_a_host_would_compress_it(tmp_path):
    files = {
        "index.html": '<script src="a.js"></script><a href="photo.html">x</a>' + " " * 2 * MB,
        "a.js": " " * 2 * MB,
        "photo.html": '<img src="a.png">',
        "a.png": random.Random(0).randbytes(MB),
    }
    result = judge_site(page_weight, write_tree(tmp_path, files), no_browser=True)
    assert result.codes == [("WARN", "heavy", "/photo.html")]


def test_what_could_not_be_weighed_is_listed():
    result = judge_site(page_weight, {"/": '<img src="https://o.test/a.png">'}, no_browser=True)
    assert (result.listed, result.partial) == (("https://o.test/a.png",), True)


@pytest.mark.parametrize(
    ("codings", "expected"),
    [
        (["br"], []),
        (["zstd", "gzip"], []),
        (["gzip"], [("WARN", "gzip-only", "text/html")]),
        ([], [("FAIL", "uncompressed", "text/html")]),
    ],
)
def test_compression_is_judged_by_what_is_sent_when_all_is_offered(codings, expected):
    assert judge_site(compression, {"/": negotiated(*codings)}).codes == expected


@pytest.mark.parametrize(("size", "status"), [(1024, "SKIP"), (1025, "FAIL")])
def test_small_text_needs_no_compression(size, status):
    assert judge_site(compression, {"/": "<p>".ljust(size, "x")}).status == status


@pytest.mark.parametrize(
    ("type", "status"),
    [("text/javascript", "FAIL"), ("image/svg+xml", "WARN"), ("image/png", "PASS")],
)
def test_a_type_that_the_server_leaves_out(type, status):
    page = negotiated("br", body='<h1>Hi</h1><link rel="preload" href="/a">')
    assert judge_site(compression, {"/": page, "/a": file(5000, type)}).status == status


def test_a_coding_that_browsers_do_not_know_counts_as_uncompressed():
    site = {"/": Reply("<p>" + "x" * 2000, headers={"Content-Encoding": "utf-8"})}
    assert judge_site(compression, site).status == "FAIL"


@pytest.mark.parametrize(
    ("headers", "expected"),
    [
        ({"Cache-Control": "no-cache", "ETag": '"1"'}, []),
        ({"Cache-Control": "max-age=60", "Last-Modified": "Mon, 01 Jan 2024 00:00:00 GMT"}, []),
        (
            {"Cache-Control": "max-age=31536000,Immutable"},
            [("WARN", "long-lived-page", "text/html")],
        ),
        ({"Cache-Control": "max-age=604800, s-maxage=31536000", "ETag": '"1"'}, []),
        (
            {"Cache-Control": "max-age=604801", "ETag": '"1"'},
            [("WARN", "long-lived-page", "text/html")],
        ),
        ({"Cache-Control": "max-age=31536000, no-cache", "ETag": '"1"'}, []),
        ({"Cache-Control": "no-store"}, [("WARN", "no-validator", "image/png")]),
        ({"Cache-Control": "public"}, [("WARN", "no-validator", "image/png", "text/html")]),
        ({"ETag": '"1"'}, [("WARN", "no-cache-control", "image/png", "text/html")]),
        ({"Cache-Control": 'private="a, b"', "Last-Modified": "Sun Nov  6 08:49:37 1994"}, []),
        ({"Cache-Control": "public", "Last-Modified": "Sunday, 06-Nov-94 08:49:37 GMT"}, []),
        ({"Cache-Control": "public", "Last-Modified": "Thu, 01 Jan 1970 00:00:01 GMT"}, []),
        ({"Cache-Control": "max-age: 60"}, [("FAIL", "uncacheable", "image/png", "text/html")]),
        ({"Cache-Control": "max-age=1y"}, [("FAIL", "uncacheable", "image/png", "text/html")]),
        ({"Last-Modified": "never"}, [("FAIL", "uncacheable", "image/png", "text/html")]),
        ({"Cache-Control": ""}, [("FAIL", "uncacheable", "image/png", "text/html")]),
    ],
)
def test_cache(headers, expected):
    site = {
        "/": Reply('<img src="/a"><img src="/gone">' + links_to("/b"), 200, headers),
        "/a": Reply("x", 200, headers, "image/png"),
        "/b": Reply("<p>b", 200, headers),
    }
    by_type = [(status, code, type) for status, code, *types in expected for type in types]
    assert judge_site(cache, site).codes == by_type


def gallery(*tags, type="image/webp", size=10_001):
    """Return a page with an image for each string of attributes."""
    html = "".join(f'<img src="/{n}.jpg" {tag}>\n' for n, tag in enumerate(tags))
    return {"/": html} | {f"/{n}.jpg": file(size, type) for n in range(len(tags))}


@pytest.mark.parametrize(
    ("site", "status", "codes"),
    [
        (gallery("", "", ""), "PASS", []),
        (gallery("", "", "", "loading=LAZY", "fetchpriority=high"), "PASS", []),
        (gallery("", "", "", ""), "WARN", ["not-lazy"]),
        (gallery("", "", "", "", type="image/jpeg", size=10_000), "PASS", []),
        (gallery("", type="image/jpeg"), "FAIL", ["old-format"]),
        (gallery("", type="application/octet-stream"), "FAIL", ["old-format"]),
        (gallery("", "") | {"/1.jpg": file(20_000)}, "WARN", ["old-format"]),
        (gallery("", "", "", "loading=lazy", type="image/png"), "WARN", ["old-format"] * 4),
        (gallery(*[""] * 4, type="image/png"), "FAIL", ["not-lazy", *["old-format"] * 4]),
        (gallery("", "", "", "", size=99) | {"/3.jpg": file(20_000, "image/avif")}, "PASS", []),
    ],
)
def test_images(site, status, codes):
    result = judge_site(images, site)
    assert (result.status, [code for _, code, _ in result.codes]) == (status, codes)


def test_the_fallback_of_a_picture_may_be_old():
    html = '<picture><source srcset="/a.avif" type="image/avif"><img src="/a.jpg"></picture>'
    site = {"/": html, "/a.avif": file(20_000, "image/avif"), "/a.jpg": file(50_000, "image/jpeg")}
    result = judge_site(images, site)
    assert (result.status, result.detail) == ("PASS", "1 large image")


PRELOAD = '<link rel="preload" as="font" href="/a.woff2" crossorigin>'
SERVICE = (
    '<link rel="stylesheet" href="https://fonts.googleapis.com/css2?family=A+B:wght@400;700{}">'
)


def face(display="", family="Body", source="url(/a.woff2)"):
    return f'@font-face {{ font-family: "{family}"; src: {source}; font-display: {display} }}'


@pytest.mark.parametrize(
    ("rules", "head", "status", "codes"),
    [
        (face("swap"), PRELOAD, "PASS", []),
        (face("OPTIONAL") + face("block", "Some Icons"), PRELOAD, "PASS", []),
        (face("swap"), "", "WARN", ["not-preloaded"]),
        (face("swap"), PRELOAD.replace("crossorigin", ""), "WARN", ["wasted-preload"]),
        (face("block"), PRELOAD, "WARN", ["hides-text"]),
        (face("swap") + face(family="Other"), "", "WARN", ["hides-text", "not-preloaded"]),
        (face() * 2, "", "FAIL", ["hides-text", "not-preloaded"]),
        ("", f"<style>{face()}</style>", "FAIL", ["hides-text", "not-preloaded"]),
        ("", SERVICE.format(""), "FAIL", ["hides-text", "not-preloaded"]),
        ("", SERVICE.format("&amp;display=swap"), "WARN", ["not-preloaded"]),
        (
            "",
            SERVICE.format("&display=swap") + "<link rel=preconnect href=//fonts.gstatic.com>",
            "PASS",
            [],
        ),
        (f"/* {face()} */ p {{ font-family: serif }}", "", "SKIP", []),
        (face(source="local(Arial)") + face(source="url(data:font/woff2;x,AA)"), "", "SKIP", []),
    ],
)
def test_fonts(rules, head, status, codes):
    site = {"/": f'{head}<link rel="stylesheet" href="/a.css"><p>x', "/a.css": css(rules)}
    result = judge_site(fonts, site)
    assert (result.status, [code for _, code, _ in result.codes]) == (status, codes)


def test_a_font_can_be_preloaded_by_header():
    link = {
        "Link": "</a.css>; rel=preload; as=style, </a.woff2>; rel=preload; as=font; crossorigin"
    }
    site = {"/": Reply(f"<style>{face('swap')}</style><p>x", headers=link)}
    assert judge_site(fonts, site).status == "PASS"


def test_a_stylesheet_that_was_not_read_is_not_said_to_have_no_fonts():
    site = {"/": '<link rel="stylesheet" href="https://o.test/a.css"><p>x'}
    assert "that could be read" in judge_site(fonts, site).detail


@given(st.lists(st.sampled_from([*"{};:'\"\\()\n", "/*", "*/", "@font-face", "url(", "src:"])))
def test_broken_css_after_a_face_does_not_hide_it(pieces):
    assert next(faces_in(face("swap") + "".join(pieces))) == Face("Body", "swap")


@pytest.mark.parametrize(
    ("selector", "status"),
    [(".next:before, .up::after", "SKIP"), ("[class^=icon-]", "SKIP"), ("h1, q:before", "FAIL")],
)
def test_a_font_that_only_icons_use_is_exempt_whatever_its_name(selector, status):
    rules = f"{face(family='Theme')} {selector} {{ font: 1em Theme }}"
    assert judge_site(fonts, {"/": f"<style>{rules}</style><p>x"}).status == status


def test_an_icon_font_is_recognised_by_its_file_name():
    rules = f"{face(family='Share', source='url(/iconfont.woff)')} .share {{ font: 1em Share }}"
    assert judge_site(fonts, {"/": f"<style>{rules}</style><p>x"}).status == "SKIP"


@pytest.mark.parametrize(
    ("markup", "hiding"),
    [
        ("<p>Spare parts", ["Body"]),
        ('<p style="font-family: Spare">x', ["Body", "Spare"]),
        ('<svg><text font-family="Spare">x</text></svg>', ["Body", "Spare"]),
        ('<link rel="stylesheet" href="https://o.test/a.css">', ["Body", "Spare"]),
    ],
)
def test_a_font_that_nothing_uses_hides_no_text(markup, hiding):
    rules = f"{face()} {face(family='Spare')} p {{ font-family: Body }}"
    routes = {"/": f'<style>{rules}</style><a href="/a">a</a>', "/a": markup}
    found = judge_site(fonts, routes).codes
    assert [subject for _, code, subject in found if code == "hides-text"] == hiding


def test_a_stylesheet_of_private_glyphs_marks_an_icon_font():
    glyphs = "".join(f'.g{n}:before {{ content: "\\e90{n}" }}' for n in range(3))
    rules = f"{face(family='Set')} .set {{ font: 1em Set }} {glyphs}"
    assert judge_site(fonts, {"/": f"<style>{rules}</style><p>x"}).status == "SKIP"


def test_an_icon_font_may_block():
    rules = f"{face('block', 'Theme')} .next:before {{ font: 1em Theme }}"
    assert judge_site(fonts, {"/": f"<style>{rules}</style><p>x"}).status == "SKIP"
