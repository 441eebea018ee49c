"""Speaks the Anthropic Messages API and the OpenAI chat API."""

import json
import time
from typing import Any

import httpx

from pytest_healthcheck.core.errors import CheckError
from pytest_healthcheck.core.settings import MB, Limits
from pytest_healthcheck.harness.gather.review.endpoint import Endpoint
from pytest_healthcheck.harness.gather.vocabulary import data

_MOST_TOKENS = 8192
_CUT_SHORT = ("max_tokens", "model_context_window_exceeded", "length")
_REFUSED = ("refusal", "content_filter")


class Unreachable(CheckError):
    """The endpoint would fail any other question in the same way."""


def ask(endpoint: Endpoint, system: str, prompt: str, limits: Limits) -> str:
    """Give the model's text, or raise CheckError with the cause."""
    body = _request(endpoint, system, prompt)
    for attempt in range(limits.retries + 1):
        response, content = _post(endpoint, body, limits)
        # 529 is Anthropic's "overloaded".
        may_pass = response.status_code in (408, 429) or response.status_code >= 500
        wait = _wait(response, attempt)
        if not may_pass or attempt == limits.retries or wait > limits.retry_after_seconds:
            break
        time.sleep(wait)
    if response.status_code != 200:
        failure = CheckError if response.status_code in (400, 413) else Unreachable
        raise failure(f"{endpoint.url} answered {response.status_code}{_complaint(content)}")
    try:
        text, stop = _reply(endpoint.protocol, json.loads(content))
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        problem = f"sent no {endpoint.protocol} reply{_complaint(content)}"
        raise Unreachable(f"{endpoint.url} {problem}") from None
    if stop in _CUT_SHORT or stop in _REFUSED:
        raise CheckError(
            f"the answer was {'cut short' if stop in _CUT_SHORT else 'refused'} ({stop})"
        )
    return text


def _request(endpoint: Endpoint, system: str, prompt: str) -> dict[str, Any]:
    user = {"role": "user", "content": prompt}
    if endpoint.protocol == "anthropic":
        return {
            "model": endpoint.model,
            "max_tokens": _MOST_TOKENS,
            "system": system,
            "messages": [user],
        }
    schema = {"name": "review", "strict": True, "schema": data("review")["schema"]}
    return {
        "model": endpoint.model,
        "max_completion_tokens": _MOST_TOKENS,
        "messages": [{"role": "system", "content": system}, user],
        "response_format": {"type": "json_schema", "json_schema": schema},
    }


def _reply(protocol: str, reply: Any) -> tuple[str, object]:
    if protocol == "anthropic":
        texts = [block["text"] for block in reply["content"] if block["type"] == "text"]
        return "".join(texts), reply.get("stop_reason")
    choice = reply["choices"][0]
    stop = "refusal" if choice["message"].get("refusal") else choice.get("finish_reason")
    return str(choice["message"].get("content") or ""), stop


def _post(endpoint: Endpoint, body: object, limits: Limits) -> tuple[httpx.Response, bytes]:
    timeout = httpx.Timeout(limits.llm_seconds, connect=limits.connect_seconds)
    deadline = time.monotonic() + limits.llm_seconds
    headers = {**endpoint.headers, "Content-Type": "application/json"}
    content = b""
    try:
        with httpx.stream(
            "POST", endpoint.url, content=json.dumps(body), headers=headers, timeout=timeout
        ) as response:
            for chunk in response.iter_bytes():
                content += chunk
                if time.monotonic() > deadline:
                    raise httpx.ReadTimeout("the answer drips")
                if len(content) > MB:
                    raise Unreachable(f"{endpoint.url} sent an answer of more than 1 MB")
    except httpx.ReadTimeout:
        late = f"did not answer within {limits.llm_seconds:g} s (limits.llm-seconds)"
        raise Unreachable(f"{endpoint.url} {late}") from None
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise Unreachable(f"{endpoint.url} cannot be reached: {error}") from None
    return response, content


def _wait(response: httpx.Response, attempt: int) -> float:
    seconds = response.headers.get("Retry-After", "").strip()
    return float(seconds) if seconds.replace(".", "", 1).isdecimal() else 0.5 * 2.0**attempt


def _complaint(content: bytes) -> str:
    """Give the message of an error in the form that both providers use."""
    try:
        return f": {json.loads(content)['error']['message'][:300]}"
    except (ValueError, LookupError, TypeError, RecursionError):
        return ""
