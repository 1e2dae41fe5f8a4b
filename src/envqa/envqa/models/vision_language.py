"""A pretrained vision-language model, asked about one frame at a time."""

import io
from typing import Any

import torch
from PIL import Image
from transformers import AutoModelForImageTextToText, AutoProcessor

from envqa.models.device import choose_device, fast_precision
from envqa.models.hub import loading

MAX_ANSWER_TOKENS = 40


class VisionLanguageModel:
    def __init__(self, name: str, device: str = "auto") -> None:
        """`name` is a Hugging Face model or a folder. Only safetensors are loaded, and no code of the model's own."""
        self.device = choose_device(device)
        with loading(name):
            self._processor = AutoProcessor.from_pretrained(name, trust_remote_code=False)
            self._model = AutoModelForImageTextToText.from_pretrained(
                name, dtype=fast_precision(self.device), use_safetensors=True, trust_remote_code=False
            ).to(self.device)
        # Tiling would cost seventeen passes through the vision encoder, for frames that are smaller than one tile.
        self._processor.image_processor.do_image_splitting = False
        self._yes, self._no = (self._first_tokens(word) for word in ("yes", "no"))

    @torch.inference_mode()
    def probability_of_yes(self, jpeg: bytes, question: str) -> float:
        logits = (
            self._model(**self._inputs(jpeg, f"{question}\nAnswer the question with a single word."))
            .logits[0, -1]
            .float()
        )
        return float(torch.sigmoid(logits[self._yes].logsumexp(0) - logits[self._no].logsumexp(0)))

    @torch.inference_mode()
    def reply(self, jpeg: bytes, question: str) -> tuple[str, float]:
        """A short answer, and the geometric mean of its tokens' probabilities."""
        inputs = self._inputs(jpeg, f"{question}\nAnswer the question with a single word or phrase.")
        output = self._model.generate(
            **inputs,
            max_new_tokens=MAX_ANSWER_TOKENS,
            do_sample=False,
            output_scores=True,
            return_dict_in_generate=True,
        )
        tokens = output.sequences[0, inputs["input_ids"].shape[1] :]
        log_probabilities = torch.cat(output.scores).float().log_softmax(-1).gather(1, tokens[:, None])
        return self._processor.decode(tokens, skip_special_tokens=True).strip(), float(log_probabilities.mean().exp())

    def _inputs(self, jpeg: bytes, text: str) -> Any:
        plain = text.replace("<", "(").replace(">", ")")  # "<image>" in a question must not become a control token
        chat = [{"role": "user", "content": [{"type": "image"}, {"type": "text", "text": plain}]}]
        prompt = self._processor.apply_chat_template(chat, add_generation_prompt=True)
        image = Image.open(io.BytesIO(jpeg), formats=("JPEG",)).convert("RGB")
        return self._processor(text=prompt, images=[image], return_tensors="pt").to(self.device, self._model.dtype)

    def _first_tokens(self, word: str) -> list[int]:
        spellings = (word, word.title(), f" {word}", f" {word.title()}")
        return sorted({self._processor.tokenizer.encode(text, add_special_tokens=False)[0] for text in spellings})
