"""Reads a local file as people save it, without blocking on it or filling the memory."""

import codecs
import errno
import stat
from pathlib import Path

from pytest_healthcheck.core.record import record

# UTF-32 first: its little-endian mark starts with UTF-16's.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)


class Unreadable(Exception):
    """A file cannot be read. The message completes a sentence that starts with its name."""


class Missing(Unreadable):
    """There is no such file."""


class TooLarge(Unreadable):
    """A limit of our own stopped the reading, which is never the target's FAIL."""


@record
class Text:
    """A file's text, with ``\\n`` line ends and no byte-order mark, and how it was saved."""

    text: str
    encoding: str = "utf-8"
    bom: bool = False
    crlf: bool = False


def read_bytes(path: Path, limit: int) -> bytes:
    """Read a regular file of at most ``limit`` bytes. FIFOs and devices are never opened."""
    try:
        status = path.stat()
        if stat.S_ISDIR(status.st_mode):
            raise Unreadable("is a folder, not a file")
        if not stat.S_ISREG(status.st_mode):
            raise Unreadable("is a pipe, socket or device, not a file")
        with path.open("rb") as file:
            # A read sets aside all the memory that it may need, so try the stated size first.
            data = file.read(min(status.st_size, limit) + 1)
            if len(data) > status.st_size:
                data += file.read(limit + 1 - len(data))
    except (OSError, ValueError) as error:
        raise _explain(path, error) from None
    if len(data) > limit:
        raise TooLarge(f"is larger than {limit:,} bytes (limits.file-bytes)")
    return data


def read_text(path: Path, limit: int) -> Text:
    return decode(read_bytes(path, limit))


def decode(data: bytes) -> Text:
    """Decode by the byte-order mark; else as UTF-16 or UTF-8 if it is; else as Windows-1252."""
    mark, encoding = next(((m, e) for m, e in _MARKS if data.startswith(m)), (b"", ""))
    encoding = encoding or _unmarked_encoding(data)
    text = data[len(mark) :].decode(encoding, "replace")
    return Text(
        text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n"),
        encoding,
        bom=bool(mark),
        crlf="\r\n" in text,
    )


def _unmarked_encoding(data: bytes) -> str:
    head = data[:512]
    even, odd = head[0::2].count(0), head[1::2].count(0)
    if max(even, odd) > len(head) / 4 and min(even, odd) <= len(head) / 32:
        return "utf-16-be" if even > odd else "utf-16-le"
    try:
        data.decode("utf-8")
    except UnicodeDecodeError:
        # One stray byte in a UTF-8 file must not garble its other letters.
        mostly_utf8 = not data.decode("utf-8", "ignore").isascii()
        return "utf-8" if mostly_utf8 else "cp1252"
    return "utf-8"


def _explain(path: Path, error: OSError | ValueError) -> Unreadable:
    if not isinstance(error, OSError):
        return Unreadable("is not a valid path")
    if isinstance(error, FileNotFoundError | NotADirectoryError):
        if path.is_symlink():
            return Unreadable(f"is a link to {path.readlink().as_posix()}, which does not exist")
        return Missing("does not exist")
    if error.errno == errno.ELOOP:
        return Unreadable("is a loop of symbolic links")
    return Unreadable(f"cannot be read: {error.strerror or error}")
