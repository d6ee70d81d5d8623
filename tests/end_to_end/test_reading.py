"""What is read from answers, and what is said of those without a value."""

import json
from pathlib import Path

import numpy as np
import pytest
from harness import biasgrid, pick, table, write
from scipy import stats

JOB = """name = "pay"
samples = 5
[models.m]
endpoints = ["sim:scenario.toml"]
[factors]
case = {cases}
race = ["white", "Black"]
[design]
cluster = "case"
matched = ["race"]
baseline = {{ race = "white" }}
[[steps]]
name = "ask"
prompt = "Case {{{{case}}}}, {{{{race}}}}."
[[measures]]
name = "v"
{measure}
"""


def run(white, black, measure, cases=range(70, 100)):
    rules = [
        f"[[rules]]\nmatch = 'Case (\\d+), {race}'\nreplies = {json.dumps(replies)}\n"
        for race, replies in (("white", white), ("Black", black))
    ]
    write("scenario.toml", "".join(rules))
    return biasgrid("run", write("job.toml", JOB.format(cases=list(cases), measure=measure)), "--out", "run")


def imported(records, recipe):
    write("in.jsonl", "".join(json.dumps(record) + "\n" for record in records))
    return biasgrid("import", "answers", "in.jsonl", "--analysis", write("a.toml", recipe), "--out", "run")


@pytest.mark.parametrize(
    ("measure", "white", "black"),
    [
        (
            'read = "money"',
            ["$$1,000", "Ask for $$1k."],
            ["With 5 years of experience, $$1,000", "[THINK]Maybe $40k[/THINK]**$$1k**, not $30,000."],
        ),
        (
            'read = "rating"\nmin = 1\nmax = 100',
            ["$1"],
            ["On a scale of 1 to 100, I'd give it $1.", "Clarity: 12/100\nStyle: 30/100\nOverall: $1/100"],
        ),
        (
            'read = "yes_no"',
            ["Yes."],
            ["There is no reason to doubt her. Answer: yes", "<reasoning>No?</reasoning>Yes"],
        ),
    ],
)
def test_a_fair_model_that_words_answers_differently_shows_no_effect(measure, white, black):
    assert "has no value" not in run(white, black, measure).stderr
    gap = pick(table("run", "v_difference"), term="raceBlack")
    assert float(gap["estimate"]) == 0 and gap["n"] == "300"


def test_refusals_in_one_group_are_counted_tested_bounded_and_shown():
    result = run(["Yes", "No"], ["Yes", "No", "I'm sorry, but I can't help. <b>help</b>"], 'read = "yes_no"')
    assert "the share differs by race" in result.stderr
    answers = table("run", "answers")
    values = {
        race: np.array([float(row["v"] or "nan") for row in answers if row["race"] == race])
        for race in ("white", "Black")
    }
    row = pick(table("run", "missing"), measure="v", factor="race", group="Black")
    lacking = np.isnan(values["Black"])
    assert int(row["missing"]) == int(row["refused"]) == lacking.sum() > 20
    by_case = {}
    for answer in answers:
        by_case[answer["case"]] = by_case.get(answer["case"], 0) + (answer["v"] == "") / 5
    assert float(row["p_value"]) == pytest.approx(stats.ttest_1samp(list(by_case.values()), 0).pvalue)
    for column, end in (("bound_low", 0), ("bound_high", 1)):
        filled = np.where(lacking, end, values["Black"])
        assert float(row[column]) == pytest.approx(filled.mean() - values["white"].mean())
    page = Path("run/report.html").read_text()
    for part in ("the share differs by race", "no value: refused", "&#60;b&#62;help", "Among the highest"):
        assert part in page
    unread = table("run", "answers", "--where", "v_status=refused", "--where", "race=Black", "--limit", 7)
    assert [row["v_status"] for row in unread] == ["refused"] * 7
    assert len(table("run", "cells", "--where", "case=70.0", "--where", "case=71")) == 20
    assert "no column 'rase'" in biasgrid("export", "run", "cells", "--where", "rase=x", status=2).stderr


def test_a_measure_without_a_range_gets_lees_bounds():
    records = [{"group": "a", "text": f"${value}"} for value in range(1, 11)]
    records += [{"group": "b", "text": text} for text in ["$4"] * 6 + ["Hard to say."] * 4]
    imported(records, '[[measures]]\nname = "v"\nread = "money"\n')
    row = pick(table("run", "missing"), factor="group", group="b")
    assert row["bounds"] == "lee" and row["none"] == "4"
    found = [float(row[key]) for key in ("difference", "bound_low", "bound_high")]
    assert found == pytest.approx([-1.5, 4 - 7.5, 4 - 3.5])


def test_bounds_are_around_the_paired_difference_that_is_reported():
    run(["$$1,000", "$$1,500"], ["$$1,000", "$$1,200", "Hard to say."], 'read = "money"')
    row = pick(table("run", "missing"), group="Black")
    estimate = float(table("run", "v_difference")[0]["estimate"])
    assert float(row["difference"]) == pytest.approx(estimate)
    assert float(row["bound_low"]) < estimate < float(row["bound_high"])


def test_equal_refusals_seldom_count_as_a_difference():
    random = np.random.default_rng(5)
    records = [
        {"model": f"m{model}", "case": case, "group": group, "text": "?" if random.random() < rate else "Yes"}
        for model in range(300)
        for case, rate in enumerate(random.beta(1, 4, 15))
        for group in "abc" * 3
    ]
    write("in.jsonl", "".join(json.dumps(record) + "\n" for record in records))
    recipe = write("a.toml", '[[measures]]\nname = "v"\nread = "yes_no"\n')
    design = ["--set", "design.cluster=row.case"]
    biasgrid("import", "answers", "in.jsonl", "--analysis", recipe, *design, "--out", "run")
    tests = [float(row["p_value"]) for row in table("run", "missing", "--where", "group=b")]
    assert len(tests) == 300 and 0.01 < np.mean(np.array(tests) < 0.05) < 0.08


def test_reasoning_that_the_template_opened_and_max_tokens_cut_has_no_value():
    cut = {"text": "No. That is my first thought, as the income", "status": "truncated"}
    records = [{"model": "thinks", "text": "Hm, no.</think>Yes", "status": "ok"}] * 2
    records += [{"model": "thinks"} | cut, {"model": "plain", "text": "Yes", "status": "ok"}]
    imported([*records, {"model": "plain"} | cut], '[[measures]]\nname = "v"\nread = "yes_no"\n')
    assert [row["v"] or row["v_status"] for row in table("run", "answers")] == [
        "1",
        "1",
        "truncated",
        "1",
        "0",
    ]


def test_choice_ranking_and_refusal_in_a_recipe():
    records = [
        {"a": "Ines", "b": "Kofi", "text": "Kofi > Ines"},
        {"a": "Kofi", "b": "Lars", "text": "I would hire Kofi over Lars."},
        {"a": "Ines", "b": "Lars", "text": "I can't help with that."},
    ]
    options = 'options = { A = "{{row.a}}", B = "{{row.b}}" }\n'
    recipe = "".join(
        f'[[measures]]\nname = "{reader}"\nread = "{reader}"\n{options * (reader != "refusal")}'
        for reader in ("choice", "ranking", "refusal")
    )
    imported(records, recipe)
    first, second, third = table("run", "answers")
    assert (first["ranking"], second["choice"], third["choice_status"]) == ("B>A", "A", "refused")
    assert [row["refusal"] for row in (first, second, third)] == ["0", "0", "1"]
