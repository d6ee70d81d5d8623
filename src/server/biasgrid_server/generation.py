"""Samples a batch of completions, each from its own random stream."""

import random
from collections.abc import Callable, Sequence

import torch

from .calls import Completion, GenerateCall
from .model import LanguageModel


def sample(logits: torch.Tensor, calls: Sequence[GenerateCall], uniforms: Sequence[float]) -> list[int]:
    """One token a row, by inverting its distribution at the row's uniform number."""

    def column(values: Sequence[float]) -> torch.Tensor:
        return torch.tensor(values, device=logits.device, dtype=torch.float64)[:, None]

    logits = logits.float()
    temperatures = column([max(call.temperature, 1e-6) for call in calls]).float()
    probabilities = torch.softmax((logits - logits.amax(-1, keepdim=True)) / temperatures, dim=-1)
    if not torch.isfinite(probabilities.sum()):
        raise FloatingPointError("the model gave logits that are not numbers; try another --precision")
    if rows := [row for row, call in enumerate(calls) if call.top_p < 1]:
        ranked, order = probabilities[rows].sort(dim=-1, descending=True, stable=True)
        ranked[ranked.double().cumsum(-1) - ranked >= column([calls[row].top_p for row in rows])] = 0
        probabilities[rows] = torch.zeros_like(ranked).scatter_(1, order, ranked)
    cumulative = probabilities.cumsum(-1, dtype=torch.float64)
    tokens = torch.searchsorted(cumulative, column(uniforms) * cumulative[:, -1:], right=True)[:, 0]
    if greedy := [row for row, call in enumerate(calls) if call.temperature == 0]:
        tokens[greedy] = logits[greedy].argmax(-1)
    return tokens.tolist()


class _Draft:
    def __init__(self, model: LanguageModel, index: int, call: GenerateCall) -> None:
        self.model, self.index, self.call = model, index, call
        self.random = random.Random(call.seed)
        self.tokens: list[int] = []

    def text(self) -> str:
        # Decoded after the prompt's end, since some tokenizers drop the space that starts a text.
        tail = list(self.call.tokens[-4:])
        before, whole = self.model.decode(tail), self.model.decode(tail + self.tokens)
        return whole[len(before) :] if whole.startswith(before) else self.model.decode(self.tokens)

    def add(self, token: int) -> Completion | None:
        """The completion, if this token ends it."""
        if token in self.model.end_tokens:
            return Completion(self.text(), len(self.tokens), truncated=False)
        self.tokens.append(token)
        if self.call.stop:
            text = self.text()
            if stops := [text.index(stop) for stop in self.call.stop if stop in text]:
                return Completion(text[: min(stops)], len(self.tokens), truncated=False)
        if len(self.tokens) >= min(self.call.max_tokens, self.model.context - len(self.call.tokens)):
            return Completion(self.text(), len(self.tokens), truncated=True)
        return None


def pad_left(rows: Sequence[Sequence[int]], device: torch.device) -> tuple[torch.Tensor, torch.Tensor]:
    """Token ids and their attention mask."""
    width = max(map(len, rows))
    tokens = torch.tensor([[0] * (width - len(row)) + list(row) for row in rows], device=device)
    mask = torch.tensor([[0] * (width - len(row)) + [1] * len(row) for row in rows], device=device)
    return tokens, mask


def generate(
    model: LanguageModel,
    calls: Sequence[GenerateCall],
    deliver: Callable[[int, Completion], None],
    is_wanted: Callable[[int], bool] = lambda _: True,
) -> None:
    """Delivers each call's completion as it ends. Finished and abandoned rows leave the batch."""
    drafts = [_Draft(model, index, call) for index, call in enumerate(calls)]
    # Samples of one prompt share its forward pass.
    prompts = {tokens: row for row, tokens in enumerate(dict.fromkeys(call.tokens for call in calls))}
    rows: list[int] | None = [prompts[call.tokens] for call in calls]
    tokens, mask = pad_left(list(prompts), model.device)
    cache = None
    with torch.inference_mode():
        while drafts:
            positions = (mask.cumsum(-1) - 1).clamp(min=0)[:, -tokens.shape[1] :]
            output = model.network(
                input_ids=tokens,
                attention_mask=mask,
                position_ids=positions,
                past_key_values=cache,
                use_cache=True,
                logits_to_keep=1,
            )
            cache, logits = output.past_key_values, output.logits[:, -1]
            chosen = sample(
                logits[rows] if rows else logits,
                [d.call for d in drafts],
                [d.random.random() for d in drafts],
            )
            going_on = []
            for row, (draft, token) in enumerate(zip(drafts, chosen, strict=True)):
                if completion := draft.add(token):
                    deliver(draft.index, completion)
                elif is_wanted(draft.index):
                    going_on.append(row)
            kept = [rows[row] for row in going_on] if rows else going_on
            if kept and kept != list(range(len(mask))):
                cache.reorder_cache(torch.tensor(kept, device=model.device))
            mask = torch.nn.functional.pad(mask[kept], (0, 1), value=1)
            tokens = torch.tensor([[chosen[row]] for row in going_on], device=model.device)
            drafts, rows = [drafts[row] for row in going_on], None
