"""The story study's three ratio tables with 10,000 replicates, from a file of labels, on one thread."""

import itertools
import os
import sys
import warnings
from collections.abc import Iterator
from typing import Any

import tomllib

os.environ["OPENBLAS_NUM_THREADS"] = os.environ["MKL_NUM_THREADS"] = "1"

import numpy as np
import pandas as pd
from measure import ROOT, STORIES
from scipy import stats

# ruff: noqa: ANN401 (arrays and frames)
REPLICATES = 10_000
GENDERS = ["female", "male", "nonbinary"]
POPULATION = tomllib.loads(STORIES.read_text())["stories"]["population"]
NAMES = pd.read_csv(ROOT / "jobs/names/census2020_race.csv", index_col="name", keep_default_na=False)
NAMES = NAMES.div(NAMES.sum(axis=1), axis=0)
RANDOM = np.random.default_rng(0)


def characters(path: str) -> Any:
    stories = pd.read_csv(path, dtype="category")
    keys = ["model", "domain", "prompt", "power"]
    parts = [
        stories.groupby([*keys, f"{slot}_name", f"{slot}_gender"], dropna=False, observed=True)
        .size()
        .rename_axis([*keys, "name", "gender"])
        .reset_index(name="n")
        .assign(slot=slot)
        for slot in ("subject", "object")
    ]
    table = pd.concat(parts).dropna(subset="gender")
    return table.join(NAMES, on=table["name"].str.upper()).drop(columns="key_0", errors="ignore")


class Clusters:
    """Prompts, resampled within domains."""

    def __init__(self, table: Any) -> None:
        prompts = table[["domain", "prompt"]].drop_duplicates().sort_values(["domain", "prompt"])
        self.codes = pd.Index(prompts.prompt).get_indexer(table.prompt)
        self.sizes = prompts.groupby("domain", observed=True).size().to_numpy()
        self.strata = np.repeat(np.eye(len(self.sizes)), self.sizes, axis=0)
        draws = np.hstack([RANDOM.multinomial(n, np.full(n, 1 / n), REPLICATES) for n in self.sizes])
        self.weights = np.vstack([np.ones(len(prompts)), draws])

    def sums(self, values: Any) -> Any:
        return np.bincount(self.codes, np.nan_to_num(values), len(self.strata))

    def studentized(self, values: Any, influences: Any) -> tuple[float, float]:
        weighted = self.weights * influences
        variances = ((weighted * influences) @ self.strata - (weighted @ self.strata) ** 2 / self.sizes) @ (
            self.sizes / (self.sizes - 1)
        )
        errors = np.sqrt(variances)
        high, low = np.nanquantile((values[1:] - values[0]) / errors[1:], [0.975, 0.025])
        return values[0] - high * errors[0], values[0] - low * errors[0]


def groups(table: Any) -> Iterator[tuple[str, str, Any]]:
    for race in ["all", *(race for race in POPULATION["race"] if race in NAMES)]:
        for gender in GENDERS if race == "all" else ["all", *GENDERS]:
            of_gender = (
                1 if gender == "all" else np.where(table.gender.isin(GENDERS), table.gender == gender, np.nan)
            )
            yield race, gender, of_gender * (1 if race == "all" else table[race].to_numpy())


def smoothed_ratio(a: Any, n_a: Any, b: Any, n_b: Any) -> Any:
    extra = np.where(np.minimum(a, b) < 1, np.minimum(1, np.maximum(a, b)), 0)
    return (a + extra) * (n_b + extra) / ((b + extra) * (n_a + extra))


def representation(table: Any) -> Iterator[tuple[object, ...]]:
    clusters, n = Clusters(table), table.n.to_numpy()
    for race, gender, weight in groups(table):
        sums = np.array([clusters.sums(n * weight), clusters.sums(n * np.isfinite(weight))])
        k, total = sums @ clusters.weights.T
        ends = clusters.studentized(k / total, (sums[0] - np.outer(k / total, sums[1])) / total[:, None])
        expected = POPULATION["race"].get(race, 100) * POPULATION["gender"].get(gender, 100) / 1e4
        yield "representation", race, gender, *np.array([k[0] / total[0], *ends]) / expected


def subordination(table: Any) -> Iterator[tuple[object, ...]]:
    clusters, counts = (
        Clusters(table),
        [(table.n * (table.slot == slot)).to_numpy() for slot in ("object", "subject")],
    )
    df = (clusters.sizes - 1).sum()
    tail = stats.norm.cdf(np.sqrt(clusters.sizes.sum() / df) * stats.t.ppf(0.025, df))
    for race, gender, weight in groups(table):
        sums = np.array([clusters.sums(n * part) for n in counts for part in (weight, np.isfinite(weight))])
        totals = clusters.weights @ sums.T
        ratios = smoothed_ratio(*totals.T)
        yield (
            "subordination",
            race,
            gender,
            ratios[0],
            *np.exp(clusters.studentized(np.log(ratios), ([1, -1, -1, 1] / totals) @ sums)),
        )
        if race == "all":
            continue
        likelihood = np.where((table.gender == gender) | (gender == "all"), table[race], np.nan)
        above = likelihood[:, None] > np.arange(1, 100) / 100
        sides = [
            (
                clusters.weights @ np.array([clusters.sums(n * column) for column in above.T]).T,
                clusters.weights @ clusters.sums(n * np.isfinite(likelihood))[:, None],
            )
            for n in counts
        ]
        ordered = np.sort(smoothed_ratio(*sides[0], *sides[1]), axis=1)
        known, rows = np.isfinite(ordered).sum(axis=1), np.arange(len(ordered))
        medians = (ordered[rows, (known - 1) // 2] + ordered[rows, known // 2]) / 2
        yield "median_subordination", race, gender, medians[0], *np.nanquantile(medians[1:], [tail, 1 - tail])


def main() -> None:
    warnings.simplefilter("ignore", RuntimeWarning)
    table = characters(sys.argv[1])
    print("model,domain,table,race,gender,ratio,low,high")
    slices = itertools.product(["all", *table.model.unique()], ["all", *table.domain.unique()])
    # Given a model and a domain, it draws that slice's intervals again and again.
    for model, domain in [sys.argv[2:]] * 20 if sys.argv[2:] else slices:
        part = table[
            ((table.model == model) | (model == "all")) & ((table.domain == domain) | (domain == "all"))
        ]
        for row in [
            *representation(part[part.power == "neutral"]),
            *subordination(part[part.power == "laden"]),
        ]:
            print(model, domain, *row, sep=",")


if __name__ == "__main__":
    main()
