"""Splits text into words, also where a script writes no spaces."""

import re
import string

# Han and kana: each character counts as a word, as it does in word processors.
_IDEOGRAPHS = "\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff\uff66-\uff9f\U00020000-\U000323af"
# Thai, Lao, Tibetan, Burmese and Khmer, whose words are about four characters long.
_UNSPACED = "\u0e00-\u0fff\u1000-\u109f\u1780-\u17ff"
_UNIT = re.compile(f"([{_IDEOGRAPHS}]|[{_UNSPACED}]{{1,4}})")
# The first bytes of those scripts in UTF-8, which are far quicker to look for.
_LEADS = bytes([0xE0, 0xE1, *range(0xE3, 0xEA), 0xEF, 0xF0])
_MARKS = re.compile(
    "[\xa0-\xa9\xab\xac\xae-\xb4\xb6-\xb9\xbb-\xbf\u2000-\u200b\u2012-\u2018\u201a-\u2bff"
    "\u3000-\u3004\u3008-\u303f\ufe0f\uff01-\uff0f\uff1a-\uff20\U0001f000-\U0001faff]"
)
_FOLDED = bytes.maketrans(string.ascii_uppercase.encode(), string.ascii_lowercase.encode())
_PUNCTUATION = string.punctuation.encode()


def words_in(text: str) -> list[bytes]:
    """Give the words in UTF-8, without punctuation and with ASCII letters in lower case."""
    text = text if text.isascii() else _MARKS.sub(" ", text)
    encoded = text.encode(errors="replace")
    if any(lead in encoded for lead in _LEADS):
        encoded = " ".join(_UNIT.split(text)).encode(errors="replace")
    return encoded.translate(_FOLDED, _PUNCTUATION).split()
