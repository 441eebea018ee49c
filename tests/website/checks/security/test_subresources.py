import pytest

from pytest_healthcheck.website.checks.security.subresources import mixed_content, sri
from tests.support.files import write_tree
from tests.support.server import Reply, redirect
from tests.support.site import judge_site, links_to

HASH = 'integrity="sha384-oqVuAfXRKap7fdgcCY5uykM6" crossorigin'


def script(url, attributes=""):
    return f'<h1>Hi</h1><script src="{url}" {attributes}></script>\n'


@pytest.mark.parametrize(
    ("url", "status"),
    [
        ("https://cdn.jsdelivr.net/npm/lib", "FAIL"),
        ("//code.jquery.com/jquery.js", "FAIL"),
        ("https://files.other.test/lib/1.2.3/lib.js", "FAIL"),
        ("https://files.other.test/lib-1.2.min.js", "FAIL"),
        ("https://static.site.test/lib-1.2.3.js", "PASS"),
        ("https://site.test/lib-1.2.3.js", "PASS"),
        ("//site.test/lib-1.2.3.js", "PASS"),
        ("/lib-1.2.3.js", "PASS"),
        ("https://js.payments.test/v3/", "PASS"),
        ("https://stats.other.test/tag.js?ver=6.4.2", "PASS"),
        ("https://cdnjs.cloudflare.com/polyfill/v3/polyfill.min.js?features=fetch", "PASS"),
        ("https://unpkg.com/lib@2/polyfill.min.js", "FAIL"),
        ("https://notunpkg.com/widget.js", "PASS"),
    ],
)
def test_only_a_cdn_script_needs_a_hash(https, url, status):
    result = judge_site(sri, https({"/": script(url)}), production_url="https://site.test")
    assert result.status == status


@pytest.mark.parametrize(
    ("attributes", "status"),
    [
        (HASH, "PASS"),
        ('integrity="md5-YWJj sha512-YWJj"', "PASS"),
        ('integrity="md5-YWJj"', "FAIL"),
        ("integrity", "FAIL"),
        ('type="module"', "FAIL"),
        ('type="text/template"', "PASS"),
    ],
)
def test_a_hash_counts_if_browsers_check_it(attributes, status):
    assert judge_site(sri, {"/": script("https://unpkg.com/a@1", attributes)}).status == status


@pytest.mark.parametrize(("hashed", "bare", "status"), [(1, 1, "WARN"), (2, 3, "FAIL")])
def test_it_fails_if_under_half_have_one(hashed, bare, status):
    tags = [HASH] * hashed + [""] * bare
    html = "".join(script(f"https://unpkg.com/a@{n}", tag) for n, tag in enumerate(tags))
    assert judge_site(sri, {"/": html}).status == status


def test_a_script_of_the_template_is_one_finding():
    tag = script("https://unpkg.com/a@1")
    [finding] = judge_site(sri, {"/": tag + links_to("/a"), "/a": "\n" + tag}).findings
    assert list(map(str, finding.locations)) == ["/:1", "/a:2"]


def test_only_what_is_loaded_is_mixed_content(https):
    html = '<link rel="shortlink" href="http://s.test/1"><a href="http://o.test/">o</a>'
    html += script("http://o.test/a.js") + script("//o.test/b.js")
    html += script("http://localhost:35729/reload.js")
    result = judge_site(mixed_content, https({"/": html}))
    assert result.codes == [("FAIL", "active", "http://o.test/a.js")]


@pytest.mark.parametrize(
    ("markup", "status"),
    [
        ('<link rel="stylesheet" href="http://o.test/a">', "FAIL"),
        ('<iframe src="HTTP://o.test/a"></iframe>', "FAIL"),
        ('<object data="http://o.test/a"></object>', "FAIL"),
        ('<base href="http://o.test/"><script src="a.js"></script>', "FAIL"),
        ('<video src="http://o.test/a"></video>', "WARN"),
        ('<p style="background: url(http://o.test/a)">', "WARN"),
        ('<meta property="og:image" content="http://o.test/a">', "PASS"),
    ],
)
def test_what_browsers_block_fails(https, markup, status):
    assert judge_site(mixed_content, https({"/": f"{markup}<h1>Hi</h1>"})).status == status


@pytest.mark.parametrize(("images", "status"), [(0, "PASS"), (2, "WARN"), (3, "FAIL")])
def test_images_are_counted(https, images, status):
    html = "<p>x" + "".join(f'<img src="http://o.test/{n}">' * 2 for n in range(images))
    assert judge_site(mixed_content, https({"/": html})).status == status


@pytest.mark.parametrize(
    ("policy", "found"),
    [
        ("img-src *", ["http://o.test/a.woff2", "http://o.test/b"]),
        ("upgrade-insecure-requests", []),
    ],
)
def test_stylesheets_and_redirects_count_unless_requests_are_upgraded(https, policy, found):
    html = '<link rel="stylesheet" href="/a.css"><img src="/moved">'
    site = {
        "/": Reply(html, headers={"Content-Security-Policy": policy}),
        "/a.css": Reply("@font-face { src: url(http://o.test/a.woff2) }", type="text/css"),
        "/moved": redirect("http://o.test/b"),
    }
    assert [subject for *_, subject in judge_site(mixed_content, https(site)).codes] == found


def test_a_folder_is_judged_if_it_is_published_over_https(tmp_path):
    html = script("http://o.test/a.js") + script("//o.test/b.js") + script("/c.js")
    folder = write_tree(tmp_path, {"index.html": html})
    result = judge_site(mixed_content, folder, production_url="https://site.test")
    assert result.codes == [("FAIL", "active", "http://o.test/a.js")]
    assert judge_site(mixed_content, folder).status == "SKIP"


def test_plain_http_is_skipped():
    assert judge_site(mixed_content, {"/": script("http://o.test/a.js")}).status == "SKIP"
