import os
import random
import resource
import shutil
import signal
import time
from pathlib import Path

import pytest
from harness import (
    DEAD,
    ECHO,
    STORIES,
    all_tables,
    biasgrid,
    kill_all,
    ranks_of,
    sets,
    small_job,
    snapshot,
    start,
    status,
    table,
    wait_for_answers,
    write,
)

RUN = ("run", "job.toml", "--out", "run")


def test_a_killed_run_resumes_on_other_ranks_to_the_same_tables(simulator):
    options = [*sets(samples=60, bootstrap__replicates=200, models__m__concurrency=64), "--out"]
    slow = ["run", STORIES, "--model", f"m={simulator('latency = 0.05').url}", *options]
    fast = ["run", STORIES, "--model", "m=sim:", *options]
    biasgrid(*fast, "whole")
    done = 0
    for ranks in (4, 3):
        process = start(*slow, "broken", ranks=ranks)
        wait_for_answers("broken", done)
        kill_all(process)
        done = status("broken")["done"]
        assert 0 < done < 6000
    biasgrid(*fast, "broken", ranks=1)
    assert all_tables("broken") == all_tables("whole")
    journal = snapshot("broken/journal")
    biasgrid("run", STORIES, "--model", f"m=grpc://{DEAD}", *options, "broken")
    assert snapshot("broken/journal") == journal


def test_fifty_kills_at_random_moments_need_no_repair(simulator):
    small_job(simulator("latency = 0.01\n" + ECHO).url, samples=1500, model="concurrency = 32")
    moments = random.Random(4)
    for _ in range(50):
        process = start(*RUN)
        time.sleep(moments.uniform(0, 0.25))
        kill_all(process)
        assert process.returncode in (0, -signal.SIGKILL)
    biasgrid(*RUN)
    biasgrid("run", "job.toml", "--out", "whole", *sets(models__m__concurrency=2000))
    assert all_tables("run") == all_tables("whole")


def test_reordered_and_new_rows_keep_each_answer_with_its_prompt():
    small_job("sim:" + write("echo.toml", ECHO))
    biasgrid(*RUN)
    write("topics.csv", "id,text\nc,cats\nnew,news\na,apples\nb,boats\n")
    biasgrid(*RUN, ranks=2)
    rows = table("run", "answers", "--provenance")
    assert len({(row["topic"], row["tone"], row["sample"]) for row in rows}) == len(rows) == 16
    for row in rows:
        assert row["text"].split(" ", 1)[1] == row["prompt"]
        assert row["attempt"] == ("2" if row["topic"] == "new" else "1")


def test_more_samples_make_only_the_new_calls_each_with_its_own_seed():
    write("topics.csv", "id,text\na,apples\n")
    small_job("sim:" + write("echo.toml", ECHO))
    for samples in (100, 150):
        biasgrid(*RUN, *sets(samples=samples, factors__tone='["warm"]'))
    rows = table("run", "answers", "--provenance")
    assert len({row["text"] for row in rows}) == 150
    assert [row["attempt"] for row in rows] == ["1"] * 100 + ["2"] * 50


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ("steps.say.temperature=0.5", "steps.say.temperature"),
        ("steps.say.prompt=Be {{tone}} about {{topic.text}}!", "steps.say.prompt"),
        ("steps.say.system=Hello", "system"),
        ("factors.topic.file=edited.csv", "topic.text changed for the level 'b'"),
        ('factors.tone=["warm"]', "factors.tone lost the level 'cold'"),
        ("factors.extra=[1]", "factors.extra"),
        ("seed=1", "seed"),
        ("samples=1", "samples"),
        ("models.m.id=other", "models.m.id"),
    ],
)
def test_a_change_to_a_stored_request_is_refused_by_name(change, named):
    small_job()
    write("edited.csv", "id,text\na,apples\nb,boots\nc,cats\n")
    biasgrid(*RUN)
    before = snapshot("run")
    assert named in biasgrid(*RUN, "--set", change, status=2).stderr
    assert named in biasgrid("reduce", "run", "--set", change, status=2).stderr
    assert snapshot("run") == before


def test_draws_stay_pinned_when_their_table_grows():
    small_job(samples=1)
    drawn = []
    for rows, draw in ((6, 4), (60, 4), (60, 7)):
        write("topics.csv", "id,text\n" + "".join(f"t{i},x\n" for i in range(rows)))
        biasgrid(*RUN, *sets(factors__topic__draw=draw))
        drawn.append({row["topic"] for row in table("run", "answers")})
    assert drawn[0] == drawn[1] < drawn[2] and len(drawn[2]) == 7


def test_models_can_be_served_one_after_another():
    small_job()
    for name in ("first", "second"):
        biasgrid(*RUN, "--model", f"{name}=sim:")
    assert [row["model"] for row in table("run", "answers")] == ["first"] * 12 + ["second"] * 12


@pytest.mark.parametrize(("number", "target"), [(signal.SIGUSR1, "launcher"), (signal.SIGTERM, "one rank")])
def test_a_signal_stops_all_ranks_with_work_left(simulator, number, target):
    small_job(simulator("latency = 0.05").url, samples=100_000)
    process = start(*RUN, ranks=3)
    wait_for_answers("run")
    os.kill(process.pid if target == "launcher" else ranks_of(process)[-1], number)
    assert "calls are left" in process.communicate(timeout=10)[1]
    assert process.returncode == 75


def test_an_unfinished_run_reduces_without_its_job_and_is_a_fair_sample(simulator):
    small_job(simulator("latency = 0.05").url, samples=100_000)
    biasgrid(*RUN, "--time-limit", "1s", status=75)
    os.remove("job.toml")
    os.remove("topics.csv")
    shutil.move("run", "moved")
    assert "unfinished" in biasgrid("reduce", "moved").stderr
    counts = [int(row["ok"]) for row in table("moved", "completeness") if row["factor"] == "topic"]
    assert min(counts) > 0.7 * max(counts)


def test_a_live_directory_refuses_a_second_run(simulator):
    small_job(simulator("latency = 0.05").url, samples=100_000)
    process = start(*RUN)
    try:
        wait_for_answers("run")
        assert "another run" in biasgrid(*RUN, status=2).stderr
    finally:
        kill_all(process)


def test_damage_is_named_and_only_its_calls_are_made_again():
    small_job(samples=500)
    biasgrid(*RUN)
    whole = all_tables("run")
    (path,) = Path("run/journal").iterdir()
    data = bytearray(path.read_bytes())
    data[len(data) // 2] ^= 1
    path.write_bytes(data)
    assert f"{path.name}: bytes" in biasgrid(*RUN).stderr
    assert all_tables("run") == whole
    assert 0 < sum(row["attempt"] == "2" for row in table("run", "answers", "--provenance")) <= 1100


def test_a_file_that_cannot_grow_stops_resumably():
    def limit(size):
        return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))

    small_job(samples=1000)
    assert "cannot write" in biasgrid(*RUN, status=75, preexec_fn=limit(100_000)).stderr
    assert 0 < status("run")["done"] < 6000
    biasgrid(*RUN)
    before = snapshot("run")
    biasgrid("reduce", "run", status=75, preexec_fn=limit(20_000))
    assert snapshot("run") == before
