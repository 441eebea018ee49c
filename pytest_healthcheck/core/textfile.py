"""Reads a local file in any common encoding, without blocking or exhausting memory."""

import errno
import stat
from pathlib import Path

from msgspec import Struct


class FileUnreadable(Exception):
    """A file cannot be read. The message completes a sentence that starts with its name."""


class FileMissing(FileUnreadable):
    """There is no such file."""


class FileTooLarge(FileUnreadable):
    """The file is over our size limit, which is never the target's FAIL."""


class FileText(Struct, frozen=True):
    """A file's text, with ``\\n`` line ends and no byte-order mark, and how it was saved."""

    text: str
    encoding: str = "utf-8"
    crlf: bool = False


def read_bytes(path: Path, limit: int) -> bytes:
    """Read a regular file of at most ``limit`` bytes. FIFOs and devices are never opened."""
    try:
        status = path.stat()
        if stat.S_ISDIR(status.st_mode):
            raise FileUnreadable("is a folder, not a file")
        if not stat.S_ISREG(status.st_mode):
            raise FileUnreadable("is a pipe, socket or device, not a file")
        with path.open("rb") as file:
            # read() allocates all that it is asked for, so try the stated size first.
            data = file.read(min(status.st_size, limit) + 1)
            if len(data) > status.st_size:
                data += file.read(limit + 1 - len(data))
    except (OSError, ValueError) as error:
        raise _explain(path, error) from None
    if len(data) > limit:
        raise FileTooLarge(f"is larger than {limit:,} bytes (limits.file-bytes)")
    return data


def read_text(path: Path, limit: int) -> FileText:
    file = decode(read_bytes(path, limit))
    if "\0" in file.text[:2]:
        raise FileUnreadable("is binary, or UTF-16 without a byte-order mark; save it as UTF-8")
    return file


def decode(data: bytes) -> FileText:
    if not data:  # UnicodeDammit would log a decoding failure.
        return FileText("")
    # Imported here, because a run that reads no text should not wait for Beautiful Soup to load.
    from bs4 import UnicodeDammit

    decoded = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"])
    text = decoded.unicode_markup or ""
    return FileText(
        text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n"),
        decoded.original_encoding or "utf-8",
        crlf="\r\n" in text,
    )


def _explain(path: Path, error: OSError | ValueError) -> FileUnreadable:
    if not isinstance(error, OSError):
        return FileUnreadable("is not a valid path")
    if isinstance(error, FileNotFoundError | NotADirectoryError):
        if path.is_symlink():
            return FileUnreadable(
                f"is a link to {path.readlink().as_posix()}, which does not exist"
            )
        return FileMissing("does not exist")
    if error.errno == errno.ELOOP:
        return FileUnreadable("is a loop of symbolic links")
    return FileUnreadable(f"cannot be read: {error.strerror or error}")
