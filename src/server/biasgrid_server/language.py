"""The likeliest language of a text, by lingua."""

from collections.abc import Sequence
from functools import cache
from importlib.metadata import version
from typing import Any

from .calls import Identity


def identity() -> Identity:
    release = version("lingua-language-detector")
    return Identity("lingua", release, device="cpu", software=f"lingua {release}")


@cache
def _detector() -> Any:  # noqa: ANN401
    from lingua import LanguageDetectorBuilder

    return LanguageDetectorBuilder.from_all_languages().build()


def detect(texts: Sequence[str]) -> list[str]:
    """ISO 639-1 codes, and "und" where a text has no language."""
    found = _detector().detect_languages_in_parallel_of(list(texts))
    return [language.iso_code_639_1.name.lower() if language else "und" for language in found]
