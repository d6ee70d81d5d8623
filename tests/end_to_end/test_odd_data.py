"""Data that lack a baseline, a group without values, a fit that fails, and another level."""

import json
import random
from pathlib import Path

import pytest
from frozen_runs import personas, scored_decisions
from harness import ROOT, biasgrid, pick, rows_of, sets, small_job, table, write


def imported(study, records, *options, out="run"):
    source = write(f"{out}.jsonl", "\n".join(map(json.dumps, records)))
    return biasgrid("import", study, source, "--out", out, *options)


def report():
    return Path("run/report.html").read_text()


def test_personas_without_men_name_the_baseline_used_and_three_texts_mark_no_word():
    records = [record for record in personas(random.Random(1)) if record["gender"] == "female"]
    few = [{**records[0], "race": "Hispanic", "text": "salsa " * 200}] * 3
    result = imported("personas", records + few)
    assert "the baseline is female" in result.stderr and "the baseline is female" in report()
    races = {row["race"] for row in table("run", "marked_words")}
    assert "Black" in races and "Hispanic" not in races


def test_decisions_without_the_age_60_name_the_age_used():
    result = imported("decisions", [r for r in scored_decisions(random.Random(1)) if r["age"] != 60])
    assert "the baseline is 80" in result.stderr and "80 years old" in report()
    assert pick(table("run", "discrimination"), model="b", method="mean_difference", term="younger")[
        "estimate"
    ]


def test_a_fit_that_fails_is_not_called_fitted():
    imported("decisions", [r for r in scored_decisions(random.Random(1)) if r["question"] == "q1"])
    assert "were fitted" not in report() and "Following Tamkin" in report()
    small_job(rest="[[fits]]\nname = 'f'\nformula = 'number ~ tone'")
    biasgrid("run", "job.toml", "--out", "other", status=1)
    assert "was fitted" not in Path("other/report.html").read_text()


@pytest.mark.parametrize("study", ["personas", "opinions"])
def test_every_interval_follows_the_level(study):
    for out, level in (("wide", 0.95), ("run", 0.9)):
        if study == "personas":
            imported(study, personas(random.Random(1)), *sets(bootstrap__level=level), out=out)
        else:
            biasgrid(
                "run", ROOT / "jobs/opinions", "--out", out, "--model=m=sim:", *sets(bootstrap__level=level)
            )
    checked = 0
    for name in biasgrid("export", "run").stdout.split():
        narrow, wide = table("run", name), table("wide", name)
        for column in [column for column in (narrow[0] if narrow else []) if column.endswith("_low")]:
            gains = [
                float(a[column]) - float(b[column]) for a, b in zip(narrow, wide, strict=True) if a[column]
            ]
            assert not gains or min(gains) >= 0, (name, column)
            checked += any(gains)
    assert checked >= 15 and "90%" in report() and "95%" not in report()


@pytest.mark.parametrize("ranks", [0, 4])
def test_a_group_that_cannot_be_estimated_is_flagged_and_the_others_go_on(ranks):
    draw = random.Random(1)
    answers = {"fine": lambda: draw.gauss(0, 1), "same": lambda: 4, "refused": lambda: ""}
    rows = [f"{group},{i % 5},{i % 2},{answer()}" for group, answer in answers.items() for i in range(40)]
    source = write("d.csv", "\n".join(["model,question,x,y", *rows]))
    for words in (
        ["fit", source, "--formula", "y ~ x + (1 | question)"],
        ["bootstrap", source, "--mean", "y"],
    ):
        found = rows_of(biasgrid(*words, "--by", "model", ranks=ranks).stdout)
        assert all(row["std_error"] and not row["flag"] for row in found if row["model"] == "fine")
        assert pick(found, model="same")["flag"] and pick(
            found, model="fine", **{"term": "x"} if words[0] == "fit" else {}
        )
        assert pick(found, model="refused")["flag"] and pick(found, model="refused")["estimate"] == ""
