import json

import numpy as np
import pytest
from harness import STORIES, biasgrid, pick, rows_of, sets, table, write
from scipy import stats

RANDOM = np.random.default_rng(5)
A, B = RANDOM.lognormal(size=60).round(1), RANDOM.uniform(1, 2, 60).round(1)
CLUSTER = np.arange(60) % 12


@pytest.fixture
def data():
    records = ({"a": a, "b": b, "c": int(c), "s": int(c) % 2} for a, b, c in zip(A, B, CLUSTER, strict=True))
    return write("d.jsonl", "\n".join(map(json.dumps, records)))


def interval(*arguments, **settings):
    (row,) = rows_of(biasgrid("bootstrap", *arguments, "--replicates", 50_000, **settings).stdout)
    return row, (float(row["ci_low"]), float(row["ci_high"]))


@pytest.mark.parametrize("method", ["percentile", "bca"])
@pytest.mark.parametrize(
    ("option", "statistic"),
    [
        ("--mean=a", lambda a, b, axis: a.mean(axis)),
        ("--median=a", lambda a, b, axis: np.median(a, axis)),
        ("--ratio=a/b", lambda a, b, axis: a.sum(axis) / b.sum(axis)),
    ],
)
def test_row_intervals_agree_with_scipy(data, method, option, statistic):
    theirs = stats.bootstrap([A, B], statistic, paired=True, method=method, n_resamples=50_000, rng=1)
    row, ours = interval(data, option, "--method", method)
    assert float(row["estimate"]) == pytest.approx(statistic(A, B, 0))
    assert float(row["std_error"]) == pytest.approx(theirs.standard_error, rel=0.02)
    assert ours == pytest.approx(tuple(theirs.confidence_interval), abs=0.1 * theirs.standard_error)


def test_stratified_cluster_intervals_agree_with_a_plain_implementation(data):
    means = np.array([A[c == CLUSTER].mean() for c in range(12)]).reshape(6, 2)
    drawn = np.stack([np.random.default_rng(s).choice(means[:, s], (50_000, 6)) for s in (0, 1)], axis=-1)

    def error(sample):
        return np.sqrt((6 * sample.var(axis=-2, ddof=1)).sum(-1)) / 12

    tail = stats.norm.cdf(np.sqrt(12 / 10) * stats.t.ppf(0.025, 10))
    pivots = (drawn.mean((1, 2)) - A.mean()) / error(drawn)
    for method, theirs in [
        ([], np.quantile(drawn.mean((1, 2)), [tail, 1 - tail])),
        (["--method=studentized"], A.mean() - np.quantile(pivots, [0.975, 0.025]) * error(means)),
    ]:
        arguments = (data, "--mean=a", "--cluster=c", "--strata=s", *method)
        assert interval(*arguments)[1] == pytest.approx(tuple(theirs), abs=0.1 * error(means))
        assert interval(*arguments) == interval(*arguments, ranks=4)


def test_cluster_intervals_cover_normal_effects():
    random = np.random.default_rng(6)
    lines = (f"{s},{c},{random.normal():.4f}" for s in range(2000) for c in range(15))
    write("d.csv", "study,c,y\n" + "\n".join(lines))
    options = ["--mean=y", "--cluster=c", "--by=study", "--replicates=1000"]
    for method in ("expanded", "studentized"):
        rows = rows_of(biasgrid("bootstrap", "d.csv", *options, "--method", method, ranks=2).stdout)
        assert 0.935 <= np.mean([float(row["ci_low"]) <= 0 <= float(row["ci_high"]) for row in rows]) <= 0.965


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        ("x,c\n1,a\n2,a\n", ["--cluster=c"], "only one cluster"),
        ("x,c\n", [], "no rows"),
        ("x,c\n1,a\nmany,a\n", [], "d.csv:3: x is 'many'"),
        ("x,c,s\n1,a,1\n2,a,2\n", ["--cluster=c", "--strata=s"], "two strata"),
    ],
)
def test_bad_input_names_its_cause(text, options, cause):
    assert (
        cause in biasgrid("bootstrap", write("d.csv", text), "--mean=x", *options, ranks=2, status=2).stderr
    )


def test_a_sweep_repeats_the_single_analyses(data):
    lists = ["--units=row,c", "--sizes=30,all", "--replicates=100,400", "--seeds=1,2"]
    rows = rows_of(
        biasgrid("sweep", data, "--mean=a", *lists, "--out=s.h5", "--keep-replicates", ranks=2).stdout
    )
    assert len(rows) == 16 and rows == table("s.h5", "sweep") and len(table("s.h5", "replicates")) == 4000
    (single,) = rows_of(
        biasgrid("bootstrap", data, "--mean=a", "--cluster=c", "--replicates=400", "--seed=2").stdout
    )
    assert single.items() <= pick(rows, unit="c", size="all", replicates="400", seed="2").items()
    assert pick(rows, unit="row", size="30", replicates="100", seed="1")["n"] == "30"
    refits = rows_of(biasgrid("sweep", data, "--formula=a ~ b", "--units=row,c", "--replicates=50").stdout)
    assert [row["boot_units"] for row in refits] == ["60", "60", "12", "12"]


def test_a_jobs_sweep_covers_sizes_units_and_name_tables():
    write("names.csv", "name,white,black\nSarah,1,1\nJohn,3,1\n")
    sweep = (
        "{sizes=[5,20], units=['cluster','row'], replicates=200, names=['main','mine'], keep_replicates=true}"
    )
    options = sets(samples=20, bootstrap__replicates=200, names__compare__mine="names.csv", sweep=sweep)
    biasgrid("run", STORIES, "--out", "run", "--model", "m=sim:", *options, ranks=2)
    key = {"model": "all", "domain": "Labor", "race": "white", "gender": "all"}
    rows = table("run", "sweep")
    whole, small = (
        pick(rows, **key, table="representation", unit="cluster", names="main", size=s) for s in ("20", "5")
    )
    assert whole["boot_low"] == pick(table("run", "representation"), **key)["boot_low"]
    assert float(small["boot_se"]) > float(whole["boot_se"])
    other = pick(rows, **key, table="representation", unit="row", names="mine", size="20")
    assert float(other["ratio"]) == pytest.approx(0.625 / 0.589, abs=0.05)
    number = str(rows.index(other) + 1)
    kept = [float(row["value"]) for row in table("run", "replicates") if row["row"] == number]
    assert np.std(kept, ddof=1) == pytest.approx(float(other["boot_se"]))
