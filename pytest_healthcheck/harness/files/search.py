"""Reads many files quickly, and splits them into the words that a search compares."""

import os
import string
import sys
from collections.abc import Iterable, Iterator
from itertools import islice

from pytest_healthcheck.harness.files.tree import Tree

_WORD_BYTES = (string.ascii_letters + string.digits + "_").encode()
_SPLIT_WORDS = bytes(byte if byte in _WORD_BYTES else ord(" ") for byte in range(256))
_FIRST_READ = 32_768
_OPEN_AT_ONCE = 32
_READ_ONLY = os.O_RDONLY | getattr(os, "O_BINARY", 0)


def words_in(content: bytes) -> list[bytes]:
    # Dropping the zero bytes makes ASCII names in UTF-16 readable too.
    return content.translate(_SPLIT_WORDS, b"\0").split()


def contents(paths: Iterable[str], tree: Tree) -> Iterator[tuple[str, bytes]]:
    """Read the regular files up to the size limit, leaving out those that are unreadable."""
    # Plain descriptors and a small first read take a third of the time of open().
    opened = ((path, file) for path in paths if (file := _open(path, tree)) is not None)
    while batch := list(islice(opened, _OPEN_AT_ONCE)):
        try:
            for path, descriptor in batch:
                try:
                    content = os.read(descriptor, _FIRST_READ)
                    if len(content) == _FIRST_READ:
                        content += os.read(descriptor, tree.limits.file_bytes)
                except OSError:
                    continue
                yield path, content
        finally:
            for _, descriptor in batch:
                os.close(descriptor)


def _open(path: str, tree: Tree) -> int | None:
    folder, _, name = path.rpartition("/")
    entry, descriptor = tree.entries(folder)[name], None
    try:
        if entry.is_file():
            descriptor = os.open(entry.path, _READ_ONLY)
            if sys.platform == "linux":
                # The disk then reads a whole batch at once, which is four times as fast.
                os.posix_fadvise(descriptor, 0, _FIRST_READ, os.POSIX_FADV_WILLNEED)
    except OSError:
        pass
    return descriptor
