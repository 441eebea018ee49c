"""Keeps bodies in one temporary file, so that memory holds facts only."""

import tempfile
from threading import Lock

from msgspec import Struct

from pytest_healthcheck.core.errors import CheckError

_BUFFER_BYTES = 2**16


class Spool:
    def __init__(self) -> None:
        try:
            self._file = tempfile.TemporaryFile(prefix="healthcheck-", buffering=0)  # noqa: SIM115
        except OSError as error:
            raise _cannot_store(error) from None
        # Small bodies are written together: each system call lets another thread take over.
        self._unwritten, self._size = bytearray(), 0
        self._lock = Lock()

    def keep(self, body: bytes) -> "Spooled":
        with self._lock:
            start, self._size = self._size, self._size + len(body)
            self._unwritten += body
            # The first is written at once, so that a full disk ends the crawl at its start.
            if len(self._unwritten) >= _BUFFER_BYTES or not start:
                self._write()
        return Spooled(self, start, len(body))

    def read(self, start: int, length: int) -> bytes:
        with self._lock:
            self._write()
            self._file.seek(start)
            return self._file.read(length)

    def close(self) -> None:
        with self._lock:
            self._file.close()

    def _write(self) -> None:
        try:
            while self._unwritten:
                self._file.seek(self._size - len(self._unwritten))
                del self._unwritten[: self._file.write(self._unwritten)]
        except OSError as error:
            raise _cannot_store(error) from None


class Spooled(Struct, frozen=True):
    spool: Spool
    start: int
    length: int

    def read(self) -> bytes:
        return self.spool.read(self.start, self.length)


def _cannot_store(error: OSError) -> CheckError:
    folder = f"the temporary folder {tempfile.tempdir or ''}".strip()
    return CheckError(f"pages cannot be stored in {folder}: {error.strerror}")
