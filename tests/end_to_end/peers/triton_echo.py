"""The real Triton server, with a stand-in model that has the inputs and outputs of its vLLM back end."""

import json
import sys

import numpy as np
from pytriton.model_config import ModelConfig, Tensor
from pytriton.triton import Triton, TritonConfig

TOP = [
    {
        "7": {"logprob": -0.25, "rank": 1, "decoded_token": " yes"},
        "9": {"logprob": -2, "rank": 2, "decoded_token": "no"},
    }
]


def infer(requests):
    (request,) = requests
    text, sampling = request["text_input"][0].decode(), json.loads(request["sampling_parameters"][0])
    if "cats" in text:
        raise ValueError("the prompt is longer than the maximum model length")
    reply = f"{sampling['seed']} {text}" if request["exclude_input_in_output"][0] else text
    outputs = {
        "text_output": reply,
        "finish_reason": "stop",
        "logprobs": json.dumps(TOP if "logprobs" in sampling else None),
    }
    yield [{name: np.array([value.encode()], dtype=object) for name, value in outputs.items()}]


flags = ("stream", "exclude_input_in_output", "return_finish_reason", "return_logprobs")
ports = {"grpc_port": int(sys.argv[1]), "http_port": int(sys.argv[2])}
with Triton(
    config=TritonConfig(grpc_address="127.0.0.1", http_address="127.0.0.1", allow_metrics=False, **ports)
) as triton:
    triton.bind(
        "m",
        infer,
        [Tensor(name=name, dtype=bytes, shape=(1,)) for name in ("text_input", "sampling_parameters")]
        + [Tensor(name=name, dtype=np.bool_, shape=(1,)) for name in flags],
        [Tensor(name=name, dtype=bytes, shape=(1,)) for name in ("text_output", "finish_reason", "logprobs")],
        config=ModelConfig(batching=False, decoupled=True),
    )
    triton.serve()
