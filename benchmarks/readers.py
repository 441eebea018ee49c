"""Measures the CPU time and the memory that the SEO and content page readers take.

python benchmarks/readers.py /usr/share/doc/python3.11/html
"""

import pickle
import sys
import time
from collections import Counter
from pathlib import Path

from selectolax.lexbor import LexborHTMLParser

from pytest_healthcheck.website.gather.address import Address
from pytest_healthcheck.website.gather.crawl.parsing import Recipe, parse
from pytest_healthcheck.website.gather.meta.access import read_access
from pytest_healthcheck.website.gather.meta.head import read_head
from pytest_healthcheck.website.gather.meta.outline import read_outline
from pytest_healthcheck.website.gather.net.answer import Headers
from pytest_healthcheck.website.gather.prose.texts import read_text
from pytest_healthcheck.website.gather.readers import PageSource

ROOT = "http://site.test/"


def main(folder: Path) -> None:
    address, files = Address(ROOT, ROOT, ROOT), sorted(folder.rglob("*.html"))
    seconds, kept = Counter(), 0
    for file in files:
        url, body = ROOT + file.relative_to(folder).as_posix(), file.read_bytes()
        references = parse(Recipe(address, 5_000), url, Headers(), body).references
        source = PageSource(url, url, Headers(), body.decode(), references, True, address)
        start = time.process_time()
        tree = LexborHTMLParser(source.text, scripting=True)
        seconds["the parse, for comparison"] += time.process_time() - start
        for reader in (read_head, read_outline, read_access, read_text):
            start = time.process_time()
            reading = reader(tree, source)
            seconds[reader.__name__] += time.process_time() - start
            kept += len(pickle.dumps(reading))
    for name, spent in seconds.items():
        print(f"{spent:5.2f} s  {name}")
    print(f"{len(files):,} pages, {kept // len(files):,} bytes kept for each")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
