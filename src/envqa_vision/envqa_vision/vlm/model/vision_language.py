"""A pretrained vision-language model, asked about one picture at a time."""

from typing import Any

import torch
from PIL import Image
from transformers import AutoModelForImageTextToText

from envqa_vision.models.device import choose_device
from envqa_vision.models.hub_model import HubModel
from envqa_vision.vlm.model.prompts import MAX_ANSWER_TOKENS, SHORT_ANSWER, YES_OR_NO


class VisionLanguageModel(HubModel):
    def __init__(self, name: str, device: str = "auto") -> None:
        super().__init__(AutoModelForImageTextToText, name, choose_device(device))
        self._recent: list[tuple[torch.Tensor, Any]] = []  # pictures, and what the vision encoder made of them
        if self.network.config.model_type == "smolvlm":
            # Tiling would enlarge a frame to 2048 pixels, and cost seventeen passes through the vision encoder.
            self.processor.image_processor.do_image_splitting = self.processor.image_processor.do_resize = False
            self._encode = self.network.model.get_image_features
            self.network.model.get_image_features = self._encode_once
        self._yes, self._no = (self._first_tokens(word) for word in ("yes", "no"))

    @torch.inference_mode()
    def log_odds_of_yes(self, picture: Image.Image, question: str) -> float:
        logits = self._generate(picture, f"{question}\n{YES_OR_NO}", 1)[1][0]
        return float(logits[self._yes].logsumexp(0) - logits[self._no].logsumexp(0))

    @torch.inference_mode()
    def reply(self, picture: Image.Image, question: str) -> tuple[str, float]:
        """A short answer, and the geometric mean of its tokens' probabilities."""
        tokens, logits = self._generate(picture, f"{question}\n{SHORT_ANSWER}", MAX_ANSWER_TOKENS)
        log_probabilities = logits.log_softmax(-1).gather(1, tokens[:, None])
        return self.processor.decode(tokens, skip_special_tokens=True).strip(), float(log_probabilities.mean().exp())

    def _encode_once(self, pixel_values: torch.Tensor, *others: Any, **named: Any) -> Any:
        """The vision encoder is three quarters of the work, which a second question about a picture can skip."""
        for pixels, features in self._recent:
            if torch.equal(pixels, pixel_values):
                return features
        features = self._encode(pixel_values, *others, **named)
        self._recent = [*self._recent[-3:], (pixel_values, features)]
        return features

    def _generate(self, picture: Image.Image, text: str, most_tokens: int) -> tuple[torch.Tensor, torch.Tensor]:
        plain = text.replace("<", "(").replace(">", ")")  # "<image>" in a question must not become a control token
        chat = [{"role": "user", "content": [{"type": "image"}, {"type": "text", "text": plain}]}]
        prompt = self.processor.apply_chat_template(chat, add_generation_prompt=True)
        inputs = self.inputs(text=prompt, images=[picture])
        output = self.network.generate(
            **inputs, max_new_tokens=most_tokens, do_sample=False, output_logits=True, return_dict_in_generate=True
        )
        return output.sequences[0, inputs["input_ids"].shape[1] :], torch.cat(output.logits).float()

    def _first_tokens(self, word: str) -> list[int]:
        spellings = (word, word.title(), f" {word}", f" {word.title()}")
        return sorted({self.processor.tokenizer.encode(text, add_special_tokens=False)[0] for text in spellings})
