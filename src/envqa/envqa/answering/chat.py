"""The client for an OpenAI-compatible server, such as llama.cpp, Ollama or vLLM."""

import json
import os
import re
from contextlib import suppress
from itertools import accumulate
from typing import Any, NamedTuple

import urllib3

from envqa.records import InputError

CONNECT_SECONDS, READ_SECONDS = 5.0, 60.0
RETRIES = 2
LONGEST_PAUSE = 20.0  # seconds, whatever Retry-After asks for
MAX_REPLY_BYTES = 1 << 23  # a model's thoughts come with their probabilities
THINKING_TOKENS = 4096
_BUSY = (408, 429, 500, 502, 503, 504)
_REFUSED = (400, 403, 422, 500, 501)
# The parameters that a request can do without, and the words in which servers refuse each.
_DISPENSABLE = {
    "max_tokens": "max_tokens",
    "temperature": "temperature",
    "reasoning_effort": r"reasoning[_. ]effort|think value|support thinking",
    "logprobs": "logprobs",
    "response_format": "response_format|schema|grammar",
}
_THOUGHTS = re.compile(r"\A(.*</think>|\s*<think>.*)", re.DOTALL)


class Completion(NamedTuple):
    """Without the model's thoughts."""

    text: str
    tokens: list[dict[str, Any]]  # with their `logprobs`, where those were asked for and given
    has_thought: bool


class _Retry(urllib3.Retry):
    def parse_retry_after(self, retry_after: str) -> float:
        try:
            return min(super().parse_retry_after(retry_after), LONGEST_PAUSE)
        except urllib3.exceptions.InvalidHeader:
            return 0


class ChatServer:
    """It learns what its server refuses, so that only the first request pays for that. For one thread at a time."""

    def __init__(self, address: str, model: str, key_variable: str, read_seconds: float = READ_SECONDS) -> None:
        """`address` is what comes before `/chat/completions`. Nothing is sent yet. Raises InputError."""
        self._url, self._model = _checked(address, key_variable) + "/chat/completions", model
        self._key_variable, self._key = key_variable, os.environ.get(key_variable, "").strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise InputError(f"{key_variable} has characters that no key has")
        self._refused: frozenset[str] = frozenset()
        self._must_think = False
        # What is sent goes to the address that was given and to no other, so a redirect is not followed.
        retries = _Retry(
            RETRIES,
            redirect=False,
            allowed_methods=("POST",),
            status_forcelist=_BUSY,
            backoff_factor=0.5,
            raise_on_status=False,
        )
        credentials = {"Authorization": f"Bearer {self._key}"} if self._key else {}
        self._pool = urllib3.PoolManager(
            headers={"Content-Type": "application/json"} | credentials,
            timeout=urllib3.Timeout(connect=CONNECT_SECONDS, read=read_seconds),
            retries=retries,
        )

    def complete(self, messages: list[dict[str, Any]], max_tokens: int, **parameters: Any) -> Completion:
        """Raises InputError, which names the server and the cause."""
        request = {"messages": messages, "temperature": 0, "reasoning_effort": "none", **parameters}
        request |= {"model": self._model} if self._model else {}
        completion = self._negotiated(request, max_tokens)
        if completion.has_thought and not self._must_think:  # which was not allowed for, and may have cut it short
            self._must_think = True
            return self._negotiated(request, max_tokens)
        return completion

    def _negotiated(self, request: dict[str, Any], max_tokens: int) -> Completion:
        refused = self._refused
        while True:
            sent = request | {"max_tokens": max_tokens + THINKING_TOKENS * self._must_think}
            if "max_tokens" in refused:  # by a reasoning model, whose hidden thoughts count too
                sent["max_completion_tokens"] = max_tokens + THINKING_TOKENS
            sent = {name: value for name, value in sent.items() if name.removeprefix("top_") not in refused}
            status, body = self._post(sent)
            if status == 200:
                self._refused = refused
                return self._completion(body)
            if status not in _REFUSED or not (parameter := _refused_parameter(body, sent)):
                # A refusal of a key often quotes a part of it.
                why = f"; set {self._key_variable}" if status in (401, 403) else f" ({self._excerpt(body)})"
                raise InputError(f"{self._url}: the server answered {status}{why}")
            refused |= {parameter}

    def _post(self, request: dict[str, Any]) -> tuple[int, bytes]:
        try:
            response = self._pool.request(
                "POST", self._url, body=json.dumps(request), redirect=False, preload_content=False
            )
            with response:
                return response.status, response.read(MAX_REPLY_BYTES)
        except urllib3.exceptions.HTTPError as error:
            why = self._excerpt(_why(getattr(error, "reason", error)).encode())
            raise InputError(f"{self._url}: the server gave no answer ({why})") from None

    def _completion(self, body: bytes) -> Completion:
        try:
            choice = json.loads(body)["choices"][0]
            message, tokens = choice["message"], (choice.get("logprobs") or {}).get("content") or []
            text, is_inline = _THOUGHTS.subn("", message["content"] or "")
            has_thought = bool(is_inline or message.get("reasoning") or message.get("reasoning_content"))
            text, tokens = text.strip(), [dict(token) for token in tokens]
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            raise InputError(f"{self._url}: the reply is not a chat completion: {self._excerpt(body)}") from None
        return Completion(text, _spelling(text, tokens) if has_thought or not text else tokens, has_thought)

    def _excerpt(self, body: bytes) -> str:
        text = body.decode(errors="replace")
        for spelling in filter(None, (self._key, json.dumps(self._key)[1:-1])):
            text = text.replace(spelling, "[key]")
        return " ".join(text[:200].split()) or "no text"


def _checked(address: str, key_variable: str) -> str:
    try:
        url = urllib3.util.parse_url(address.strip())
    except ValueError:
        url = urllib3.util.Url()
    if "@" in address:
        raise InputError(f"the server's address must not hold a password; put the key in {key_variable}")
    if url.scheme not in ("http", "https") or not url.host or url.query or url.fragment:
        shown = re.sub(r"(?s)([?#]).*", r"\1...", address)  # where a key may be
        raise InputError(f"{shown!r:.100} is not a server's address, such as http://localhost:11434/v1")
    return url.url.rstrip("/").removesuffix("/chat/completions")


def _why(cause: BaseException) -> str:
    if isinstance(cause, urllib3.exceptions.NewConnectionError):
        return f"cannot connect: {getattr(cause.__cause__, 'strerror', cause)}"
    return "it took too long" if isinstance(cause, urllib3.exceptions.TimeoutError) else str(cause)


def _refused_parameter(body: bytes, sent: dict[str, Any]) -> str | None:
    """The first that it names, since an error may go on to quote the whole request."""
    text = body.decode(errors="replace")
    with suppress(ValueError, LookupError, TypeError, RecursionError):
        text = f"{json.loads(body)['error']['param']} {text}"
    found = {name: re.search(words, text, re.IGNORECASE) for name, words in _DISPENSABLE.items() if name in sent}
    places = {name: match.start() for name, match in found.items() if match}
    return min(places, key=places.__getitem__, default=None)


def _spelling(text: str, tokens: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Those of the text itself. Ollama gives the thoughts' tokens before them."""
    pieces = [str(token.get("token", "")) for token in tokens]
    start = "".join(pieces).rfind(text) if text else -1
    ends = accumulate(map(len, pieces))
    return [token for token, end in zip(tokens, ends, strict=True) if end > start >= 0]
