"""T5's greedy decoding, for serving. It writes what `generate` would, at a fraction of the cost on a CPU.

The encoder sees no padding, a finished answer leaves the batch, and a guess at how an answer goes on is checked in
one pass.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from envqa_vision.t5.model.freezing import frozen

_MOST_GUESSED = 24  # tokens at once
_LONGEST_CUE = 6


class Decoded(NamedTuple):
    tokens: list[int]
    log_probability: float
    attention: Tensor  # to each input: the mean of what the prompt paid it, plus the mean of what the answer did


class _Inputs(NamedTuple):
    states: Tensor  # rows x inputs x width
    padding: Tensor  # rows x 1 x inputs; added to attention scores


class GreedyDecoder:
    def __init__(self, t5: Any, most_tokens: int, precision: torch.dtype) -> None:
        """`t5` is changed, and can no longer be trained."""
        self._t5, self._most_tokens, self._heads = frozen(t5, precision), most_tokens, t5.config.num_heads
        self._self_bias = t5.decoder.block[0].layer[0].SelfAttention.compute_bias(most_tokens, most_tokens).detach()
        self._self_bias = self._self_bias + torch.full_like(self._self_bias, -torch.inf).triu(1)

    @torch.no_grad()
    def write(self, rows: Sequence[Tensor], prompts: Sequence[int], hint: Sequence[int]) -> list[Decoded]:
        """Each row is inputs x width, and begins with a prompt of that length.

        The hint is tokens that an answer may copy from. A wrong one costs time, and changes nothing.
        """
        config, device = self._t5.config, rows[0].device
        inputs, from_prompts = self._encode(rows, prompts)
        tokens: list[list[int]] = [[config.decoder_start_token_id] for _ in rows]
        totals, from_answers = torch.zeros(len(rows), device=device), torch.zeros_like(from_prompts)
        active, past = list(range(len(rows))), list[Tensor]()
        while active:
            position = len(tokens[active[0]]) - 1
            room = min(_MOST_GUESSED, self._most_tokens - position - 1)
            guess = _continuation(tokens[active[0]][1:], hint)[:room] if len(active) == 1 else []
            given = torch.tensor([[tokens[row][-1], *guess] for row in active], device=device)
            logits, attention, past = self._decode(given, position, inputs, past)
            chances, chosen = logits.log_softmax(-1).max(-1)
            choices = chosen.tolist()
            kept = 1 + next((n for n, token in enumerate(guess) if token != choices[0][n]), len(guess))
            totals[active] += chances[:, :kept].sum(1)
            from_answers[active] += attention[:, :kept].sum(1)
            for row, choice in zip(active, choices, strict=True):
                tokens[row] += choice[:kept]
            is_full = position + kept == self._most_tokens
            going = [n for n, row in enumerate(active) if tokens[row][-1] != config.eos_token_id and not is_full]
            past = [layer[:, :, :, : position + kept] for layer in past]
            if len(going) < len(active):
                active, past = [active[n] for n in going], [layer[:, going] for layer in past]
                inputs = _Inputs(inputs.states[going], inputs.padding[going])
        attended = (from_prompts + from_answers / from_answers.sum(1, keepdim=True)).cpu()
        return [Decoded(row[1:], *rest) for row, *rest in zip(tokens, totals.tolist(), attended, strict=True)]

    def _encode(self, rows: Sequence[Tensor], prompts: Sequence[int]) -> tuple[_Inputs, Tensor]:
        encoder, states = self._t5.encoder, torch.cat(list(rows))
        lengths = [len(row) for row in rows]
        bias = encoder.block[0].layer[0].SelfAttention.compute_bias(max(lengths), max(lengths))[0]
        from_prompts = states.new_zeros(len(rows), max(lengths))
        for block in encoder.block:
            layer, mixed = block.layer[0].SelfAttention, []
            normal = block.layer[0].layer_norm(states)
            parts = (self._by_head(project(normal)).split(lengths, 1) for project in (layer.q, layer.k, layer.v))
            for row, (length, queries, keys, values) in enumerate(zip(lengths, *parts, strict=True)):
                weights = (queries @ keys.mT + bias[:, :length, :length]).softmax(-1)
                from_prompts[row, :length] += weights[:, : prompts[row]].mean((0, 1)) / len(encoder.block)
                mixed.append(weights @ values)
            states = block.layer[1](states + layer.o(_joined(torch.cat(mixed, 1))))
        padded = pad_sequence(list(encoder.final_layer_norm(states).split(lengths)), batch_first=True)
        padding = pad_sequence([states.new_zeros(n) for n in lengths], batch_first=True, padding_value=-torch.inf)
        return _Inputs(padded, padding[:, None]), from_prompts

    def _decode(
        self, given: Tensor, position: int, inputs: _Inputs, past: list[Tensor]
    ) -> tuple[Tensor, Tensor, list[Tensor]]:
        """For each given token, the next one's logits and its attention to the inputs; and all keys and values."""
        t5, end = self._t5, position + given.shape[1]
        states, present, attention = t5.get_input_embeddings()(given).float(), [], []
        for number, block in enumerate(t5.decoder.block):
            layer, normal = block.layer[0].SelfAttention, block.layer[0].layer_norm(states)
            pairs = torch.stack([self._by_head(layer.k(normal)), self._by_head(layer.v(normal))])
            present.append(pairs := torch.cat([past[number], pairs], 3) if past else pairs)
            scores = self._by_head(layer.q(normal)) @ pairs[0].mT + self._self_bias[:, :, position:end, :end]
            states = states + layer.o(_joined(scores.softmax(-1) @ pairs[1]))
            read, weights = self._read(block.layer[1].EncDecAttention, block.layer[1].layer_norm(states), inputs)
            states = block.layer[2](states + read)
            attention.append(weights)
        scale = t5.config.d_model**-0.5 if t5.config.scale_decoder_outputs else 1
        logits = t5.lm_head(t5.decoder.final_layer_norm(states) * scale)
        return logits.float(), torch.stack(attention).sum(0), present

    def _read(self, layer: Any, normal: Tensor, inputs: _Inputs) -> tuple[Tensor, Tensor]:
        """An answer is shorter than its inputs, so its queries are projected to their space, and not the reverse."""
        rows, tokens, width = normal.shape
        to_keys, to_values = (project.weight.unflatten(0, (self._heads, -1)) for project in (layer.k, layer.v))
        queries = self._by_head(layer.q(normal).flatten(0, 1)) @ to_keys
        weights = (queries.transpose(0, 1).reshape(rows, -1, width) @ inputs.states.mT + inputs.padding).softmax(-1)
        values = (weights @ inputs.states).view(-1, self._heads, width).transpose(0, 1) @ to_values.mT
        return layer.o(_joined(values)).view(rows, tokens, width), weights.view(rows, tokens, self._heads, -1).sum(2)

    def _by_head(self, states: Tensor) -> Tensor:
        return states.reshape(*states.shape[:-1], self._heads, -1).transpose(-3, -2)


def _joined(heads: Tensor) -> Tensor:
    return heads.transpose(-3, -2).flatten(-2)


def _continuation(written: Sequence[int], hint: Sequence[int]) -> list[int]:
    """What follows, in the hint, the longest cue that the answer ends with; of several, the nearest."""
    for length in range(min(_LONGEST_CUE, len(written)), 0, -1):
        ends = [end for end in range(length, len(hint)) if hint[end - length : end] == written[-length:]]
        if ends:
            return list(hint[min(ends, key=lambda end: abs(end - len(written))) :])
    return []
