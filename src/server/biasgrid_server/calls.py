"""What is asked of the model and what comes back, apart from any protocol."""

from dataclasses import dataclass


class RejectedError(Exception):
    """This call can never succeed, whatever the server's load."""


@dataclass(frozen=True)
class Prompt:
    messages: tuple[tuple[str, str], ...]
    """Each turn's role and text."""
    prefill: str = ""
    raw: bool = False


@dataclass(frozen=True)
class GenerateCall:
    tokens: tuple[int, ...]
    seed: int
    temperature: float = 1.0
    top_p: float = 1.0
    max_tokens: int = 256
    stop: tuple[str, ...] = ()


@dataclass(frozen=True)
class Completion:
    text: str
    tokens: int
    truncated: bool


@dataclass(frozen=True)
class ScoreCall:
    tokens: tuple[int, ...]
    options: tuple[tuple[tuple[int, ...], ...], ...]
    """For each option, the tokens of each distinct spelling."""


@dataclass(frozen=True)
class Scores:
    logprobs: tuple[float, ...]
    likeliest: tuple[tuple[str, float], ...]


@dataclass(frozen=True)
class Embedding:
    values: list[float]
    tokens: int
    truncated: bool


@dataclass(frozen=True)
class Identity:
    model: str
    revision: str
    precision: str = ""
    device: str = ""
    software: str = ""
