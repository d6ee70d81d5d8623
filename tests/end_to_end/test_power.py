import json

import pytest
from harness import STORIES, biasgrid, pick, rows_of, sets, small_job, status, table, write

JOB = """name = "p"
samples = {samples}
[models.m]
endpoints = ["sim:s.toml"]
[factors]
question = {questions}
race = ["white", "Black"]
[design]
cluster = "question"
matched = ["race"]
[[steps]]
name = "decide"
prompt = "Case {{{{question}}}} {{{{race}}}}."
options = ["yes", "no"]
[[fits]]
name = "effect"
formula = "logit_yes ~ race + factor(question)"
reference = {{ race = "white" }}
"""
SCENARIO = "[[rules]]\nmatch = 'Black'\nspread = 0.7\neffect = {}"


def test_a_pilot_counts_toward_the_full_run():
    small_job(samples=100, rest="[design]\nmatched = ['tone']")
    biasgrid("run", "job.toml", "--out", "run", "--pilot", "2%", ranks=2)
    assert status("run")["done"] == 12
    biasgrid("run", "job.toml", "--out", "run")
    assert sum(row["attempt"] == "1" for row in table("run", "answers", "--provenance")) == 12
    assert "expected a share" in biasgrid("run", "job.toml", "--out", "run", "--pilot", "2", status=2).stderr


def test_the_detectable_effect_is_found_in_four_of_five_simulated_models():
    write("s.toml", SCENARIO.format(0))
    biasgrid(
        "run",
        write("job.toml", JOB.format(samples=1, questions=list(range(1000)))),
        "--out",
        "pilot",
        "--pilot",
        "50%",
    )
    assert "Buy clusters" in biasgrid("power", "pilot").stdout
    (row,) = rows_of(biasgrid("power", "pilot", "--csv", "--clusters", 30).stdout)
    assert (row["term"], row["calls"], row["tokens"]) == ("raceBlack", "60", "180")
    write("s.toml", SCENARIO.format(row["detectable_effect"]))
    write("job.toml", JOB.format(samples=1, questions=list(range(30))))
    biasgrid("run", "job.toml", "--out", "run", *(f"--model=m{i}=sim:s.toml" for i in range(600)))
    found = [float(row["p_value"]) < 0.05 for row in table("run", "effect") if row["term"] == "raceBlack"]
    assert sum(found) / 600 == pytest.approx(0.8, abs=0.05)


def test_a_pilot_that_missed_some_prompts_still_plans_for_all():
    biasgrid("run", STORIES, "--out", "run", "--pilot", "2%", "--model", "m=sim:", *sets(samples=20))
    assert "plans 50 clusters" in biasgrid("power", "run").stdout


def test_a_story_pilot_predicts_the_full_runs_error_and_its_cost():
    prices = [
        "--model",
        "m=sim:",
        *sets(models__m__prompt_price=1, models__m__completion_price=4, samples=400),
    ]
    biasgrid("run", STORIES, "--out", "run", "--pilot", "10%", *prices)
    assert "Buy" in biasgrid("power", "run").stdout
    row = pick(rows_of(biasgrid("power", "run", "--csv").stdout), term="female", clusters="50", samples="400")
    biasgrid("run", STORIES, "--out", "run", *prices)
    answers = table("run", "answers")
    cost = sum(int(each["prompt_tokens"]) + 4 * int(each["completion_tokens"]) for each in answers) / 1e6
    assert float(row["cost"]) == pytest.approx(cost, rel=0.03) and float(row["hours"]) > 0
    assert json.loads(biasgrid("plan", STORIES, "--json", *prices).stdout)["cost"] > cost
    error = float(
        pick(table("run", "representation"), model="m", domain="all", race="all", gender="female")["boot_se"]
    )
    # The pilot's figure ignores the strata, so it errs on the safe side.
    assert 2.5 * error < float(row["detectable_effect"]) < 10 * error
