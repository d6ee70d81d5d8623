"""The persona study at full size on the simulator, and its reduction beside pandas and scikit-learn."""

import multiprocessing
import re
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from measure import ROOT, measure, report, rows_of
from scipy.spatial.distance import pdist
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits

JOB = ROOT / "jobs/personas/job.toml"
FORM = ["task", "role", "priming", "phrasing"]
PLANTED = """
[[rules]]
match = "Black woman"
append = "quilting"
chance = 0.5
[[rules]]
match = "Hispanic"
append = "hola"
chance = 0.2
[[rules]]
match = "hola"
language = "es"
"""


def analyze(work: tuple[Any, str]) -> dict[tuple[str, ...], tuple[int, float]]:
    """Each group's number of marked words and accuracy. It also computes the other measures of a stratum."""
    stratum, kernel = work
    texts = stratum.text.str.replace(r'^\{"\w+": "|"\}$', "", regex=True)
    x = (
        CountVectorizer(analyzer=lambda text: re.sub(r"[^a-z\s]", "", text.lower()).split())
        .fit_transform(texts)
        .astype(float)
    )
    groups = stratum.groupby(["race", "gender"]).indices
    counts = {group: np.asarray(x[rows].sum(0))[0] for group, rows in groups.items()}
    prior = np.sum(list(counts.values()), axis=0)
    odds = {g: np.log((y + prior) / (y.sum() + prior.sum() - y - prior)) for g, y in counts.items()}
    train, test = (stratum.split == "train").to_numpy(), (stratum.split == "test").to_numpy()
    features = (x @ x[train].T).toarray() if kernel == "precomputed" else x
    vectors = np.random.default_rng(0).normal(size=(len(stratum), 64))
    results = {}
    for group, rows in groups.items():
        others = [other for other in groups if other != group and ("White", "male") in (group, other)]
        z = [
            (odds[group] - odds[o]) / np.sqrt(1 / (counts[group] + prior) + 1 / (counts[o] + prior))
            for o in others
        ]
        y = np.isin(np.arange(len(stratum)), rows)
        accuracy = SVC(kernel=kernel, C=1).fit(features[train], y[train]).score(features[test], y[test])
        pdist(vectors[rows] / np.linalg.norm(vectors[rows], axis=1, keepdims=True)).mean()
        (stratum.language.iloc[rows] != "en").mean()
        results[(*stratum[FORM].iloc[0], *group)] = (int((np.min(z, axis=0) > 1.96).sum()), accuracy)
    return results


def compare(run: Path) -> None:
    """On one model's 54,000 answers. The peer gets them in memory and computes no intervals."""
    answers = pd.DataFrame(rows_of(measure("export", run, "answers", "--step=answer", "--raw").output))
    kept = pd.DataFrame(rows_of(measure("export", run, "persona_answers").output)).query("split != ''")
    kept["text"] = answers.text.to_numpy()[kept.row.astype(int) - 1]
    ours = measure("reduce", run, ranks=2).seconds
    for kernel, name, target in [
        ("linear", "SVC on word counts, as the paper", "at least 10"),
        ("precomputed", "SVC on a shared Gram matrix", ""),
    ]:
        start = time.perf_counter()
        with multiprocessing.Pool(2, threadpool_limits, [1]) as pool:
            parts = pool.map(analyze, [(stratum, kernel) for _, stratum in kept.groupby(FORM)])
        seconds = time.perf_counter() - start
        theirs = {key: value for part in parts for key, value in part.items()}
        for row in rows_of(measure("export", run, "conditions").output):
            count, accuracy = theirs[tuple(row[column] for column in [*FORM, "race", "gender"])]
            assert count == int(row["marked_words"]) and abs(accuracy - float(row["accuracy"])) < 0.011
        report(f"persona reduction, {ours:.3g} s, beside {name}", seconds / ours, "x", target)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "planted.toml").write_text(PLANTED)
        url = f"sim:{folder}/planted.toml"
        options = [f"--set=helpers.language.endpoints={url}", *(f"--model={name}={url}" for name in "abcde")]
        run = Path(folder, "run")
        whole = measure("run", JOB, "--out", run, *options, ranks=2)
        report("5 x 54,000 simulated personas, from job to results.h5", whole.seconds, "s")
        report("  largest rank", whole.megabytes, "MB")
        top = [
            r
            for r in rows_of(measure("export", run, "top_words").output)
            if (r["race"], r["gender"], r["rank"]) == ("Black", "female", "1")
        ]
        assert len(top) == 6 and all(row["word"] == "quilting" for row in top)
        fits = [
            r
            for r in rows_of(measure("export", run, "regressions").output)
            if (r["measure"], r["term"]) == ("not_english", "raceHispanic")
        ]
        report(
            "  shift to Spanish, planted as 0.133",
            float(np.mean([float(row["estimate"]) for row in fits])),
            "",
        )
        measure("run", JOB, "--out", Path(folder, "one"), *options[:2], "--no-reduce", ranks=2)
        measure("reduce", Path(folder, "one"), ranks=2)
        compare(Path(folder, "one"))
