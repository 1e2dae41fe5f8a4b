"""A vision-language model behind an OpenAI-compatible server, such as llama.cpp, Ollama or vLLM."""

import base64
import io
import json
import math
import os
import re
from typing import Any

import urllib3
from PIL import Image

from envqa.records import InputError
from envqa_vision.vlm.model.prompts import MAX_ANSWER_TOKENS, SHORT_ANSWER, YES_OR_NO

KEY_VARIABLE = "ENVQA_VLM_API_KEY"
CONNECT_SECONDS, READ_SECONDS = 5.0, 60.0
RETRIES = 2
LONGEST_SIDE = 1024
MAX_REPLY_BYTES = 1 << 20
_BUSY = (408, 429, 500, 502, 503, 504)
_BARE_WORD_LOG_ODDS = 2.0  # what a plain yes counts for, from a server that gives no probabilities


class VisionServer:
    def __init__(self, address: str, model: str, read_seconds: float = READ_SECONDS) -> None:
        """`address` is what comes before `/chat/completions`. Nothing is sent until a picture is asked about."""
        self._url, self._model = _checked(address) + "/chat/completions", model
        key = os.environ.get(KEY_VARIABLE, "").strip()
        if not (key.isascii() and key.isprintable()):
            raise InputError(f"{KEY_VARIABLE} has characters that no key has")
        # Frames go to the address that was given and to no other, so a redirect is not followed.
        retries = urllib3.Retry(
            RETRIES,
            redirect=False,
            allowed_methods=("POST",),
            status_forcelist=_BUSY,
            backoff_factor=0.5,
            raise_on_status=False,
            respect_retry_after_header=False,
        )
        self._pool = urllib3.PoolManager(
            headers={"Content-Type": "application/json"} | ({"Authorization": f"Bearer {key}"} if key else {}),
            timeout=urllib3.Timeout(connect=CONNECT_SECONDS, read=read_seconds),
            retries=retries,
        )

    def log_odds_of_yes(self, picture: Image.Image, question: str) -> float:
        text, tokens = self._complete(picture, f"{question}\n{YES_OR_NO}")
        for token in tokens:
            if _word(token.get("token")) in ("yes", "no"):
                options = token.get("top_logprobs") or [token]
                yes, no = (sum(_chance(o) for o in options if _word(o.get("token")) == word) for word in ("yes", "no"))
                return math.log((yes + 1e-4) / (no + 1e-4)) if options[1:] else _plain_log_odds(text)
        return _plain_log_odds(text)

    def reply(self, picture: Image.Image, question: str) -> tuple[str, float]:
        text, tokens = self._complete(picture, f"{question}\n{SHORT_ANSWER}")
        return text, math.prod(map(_chance, tokens)) ** (1 / len(tokens)) if tokens else 0.5

    def _complete(self, picture: Image.Image, text: str) -> tuple[str, list[dict[str, Any]]]:
        content = [{"type": "image_url", "image_url": {"url": _data_url(picture)}}, {"type": "text", "text": text}]
        request = {"model": self._model, "messages": [{"role": "user", "content": content}], "temperature": 0}
        body = self._post(request | {"max_tokens": MAX_ANSWER_TOKENS, "logprobs": True, "top_logprobs": 5})
        try:
            choice = json.loads(body)["choices"][0]
            tokens = (choice.get("logprobs") or {}).get("content") or []
            return (choice["message"]["content"] or "").strip(), [dict(token) for token in tokens]
        except (ValueError, LookupError, TypeError, AttributeError):
            raise InputError(f"{self._url}: the reply is not a chat completion: {_excerpt(body)}") from None

    def _post(self, request: dict[str, Any]) -> bytes:
        try:
            response = self._pool.request(
                "POST", self._url, body=json.dumps(request), redirect=False, preload_content=False
            )
            with response:
                body = response.read(MAX_REPLY_BYTES)
        except urllib3.exceptions.HTTPError as error:
            cause = getattr(error, "reason", error)
            why = "it took too long" if isinstance(cause, urllib3.exceptions.ReadTimeoutError) else cause
            raise InputError(f"{self._url}: the server gave no answer ({why})") from None
        if response.status != 200:
            hint = f"; set {KEY_VARIABLE}" if response.status in (401, 403) else ""
            raise InputError(f"{self._url}: the server answered {response.status} ({_excerpt(body)}){hint}")
        return body


def _checked(address: str) -> str:
    try:
        url = urllib3.util.parse_url(address.strip())
    except ValueError:
        url = urllib3.util.Url()
    if url.auth:
        raise InputError(f"the server's address must not hold a password; put the key in {KEY_VARIABLE}")
    if url.scheme not in ("http", "https") or not url.host or url.query or url.fragment:
        raise InputError(f"{address!r:.100} is not a server's address, such as http://localhost:11434/v1")
    return url.url.rstrip("/").removesuffix("/chat/completions")


def _data_url(picture: Image.Image) -> str:
    small, buffer = picture.copy(), io.BytesIO()
    small.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
    small.save(buffer, "JPEG", quality=90)
    return f"data:image/jpeg;base64,{base64.b64encode(buffer.getvalue()).decode()}"


def _word(text: object) -> str:
    found = re.search(r"[a-z]+", str(text).lower())
    return found[0] if found else ""


def _plain_log_odds(text: str) -> float:
    return {"yes": _BARE_WORD_LOG_ODDS, "no": -_BARE_WORD_LOG_ODDS}.get(_word(text), 0.0)


def _chance(token: dict[str, Any]) -> float:
    value = token.get("logprob")
    return math.exp(min(value, 0)) if isinstance(value, int | float) and not math.isnan(value) else 0.0


def _excerpt(body: bytes) -> str:
    return " ".join(body[:200].decode(errors="replace").split()) or "no text"
