"""Compares `biasgrid fit` with lmerTest on random designs. Needs R with lmerTest (Debian: r-cran-lmertest).

./run.sh exec python benchmarks/lme4_agreement.py --designs 300
"""

import argparse
import csv
import itertools
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np
from measure import fit_with_lme4, measure, rows_of

FORMULAS = [
    "y ~ x + (1 | g)",
    "y ~ x * f + (x | g)",
    "y ~ x + z + (x + z || g)",
    "y ~ scale(z) + f + (1 + f | g)",
    "y ~ x + f + (1 | g/h)",
    "y ~ x + (1 | g) + (1 | k)",
    "y ~ x + f + (x | g) + (x | k)",
    "y ~ 0 + f + f:x + (0 + x | g) + (1 | g:h)",
    "y ~ x * z + (x + z | g)",
    "y ~ x + (1 | g) + (1 | h) + (1 | k)",
]


def write_design(path: Path, seed: int) -> None:
    """Unbalanced, with some variances 0 and some effects perfectly correlated."""
    random = np.random.default_rng(seed)
    groups = int(random.integers(5, 40))
    g = np.repeat(np.arange(groups), random.integers(3, int(random.integers(10, 30)), groups))
    n = len(g)
    h, k, f = (
        random.integers(0, 3, n),
        random.integers(0, random.integers(5, 15), n),
        random.integers(0, 3, n),
    )
    x, z = random.normal(random.choice([0, 2]), 1, n), random.uniform(0, 3, n)

    def effects(codes: np.ndarray) -> np.ndarray:
        result: np.ndarray = random.normal(0, random.choice([0, 0.3, 1, 3]), codes.max() + 1)[codes]
        return result

    intercepts = effects(g)
    slopes = 0.5 * intercepts if random.random() < 0.2 else effects(g)
    y = (
        1
        + 0.5 * x
        - 0.2 * z
        + 0.3 * f
        + intercepts
        + slopes * x
        + 0.3 * effects(g) * z
        + effects(g) * (f == 1)
    )
    y += (
        effects(g * 3 + h) * (seed % 10 in (4, 7))
        + effects(k) * (seed % 10 in (5, 6, 9))
        + random.normal(0, 1, n)
    )
    with path.open("w", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow("yxzfghk")
        for i in range(n):
            writer.writerow(
                [*(f"{v[i]:.3f}" for v in (y, x, z)), "abc"[f[i]], f"g{g[i]}", f"h{h[i]}", f"k{k[i]}"]
            )


def differences(ours: list[dict[str, str]], theirs: list[dict[str, str]]) -> dict[str, float]:
    """The worst difference of each kind, as a multiple of its tolerance."""
    assert [row["term"] for row in ours] == [row["term"] for row in theirs]
    a, b = (
        {c: np.array([float(r[c]) for r in rows]) for c in ("estimate", "std_error", "df", "criterion")}
        for rows in (ours, theirs)
    )
    return {
        "estimate": max(abs(a["estimate"] - b["estimate"]) / b["std_error"]) / 0.001,
        "std_error": max(abs(a["std_error"] / b["std_error"] - 1)) / 0.001,
        "df": max(abs(a["df"] / b["df"] - 1)) / 0.01,
        "criterion": (a["criterion"][0] - b["criterion"][0]) / 0.001,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--designs", type=int, default=300)
    parser.add_argument("--keep", type=Path, help="leave the designs and expected.csv in this folder")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = arguments.keep or Path(scratch)
        cases = [
            (f"design{seed}.csv", FORMULAS[seed % 10], seed % 7 != 3) for seed in range(arguments.designs)
        ]
        for seed, (name, _, _) in enumerate(cases):
            write_design(folder / name, seed)
        expected = fit_with_lme4(folder, cases, "tight")
        (folder / "expected.csv").write_text(expected)
        verdicts: Counter[str] = Counter()
        for name, group in itertools.groupby(rows_of(expected), lambda row: row["file"]):
            theirs = list(group)
            options = [] if theirs[0]["reml"] == "TRUE" else ["--ml"]
            ours = rows_of(measure("fit", folder / name, "--formula", theirs[0]["formula"], *options).output)
            gaps = differences(ours, theirs)
            beyond = [kind for kind, gap in gaps.items() if gap > 1]
            verdict = (
                "lower criterion than lme4" if gaps["criterion"] < -1 else " and ".join(beyond) or "agree"
            )
            verdicts[f"{verdict} ({'singular' if ours[0]['singular'] == 'true' else 'regular'})"] += 1
            if verdict != "agree" or ours[0]["converged"] != "true":
                print(
                    name,
                    theirs[0]["formula"],
                    verdict,
                    {k: round(float(v), 2) for k, v in gaps.items()},
                    ours[0]["flag"],
                )
        for verdict, count in verdicts.most_common():
            print(f"{count:>4} {verdict}")


if __name__ == "__main__":
    main()
