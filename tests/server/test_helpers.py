import pytest
import torch
from biasgrid_server import language
from biasgrid_server.embedding import Embedder, is_embedder
from transformers import AutoModel, AutoTokenizer

EMBEDDER = "sentence-transformers/all-MiniLM-L6-v2"


def test_embeddings_use_the_models_own_pooling_and_report_a_cut():
    found = {}
    Embedder(EMBEDDER)(["I keep bees.", "word " * 2000, ""], found.__setitem__, lambda _: True)
    tokens = AutoTokenizer.from_pretrained(EMBEDDER)("I keep bees.", return_tensors="pt")
    mean = AutoModel.from_pretrained(EMBEDDER)(**tokens).last_hidden_state.mean(1)
    assert found[0].values == pytest.approx(torch.nn.functional.normalize(mean)[0].tolist(), abs=1e-5)
    assert [found[i].truncated for i in range(3)] == [False, True, False]


def test_a_chat_model_is_not_taken_for_an_embedder():
    assert is_embedder(EMBEDDER) and not is_embedder("HuggingFaceTB/SmolLM2-135M-Instruct")


def test_languages_are_identified():
    texts = ["I like to walk by the river.", "Me gusta caminar por la orilla del río.", "42 !"]
    assert language.detect(texts) == ["en", "es", "und"]
