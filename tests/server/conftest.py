import pytest
from biasgrid_server.model import LanguageModel


@pytest.fixture(scope="session")
def model():
    return LanguageModel("HuggingFaceTB/SmolLM2-135M-Instruct", device="cpu")
