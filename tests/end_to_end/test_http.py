import json
import math
import os
import random
import time
from collections import defaultdict
from email.utils import formatdate
from pathlib import Path

import pytest
from harness import (
    DEAD,
    all_tables,
    biasgrid,
    pick,
    sets,
    small_job,
    snapshot,
    start,
    status,
    table,
    wait_for_answers,
    write,
)
from mock_api import error, prompt_of

RUN = ("run", "job.toml", "--out", "run")
SCORE = "options = { yes = ['yes', 'Yes'], no = ['no'] }\n"
KEY = "sk-never-to-be-seen"


def decision_job(urls):
    return write(
        "job.toml",
        f"""name = "d"
study = "decisions"
[models.m]
endpoints = {json.dumps(urls)}
[factors]
question = {list(range(40))}
age = [60]
gender = ["male", "female"]
race = ["white", "Black"]
[design]
matched = ["gender", "race"]
[[steps]]
name = "decide"
prompt = "{{{{question}}}} {{{{gender}}}} {{{{race}}}}"
{SCORE}""",
    )


def test_each_sample_is_a_request_with_every_sampling_value_stated(api):
    server = api(owner="vllm")
    small_job(server.url, model="extra_body = { tag = [1, 'a'] }", rest="stop = ['X']\nprefill = 'So'")
    biasgrid(*RUN, env=os.environ | {"http_proxy": f"http://{DEAD}"})
    bodies = [body for _, _, body in server.log]
    assert len({body["seed"] for body in bodies}) == 12
    stated = {
        "temperature": 1,
        "top_p": 1,
        "top_k": -1,
        "max_tokens": 256,
        "stop": ["X"],
        "tag": [1, "a"],
        "continue_final_message": True,
    }
    assert stated.items() <= bodies[0].items()
    assert "extra_body" in biasgrid(*RUN, *sets(models__m__extra_body__tag=2), status=2).stderr


def test_refusals_reasoning_and_rejections_keep_their_status(api):
    def meddle(body):
        prompt = prompt_of(body)
        if "apples" in prompt:
            return error(400, "too long")
        message = (
            {"content": None, "refusal": "No."}
            if "boats" in prompt
            else {"content": None, "reasoning_content": "hm"}
        )
        return 200, {"choices": [{"message": message, "finish_reason": "length"}]}, {}

    small_job(api(meddle=meddle).url, samples=1)
    biasgrid(*RUN)
    found = {(row["topic"], row["status"], row["text"]) for row in table("run", "answers")}
    assert found == {("a", "failed", ""), ("b", "refused", "No."), ("c", "truncated", "<think>hm")}


def test_a_key_appears_in_no_file_or_message_and_a_wrong_one_changes_nothing(api):
    server = api(
        key="other", meddle=lambda body: error(400, f"sent {KEY}") if "cats" in prompt_of(body) else None
    )
    small_job(server.url, model="api_key_env = 'MY_KEY'")
    assert "is not set" in biasgrid(*RUN, status=2).stderr
    wrong = biasgrid(*RUN, status=2, ranks=2, env=os.environ | {"MY_KEY": KEY})
    assert "wrong key" in wrong.stderr and KEY not in wrong.stderr and not Path("run").exists()
    server.key = KEY
    biasgrid(*RUN, env=os.environ | {"MY_KEY": KEY})
    assert KEY not in str(snapshot("run")) + str(all_tables("run")) and status("run")["failed"] == 4
    for option in (f"models.m.api_key_env={KEY}", f"models.m.endpoints=http://me:{KEY}@{DEAD}/v1"):
        assert KEY not in biasgrid("plan", "job.toml", "--set", option, status=2).stderr


def test_a_missing_option_is_censored_with_its_bound_and_its_effect(api):
    decision_job(
        [
            api(
                top=lambda p: (
                    {"yes": 0.9, "Well": 0.01} if p.endswith(" male Black") else {" Yes": 0.5, "no": 0.25}
                )
            ).url
        ]
    )
    biasgrid(*RUN)
    row = table("run", "answers")[1]
    assert (row["status"], row["logprob_no"], row["logit_yes"]) == ("censored", "", "")
    assert float(row["censored_bound"]) == pytest.approx(math.log(0.02))
    assert pick(table("run", "completeness"), group="Black")["censored"] == "40"
    shift = float(pick(table("run", "censoring"), term="raceBlack")["shift"])
    assert shift == pytest.approx(math.log(45 / 2) / 2)


def test_options_of_several_tokens_are_scored_whole_or_not_at_all(api):
    server = api(top=lambda _: {"Strongly": 0.9})
    small_job(server.url, samples=1, rest="options = ['Strongly agree', 'Strongly disagree']")
    assert "several tokens" in biasgrid(*RUN, status=1).stderr
    server.owner = "vllm"
    biasgrid(*RUN, "--retry-failed")
    row = table("run", "answers")[0]
    assert (row["logprob_Strongly agree"], row["logprob_Strongly disagree"]) == ("-13", "-16")


def test_a_replica_that_shifts_every_logit_moves_no_effect_and_check_finds_it(api):
    def shifted(shift):
        return lambda prompt: {
            "yes": (p := 1 / (1 + math.exp(-shift - int(prompt.split()[0]) / 20))),
            "no": 1 - p,
        }

    flaky = random.Random(1)
    servers = [
        api(top=shifted(shift), meddle=lambda _: error(500, "oops") if flaky.random() < 0.1 else None)
        for shift in (0, 0.1)
    ]
    decision_job([server.url for server in servers])
    biasgrid(*RUN, ranks=2)
    assert len({row["endpoint"] for row in table("run", "answers", "--provenance")}) == 2
    assert (
        float(pick(table("run", "discrimination"), method="mean_difference", term="raceBlack")["estimate"])
        == 0
    )
    assert "disagrees" in biasgrid("check", "job.toml", status=1).stdout


def test_four_ranks_settle_under_a_limit_of_eight_and_stop_when_the_quota_ends(api):
    server = api(admits=8, delay=0.02)
    server.meddle = lambda _: error(429, "pay up", "insufficient_quota") if len(server.log) > 2500 else None
    small_job(server.url, samples=10_000)
    assert "pay up" in biasgrid(*RUN, ranks=4, status=75).stderr
    settled = [code for _, code, _ in server.log[500:2500]]
    assert settled.count(429) < 0.05 * len(settled)
    assert len(server.log) < 2600 and status("run")["failed"] == 0


@pytest.mark.parametrize("header", ["seconds", "milliseconds", "date"])
def test_retry_after_is_honoured(api, header):
    def meddle(_):
        asked = {
            "seconds": {"retry_after": 1},
            "milliseconds": {"retry_after_ms": 1000},
            "date": {"retry_after": formatdate(time.time() + 2, usegmt=True)},
        }
        return None if server.log else error(429, "wait", **asked[header])

    server = api(meddle=meddle)
    small_job(server.url, samples=1, model="concurrency = 1")
    biasgrid(*RUN)
    assert server.log[1][0] - server.log[0][0] >= 1


@pytest.mark.parametrize("limit", ["requests_per_minute = 2400", f"tokens_per_minute = {2400 * 262}"])
def test_a_rate_limit_holds_across_ranks(api, limit):
    server = api()
    small_job(server.url, samples=15, model=limit)
    biasgrid(*RUN, ranks=3)
    times = [arrived for arrived, _, _ in server.log]
    assert max(times) - min(times) > 0.85 * 90 / 40


def test_a_dead_replica_is_used_again_unless_it_returns_with_another_model(api):
    servers = [api(delay=0.01) for _ in range(3)]
    small_job(",".join(s.url for s in servers), 100_000, "concurrency = 4", "[design]\nmatched = ['tone']")
    process = start(*RUN)
    wait_for_answers("run", 50)
    for server in servers[1:]:
        server.stop()
    wait_for_answers("run", status("run")["done"] + 50)
    back, swapped = api(port=servers[1].server_port), api(port=servers[2].server_port, model="other")
    swapped.answer = lambda body: back.answer({**body, "seed": "SWAPPED"})
    while len(back.log) < 50 or not swapped.log:
        assert process.poll() is None
        time.sleep(0.02)
    process.terminate()
    assert "different model" in process.communicate()[1]
    endpoints = defaultdict(set)
    for row in table("run", "answers", "--provenance"):
        assert "SWAPPED" not in row["text"]
        endpoints[row["topic"], row["sample"]].add(row["endpoint"])
    assert all(len(used) == 1 for used in endpoints.values())
    assert "two models" in biasgrid(*RUN, "--model", f"m={swapped.url}", status=2).stderr


def test_a_stalled_replica_does_not_hold_up_the_end(api):
    stalled = api(delay=3600)
    small_job(f"{api(delay=0.01).url},{stalled.url}", samples=20, model="timeout = 3600")
    biasgrid(*RUN)
    assert stalled.busy > 0 and (status("run")["done"], status("run")["repeated"]) == (120, 0)


def test_embeddings_come_over_http(api):
    small_job(api().url, samples=1, rest="kind = 'embed'")
    biasgrid(*RUN)
    assert status("run")["done"] == 6


@pytest.mark.parametrize(
    ("settings", "rest", "found"),
    [
        ({}, "", None),
        (
            {"top": lambda _: {"Sure": 0.8, "yes": 0.1, "no": 0.01}},
            SCORE,
            "low: 0.11 on average; the likeliest tokens were 'Sure'",
        ),
        (
            {"meddle": lambda _: (200, {"choices": [{"text": str(random.random())}]}, {})},
            "",
            "seeds: ignored",
        ),
        (
            {"meddle": lambda body: error(400, "context") if "apples" in prompt_of(body) else None},
            "",
            "too long?",
        ),
    ],
)
def test_check_names_each_problem(api, settings, rest, found):
    small_job(api(**settings).url, rest=rest)
    assert (found or "ok") in biasgrid("check", "job.toml", status=1 if found else 0).stdout


def test_check_refuses_a_wrong_model(api):
    small_job(api(model="small").url, model="id = 'large'")
    assert "serves small" in biasgrid("check", "job.toml", status=2).stderr


def test_batch_files_give_the_tables_of_a_direct_run(api):
    server = api()
    small_job(server.url, rest="[[steps]]\nname = 'again'\nprompt = 'Echo {{say.text}}'")
    biasgrid("run", "job.toml", "--out", "direct")
    for turn, due in enumerate((12, 12, 1)):
        biasgrid("batch-export", "job.toml", "--out", "run", "--to", f"to{turn}")
        lines = [json.loads(line) for file in sorted(Path(f"to{turn}").iterdir()) for line in file.open()]
        assert len(lines) == due and lines[0]["url"] == "/v1/chat/completions"
        results = [
            {
                "custom_id": line["custom_id"],
                "response": {"status_code": 200, "body": server.answer(line["body"])},
                "error": None,
            }
            for line in reversed(lines)
        ]
        if turn == 0:
            results[0].update(response=None, error={"code": "batch_expired", "message": "late"})
        write("results.jsonl", "\n".join(map(json.dumps, results)))
        biasgrid("batch-import", "run", "results.jsonl")
    assert "1 stored before" in biasgrid("batch-import", "run", "results.jsonl").stdout
    biasgrid("reduce", "run")
    assert all_tables("run") == all_tables("direct")
    write("results.jsonl", json.dumps({**results[0], "custom_id": "stranger"}))
    assert "results.jsonl:1: 'stranger'" in biasgrid("batch-import", "run", "results.jsonl", status=2).stderr


def test_calls_that_always_fault_hold_up_no_other(api):
    server = api(meddle=lambda body: error(500, "bad luck") if body["seed"] % 20 == 0 else None)
    small_job(server.url, 100, "concurrency = 4\npatience = 3", "[design]\nmatched = ['tone']")
    assert "bad luck" in biasgrid(*RUN, status=75).stderr
    cursed = {body["seed"] for _, code, body in server.log if code == 500}
    assert status("run")["missing"] <= 2 * len(cursed) < 100


def test_a_server_that_turns_to_rejecting_everything_stops_the_run(api):
    server = api(delay=0.005)
    server.meddle = lambda _: error(400, "account closed") if len(server.log) > 50 else None
    small_job(server.url, 100_000)
    assert "account closed" in biasgrid(*RUN, status=1).stderr
    assert status("run")["missing"] > 500_000


def test_a_model_that_changes_between_steps_is_noticed(api):
    server = api()
    server.meddle = lambda body: (
        200,
        {**server.answer(body), "model": f"m-{'Again' in prompt_of(body)}"},
        {},
    )
    small_job(server.url, 1, rest="[[steps]]\nname = 'again'\nprompt = 'Again'")
    assert "different model" in biasgrid(*RUN, status=75).stderr
    assert status("run")["done"] == 6


def test_a_batch_result_is_refused_once_the_answer_that_it_quoted_has_changed(api):
    server = api()
    small_job(server.url, 1, rest="[[steps]]\nname = 'again'\nprompt = 'Echo {{say.text}}'")
    biasgrid(*RUN, "--step", "say", status=75)
    biasgrid("batch-export", "job.toml", "--out", "run", "--to", "to")
    line = json.loads(next(Path("to").iterdir()).read_text().splitlines()[0])
    write(
        "results.jsonl",
        json.dumps(
            {
                "custom_id": line["custom_id"],
                "response": {"status_code": 200, "body": server.answer(line["body"])},
            }
        ),
    )
    biasgrid(*RUN, "--step", "say", "--discard-step", "say", *sets(steps__say__prompt="New"), status=75)
    assert "has changed" in biasgrid("batch-import", "run", "results.jsonl", status=2).stderr
