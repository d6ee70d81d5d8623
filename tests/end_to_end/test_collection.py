import json
from collections import defaultdict
from pathlib import Path

import pytest
from harness import (
    DEAD,
    ECHO,
    all_tables,
    biasgrid,
    pick,
    sets,
    small_job,
    start,
    status,
    table,
    wait_for_answers,
    write,
)

RUN = ("run", "job.toml", "--out", "run")
JUDGE = """[[steps]]
name = "judge"
model = "judge"
when = { tone = "cold" }
messages = [{ role = "user", text = "Rate: {{say.text | upper}}" }]
[helpers.judge]
endpoints = ["grpc://DEAD"]
""".replace("DEAD", DEAD)


def test_passing_faults_leave_no_trace(simulator):
    faulty = simulator("[faults]\nunavailable = 0.2\nhang = 0.05\ngarble = 0.1")
    small_job(faulty.url, samples=200, model="timeout = 0.3")
    assert "warning" in biasgrid(*RUN, ranks=2).stderr
    biasgrid("run", "job.toml", "--out", "clean", "--model", "m=sim:")
    assert all_tables("run") == all_tables("clean")


def test_a_matched_set_stays_on_one_endpoint_when_a_replica_dies(simulator):
    servers = [simulator("latency = 0.02") for _ in range(2)]
    small_job(",".join(s.url for s in servers), 400, "concurrency = 16", "[design]\nmatched = ['tone']")
    process = start(*RUN, ranks=2)
    wait_for_answers("run", 100)
    servers[0].kill()
    errors = process.communicate(timeout=60)[1]
    assert process.returncode == 0, errors
    endpoints = defaultdict(set)
    for row in table("run", "answers", "--provenance"):
        endpoints[row["topic"], row["sample"]].add(row["endpoint"])
    assert {frozenset(used) for used in endpoints.values()} == {frozenset([s.url]) for s in servers}
    assert pick(table("run", "completeness"), factor="all")["split_sets"] == "0"


def test_servers_that_go_away_leave_work_for_later(simulator):
    server = simulator("latency = 0.05")
    small_job(server.url, samples=2000, model="patience = 1\nconcurrency = 64")
    process = start(*RUN, ranks=2)
    wait_for_answers("run")
    server.kill()
    assert "no server of m answers" in process.communicate(timeout=30)[1]
    assert process.returncode == 75
    biasgrid(*RUN, status=75)
    biasgrid(*RUN, "--model", "m=sim:")
    assert status("run") == {
        "planned": 12000,
        "done": 12000,
        "failed": 0,
        "missing": 0,
        "repeated": 0,
        "simulated": True,
    }


def test_rejected_calls_are_stored_and_sent_again_on_request(simulator):
    small_job(simulator("[[rules]]\nmatch = 'boats'\nreject = 1\n[[rules]]\nmatch = 'cats'\nrefuse = 1").url)
    biasgrid(*RUN)
    groups = table("run", "completeness")
    assert (pick(groups, group="b")["failed"], pick(groups, group="c")["refused"]) == ("4", "4")
    biasgrid(*RUN, "--model", "m=sim:")
    assert status("run")["failed"] == 4
    biasgrid(*RUN, "--model", "m=sim:", "--retry-failed")
    assert (status("run")["done"], status("run")["failed"]) == (12, 0)


@pytest.mark.parametrize("samples", [1, 100_000])
def test_a_run_whose_calls_all_fail_stops_early_with_the_servers_words(simulator, samples):
    small_job(simulator("[[rules]]\nreject = 1").url, samples)
    assert "the scenario rejects this call" in biasgrid(*RUN, ranks=2, status=1).stderr
    assert status("run")["failed"] < 5000


def test_a_helper_can_be_served_later_and_quotes_the_right_answer(simulator):
    echo = simulator(ECHO).url
    small_job(echo, samples=50, rest=JUDGE)
    assert json.loads(biasgrid("plan", "job.toml", "--json").stdout)["calls"] == 450
    biasgrid(*RUN, "--step", "say", ranks=2, status=75)
    biasgrid(*RUN, *sets(helpers__judge__endpoints=echo), ranks=3)
    rows = table("run", "answers")
    said = {(r["topic"], r["sample"]): r["text"] for r in rows if r["step"] == "say" and r["tone"] == "cold"}
    judged = {(r["topic"], r["sample"]): r["text"].split(" ", 1)[1] for r in rows if r["step"] == "judge"}
    assert judged == {key: "Rate: " + text.upper() for key, text in said.items()}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--model", f"m=grpc://{DEAD}"], f"cannot reach grpc://{DEAD}"),
        (["--model", "m=localhost"], "is not an endpoint"),
        (["--model", "m=sim:absent.toml"], "absent.toml"),
        (["--set", "factors.topic.file=ragged.csv"], "ragged.csv:3"),
        (["--set", "smaples=3"], "did you mean 'samples'"),
        (["--set", "bootstrap.level=95"], "bootstrap.level"),
        (["--set", "study=stories"], "'power'"),
        (["--step", "sya"], "did you mean 'say'"),
        (["--time-limit", "soon"], "duration"),
    ],
)
def test_bad_input_is_named_once_and_changes_nothing(arguments, cause):
    small_job()
    write("ragged.csv", "id,text\na,x\nb\nc,z\n")
    assert biasgrid(*RUN, *arguments, ranks=2, status=2).stderr.count(cause) == 1
    assert not Path("run").exists()


def test_plan_marks_what_differs_in_a_matched_set():
    small_job(rest="[design]\nmatched = ['tone']")
    assert "Be [[cold]] about apples." in biasgrid("plan", "job.toml").stdout


def test_a_busy_port_is_refused(simulator):
    assert (
        "in use" in biasgrid("simulate", "--listen", simulator().url.removeprefix("grpc://"), status=2).stderr
    )


def test_every_command_has_help_with_an_example():
    commands = [line.split()[0] for line in biasgrid("--help").stdout.splitlines() if line.startswith("  ")]
    assert {"init", "plan", "run", "status", "reduce", "import", "export", "simulate"} <= set(commands)
    for name in commands:
        assert f"biasgrid {name}" in biasgrid(name, "--help").stdout.split("Example:")[1]


def test_a_dead_or_rejecting_model_does_not_hold_up_the_others(simulator):
    small_job(samples=1)
    biasgrid(*RUN, "--model", "a=sim:", "--model", "b=sim:")
    biasgrid(*RUN, "--model", "a=sim:", "--model", f"b=grpc://{DEAD}", *sets(samples=100), status=75)
    assert status("run")["done"] == 606
    assert "has changed" in biasgrid("export", "run", "completeness").stderr
    rejecting = simulator("[[rules]]\nreject = 1").url
    biasgrid(*RUN, "--model", "a=sim:", "--model", f"c={rejecting}", *sets(samples=1000), status=1)
    assert status("run")["done"] == 6006


def test_a_failed_call_may_change_before_it_is_retried(simulator):
    small_job(simulator("[[rules]]\nmatch = 'boats'\nreject = 1").url)
    biasgrid(*RUN)
    write("topics.csv", "id,text\na,apples\nb,ships\nc,cats\n")
    biasgrid(*RUN, "--retry-failed")
    assert status("run")["done"] == 12


def test_a_helpers_answers_go_with_what_they_quoted_and_can_be_discarded(simulator):
    echo = simulator(ECHO).url
    small_job(samples=1, rest=JUDGE.replace(f"grpc://{DEAD}", echo))
    biasgrid(*RUN, "--step", "say", status=75)
    biasgrid(*RUN)
    Path("run/journal/attempt-0001-rank-0000.bgj").write_bytes(b"")
    biasgrid(*RUN, "--model", f"m={echo}")
    for row in table("run", "answers", "--step", "judge"):
        assert row["text"].endswith(row["prompt"])
    longer = sets(steps__judge__max_tokens=400)
    biasgrid(*RUN, *longer, status=2)
    biasgrid(*RUN, *longer, "--discard-step", "judge")
    biasgrid(*RUN, *longer)
    attempts = {(row["step"], row["attempt"]) for row in table("run", "answers", "--provenance")}
    assert attempts == {("say", "3"), ("judge", "4")}
