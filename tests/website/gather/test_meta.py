import json
import pickle
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pytest_healthcheck.website.gather.address import Address
from pytest_healthcheck.website.gather.crawl.parsing import Recipe, parse
from pytest_healthcheck.website.gather.meta.access import read_access
from pytest_healthcheck.website.gather.meta.dates import read_date
from pytest_healthcheck.website.gather.meta.head import read_head
from pytest_healthcheck.website.gather.meta.jsonld import read_block
from pytest_healthcheck.website.gather.meta.languages import is_valid_tag
from pytest_healthcheck.website.gather.meta.outline import read_outline
from pytest_healthcheck.website.gather.net.answer import Headers
from pytest_healthcheck.website.gather.prose.texts import read_text
from pytest_healthcheck.website.gather.readers import Crashed, Reader

URL = "http://site.test/"
READERS = (read_head, read_outline, read_access, read_text)
RECIPE = Recipe(Address(URL, URL, URL), 100, tuple(Reader(f, f is read_text) for f in READERS))

TAGS = (
    "html head body main article aside nav header h1 h3 h6 p pre code a li time meta link script "
    "img iframe frameset frame svg math table td template select br starlight-version-select"
)
NAMES = "lang role href src srcset rel hreflang type name content datetime hidden aria-level id"
VALUES = (
    "main heading canonical alternate viewport description application/ld+json maximum-scale=. "
    "en it 1 S:0 http://[ /a data: 2026-13-45"
)
VALUE = st.sampled_from(["", *VALUES.split()]) | st.text(max_size=4)
ATTRIBUTE = st.builds(
    lambda name, value: f" {name}" if value is None else f' {name}="{value}"',
    st.sampled_from(NAMES.split()),
    st.none() | VALUE,
)
TAG = st.builds(
    lambda slash, name, attributes: f"<{slash}{name}{''.join(attributes)}>",
    st.sampled_from(["", "", "/"]),
    st.sampled_from(TAGS.split()),
    st.lists(ATTRIBUTE, max_size=3),
)
KEYS = st.sampled_from(["@context", "@graph", "@type", "@id", "@value", "name", "dateModified"])
JSON = st.recursive(
    st.none() | st.integers() | st.floats() | st.sampled_from(["Article", "x", ""]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner),
    max_leaves=12,
)


@given(st.lists(TAG | st.text(max_size=60), max_size=20), st.text(max_size=20))
def test_no_markup_crashes_a_reader(parts, link):
    parsed = parse(RECIPE, URL, Headers([("link", link)]), "".join(parts).encode())
    assert [each for each in parsed.readings if isinstance(each, Crashed)] == []
    assert pickle.loads(pickle.dumps(parsed.readings)) == parsed.readings


@given(JSON)
def test_any_json_gives_types_or_flaws(data):
    block = read_block(json.dumps(data))
    assert block.types or block.flaws


@pytest.mark.parametrize(
    "written",
    [
        "2026-03-07",
        "2026-03-07T23:00:00+01:00",
        "2026-03-07 09:00:00 +0000 UTC",
        "20260307",
        "2026/3/7 09:00:00",
        "Sat, 07 Mar 2026 09:00:00 GMT",
        "7 March 26",
        "Saturday, March 7th, 2026",
    ],
)
def test_dates(written):
    assert read_date(written) == date(2026, 3, 7)


@pytest.mark.parametrize(
    "written", ["", "03/07/2026", "2026-02-30", "7 Foo 2026", "March 7", "0000"]
)
def test_no_date_is_guessed(written):
    assert read_date(written) is None


@given(st.text("0123456789-/ :T,.marchjun٣", max_size=30))
def test_a_date_takes_its_year_from_the_text(written):
    day = read_date(written)
    assert day is None or str(day.year % 100) in written.replace("٣", "3")


def test_language_tags():
    assert all(map(is_valid_tag, ["de", "zh-Hant-TW", "es-419", "fil", "de-CH-1996", "PT-br"]))
    assert not any(map(is_valid_tag, ["", "en_GB", "en-UK", "jp", "eng", "english", "en-", "gb"]))
