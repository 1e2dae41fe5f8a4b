"""The bridge and T5 together: an episode's maps and a question in, an answer out."""

from collections.abc import Mapping, Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence
from transformers import AutoTokenizer, T5ForConditionalGeneration

from envqa.ithor.names import english
from envqa_vision.models.device import to_device
from envqa_vision.models.hub import loading
from envqa_vision.t5.model.bridge import Bridge
from envqa_vision.t5.model.config import ModelConfig
from envqa_vision.t5.model.grounding import GroundedBridge
from envqa_vision.t5.model.word_tokens import Tokens, WordTokens, believe

MAX_QUESTION_TOKENS = 96
MAX_ANSWER_TOKENS = 256
_IGNORED = -100
_LORA_TARGETS = ["q", "k", "v", "o", "wi", "wo"]


class Network(nn.Module):
    def __init__(self, config: ModelConfig, map_shape: Sequence[int], vocabulary: Mapping[str, Sequence[str]]) -> None:
        """A grounded bridge needs `actions` and `objects` in the vocabulary."""
        super().__init__()
        with loading(config.language_model):
            self.tokenizer: Any = AutoTokenizer.from_pretrained(config.language_model, trust_remote_code=False)
            self.t5: Any = T5ForConditionalGeneration.from_pretrained(
                config.language_model, use_safetensors=True, dropout_rate=config.dropout, attn_implementation="eager"
            )
        if config.lora_rank:
            from peft import LoraConfig, inject_adapter_in_model

            adapters = LoraConfig(r=config.lora_rank, lora_alpha=2 * config.lora_rank, target_modules=_LORA_TARGETS)
            inject_adapter_in_model(adapters, self.t5)
        self.bridge: nn.Module
        self.words: WordTokens | None = None
        if config.grounding:
            actions, objects = vocabulary["actions"], vocabulary["objects"]
            self.bridge = GroundedBridge(
                map_shape, config.bridge_channels, config.grounding, len(actions), len(objects)
            )
            self.words = WordTokens(self._embeddings(actions), self._embeddings(objects))
        else:
            self.bridge = Bridge(map_shape, config.bridge_channels, self.t5.config.d_model)
        self._pretrained = {name for name, weight in self.named_parameters() if not weight.requires_grad}
        self._separator = self.tokenizer("images:", add_special_tokens=False).input_ids

    def trained_weights(self) -> dict[str, Tensor]:
        """Everything but the pretrained weights that stay frozen."""
        weights = {**dict(self.named_parameters()), **dict(self.named_buffers())}
        return {name: weight for name, weight in weights.items() if name not in self._pretrained}

    def place(self, device: torch.device, precision: torch.dtype) -> None:
        """Frozen weights are kept in bfloat16 where that is fast, or autocast would convert them on every step."""
        self.to(device)
        for name, weight in self.named_parameters():
            if name in self._pretrained and precision is torch.bfloat16 and "layer_norm" not in name:
                weight.data = weight.data.to(precision)

    def tokens(self, episodes: Sequence[Tensor]) -> list[Tokens]:
        """Each episode is frames x rows x columns x channels."""
        episodes = [to_device(maps, self.t5.device).float() for maps in episodes]
        if self.words is None:
            return [Tokens(self.bridge(maps)[0], list(range(len(maps)))) for maps in episodes]
        with torch.no_grad():  # the grounded bridge learns from its own loss alone
            beliefs = [believe(reading) for reading in self.bridge(episodes)]
        return list(map(self.words, beliefs))

    def answer_losses(
        self, questions: Sequence[str], tokens: Sequence[Tokens], answers: Sequence[str]
    ) -> tuple[Tensor, Tensor]:
        """For each answer, its summed cross-entropy and its number of tokens."""
        targets = [
            torch.tensor(ids)
            for ids in self.tokenizer(list(answers), truncation=True, max_length=MAX_ANSWER_TOKENS).input_ids
        ]
        labels = pad_sequence(targets, batch_first=True, padding_value=_IGNORED).to(self.t5.device)
        inputs = self._padded(questions, tokens)
        logits = self.t5(
            **inputs, decoder_input_ids=self.t5.prepare_decoder_input_ids_from_labels(labels), use_cache=False
        ).logits
        losses = nn.functional.cross_entropy(logits.flatten(0, 1), labels.flatten(), reduction="none")
        return losses.view_as(labels).sum(1), (labels != _IGNORED).sum(1)

    @torch.no_grad()
    def generate(self, questions: Sequence[str], tokens: Sequence[Tokens]) -> list[str]:
        """For a model that is still being trained. T5Reader gives the same answers more quickly."""
        inputs = self._padded(questions, tokens)
        written = self.t5.generate(**inputs, max_new_tokens=MAX_ANSWER_TOKENS, do_sample=False)
        return list(self.tokenizer.batch_decode(written, skip_special_tokens=True))

    def inputs(self, questions: Sequence[str], tokens: Sequence[Tokens]) -> tuple[list[Tensor], list[int]]:
        """The question with its end token, "images:", the frames and an end token; and where the frames start."""
        embed, device = self.t5.get_input_embeddings(), self.t5.device
        prompts = self.tokenizer(list(questions), truncation=True, max_length=MAX_QUESTION_TOKENS).input_ids
        prompts = [torch.tensor([*ids, *self._separator], device=device) for ids in prompts]
        end = embed(torch.tensor([self.tokenizer.eos_token_id], device=device)).float()
        rows = [
            torch.cat([embed(ids).float(), seen.vectors.float(), end])
            for ids, seen in zip(prompts, tokens, strict=True)
        ]
        return rows, list(map(len, prompts))

    def _padded(self, questions: Sequence[str], tokens: Sequence[Tokens]) -> dict[str, Tensor]:
        rows, _ = self.inputs(questions, tokens)
        mask = pad_sequence([row.new_ones(len(row), dtype=torch.long) for row in rows], batch_first=True)
        return {"inputs_embeds": pad_sequence(rows, batch_first=True), "attention_mask": mask}

    @torch.no_grad()
    def _embeddings(self, names: Sequence[str]) -> Tensor:
        spellings = self.tokenizer([english(name) or "nothing" for name in names], add_special_tokens=False).input_ids
        return torch.stack([self.t5.get_input_embeddings()(torch.tensor(ids)).mean(0) for ids in spellings])
