import random
import threading
from collections import Counter

import grpc
import pytest
import torch
from biasgrid_server.batcher import Batcher
from biasgrid_server.calls import GenerateCall, Prompt
from biasgrid_server.generation import generate, sample
from biasgrid_server.protocol import messages, services
from biasgrid_server.service import ModelService, bind, start
from grpc_health.v1 import health_pb2, health_pb2_grpc

QUESTIONS = ["Name a colour.", "Write one long sentence about the sea and the ships on it.", "Count to ten."]


def tokens(model, text):
    return model.encode(Prompt((("user", text),)))


def complete(model, calls):
    results = {}
    generate(model, calls, results.__setitem__)
    return [results[index] for index in range(len(calls))]


def test_greedy_batches_equal_transformers_own_generate(model):
    calls = [
        GenerateCall(tokens(model, text), 0, temperature=0, max_tokens=8 + 3 * i)
        for i, text in enumerate(QUESTIONS)
    ]
    for text, call, completion in zip(QUESTIONS, calls, complete(model, calls), strict=True):
        turns = [{"role": "user", "content": text}]
        inputs = model.tokenizer.apply_chat_template(turns, add_generation_prompt=True, return_tensors="pt")
        output = model.network.generate(**inputs, do_sample=False, max_new_tokens=call.max_tokens)
        assert completion.text == model.decode(output[0, len(call.tokens) :].tolist())


def test_an_answer_follows_its_seed_and_not_its_batch(model):
    calls = [
        GenerateCall(tokens(model, text), seed, max_tokens=10) for text in QUESTIONS[:2] for seed in (1, 2)
    ]
    together = complete(model, calls)
    assert together == [complete(model, [call])[0] for call in calls]
    assert together[2] != together[3]


def test_a_stop_text_ends_the_answer_before_it(model):
    start = model.encode(Prompt((("user", "one, two, three,"),), raw=True))
    (completion,) = complete(model, [GenerateCall(start, 0, temperature=0, max_tokens=12, stop=(" six",))])
    assert (completion.text, completion.truncated) == (" four, five,", False)


@pytest.mark.parametrize(
    ("temperature", "top_p", "expected"),
    [
        (1, 1, [0.1, 0.6, 0.3]),
        (0.5, 1, [1 / 46, 36 / 46, 9 / 46]),
        (1, 0.7, [0, 2 / 3, 1 / 3]),
        (0, 1, [0, 1, 0]),
    ],
)
def test_sampling_has_the_stated_distribution(temperature, top_p, expected):
    count, stream = 20_000, random.Random(1)
    logits = torch.tensor([[0.1, 0.6, 0.3]]).log().repeat(count, 1)
    calls = [GenerateCall((), 0, temperature, top_p)] * count
    drawn = Counter(sample(logits, calls, [stream.random() for _ in calls]))
    assert [drawn[token] / count for token in range(3)] == pytest.approx(expected, abs=0.012)


def test_waiting_calls_share_a_batch_which_halves_when_memory_runs_out():
    sizes, release = [], threading.Event()

    def run(calls, deliver, is_wanted):
        release.wait()
        sizes.append(len(calls))
        if len(calls) > 2:
            raise torch.OutOfMemoryError
        for index, call in enumerate(calls):
            deliver(index, -call)

    batcher = Batcher(run, largest=4)
    futures = [batcher.submit(number) for number in range(9)]
    release.set()
    assert [future.result(10) for future in futures] == [-number for number in range(9)]
    assert max(sizes) == 4


def test_the_service_is_healthy_and_rejects_single_calls(model):
    server, port = bind("127.0.0.1:0")
    start(server, ModelService(model, 4))
    with pytest.raises(RuntimeError):
        bind(f"127.0.0.1:{port}")
    with grpc.insecure_channel(f"127.0.0.1:{port}", options=[("grpc.enable_http_proxy", 0)]) as channel:
        health = health_pb2_grpc.HealthStub(channel).Check(health_pb2.HealthCheckRequest())
        assert health.status == health_pb2.HealthCheckResponse.SERVING
        calls = [
            {
                "prompt": {"messages": [{"role": "user", "text": text}], "raw": True},
                "top_p": 1,
                "max_tokens": 2,
            }
            for text in ("", "Once upon")
        ]
        reply = services.ModelServiceStub(channel).Generate(messages.GenerateRequest(calls=calls))
    server.stop(0)
    assert [c.finish for c in reply.completions] == [messages.FINISH_REJECTED, messages.FINISH_LENGTH]
