"""The supported hosts, and which of them serves a folder."""

from collections.abc import Iterator

from msgspec.structs import replace

from pytest_healthcheck.core.settings import HostName
from pytest_healthcheck.website.net import urls
from pytest_healthcheck.website.target.hosting.apache import Apache
from pytest_healthcheck.website.target.hosting.cloudflare_pages import CloudflarePages
from pytest_healthcheck.website.target.hosting.files import HostFiles
from pytest_healthcheck.website.target.hosting.github_pages import GitHubPages
from pytest_healthcheck.website.target.hosting.interface import Host
from pytest_healthcheck.website.target.hosting.netlify import Netlify
from pytest_healthcheck.website.target.hosting.rules import HeaderRule, Rule
from pytest_healthcheck.website.target.hosting.vercel import Vercel

HOSTS: dict[HostName, type[Host]] = {
    "github-pages": GitHubPages,
    "netlify": Netlify,
    "cloudflare-pages": CloudflarePages,
    "vercel": Vercel,
    "apache": Apache,
}


class UnknownHost(Host):
    """Serves every link that works on some host, with the rules of all of them."""

    known_headers = frozenset()

    def __init__(self, files: HostFiles) -> None:
        super().__init__(files)
        self._hosts = [kind(files) for kind in HOSTS.values()]
        self._marked = tuple(_marked_hosts(files))
        self._has_rival_hosts = len(self._marked) > 1

    def rules(self) -> Iterator[Rule]:
        # Netlify reads every line of _redirects that Cloudflare Pages does, and forces fewer.
        for host in self._hosts:
            for rule in () if isinstance(host, CloudflarePages) else host.rules():
                yield replace(rule, is_forced=False) if self._has_rival_hosts else rule

    def header_rules(self) -> Iterator[HeaderRule]:
        """``_headers`` ships with the folder, unless another host's files compete with it."""
        if not self._has_rival_hosts:
            yield from CloudflarePages(self.files).header_rules()

    def runs_code(self, path: str) -> bool:
        return any(
            h.runs_code(path) for h in self._hosts if isinstance(h, (Netlify, *self._marked))
        )


def detect_host(files: HostFiles, chosen: HostName | None) -> tuple[Host, str]:
    """Return the folder's host, and the evidence for it."""
    if chosen is not None:
        return HOSTS.get(chosen, UnknownHost)(files), "the host setting"
    domain = urls.host_of(files.production) if files.production else ""
    for kind in HOSTS.values():
        if kind.domain and domain.endswith(f".{kind.domain}"):
            return kind(files), kind.domain
    marked = _marked_hosts(files)
    return (
        (marked[0](files), marked[0].marker(files))
        if len(marked) == 1
        else (UnknownHost(files), "")
    )


def _marked_hosts(files: HostFiles) -> list[type[Host]]:
    marked = [kind for kind in HOSTS.values() if kind.marker(files)]
    return [kind for kind in marked if kind is not Apache] or marked
