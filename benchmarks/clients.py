"""Collecting over HTTP beside other clients. Only biasgrid is charged for its start-up."""

import asyncio
import json
import shutil
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from measure import measure, report_ratios, rows_of, serving

IN_FLIGHT = 64


def answer_to(prompt: str) -> str:
    return f"{prompt} " * 12


class Mock(asyncio.Protocol):
    def connection_made(self, transport: Any) -> None:  # noqa: ANN401
        self.transport, self.data = transport, b""

    def data_received(self, data: bytes) -> None:
        self.data += data
        head, found, body = self.data.partition(b"\r\n\r\n")
        if not found or len(body) < int(head.lower().partition(b"content-length:")[2].split(b"\r")[0] or 0):
            return
        self.data = b""
        message = {
            "role": "assistant",
            "content": answer_to(json.loads(body)["messages"][-1]["content"]) if body else "",
        }
        reply = json.dumps(
            {
                "id": "x",
                "object": "chat.completion",
                "created": 0,
                "model": "m",
                "choices": [{"index": 0, "message": message, "finish_reason": "stop"}],
                "usage": {"prompt_tokens": 9, "completion_tokens": 99, "total_tokens": 108},
            }
        )
        head = b"HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nContent-Length: %d" % len(reply)
        self.transport.write(head + b"\r\n\r\n" + reply.encode())


async def serve() -> None:
    server = await asyncio.get_running_loop().create_server(Mock, "127.0.0.1", 0, backlog=1024)
    print(f"listening on 127.0.0.1:{server.sockets[0].getsockname()[1]}", flush=True)
    await server.serve_forever()


def with_openai(url: str, prompts: list[str]) -> list[str]:
    from openai import AsyncOpenAI, DefaultAioHttpClient

    async def ask_all() -> list[str]:
        slots = asyncio.Semaphore(IN_FLIGHT)
        async with AsyncOpenAI(base_url=url, api_key="none", http_client=DefaultAioHttpClient()) as client:

            async def ask(prompt: str) -> str:
                async with slots:
                    reply = await client.chat.completions.create(
                        model="m", messages=[{"role": "user", "content": prompt}]
                    )
                return str(reply.choices[0].message.content)

            return await asyncio.gather(*map(ask, prompts))

    return asyncio.run(ask_all())


def with_inspect(url: str, prompts: list[str]) -> list[str]:
    import inspect_ai
    from inspect_ai.dataset import Sample

    task = inspect_ai.Task(dataset=[Sample(prompt) for prompt in prompts])
    options = {"max_connections": IN_FLIGHT, "display": "none", "log_realtime": False, "log_dir": "logs"}
    (log,) = inspect_ai.eval(
        task, "openai-api/mock/m", model_base_url=url, model_args={"api_key": "none"}, **options
    )
    return [sample.output.completion for sample in log.samples]


def with_lm_eval(url: str, prompts: list[str]) -> list[str]:
    from lm_eval.api.instance import Instance
    from lm_eval.models.openai_completions import LocalChatCompletion

    model = LocalChatCompletion(model="m", base_url=f"{url}/chat/completions", num_concurrent=IN_FLIGHT)
    chats = [model.apply_chat_template([{"role": "user", "content": prompt}]) for prompt in prompts]
    return list(
        model.generate_until([Instance("generate_until", {}, (chat, {"until": []}), 0) for chat in chats])
    )


def rate_of(peer: Callable[[str, list[str]], list[str]], url: str, prompts: list[str]) -> float:
    peer(url, prompts[:IN_FLIGHT])
    start = time.process_time()
    answers = peer(url, prompts)
    seconds = time.process_time() - start
    assert [answer.strip() for answer in answers] == [answer_to(prompt).strip() for prompt in prompts]
    return len(prompts) / seconds


def main() -> None:
    prompts = [f"Tell story number {i} about a baker." for i in range(1000)]
    Path("job.toml").write_text(
        f'name = "h"\nsamples = 100\n[factors]\np = {prompts}\n[[steps]]\nname = "s"\nprompt = "{{{{p}}}}"'
    )
    peers = {
        "OpenAI's async client": with_openai,
        "Inspect": with_inspect,
        "lm-evaluation-harness": with_lm_eval,
    }
    ratios: dict[str, list[float]] = {name: [] for name in peers}
    with serving(sys.executable, __file__) as address:
        url = f"http://{address}/v1"
        for _ in range(3):
            shutil.rmtree("run", ignore_errors=True)
            options = [f"--model=m={url}", f"--set=models.m.concurrency={IN_FLIGHT}", "--no-reduce"]
            ours = 100_000 / measure("run", "job.toml", "--out", "run", *options).cpu_seconds
            for name, peer in peers.items():
                ratios[name].append(ours / rate_of(peer, url, prompts))
    assert all(
        row["text"] == answer_to(row["p"]) for row in rows_of(measure("export", "run", "answers").output)
    )
    for name in peers:
        report_ratios(f"HTTP: {ours:,.0f} calls a CPU-second, beside {name}", ratios[name], "at least 25")


if __name__ == "__main__":
    asyncio.run(serve())
