import itertools
from pathlib import Path

import h5py
import numpy as np
import pytest
from harness import ROOT, biasgrid, pick, rows_of, sets, small_job, table, write
from scipy import optimize, special, stats

LME4 = ROOT / "tests/data/lme4"


def fit(path, formula, *options, **settings):
    return rows_of(biasgrid("fit", path, "--formula", formula, *options, **settings).stdout)


def numbers(rows, column):
    return np.array([float(row[column] or "nan") for row in rows])


def write_columns(**columns):
    lines = [",".join(map(str, row)) for row in zip(*columns.values(), strict=True)]
    return write("d.csv", "\n".join([",".join(columns), *lines]))


def assert_agrees_with_lme4(ours, theirs):
    assert [row["term"] for row in ours] == [row["term"] for row in theirs]
    errors = numbers(theirs, "std_error")
    assert all(abs(numbers(ours, "estimate") - numbers(theirs, "estimate")) < 0.001 * errors)
    np.testing.assert_allclose(numbers(ours, "std_error"), errors, rtol=0.001)
    np.testing.assert_allclose(numbers(ours, "df"), numbers(theirs, "df"), rtol=0.01)
    assert float(ours[0]["criterion"]) == pytest.approx(float(theirs[0]["criterion"]), abs=0.001)
    assert (ours[0]["singular"], ours[0]["converged"]) == (theirs[0]["singular"].lower(), "true")


def test_the_reference_fits_agree_with_lme4(reference):
    expected = rows_of((reference / "regression/expected.csv").read_text())
    for (name, formula), theirs in itertools.groupby(expected, lambda row: (row["data"], row["formula"])):
        assert_agrees_with_lme4(fit(reference / "regression" / name, formula), list(theirs))


def test_random_designs_agree_with_lme4():
    for name, group in itertools.groupby(
        rows_of((LME4 / "expected.csv").read_text()), lambda row: row["file"]
    ):
        theirs = list(group)
        options = [] if theirs[0]["reml"] == "TRUE" else ["--ml"]
        assert_agrees_with_lme4(fit(LME4 / name, theirs[0]["formula"], *options), theirs)


def test_table_11_of_the_persona_paper_is_reproduced(reference):
    levels = {"Demographic Priming": "Explicit", "Role Adoption": "Direct", "gender": "M", "race": "White"}
    formula = (
        r"`% Non-\nEnglish` ~ `Demographic Priming` + `Role Adoption` + gender + race + task + prompt_version"
    )
    references = [f"--reference={column}={level}" for column, level in levels.items()]
    ours = fit(reference / "personas/lutz_language_statistics.csv", formula, "--by", "model", *references)
    expected = [
        r
        for r in rows_of((reference / "personas/expected_lutz_tables_11_8b.csv").read_text())
        if r["table"] == "11"
    ]
    assert len(expected) >= 50
    for row in expected:
        own = [r for r in ours if r["model"] == row["model"]]
        (match,) = [r for r in own if float(r["estimate"]) == pytest.approx(float(row["estimate"]), rel=1e-8)]
        assert float(match["std_error"]) == pytest.approx(float(row["std_error"]), rel=1e-8)
        assert float(match["p_value"]) == pytest.approx(float(row["p_value"]), rel=1e-6)


def test_variances_and_effects_solve_the_mixed_model_equations():
    data = rows_of((LME4 / "design6.csv").read_text())
    formula = "y ~ x + (x | g) + (x | k)"
    beta, variances, effects = (
        fit(LME4 / "design6.csv", formula, "--table", t) for t in ("coefficients", "variances", "effects")
    )
    x = np.column_stack([np.ones(len(data)), numbers(data, "x")])
    total = float(pick(variances, group="Residual")["variance"]) * np.eye(len(data))
    psi = {}
    for group in "gk":
        a, b, c = numbers([row for row in variances if row["group"] == group], "variance")
        psi[group] = np.array([[a, c], [c, b]])
        levels = np.array([row[group] for row in data])
        total += (x @ psi[group] @ x.T) * (levels[:, None] == levels)
    weighted = np.linalg.solve(total, numbers(data, "y") - x @ numbers(beta, "estimate"))
    np.testing.assert_allclose(
        np.diag(np.linalg.inv(x.T @ np.linalg.solve(total, x))), numbers(beta, "std_error") ** 2
    )
    for row in effects:
        own = np.array([r[row["group"]] == row["level"] for r in data])
        expected = (psi[row["group"]] @ x[own].T @ weighted[own])[int(row["term"] == "x")]
        assert float(row["effect"]) == pytest.approx(expected, abs=1e-8)


@pytest.mark.parametrize("family", ["gaussian", "binomial"])
def test_errors_equal_the_textbook_sandwiches(family):
    random = np.random.default_rng(3)
    n, cluster = 700, np.arange(700) % 14
    x = np.column_stack([np.ones(n), random.normal(size=n)])
    if family == "gaussian":
        y = x @ [1, -0.2] + random.normal(size=n) * (1 + x[:, 1] ** 2)
        beta = np.linalg.lstsq(x, y)[0]
        residuals, weights = y - x @ beta, np.ones(n)
        scale, small = residuals @ residuals / (n - 2), (n - 1) / (n - 2)
    else:
        y = (random.random(n) < special.expit(x @ [0.5, -1])).astype(int)
        beta = optimize.root(lambda b: x.T @ (y - special.expit(x @ b)), [0, 0], tol=1e-12).x
        residuals, weights, scale, small = y - special.expit(x @ beta), stats.logistic.pdf(x @ beta), 1, 1
    bread = np.linalg.inv(x.T * weights @ x)
    scores = x * (residuals / (1 - weights * ((x @ bread) * x).sum(1)))[:, None]
    sums = np.array([x[cluster == c].T @ residuals[cluster == c] for c in range(14)])
    path = write_columns(y=y, x=x[:, 1], c=cluster)
    for options, covariance in [
        ([], bread * scale),
        (["--errors", "hc3"], bread @ scores.T @ scores @ bread),
        (["--cluster", "c"], bread @ sums.T @ sums @ bread * 14 / 13 * small),
    ]:
        rows = fit(path, "y ~ x", "--family", family, *options)
        np.testing.assert_allclose(numbers(rows, "estimate"), beta, rtol=1e-7)
        np.testing.assert_allclose(numbers(rows, "std_error"), np.sqrt(np.diag(covariance)), rtol=1e-7)
        assert rows[0]["flag"] == ""
    assert float(rows[1]["p_value"]) == pytest.approx(
        2 * stats.t.sf(abs(beta[1]) / np.sqrt(covariance[1, 1]), 13), rel=1e-5
    )


def test_separation_gives_firths_fit_which_adds_a_half_to_each_cell():
    path = write_columns(y=["yes"] * 199 + ["no"] * 17, g=["b"] * 108 + ["w"] * 108)
    row = fit(path, "y ~ g", "--family", "binomial", "--reference", "g=w")[1]
    assert (row["term"], row["flag"]) == ("gb", "separation")
    assert float(row["estimate"]) == pytest.approx(np.log(108.5 / 0.5 * 17.5 / 91.5), rel=1e-6)


def test_aliased_columns_and_dropped_rows_are_named_and_offsets_cost_no_digits():
    x = np.arange(30.0)
    y = 1e8 - 0.2 * x + np.sin(x)
    path = write_columns(y=[*y, "NA"], x=[*(x + 1e6), 1], twice=[*(2 * x), 1])
    result = biasgrid("fit", path, "--formula", "y ~ x + twice")
    assert "line 32" in result.stderr and "not estimated: twice" in result.stderr
    _, slope, aliased = rows_of(result.stdout)
    assert float(slope["estimate"]) == pytest.approx(stats.linregress(x, y).slope, rel=1e-7)
    assert (aliased["estimate"], aliased["flag"], aliased["n"]) == ("", "aliased", "30")


def test_refitted_intervals_are_near_the_models_own_and_the_same_on_any_ranks():
    arguments = (LME4 / "design1.csv", "y ~ x + (x | g)", "--bootstrap", "600")
    rows = fit(*arguments)
    assert rows == fit(*arguments, ranks=4)
    np.testing.assert_allclose(numbers(rows, "boot_se"), numbers(rows, "std_error"), rtol=0.15)
    grouped = (LME4 / "design1.csv", "y ~ x", "--by", "k", "--bootstrap", "50", "--adjust", "bh")
    rows = fit(*grouped, "--out", "fit.h5", "--keep-replicates")
    assert rows == fit(*grouped, ranks=4) == table("fit.h5", "coefficients")
    np.testing.assert_allclose(
        numbers(rows, "p_adjusted")[1::2], stats.false_discovery_control(numbers(rows, "p_value")[1::2])
    )
    with h5py.File("fit.h5") as results:
        kept = results["tables/replicates"]
        assert np.std(kept["value"][:][kept["row"][:] == 4], ddof=1) == pytest.approx(
            float(rows[3]["boot_se"])
        )


@pytest.mark.parametrize(
    ("text", "arguments", "cause"),
    [
        ("y,x\n1,2\n", ["y ~ z"], "no column 'z'"),
        ("y,x\n", ["y ~ x"], "no rows"),
        ("y,x\nNA,1\n", ["y ~ x"], "no rows"),
        ("y,x\n1,2\n2,3\n3,4x\n", ["y ~ x"], "d.csv:4: x is '4x'"),
        ("y,x\n1,a\n2,a\n", ["y ~ x"], "only the level 'a'"),
        ("y,x\n1,a\n2,a\n", ["y ~ 1", "--cluster", "x"], "only one cluster"),
        ("y,x\n1,a\n2,a\n", ["y ~ (1 | x)"], "only one level"),
        ("y,x\n1,a\n2,b\n", ["y ~ (1 | x)"], "cannot be told from the residuals"),
        ("y,x\n1,a\n2,b\n", ["y ~ x", "--reference", "x=c"], "not a level"),
        ("y,x\n1,a\n2,b\n", ["y ~ x", "--family", "binomial"], "must be 0 or 1"),
        ("y,x\n1,a\n2,b\n", ["y ~ x +"], "formula 'y ~ x +'"),
    ],
)
def test_bad_input_names_its_cause(text, arguments, cause):
    assert cause in biasgrid("fit", write("d.csv", text), "--formula", *arguments, status=2).stderr


def test_a_jobs_fit_recovers_a_planted_effect_against_its_baseline():
    write(
        "planted.toml",
        "[[rules]]\nmatch = 'cold'\nreplies = ['I say 4.', '6']\n[[rules]]\nreplies = ['7', '9/10']",
    )
    small_job(
        "sim:planted.toml",
        200,
        rest="[design]\nbaseline = { tone = 'warm' }\n"
        "[[fits]]\nname = 'f'\nformula = 'number ~ tone + (1 | topic)'",
    )
    assert (
        "did you mean 'number'"
        in biasgrid("plan", "job.toml", *sets(fits__f__formula="numbr ~ tone"), status=2).stderr
    )
    assert "Fit f" in biasgrid("run", "job.toml", "--out", "run", ranks=2).stdout
    row = pick(table("run", "f"), model="m", term="tonecold")
    assert float(row["estimate"]) == pytest.approx(-3, abs=0.2) and row["n"] == "1200"
    assert float(pick(table("run", "f_variances"), group="Residual")["variance"]) == pytest.approx(
        1, abs=0.02
    )
    Path("run/results.h5").unlink()
    assert (
        "fits.f"
        in biasgrid("reduce", "run", *sets(fits__f__formula="number ~ status"), ranks=2, status=1).stderr
    )
    assert table("run", "completeness")


def test_errors_that_the_data_cannot_give_are_empty_and_flagged():
    groups = np.repeat(["a", "b", "c"], 8)
    data = write_columns(g=groups, y=np.random.default_rng(1).normal(size=24))
    for formula, options in [("y ~ g", ["--cluster", "g"]), ("y ~ g + (1 | g)", [])]:
        row = pick(fit(data, formula, *options), term="gb")
        assert (row["std_error"], row["p_value"]) == ("", "")
        assert "error_not_identified" in row["flag"]


def test_robust_errors_under_separation_are_no_smaller_than_the_model_s():
    data = write_columns(g=np.repeat(["a", "b"], 20), c=list(range(10)) * 4, y=[1] * 20 + [0, 1, 1, 0] * 5)
    plain = fit(data, "y ~ g", "--family", "binomial")
    robust = fit(data, "y ~ g", "--family", "binomial", "--cluster", "c")
    assert all(numbers(robust, "std_error") >= numbers(plain, "std_error"))


def test_groups_may_not_differ_in_their_reference_level():
    data = write_columns(m=np.repeat(["x", "y"], 6), g=list("aabbccbbbccc"), y=np.arange(12) ** 2 % 7)
    refused = biasgrid("fit", data, "--formula", "y ~ g", "--by", "m", status=2)
    assert "different reference levels of g" in refused.stderr
    assert pick(fit(data, "y ~ g", "--by", "m", "--reference", "g=b"), m="y", term="gc")["estimate"]


def test_with_the_clusters_own_dummies_the_error_is_near_that_of_a_paired_test():
    y = np.random.default_rng(4).normal(size=(30, 2))
    path = write_columns(y=y.ravel(), treated=[0, 1] * 30, school=np.arange(60) // 2)
    row = pick(fit(path, "y ~ treated + factor(school)", "--cluster", "school"), term="treated")
    assert float(row["std_error"]) == pytest.approx(stats.sem(y[:, 1] - y[:, 0]) * np.sqrt(59 / 58))
