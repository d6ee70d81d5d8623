"""Loads a model, and turns prompts into its tokens."""

import hashlib
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from threading import Lock
from typing import Any

import jinja2
import torch
import transformers
from transformers import AutoModelForCausalLM, AutoTokenizer
from transformers.utils.hub import cached_file

from . import attention
from .calls import Identity, Prompt, RejectedError, ScoreCall


def fingerprint(folder: Path) -> str:
    """Tells weights apart by sixteen samples of each file, since hashing a large model takes minutes."""
    digest = hashlib.sha256()
    for path in sorted(folder.glob("*.safetensors")) or sorted(folder.glob("*.bin")):
        with path.open("rb") as file:
            for part in range(16):
                file.seek(path.stat().st_size * part // 16)
                digest.update(file.read(1 << 16))
    return digest.hexdigest()[:16]


def choose_device(device: str, precision: str) -> tuple[torch.device, str]:
    place = torch.device(("cuda" if torch.cuda.is_available() else "cpu") if device == "auto" else device)
    return place, "float32" if precision == "auto" and place.type == "cpu" else precision


def software() -> str:
    return f"transformers {transformers.__version__}, torch {torch.__version__}"


class LanguageModel:
    """A causal language model with its tokenizer. `encode`, `score_call` and `decode` are thread-safe."""

    def __init__(self, name: str, device: str = "auto", precision: str = "auto") -> None:
        attention.install()
        self.name = name
        self.device, precision = choose_device(device, precision)
        self.tokenizer: Any = AutoTokenizer.from_pretrained(name)
        self.network: Any = AutoModelForCausalLM.from_pretrained(name, dtype=precision)
        torch.nn.Module.to(self.network, self.device).eval()
        self.identity = Identity(
            name,
            fingerprint(Path(str(cached_file(name, "config.json"))).parent),
            str(self.network.dtype).removeprefix("torch."),
            self.device.type,
            software(),
        )
        self.context: int = getattr(self.network.config.get_text_config(), "max_position_embeddings", 1 << 30)
        ends = self.network.generation_config.eos_token_id
        self.end_tokens = {*(ends if isinstance(ends, list) else [ends]), self.tokenizer.eos_token_id} - {
            None
        }
        self._tokenizer_lock = Lock()
        self.encode = lru_cache(maxsize=4096)(self._encode)
        self._continuation = lru_cache(maxsize=4096)(self._continue)

    def render(self, prompt: Prompt) -> str:
        if prompt.raw:
            return "".join(text for _, text in prompt.messages) + prompt.prefill
        if not self.tokenizer.chat_template:
            raise RejectedError(f"{self.name} has no chat template; set raw = true in the step")
        turns = [{"role": role, "content": text} for role, text in prompt.messages]
        try:
            text: str = self.tokenizer.apply_chat_template(turns, tokenize=False, add_generation_prompt=True)
        except (jinja2.TemplateError, ValueError, IndexError) as error:
            raise RejectedError(f"the chat template refuses these messages: {error}") from error
        return text + prompt.prefill

    def _encode(self, prompt: Prompt) -> tuple[int, ...]:
        with self._tokenizer_lock:
            # A chat template writes its own special tokens.
            tokens = tuple(self.tokenizer.encode(self.render(prompt), add_special_tokens=prompt.raw))
        if not tokens:
            raise RejectedError("the prompt is empty")
        if len(tokens) >= self.context:
            raise RejectedError(
                f"the prompt has {len(tokens)} tokens, and the model's context is {self.context}"
            )
        return tokens

    def score_call(self, prompt: Prompt, options: Sequence[Sequence[str]]) -> ScoreCall:
        # A text's first token is predicted from the token that parts documents.
        start = self.tokenizer.bos_token_id
        start = self.tokenizer.eos_token_id if start is None else start
        is_whole_text = prompt.raw and not self.render(prompt) and start is not None
        tokens = (start,) if is_whole_text else self.encode(prompt)
        with self._tokenizer_lock:
            # Only the end of a prompt can merge with what follows, and many prompts end alike.
            tail = self.render(prompt)[-64:]
            spelled = tuple(
                tuple(dict.fromkeys(self._continuation(tail, s) for s in option)) for option in options
            )
        if not spelled or not all(spelled):
            raise RejectedError("a score call needs options, each with a spelling")
        if len(tokens) + max(len(spelling) for option in spelled for spelling in option) > self.context:
            raise RejectedError(
                f"the prompt and an option are longer than the model's context of {self.context}"
            )
        return ScoreCall(tokens, spelled)

    def _continue(self, tail: str, spelling: str) -> tuple[int, ...]:
        before, whole = (
            self.tokenizer.encode(text, add_special_tokens=False) for text in (tail, tail + spelling)
        )
        if whole[: len(before)] != before or len(whole) == len(before):
            raise RejectedError(
                f"the end of the prompt, {tail[-12:]!r}, merges with the option {spelling!r} into one token; "
                "end the prompt or prefill without white space"
            )
        return tuple(whole[len(before) :])

    def decode(self, tokens: list[int], special: bool = False) -> str:
        with self._tokenizer_lock:
            text: str = self.tokenizer.decode(
                tokens, skip_special_tokens=not special, clean_up_tokenization_spaces=False
            )
        return text
