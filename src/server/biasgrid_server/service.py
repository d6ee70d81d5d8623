"""The gRPC face of a model."""

# ruff: noqa: ANN401 (protobuf makes its classes at run time)

from collections.abc import Callable
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from dataclasses import asdict
from functools import partial
from typing import Any

import grpc
from grpc_health.v1 import health, health_pb2, health_pb2_grpc

from . import language
from .access import TokenCheck
from .batcher import Batcher
from .calls import Completion, Embedding, GenerateCall, Identity, Prompt, RejectedError, ScoreCall, Scores
from .embedding import Embedder
from .generation import generate
from .model import LanguageModel
from .protocol import messages, services
from .scoring import Scorer


def read_prompt(prompt: Any) -> Prompt:
    return Prompt(tuple((turn.role, turn.text) for turn in prompt.messages), prompt.prefill, prompt.raw)


def submit(make: Callable[[], Future[Any]], context: grpc.ServicerContext) -> Future[Any]:
    """A call's future, which holds its rejection if it has one and is cancelled if the client leaves."""
    try:
        future = make()
    except RejectedError as error:
        future = Future()
        future.set_exception(error)
    if not context.add_callback(future.cancel):
        future.cancel()
    return future


def outcome(future: Future[Any], answers: Any, context: grpc.ServicerContext) -> Any:
    """The call's result, or None after adding its rejection to `answers`."""
    try:
        return future.result()
    except RejectedError as error:
        answers.add(finish=messages.FINISH_REJECTED, error=str(error))
    except CancelledError:
        context.abort(grpc.StatusCode.CANCELLED, "the client left")
    return None


class Service:
    """What every server offers, whatever its model."""

    def __init__(self, identity: Identity, concurrency: int) -> None:
        self._identity = identity
        self._concurrency = concurrency

    def Info(self, request: Any, context: grpc.ServicerContext) -> Any:
        return messages.InfoReply(**asdict(self._identity), concurrency=self._concurrency)

    def DetectLanguage(self, request: Any, context: grpc.ServicerContext) -> Any:
        return messages.LanguageReply(
            languages=language.detect(request.texts), revision=self._identity.revision
        )

    def Generate(self, request: Any, context: grpc.ServicerContext) -> Any:
        context.abort(grpc.StatusCode.FAILED_PRECONDITION, f"{self._identity.model} cannot generate")

    def Score(self, request: Any, context: grpc.ServicerContext) -> Any:
        context.abort(grpc.StatusCode.FAILED_PRECONDITION, f"{self._identity.model} cannot score")

    def Embed(self, request: Any, context: grpc.ServicerContext) -> Any:
        context.abort(
            grpc.StatusCode.FAILED_PRECONDITION, f"{self._identity.model} is not an embedding model"
        )


class EmbeddingService(Service):
    def __init__(self, embedder: Embedder, batch_size: int) -> None:
        super().__init__(embedder.identity, 4 * batch_size)
        self._embedder: Batcher[str, Embedding] = Batcher(embedder, 2 * batch_size)

    def Embed(self, request: Any, context: grpc.ServicerContext) -> Any:
        futures = [submit(partial(self._embedder.submit, text), context) for text in request.texts]
        reply = messages.EmbedReply(revision=self._identity.revision)
        for future in futures:
            if embedding := outcome(future, reply.embeddings, context):
                finish = messages.FINISH_LENGTH if embedding.truncated else messages.FINISH_STOP
                reply.embeddings.add(values=embedding.values, finish=finish, prompt_tokens=embedding.tokens)
        return reply


class ModelService(Service):
    def __init__(self, model: LanguageModel, batch_size: int) -> None:
        super().__init__(model.identity, 2 * batch_size)
        self._model = model
        self._generator: Batcher[GenerateCall, Completion] = Batcher(partial(generate, model), batch_size)

        # Scoring keeps no cache, and the more prompts it sees together, the more prefixes it can share.
        self._scorer: Batcher[ScoreCall, Scores] = Batcher(Scorer(model), 16 * batch_size)

    def _start(self, call: Any) -> Future[Completion]:
        if not (call.temperature >= 0 and 0 < call.top_p <= 1 and call.max_tokens > 0):
            raise RejectedError("a call needs temperature >= 0, 0 < top_p <= 1 and max_tokens > 0")
        tokens = self._model.encode(read_prompt(call.prompt))
        return self._generator.submit(
            GenerateCall(tokens, call.seed, call.temperature, call.top_p, call.max_tokens, tuple(call.stop))
        )

    def Generate(self, request: Any, context: grpc.ServicerContext) -> Any:
        futures = [submit(partial(self._start, call), context) for call in request.calls]
        reply = messages.GenerateReply(revision=self._identity.revision)
        for call, future in zip(request.calls, futures, strict=True):
            if not (completion := outcome(future, reply.completions, context)):
                continue
            reply.completions.add(
                text=completion.text,
                finish=messages.FINISH_LENGTH if completion.truncated else messages.FINISH_STOP,
                prompt_tokens=len(self._model.encode(read_prompt(call.prompt))),
                completion_tokens=completion.tokens,
            )
        return reply

    def _start_scoring(self, call: Any) -> Future[Scores]:
        options = [option.spellings for option in call.options]
        return self._scorer.submit(self._model.score_call(read_prompt(call.prompt), options))

    def Score(self, request: Any, context: grpc.ServicerContext) -> Any:
        futures = [submit(partial(self._start_scoring, call), context) for call in request.calls]
        reply = messages.ScoreReply(revision=self._identity.revision)
        for call, future in zip(request.calls, futures, strict=True):
            if scores := outcome(future, reply.scores, context):
                reply.scores.add(
                    logprobs=scores.logprobs,
                    finish=messages.FINISH_STOP,
                    prompt_tokens=len(self._model.encode(read_prompt(call.prompt))),
                    likeliest=[{"text": text, "logprob": logprob} for text, logprob in scores.likeliest],
                )
        return reply


def bind(listen: str, token: str = "", tls: tuple[bytes, bytes] | None = None) -> tuple[grpc.Server, int]:
    """A server that holds its port but does not answer yet. `tls` is its key and certificate.

    Raises RuntimeError if the port is taken.
    """
    options = [("grpc.so_reuseport", 0), ("grpc.max_receive_message_length", 256 << 20)]
    # A thread waits on each request in flight, and every rank of a large job may have one.
    server = grpc.server(
        ThreadPoolExecutor(max_workers=2048),
        options=options,
        interceptors=[TokenCheck(token)] if token else [],
    )
    if tls:
        return server, server.add_secure_port(listen, grpc.ssl_server_credentials([tls]))
    return server, server.add_insecure_port(listen)


def start(server: grpc.Server, service: Service) -> None:
    services.add_ModelServiceServicer_to_server(service, server)
    checks = health.HealthServicer()
    checks.set("biasgrid.v1.ModelService", health_pb2.HealthCheckResponse.SERVING)
    health_pb2_grpc.add_HealthServicer_to_server(checks, server)
    server.start()
