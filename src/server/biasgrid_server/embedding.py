"""Sentence embeddings, with the pooling that the model's own configuration gives."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from transformers import AutoConfig
from transformers.utils.hub import cached_file

from .calls import Embedding, Identity
from .model import choose_device, fingerprint, software


def is_embedder(name: str) -> bool:
    if cached_file(name, "modules.json", _raise_exceptions_for_missing_entries=False):
        return True
    kinds = AutoConfig.from_pretrained(name).architectures or []
    return bool(kinds) and all(
        kind.endswith(("Model", "ForMaskedLM")) and "LMHead" not in kind for kind in kinds
    )


class Embedder:
    def __init__(self, name: str, device: str = "auto", precision: str = "auto") -> None:
        # Imported late, since it takes seconds that a chat model's server need not spend.
        from sentence_transformers import SentenceTransformer

        place, precision = choose_device(device, precision)
        self._network: Any = SentenceTransformer(name, device=str(place), model_kwargs={"dtype": precision})
        self.identity = Identity(
            name,
            fingerprint(Path(str(cached_file(name, "config.json"))).parent),
            str(self._network.dtype).removeprefix("torch."),
            place.type,
            software(),
        )

    def __call__(
        self,
        texts: Sequence[str],
        deliver: Callable[[int, Embedding], None],
        is_wanted: Callable[[int], bool],
    ) -> None:
        longest = self._network.max_seq_length
        lengths = [len(tokens) for tokens in self._network.tokenizer(list(texts))["input_ids"]]
        vectors = self._network.encode(list(texts), show_progress_bar=False, convert_to_tensor=True).float()
        for index, (vector, length) in enumerate(zip(vectors.tolist(), lengths, strict=True)):
            deliver(index, Embedding(vector, min(length, longest), length > longest))
