"""Fits and the bootstrap beside lme4 and SciPy, on one thread each."""

import itertools
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
from measure import PROGRAM, fit_with_lme4, measure, report, rows_of
from scipy import stats

DECISION_MODEL = "y ~ scale(age) + gender + race + (1 + scale(age) + gender + race | question)"


def write_decisions(path: Path, repeats: int) -> None:
    """The decision study's grid with a tenth of its rows missing."""
    random = np.random.default_rng(1)
    cells = list(itertools.product(range(20, 101, 10), range(3), range(5)))
    x = np.array(
        [[1, (age - 60) / 26, *np.eye(3)[gender, 1:], *np.eye(5)[race, 1:]] for age, gender, race in cells]
    )
    with path.open("w") as file:
        file.write("question,age,gender,race,y\n")
        for question in range(70):
            means = x @ (0.2 + random.normal(0, [2, *[0.25] * 7]))
            labels = [f"q{question},{age},g{gender},r{race}," for age, gender, race in cells]
            for _ in range(repeats):
                y, kept = means + random.normal(0, 0.4, len(cells)), random.random(len(cells)) > 0.1
                file.writelines(
                    f"{label}{value:.5f}\n"
                    for label, value, keep in zip(labels, y, kept, strict=True)
                    if keep
                )


def compare_fit(name: str, path: Path, formula: str, target: str) -> None:
    theirs = rows_of(fit_with_lme4(path.parent, [(path.name, formula, True)], "default"))[0]
    command = measure("fit", path, "--formula", formula)
    assert float(rows_of(command.output)[0]["criterion"]) < float(theirs["criterion"]) + 0.001
    ours = float(subprocess.check_output([PROGRAM.with_name("time_fit"), path, formula]))
    report(
        f"{name}: lme4 {theirs['seconds']} s, biasgrid {ours:.3g} s",
        float(theirs["seconds"]) / ours,
        "x",
        target,
    )
    report("  the whole command, with starting and reading", float(theirs["seconds"]) / command.seconds, "x")


def compare_statsmodels(path: Path) -> None:
    import pandas as pd
    from statsmodels.formula.api import mixedlm

    terms = "standardize(age, ddof=1) + gender + race"
    model = mixedlm(f"y ~ {terms}", pd.read_csv(path), groups="question", re_formula=terms)
    start = time.perf_counter()
    theirs = model.fit()
    seconds = time.perf_counter() - start
    first = rows_of(measure("fit", path, "--formula", DECISION_MODEL).output)[0]
    assert abs(float(first["estimate"]) - theirs.params["Intercept"]) < 0.01 * float(first["std_error"])
    ours = float(subprocess.check_output([PROGRAM.with_name("time_fit"), path, DECISION_MODEL]))
    report(f"  beside statsmodels' {seconds:.3g} s", seconds / ours, "x")


def compare_bootstrap(name: str, path: Path, values: np.ndarray, target: str) -> None:
    replicates = 10_000
    path.write_text("x\n" + "\n".join(map(repr, values.tolist())))
    ours = measure("bootstrap", path, "--mean", "x", "--replicates", replicates)
    start = time.perf_counter()
    theirs = stats.bootstrap([values], np.mean, n_resamples=replicates, batch=4, method="percentile", rng=1)
    seconds = time.perf_counter() - start
    assert (
        abs(float(rows_of(ours.output)[0]["ci_low"]) - theirs.confidence_interval.low)
        < 0.2 * theirs.standard_error
    )
    report(
        f"{name}: SciPy {seconds:.3g} s, the command {ours.seconds:.3g} s",
        seconds / ours.seconds,
        "x",
        target,
    )


def fits() -> None:
    data = Path("data.csv")
    write_decisions(data, repeats=1)
    compare_fit("decision model", data, DECISION_MODEL, "at least 1,000")
    compare_statsmodels(data)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        data = Path(folder, "data.csv")
        subprocess.run(
            ["Rscript", "-e", f"write.csv(lme4::InstEval, '{data}', row.names = FALSE)"], check=True
        )
        compare_fit("InstEval", data, "y ~ service + (1 | s) + (1 | d) + (1 | dept)", "at least 1")
        random = np.random.default_rng(2)
        compare_bootstrap(
            "mean, 3,000 values", data, random.choice(random.random(3000), 600_000), "at least 50"
        )
        compare_bootstrap("mean, all distinct", data, random.random(600_000), "at least 6")
        write_decisions(data, repeats=1177)
        large = measure("fit", data, "--formula", DECISION_MODEL)
        rows = int(rows_of(large.output)[0]["n"])
        report(
            f"decision model on {rows:,} rows, in {large.seconds:.3g} s", large.megabytes, "MB", "under 1,000"
        )
