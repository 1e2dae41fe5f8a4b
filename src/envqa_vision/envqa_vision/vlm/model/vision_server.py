"""A vision-language model behind an OpenAI-compatible server, such as llama.cpp, Ollama or vLLM."""

import base64
import io
import math
import re
from typing import Any

from PIL import Image

from envqa.answering.chat import READ_SECONDS, ChatServer
from envqa_vision.vlm.model.prompts import MAX_ANSWER_TOKENS, SHORT_ANSWER, YES_OR_NO

KEY_VARIABLE = "ENVQA_VLM_API_KEY"
LONGEST_SIDE = 1024
_BARE_WORD_LOG_ODDS = 2.0  # what a plain yes counts for, from a server that gives no probabilities


class VisionServer:
    def __init__(self, address: str, model: str, read_seconds: float = READ_SECONDS) -> None:
        """`address` is what comes before `/chat/completions`. Nothing is sent until a picture is asked about."""
        self._server = ChatServer(address, model, KEY_VARIABLE, read_seconds)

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
        messages = [{"role": "user", "content": content}]
        completion = self._server.complete(messages, MAX_ANSWER_TOKENS, logprobs=True, top_logprobs=5)
        return completion.text, completion.tokens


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
