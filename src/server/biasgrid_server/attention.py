"""Attention for one new token that does not copy the cache.

With padding, transformers repeats each key and value head for every query head that shares it. Taking those
query heads as positions of one head gives the same sums without the copies.
"""

# ruff: noqa: ANN401 (transformers passes on whatever a model gives it)

from typing import Any

import torch
from transformers import AttentionInterface
from transformers.integrations.sdpa_attention import sdpa_attention_forward


def attend(
    module: Any,
    query: torch.Tensor,
    key: torch.Tensor,
    value: torch.Tensor,
    attention_mask: torch.Tensor | None,
    *rest: Any,
    **options: Any,
) -> Any:
    rows, heads, positions, size = query.shape
    is_plain = not rest and options.get("position_bias") is None
    if (
        positions > 1
        or attention_mask is None
        or attention_mask.shape[1:] != (1, 1, key.shape[2])
        or not is_plain
    ):
        return sdpa_attention_forward(module, query, key, value, attention_mask, *rest, **options)
    output = torch.nn.functional.scaled_dot_product_attention(
        query.reshape(rows, key.shape[1], -1, size), key, value, attention_mask, scale=options.get("scaling")
    )
    return output.reshape(rows, 1, heads, -1), None


def install() -> None:
    AttentionInterface.register("sdpa", attend)
