"""The gateway's wire formats, SOCKS5 (RFC 1928) and HTTP/1.1 heads, and its connections."""

import asyncio
import base64
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Self
from urllib.parse import unquote, urlsplit

from msgspec import Struct, field

from pytest_healthcheck.core.opaque import Opaque
from pytest_healthcheck.http.transport import tls_context
from pytest_healthcheck.website.net import urls

MAX_HEAD_BYTES = 1 << 20
SOCKS_GRANTED = b"\x05\x00\x00\x01" + bytes(6)
SOCKS_REFUSED = b"\x05\x02\x00\x01" + bytes(6)
STREAM_ERRORS = (OSError, EOFError, ValueError, asyncio.LimitOverrunError)

_CHUNK = 1 << 16
_END_OF_HEAD = "\r\n\r\n"


class HttpHead(Opaque, Struct):
    """The first line and the header fields of a request or a response."""

    line: str
    fields: list[tuple[str, str]] = field(default_factory=list)

    @classmethod
    def parse(cls, raw: bytes) -> Self:
        line, *rest = raw.decode(errors="surrogateescape").removesuffix(_END_OF_HEAD).split("\r\n")
        parts = (each.partition(":") for each in rest)
        return cls(line, [(name, value.strip(" \t")) for name, _, value in parts])

    def get(self, name: str) -> str:
        return next((value for key, value in self.fields if key.lower() == name.lower()), "")

    def update(self, fields: Mapping[str, str]) -> None:
        replaced = {name.lower() for name in fields}
        kept = [(name, value) for name, value in self.fields if name.lower() not in replaced]
        self.fields = [*kept, *fields.items()]

    def __bytes__(self) -> bytes:
        lines = (self.line, *(f"{name}: {value}" for name, value in self.fields))
        return ("\r\n".join(lines) + _END_OF_HEAD).encode(errors="surrogateescape")


class Stream(Struct, frozen=True):
    reader: asyncio.StreamReader
    writer: asyncio.StreamWriter

    async def send(self, data: bytes) -> None:
        self.writer.write(data)
        await self.writer.drain()

    async def read_head(self) -> HttpHead:
        return HttpHead.parse(await self.reader.readuntil(_END_OF_HEAD.encode()))

    async def read_some(self) -> bytes:
        return await self.reader.read(_CHUNK)

    async def copy_to(self, other: "Stream") -> None:
        while data := await self.read_some():
            await other.send(data)

    async def read_socks_request(self) -> tuple[str, int]:
        """Return the host and port that Chromium wants. It sends an IP address as a name too."""
        read = self.reader.readexactly
        version, methods = await read(2)
        if version != 5:
            raise ConnectionError("not SOCKS5")
        await read(methods)
        await self.send(b"\x05\x00")
        if await read(4) != b"\x05\x01\x00\x03":
            raise ConnectionError("not a request to connect to a name")
        host = await read((await read(1))[0])
        return host.decode("ascii").strip("[]"), int.from_bytes(await read(2))


async def connect(addresses: Sequence[str], port: int, seconds: float) -> Stream:
    """Connect to the first of a host's addresses that accepts."""

    async def attempt(address: str) -> Stream:
        async with asyncio.timeout(seconds):
            return Stream(*await asyncio.open_connection(address, port, limit=MAX_HEAD_BYTES))

    *others, last = addresses[:4]
    for address in others:
        with suppress(OSError):
            return await attempt(address)
    return await attempt(last)


async def connect_through_proxy(stream: Stream, proxy: str, url: str) -> None:
    """Open a tunnel for an HTTPS URL. Plain HTTP requests are sent to the proxy itself."""
    if proxy.startswith("https:"):
        await stream.writer.start_tls(tls_context(), server_hostname=urlsplit(proxy).hostname)
    if url.startswith("https:"):
        place = host_and_port(urls.host_of(url), urls.port_of(url))
        fields = {"Host": place, **proxy_authorization(proxy)}
        await stream.send(bytes(HttpHead(f"CONNECT {place} HTTP/1.1", list(fields.items()))))
        response = (await stream.read_head()).line
        if not response.partition(" ")[2].startswith("2"):
            raise ConnectionError(f"the proxy returned {response}")


def proxy_authorization(proxy: str) -> dict[str, str]:
    parts = urlsplit(proxy)
    login = base64.b64encode(unquote(f"{parts.username}:{parts.password or ''}").encode())
    return {"Proxy-Authorization": f"Basic {login.decode()}"} if parts.username else {}


def host_and_port(host: str, port: int) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
