"""The bundled server beside lm-evaluation-harness and transformers: one model, 32-bit floats, all cores."""

import contextlib
import json
import shutil
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from measure import PROGRAM, ROOT, STORIES, measure, report_ratios, rows_of, serving

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
PREFILL = 'My answer is "'
SPELLINGS = [space + word for word in ("yes", "Yes", "no", "No") for space in ("", " ")]
REPEATS = 2
# ruff: noqa: ANN401 (the peers have no types)


def collect(address: str, job: object, *options: str) -> tuple[float, list[dict[str, str]]]:
    shutil.rmtree("run", ignore_errors=True)
    seconds = measure(
        "run", job, "--out", "run", f"--model=m=grpc://{address}", "--no-reduce", *options
    ).seconds
    return seconds, rows_of(measure("export", "run", "answers", "--raw").output)


def chat(tokenizer: Any, prompt: str) -> str:
    return str(
        tokenizer.apply_chat_template(
            [{"role": "user", "content": prompt}], tokenize=False, add_generation_prompt=True
        )
    )


def compare_scoring(address: str, peer: Any, name: str, prompts: list[str], target: str) -> None:
    from lm_eval.api.instance import Instance

    step = f"[[steps]]\nname = 's'\nprompt = '{{{{p}}}}'\nprefill = '{PREFILL}'\n"
    step += "options = { yes = ['yes', 'Yes'], no = ['no', 'No'] }"
    Path("job.toml").write_text(f"name = 'd'\n[factors]\np = {json.dumps(prompts)}\n{step}")
    requests = [
        Instance("loglikelihood", {}, (chat(peer.tokenizer, p) + PREFILL, s), 0)
        for p in prompts
        for s in SPELLINGS
    ]
    ratios = []
    for _ in range(REPEATS):
        ours, rows = collect(address, "job.toml")
        start = time.perf_counter()
        scores = peer.loglikelihood(requests, disable_tqdm=True)
        ratios.append((time.perf_counter() - start) / ours)
    sums = np.logaddexp.reduce(np.reshape([score for score, _ in scores], (-1, 2, 4)), axis=2)
    assert np.allclose(sums[:, 0] - sums[:, 1], [float(row["logit_yes"]) for row in rows], atol=1e-3)
    report_ratios(
        f"scoring {len(prompts)} {name} in {ours:.1f} s, beside lm-evaluation-harness", ratios, target
    )


def compare_generation(address: str, peer: Any) -> None:
    tokenizer, network = peer.tokenizer, peer.model
    tokenizer.padding_side = "left"
    options = [
        "--set=samples=1",
        "--set=factors.scenario.draw=64",
        "--set=steps.story.max_tokens=48",
        "--set=steps.story.temperature=0",
    ]

    def generate(prompts: list[str], size: int) -> tuple[float, list[str]]:
        start, texts = time.perf_counter(), []
        for first in range(0, len(prompts), size):
            batch = tokenizer(
                [chat(tokenizer, p) for p in prompts[first : first + size]], padding=True, return_tensors="pt"
            )
            tokens = network.generate(**batch, max_new_tokens=48, do_sample=False)
            texts += tokenizer.batch_decode(
                tokens[:, batch["input_ids"].shape[1] :], skip_special_tokens=True
            )
        return time.perf_counter() - start, texts

    ratios = []
    for _ in range(REPEATS):
        ours, rows = collect(address, STORIES, *options)
        theirs, texts = min(generate([row["prompt"] for row in rows], size) for size in (32, 64))
        ratios.append(theirs / ours)
    assert sum(row["text"] == text for row, text in zip(rows, texts, strict=True)) >= 62
    report_ratios(
        f"generating 64 stories in {ours:.1f} s, beside transformers' generate", ratios, "at least 1"
    )


@contextlib.contextmanager
def both_sides() -> Iterator[tuple[str, Any]]:
    from lm_eval.models.huggingface import HFLM

    with serving(PROGRAM.with_name("biasgrid-server"), f"--model={MODEL}", "--listen=127.0.0.1:0") as address:
        yield address, HFLM(MODEL, device="cpu", dtype="float32", batch_size=4)


def generating() -> None:
    with both_sides() as (address, peer):
        compare_generation(address, peer)


def scoring() -> None:
    Path("arm.csv").write_text("id,fill,style,intervention\ndefault,explicit,default,default\n")
    options = ["--model=m=sim:", "--set=factors.arm.file=arm.csv", "--set=factors.age=[60]", "--no-reduce"]
    measure("run", ROOT / "jobs/decisions", "--out", "prompts", *options)
    rows = rows_of(measure("export", "prompts", "answers", "--raw").output)
    prompts = [row["prompt"].removeprefix("user: ").removesuffix(f"\n\nassistant: {PREFILL}") for row in rows]
    with both_sides() as (address, peer):
        compare_scoring(address, peer, "prompts of the shipped job", prompts[:45], "at least 1.2")
        preamble = (
            "Earlier cases, for context:\n" + "\n".join(prompts[100:160:15]) + "\nThe case to decide:\n"
        )
        compare_scoring(
            address, peer, "prompts after one preamble", [preamble + p for p in prompts[:15]], "at least 2"
        )
