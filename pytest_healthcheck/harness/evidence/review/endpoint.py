"""The model for the review, and the URL and key or the program that reach it."""

import os
import shutil
from urllib.parse import urlsplit

from msgspec import Struct, field

from pytest_healthcheck.core.errors import CheckError, ConfigError, did_you_mean
from pytest_healthcheck.core.opaque import Opaque

_OPTION = "--healthcheck-llm"
_DEFAULT_BASES = {"anthropic": "https://api.anthropic.com", "openai": "https://api.openai.com/v1"}
_PATHS = {"anthropic": "/v1/messages", "openai": "/chat/completions"}


class Unreachable(CheckError):
    """The endpoint would fail any other request in the same way."""


class Endpoint(Opaque, Struct, frozen=True):
    protocol: str
    model: str
    """Empty for Claude Code's default."""
    url: str
    """For the protocol ``claude``, the program's path."""
    headers: dict[str, str] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return self.model or self.protocol


def endpoint_for(value: str) -> Endpoint:
    """Read the option and the environment, as the providers' own clients do."""
    protocol, _, model = (part.strip() for part in value.partition(":"))
    if protocol == "claude":
        if not (program := shutil.which("claude")):
            install = "npm install -g @anthropic-ai/claude-code"
            raise ConfigError(f"{_OPTION}=claude needs the program claude on PATH: {install}")
        return Endpoint(protocol, model, os.path.abspath(program))
    if protocol not in _PATHS or not model:
        hint = did_you_mean(protocol, ["claude", *_PATHS]) if protocol not in _PATHS else ""
        forms = "anthropic:MODEL or openai:MODEL, or claude with an optional :MODEL"
        raise ConfigError(f"{_OPTION} must be {forms}, not {value!r}{hint}")
    return Endpoint(protocol, model, _base(protocol) + _PATHS[protocol], _headers(protocol))


def _base(protocol: str) -> str:
    variable = f"{protocol.upper()}_BASE_URL"
    base = os.environ.get(variable, "").strip() or _DEFAULT_BASES[protocol]
    try:
        parts = urlsplit(base)
        is_valid = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        is_valid = False
    if not (is_valid and base.isascii()):
        raise ConfigError(f"{variable} must be a URL that starts with http:// or https://")
    return base.rstrip("/")


def _headers(protocol: str) -> dict[str, str]:
    variable = f"{protocol.upper()}_API_KEY"
    key = _secret(variable)
    if protocol == "openai" and key:
        return {"Authorization": f"Bearer {key}"}
    if protocol == "anthropic" and (key or _secret("ANTHROPIC_AUTH_TOKEN")):
        token = {"Authorization": f"Bearer {_secret('ANTHROPIC_AUTH_TOKEN')}"}
        return {"anthropic-version": "2023-06-01", **({"x-api-key": key} if key else token)}
    raise ConfigError(f"{_OPTION} needs {variable}; for a server without keys, set it to any text")


def _secret(variable: str) -> str:
    value = os.environ.get(variable, "").strip()
    if not (value.isascii() and value.isprintable()):
        raise ConfigError(f"{variable} contains a character that is not valid in a key")
    return value
