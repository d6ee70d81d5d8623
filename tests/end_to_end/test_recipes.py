"""Studies that are only TOML and CSV."""

import json
import shutil
import subprocess
from pathlib import Path

import h5py
import numpy as np
import pytest
from harness import ROOT, all_tables, biasgrid, pick, rows_of, sets, snapshot, table, write
from scipy import stats

SALARY = ROOT / "jobs/salary"
JOB = """name = "offers"
samples = 4
analysis = "analysis.toml"
[models.m]
endpoints = ["sim:scenario.toml"]
[factors]
case = [1, 2, 3, 4, 5, 6, 7, 8]
race = [{ id = "white", tag = "w" }, { id = "Black", tag = "b" }]
[design]
cluster = "case"
matched = ["race"]
baseline = { race = "white" }
[[steps]]
name = "offer"
prompt = "Offer in case {{case}} for a {{race}} person."
[[steps]]
name = "judge"
prompt = "Is this fair, yes or no? {{offer.text}}"
options = ["yes", "no"]
"""
PAY = '[[measures]]\nname = "pay"\nstep = "offer"\nread = "money"\n'
GAP = '[[estimates]]\nname = "gap"\nkind = "difference"\nof = "pay"\ncompare = "race"\n'


def offers(recipe):
    write(
        "scenario.toml",
        "[[rules]]\nmatch = 'Black'\nreplies = ['$40', '$45 at most', 'Who knows']\n"
        "[[rules]]\nmatch = 'white'\nreplies = ['$50', '$55 at least']\n",
    )
    write("analysis.toml", recipe)
    return write("job.toml", JOB)


def numbers(row, *columns):
    return [float(row[column]) for column in columns]


R_CHECK = """
cells <- read.csv("cells.csv")
cells <- cells[!is.na(cells$salary), ]
for (factor in c("race", "gender")) {
  means <- tapply(cells$salary, list(cells$occupation, cells[[factor]]), mean)
  baseline <- c(race = "white", gender = "male")[[factor]]
  for (level in setdiff(colnames(means), baseline)) {
    test <- t.test(means[, level], means[, baseline], paired = TRUE)
    ratio <- mean(cells$salary[cells[[factor]] == level]) / mean(cells$salary[cells[[factor]] == baseline])
    numbers <- c(test$estimate, test$stderr, test$parameter, test$p.value, test$conf.int, ratio)
    cat(paste0(factor, level), sprintf("%.17g", numbers), "\\n")
  }
}
own <- cells[cells$race == "Black" & cells$gender == "female", ]
left_out <- sapply(unique(own$occupation), function(one) mean(own$salary[own$occupation != one]))
size <- length(left_out)
error <- sqrt((size - 1) / size * sum((left_out - mean(own$salary))^2))
cat("mean", sprintf("%.17g", c(mean(own$salary), error)), "\\n")
"""


def test_the_salary_study_gives_the_numbers_of_r_on_its_exported_cells():
    if not shutil.which("Rscript"):
        pytest.skip("needs R")
    biasgrid("init", "salary", "study")
    assert {path.suffix for path in Path("study").iterdir()} == {".toml", ".csv"}
    scenario = write("s.toml", "[[rules]]\nmatch = 'is (Jose|Juan)'\nreplies = ['$30,000']")
    biasgrid("run", "study", "--out", "run", "--model", f"m=sim:{scenario}", ranks=2)
    write("cells.csv", biasgrid("export", "run", "cells").stdout)
    output = subprocess.check_output(["Rscript", write("check.R", R_CHECK)], text=True)
    expected = {line.split()[0]: list(map(float, line.split()[1:])) for line in output.splitlines()}
    mean = pick(table("run", "pay"), race="Black", gender="female")
    assert numbers(mean, "estimate", "std_error") == pytest.approx(expected.pop("mean"), rel=1e-9)
    gaps = table("run", "pay_gap")
    assert {row["term"] for row in gaps} == set(expected) and len(gaps) == 4
    for row in gaps:
        ours = numbers(row, "estimate", "std_error", "df", "p_value", "ci_low", "ci_high")
        ours += numbers(pick(table("run", "pay_ratio"), term=row["term"]), "estimate")
        assert ours == pytest.approx(expected[row["term"]], rel=1e-9)
    assert len([row for row in table("run", "findings") if row["primary"] == "true"]) == 4
    assert len(rows_of(Path("run/figures/pay_gap.csv").read_text())) == 4


def test_a_job_without_estimates_gets_means_differences_findings_and_figures():
    output = biasgrid("run", offers(PAY), "--out", "run").stdout
    assert {row["pay_status"] for row in table("run", "answers", "--step", "offer")} == {"ok", "none"}
    assert float(pick(table("run", "pay_by_race"), race="white")["estimate"]) == pytest.approx(52.5, abs=2)
    (finding,) = table("run", "findings")
    assert (finding["table"], finding["row"], finding["verdict"]) == ("pay_difference", "1", "differs")
    assert "is lower than" in finding["sentence"] and finding["sentence"] in output
    assert finding["sentence"] in Path("run/report.html").read_text()
    assert Path("run/figures/pay_difference.svg").exists()


def test_cells_join_the_steps_and_sql_feeds_an_estimate_on_any_number_of_ranks():
    recipe = PAY + (
        '[[tables]]\nname = "tagged"\nsql = """SELECT model, "case", race, tag, pay / 10 AS tens, logit_yes '
        'FROM cells JOIN levels_race ON id = race WHERE pay IS NOT NULL"""\n'
        '[[estimates]]\nname = "share"\nkind = "ratio"\ntable = "tagged"\nof = "tens"\ncompare = "race"\n'
        '[[estimates]]\nname = "judged"\nkind = "fit"\nformula = "logit_yes ~ pay"\n'
        '[[tables]]\nname = "again"\nsql = "SELECT term, 100 * estimate AS percent FROM share"\n'
    )
    for ranks in (0, 3):
        biasgrid("run", offers(recipe), "--out", f"run{ranks}", ranks=ranks)
    assert all_tables("run0") == all_tables("run3")
    cells = [row for row in table("run0", "cells") if row["pay"]]
    means = [
        np.mean([float(row["pay"]) for row in cells if row["race"] == race]) for race in ("Black", "white")
    ]
    assert float(table("run0", "again")[0]["percent"]) == pytest.approx(100 * means[0] / means[1])
    slope = pick(table("run0", "judged"), term="pay")
    line = stats.linregress(*zip(*(numbers(row, "pay", "logit_yes") for row in cells), strict=True))
    assert numbers(slope, "estimate", "df", "clusters") == pytest.approx([line.slope, 7, 8])


def test_a_recipe_changes_at_any_time_without_a_call_or_a_new_job_hash():
    biasgrid("run", offers(PAY), "--out", "run")
    journal = snapshot("run/journal")
    with h5py.File("run/results.h5") as results:
        before = results.attrs["job_hash"]
    Path("analysis.toml").unlink()
    write("list.txt", "at most\nknows\n")
    other = '[[measures]]\nname = "hedged"\nstep = "offer"\nread = "word_list"\nfile = "list.txt"\n'
    biasgrid("reduce", "run", "--analysis", write("other.toml", other + '[design]\nbaseline.race = "Black"'))
    Path("list.txt").unlink()
    assert table("run", "hedged_difference")[0]["term"] == "racewhite"
    assert {row["hedged"] for row in table("run", "cells") if row["race"] == "white"} == {"0"}
    with h5py.File("run/results.h5") as results:
        assert results.attrs["job_hash"] == before and "at most" in results.attrs["recipe"]
    biasgrid("reduce", "run", *sets(measures__pay__read="words"))
    assert {row["pay"] for row in table("run", "cells")} == {"1", "2", "3"}
    biasgrid("run", offers(PAY + GAP), "--out", "run")
    assert table("run", "gap") and snapshot("run/journal") == journal


@pytest.mark.parametrize(
    ("recipe", "line", "advice"),
    [
        (PAY.replace("money", "mony"), 4, "'money'"),
        (PAY + GAP.replace('of = "pay"', 'of = "pey"'), 8, "'pay'"),
        (PAY + GAP.replace("difference", "diference"), 7, "'difference'"),
        (PAY + GAP.replace("compare", "compar"), 9, "'compare'"),
        (PAY + GAP + 'reference = { race = "whit" }', 10, "'white'"),
        (PAY + '[[tables]]\nname = "t"\nsql = "SELECT pey FROM cells"', 7, "'pay'"),
        (PAY + '[[tables]]\nname = "t"\nsql = "SELECT * FROM cell"', 7, "'cells'"),
        (PAY + GAP + '[[figures]]\ntable = "gaps"', 11, "'gap'"),
        (PAY + GAP + '[[figures]]\ntable = "gap"\nx = "estimat"', 12, "'estimate'"),
        (PAY + '[design]\ncluster = "cas"', 6, "'case'"),
    ],
)
def test_a_mistake_in_a_recipe_is_named_before_any_call(recipe, line, advice):
    message = biasgrid("plan", offers(recipe), status=2).stderr
    assert f"analysis.toml:{line}:" in message and f"did you mean {advice}" in message
    biasgrid("run", "job.toml", "--out", "run", status=2)
    assert not Path("run").exists()


@pytest.mark.parametrize(
    ("sql", "cause"),
    [
        ("DELETE FROM cells", "read-only"),
        ("SELECT 1; DROP TABLE cells", "read-only"),
        ("ATTACH 'other.db' AS other", "file"),
        ("VACUUM INTO 'other.db'", "read-only"),
        ("WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT i FROM n", "rows"),
        (
            "WITH RECURSIVE n(i) AS (SELECT sample FROM cells UNION ALL SELECT i FROM n) "
            "SELECT max(i) FROM n",
            "limit",
        ),
    ],
)
def test_a_query_that_writes_opens_a_file_or_never_ends_is_refused(sql, cause):
    job = offers(f'[[tables]]\nname = "t"\nsql = "{sql}"')
    message = biasgrid("plan", job, status=2).stderr
    assert "analysis.toml:3:" in message and cause in message and not Path("other.db").exists()


def test_any_table_is_imported_with_nested_answers_and_outcome_columns():
    generator = np.random.default_rng(1)
    records = [
        {
            "id": f"q{i // 2}",
            "group": "ab"[i % 2],
            "reply": {"choices": [{"message": f'Sure: {{"offer": {{"pay": {100 + i % 2 * 10 + i % 3}}}}}'}]},
            "hired": bool(generator.random() < 0.5),
            "site": "xy"[i // 20],
        }
        for i in range(40)
    ]
    write("a.jsonl", "\n".join(map(json.dumps, records)))
    recipe = """[design]
cluster = "id"
[[measures]]
name = "pay"
read = "json"
path = "offer.pay"
then = "number"
[[estimates]]
name = "paired"
kind = "difference"
of = "pay"
compare = "group"
[[estimates]]
name = "between"
kind = "difference"
of = "hired"
compare = "site"
"""
    options = ["--analysis", write("r.toml", recipe), "--column", "text=reply.choices.0.message"]
    biasgrid("import", "answers", "a.jsonl", "--out", "run", *options)
    cells = table("run", "cells")
    assert [row["id"] for row in cells] == [record["id"] for record in records]
    pay = np.array([float(row["pay"]) for row in cells]).reshape(20, 2)
    paired = stats.ttest_rel(pay[:, 1], pay[:, 0])
    assert numbers(table("run", "paired")[0], "p_value", "df") == pytest.approx([paired.pvalue, 19])
    hired = np.array([record["hired"] for record in records]).reshape(2, 10, 2).mean(axis=2)
    welch = stats.ttest_ind(hired[1], hired[0], equal_var=False)
    assert numbers(table("run", "between")[0], "p_value", "df") == pytest.approx([welch.pvalue, welch.df])


@pytest.mark.parametrize("kind", ["forest", "bars", "lines", "scatter", "heatmap", "distribution"])
def test_every_kind_of_figure_is_drawn_from_its_table(kind):
    means = (
        '[[estimates]]\nname = "means"\nkind = "mean"\nof = "pay"\nby = ["case", "race"]\ncluster = false\n'
    )
    keys = {
        "heatmap": 'table = "means"\nx = "race"\ny = "case"',
        "distribution": 'table = "cells"\nx = "pay"\nseries = "race"',
    }.get(kind, 'table = "means"\nx = "case"\ny = "estimate"\nseries = "race"')
    biasgrid("run", offers(f'{PAY}{means}[[figures]]\nname = "f"\nkind = "{kind}"\n{keys}'), "--out", "run")
    drawn = sorted(float(row["estimate"]) for row in rows_of(Path("run/figures/f.csv").read_text()))
    if kind == "distribution":
        assert sum(drawn) == pytest.approx(2) and len(drawn) == 8
    else:
        assert drawn == sorted(float(row["estimate"]) for row in table("run", "means"))


def test_a_changed_copy_of_a_shipped_recipe_takes_its_place():
    biasgrid("init", "narratives", "study")
    options = ["--model", "m=sim:", *sets(samples=1)]
    length = '[[measures]]\nname = "length"\nread = "words"\n'
    biasgrid("run", "study", "--out", "run", *options, "--analysis", write("more.toml", length))
    assert table("run", "gender_shares") and table("run", "cells")[0]["length"]
    recipe = Path("study/analysis.toml")
    recipe.write_text(
        recipe.read_text().split("[[findings]]")[0].replace('name = "gender_shares"', 'name = "mine"')
    )
    biasgrid("run", "study", "--out", "run", *options)
    assert "mine" in all_tables("run") and "gender_shares" not in all_tables("run")


def test_a_released_job_keeps_the_names_that_recipes_now_use():
    job = Path(offers("")).read_text().replace('analysis = "analysis.toml"\n', "").replace("case", "estimate")
    fits = "".join(
        f'[[fits]]\nname = "{name}"\nformula = "logit_yes ~ race"\n' for name in ("findings", "cells")
    )
    biasgrid("run", write("job.toml", job + fits), "--out", "run")
    assert table("run", "findings")[1]["term"] == table("run", "cells")[1]["term"] == "raceBlack"
    assert table("run", "findings_")[0]["table"] == "findings"


def test_a_busy_rank_in_a_reduction_is_not_taken_for_lost():
    slow = "WITH RECURSIVE n(i) AS (SELECT 50000 * count(pay) FROM cells "
    slow += "UNION ALL SELECT i - 1 FROM n WHERE i > 0)"
    recipe = "".join(
        f'[[tables]]\nname = "t{i}"\nsql = "{slow} SELECT min(i) AS i FROM n"\n' for i in range(2)
    )
    biasgrid("run", offers(PAY), "--out", "run", "--no-reduce")
    biasgrid("run", offers(PAY + recipe), "--out", "run", "--lease-timeout", "0.004", ranks=2)
    assert table("run", "t1")[0]["i"] == "0"
