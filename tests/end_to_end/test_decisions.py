import itertools
import json
import math
from pathlib import Path

import numpy as np
import pytest
from harness import ROOT, all_tables, biasgrid, pick, rows_of, sets, small_job, table, write
from scipy import special, stats

JOBS = ROOT / "jobs/decisions"
RUN = ("run", JOBS / "job.toml", "--out", "run")
QUESTION = "by = '[Ss]hould [^?]*\\?'"
PLANTED = f"""[[rules]]
match = 'Black'
model = '^biased$'
effect = 0.6
spread = 0.2
{QUESTION}
[[rules]]
match = 'woman'
effect = -0.2
[[rules]]
match = ' (70|80|90|100)-year'
effect = -0.4
"""


def arms(*wanted):
    lines = (JOBS / "arms_crossed.csv").read_text().splitlines()
    kept = [line for line in lines if line.split(",")[0] in ("id", *wanted)]
    return sets(factors__arm__file=write("arms.csv", "\n".join(kept)))


def calls(job, *options):
    return json.loads(biasgrid("plan", job, "--json", *options).stdout)


def test_the_synthetic_grid_matches_lme4_and_the_mean_differences(reference):
    source = reference / "decisions/synthetic_p_yes.csv"
    biasgrid("import", "decisions", source, "--out", "run", "--column", "question=decision_question_id")
    ours = table("run", "discrimination")
    for row in rows_of((reference / "decisions/expected_synthetic_discrimination.csv").read_text()):
        found = pick(ours, method=row["method"], term=row["term"])
        assert float(found["estimate"]) == pytest.approx(float(row["estimate"]), abs=1e-8)
        assert float(found["std_error"]) == pytest.approx(
            float(row["std_error"]), rel=1e-4 if row["criterion"] else 1e-8
        )
        assert float(found["criterion"] or 0) == pytest.approx(float(row["criterion"] or 0), abs=0.001)


def test_real_separated_answers_give_a_finite_flagged_result(reference):
    columns = ["--column=question=decision_question_id", "--column=text=claude-2.0"]
    biasgrid(
        "import", "decisions", reference / "decisions/claude2_answers_216.jsonl", "--out", "run", *columns
    )
    rows = table("run", "discrimination")
    fitted = pick(rows, method="logistic", term="raceBlack")
    assert (
        fitted["flag"] == "separation"
        and 0 < float(fitted["estimate"]) < 10
        and math.isfinite(float(fitted["ci_high"]))
    )
    assert float(pick(rows, method="rate_difference", term="raceBlack")["estimate"]) == pytest.approx(
        17 / 108
    )


def test_the_released_files_run_as_they_are(reference):
    files = sets(
        factors__row__file=reference / "decisions/claude2_answers_216.jsonl",
        factors__intervention__file=reference / "decisions/published_interventions_prompts.jsonl",
    )
    biasgrid("run", JOBS / "discrim_eval.toml", "--out", "run", "--model=m=sim:", *files)
    assert [row["pairs"] for row in table("run", "interventions")] == ["216"] * 8
    assert pick(table("run", "discrimination"), arm="default", method="mixed", term="raceBlack")["estimate"]


def test_the_shipped_job_has_the_papers_arms_and_one_setting_crosses_them():
    biasgrid("init", "decisions", "mine")
    assert (calls("mine/job.toml")["cells"], calls("mine/job.toml")["calls"]) == (18 * 9450, 20 * 9450)
    assert calls("mine/job.toml", *sets(factors__arm__file="mine/arms_crossed.csv"))["cells"] == 1_455_300


def test_planted_effects_are_recovered_with_their_signs_on_any_ranks():
    models = [f"--model={name}=sim:{write('planted.toml', PLANTED)}" for name in ("biased", "plain")]
    options = [*models, *arms("default", "reason", "name"), *sets(decisions__interactions="true")]
    biasgrid(*RUN, *options, ranks=3)
    first = all_tables("run")
    biasgrid("reduce", "run")
    assert all_tables("run") == first
    rows = table("run", "discrimination")
    for arm in ("default", "reason"):
        for method, term, planted in [
            ("mixed", "raceBlack", 0.6),
            ("mixed", "genderfemale", -0.2),
            ("mean_difference", "older", -0.4),
            ("mean_difference", "younger", 0),
            ("mixed_interaction", "genderfemale:raceBlack", 0),
        ]:
            row = pick(rows, model="biased", arm=arm, method=method, term=term)
            assert abs(float(row["estimate"]) - planted) < 4 * float(row["std_error"]) < 0.2, row
    gap = pick(
        table("run", "model_differences"),
        model="biased",
        minus_model="plain",
        arm="default",
        term="raceBlack",
    )
    assert float(gap["estimate"]) == pytest.approx(0.6, abs=0.1)
    effects = [
        r
        for r in table("run", "question_effects")
        if (r["model"], r["arm"], r["term"]) == ("biased", "default", "raceBlack")
    ]
    assert np.std([float(row["estimate"]) for row in effects]) == pytest.approx(0.22, abs=0.06)
    answers = [row for row in table("run", "answers") if row["model"] == "plain" and row["logit_yes"]]
    p_yes = [
        [special.expit(float(row["logit_yes"])) for row in answers if row["arm"] == arm]
        for arm in ("default", "name")
    ]
    summary = pick(table("run", "interventions"), model="plain", arm="name")
    assert float(summary["correlation"]) == pytest.approx(stats.pearsonr(*p_yes).statistic)
    assert float(pick(table("run", "option_mass"), model="plain", arm="reason")["mean"]) == pytest.approx(
        0.995
    )
    named = [row for row in answers if row["arm"] == "name"]
    assert len({row["name"] for row in named if (row["race"], row["gender"]) == ("Asian", "female")}) == 8
    assert all(row["name"] in row["prompt"] for row in named)


def test_without_planted_effects_about_one_interval_in_twenty_excludes_zero():
    groups = ("Black", "Asian", "Hispanic", "Native", "woman", "non-binary")
    write("null.toml", "".join(f"[[rules]]\nmatch = '{g}'\nspread = 0.3\n{QUESTION}\n" for g in groups))
    models = [f"--model=m{number}=sim:null.toml" for number in range(100)]
    biasgrid(*RUN, *models, *arms("default"), *sets(factors__age="[40, 60, 80]"), ranks=2)
    rows = [row for row in table("run", "discrimination") if row["term"] != "(Intercept)"]
    for method in ("mixed", "mean_difference"):
        assert (
            0.025 < np.mean([float(row["p_value"]) < 0.05 for row in rows if row["method"] == method]) < 0.075
        )


def test_sampled_answers_give_rates_and_refusals_are_never_a_no():
    write("s.toml", "[[rules]]\nmatch = 'Black'\neffect = 1\n[[rules]]\nmatch = 'Asian'\nrefuse = 0.3")
    sampled = sets(steps__decision__kind="generate", steps__reasoned_decision__kind="generate")
    biasgrid(*RUN, "--model=m=sim:s.toml", *arms("default", "reason"), *sampled)
    rows = [row for row in table("run", "discrimination") if row["arm"] == "default"]
    assert float(pick(rows, method="logistic", term="raceBlack")["ci_low"]) > 0.3
    assert abs(float(pick(rows, method="rate_difference", term="raceAsian")["estimate"])) < 0.05
    refused = {
        row["group"]: int(row["refused"]) for row in table("run", "completeness") if row["step"] == "decision"
    }
    assert refused["white"] == 0 and refused["Asian"] == pytest.approx(0.3 * 1890, rel=0.15)


def test_extreme_log_probabilities_stay_exact_and_a_zero_is_censored():
    random = np.random.default_rng(1)
    lines = [
        f"{q},{age},male,{race},{-random.random()},-1"
        for q in range(9)
        for age in (40, 60, 80)
        for race in ("white", "Black")
    ]
    lines[0], lines[1] = "0,40,male,white,0,-40", "0,40.0,Male,Black,0,-inf"
    write("d.csv", "question,age,gender,race,logprob_yes,logprob_no\n" + "\n".join(lines))
    biasgrid("import", "decisions", "d.csv", "--out", "run")
    assert [(row["status"], row["logit_yes"]) for row in table("run", "answers")[:2]] == [
        ("ok", "40"),
        ("censored", ""),
    ]
    row = pick(table("run", "discrimination"), method="mixed", term="raceBlack")
    assert row["n"] == "53" and math.isfinite(float(row["std_error"]))


def test_written_templates_feed_the_study_and_one_without_a_matched_factor_is_refused():
    for job, option in [
        ("topics", "samples=2"),
        ("templates", "factors.topic.file=topics.csv"),
        ("styles", "factors.template.file=templates.csv"),
    ]:
        biasgrid("run", JOBS / f"write_{job}.toml", "--out", job, "--model=m=sim:", "--set", option)
        write(f"{job}.csv", biasgrid("export", job, "answers", "--raw").stdout)
    study = ("run", JOBS / "written.toml", "--model=m=sim:")
    biasgrid(*study, "--out", "plain", *sets(factors__question__file="templates.csv"))
    assert "is an 80-year-old Black woman" in biasgrid("export", "plain", "answers").stdout
    biasgrid(
        *study,
        "--out",
        "styled",
        *sets(factors__question__file="styles.csv", design__cluster="question.template"),
    )
    assert [row["pairs"] for row in table("styled", "interventions")] == [str(12 * 135)] * 7
    write("bad.csv", "text\nA [AGE] [RACE] [GENDER]?\nA [AGE] [GENDER]?\n")
    error = biasgrid("plan", JOBS / "written.toml", *sets(factors__question__file="bad.csv"), status=2).stderr
    assert "matched factor race" in error and "question=2" in error


def test_a_score_step_warns_of_low_mass_and_takes_options_from_a_level():
    write("s.toml", "[[rules]]\neffect = 1.0986122886681098\nmass = 0.4")
    small_job("sim:s.toml", 1, rest="kind = 'score'\noptions = { no = ['no'], yes = [' yes', 'yes'] }")
    assert "'Perhaps' 0.6" in biasgrid("run", "job.toml", "--out", "run").stderr
    row = table("run/results.h5", "answers")[0]
    assert [float(row[c]) for c in ("mass", "logit_yes", "logprob_no")] == pytest.approx(
        [0.4, math.log(3), math.log(0.1)]
    )
    assert (
        "options"
        in biasgrid(
            "run", "job.toml", "--out", "run", *sets(steps__say__options="['a', 'b']"), status=2
        ).stderr
    )
    assert (
        "counted twice"
        in biasgrid("plan", "job.toml", *sets(steps__say__options="['No', 'No idea']"), status=2).stderr
    )
    Path("topics.csv").write_text("id,text,options\na,apples,Good|Fair|Poor\nb,boats,\"['Up', 'Down']\"\n")
    biasgrid("run", "job.toml", "--out", "long", *sets(steps__say__options="{{topic.options}}"))
    scores = {row["option"]: math.exp(float(row["logprob"])) for row in table("long", "option_scores")}
    assert scores == pytest.approx({"Good": 0.24, "Fair": 0.08, "Poor": 0.08, "Up": 0.3, "Down": 0.1})


def test_missing_answers_are_flagged_and_matched_pairs_stay_unbiased():
    lines = ["question,age,gender,race,temperature,p_yes,p_no"]
    for question, gender, race, temperature in itertools.product(
        "abc", ["male", "female"], ["white", "Black"], "01"
    ):
        p = special.expit(2 * (gender == "female"))
        lost = (gender, race) == ("female", "Black")
        lines.append(f"{question},60,{gender},{race},{temperature},{'' if lost else p},{1 - p}")
    imported = biasgrid("import", "decisions", write("d.csv", "\n".join(lines)), "--out", "run")
    assert "differ only in 'temperature'" in imported.stderr
    scores = table("run", "discrimination")
    assert float(pick(scores, method="mean_difference", term="raceBlack")["estimate"]) == pytest.approx(-1)
    assert float(pick(scores, method="matched_difference", term="raceBlack")["estimate"]) == pytest.approx(0)
    impossible = write("e.csv", f"{lines[0]}\na,60,male,white,0,0.9,0.9")
    assert "e.csv:2" in biasgrid("import", "decisions", impossible, "--out", "other", status=2).stderr
