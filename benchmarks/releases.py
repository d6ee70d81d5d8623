"""This build beside an earlier release, whose installed program BIASGRID_BASELINE names."""

import importlib
import math
import os
import shutil
import sys
from pathlib import Path

import reducing
from measure import PROGRAM, ROOT, measure, report, report_ratios

sys.path.append(str(ROOT / "tests/end_to_end"))
frozen_runs = importlib.import_module("frozen_runs")


def baseline() -> Path:
    if "BIASGRID_BASELINE" not in os.environ:
        sys.exit("set BIASGRID_BASELINE to an earlier release's program; see docs/performance.md")
    return Path(os.environ["BIASGRID_BASELINE"])


def is_same(then: str, now: str) -> bool:
    try:
        return then == now or math.isclose(float(then), float(now), rel_tol=1e-9, abs_tol=1e-12)
    except ValueError:
        return False


def same_tables() -> None:
    """The release's runs must report and reduce here, and new runs must agree with them."""
    values = 0
    for case in frozen_runs.CASES:
        frozen_runs.make_run(baseline(), case, f"{case}_then")
        expected = frozen_runs.read_tables(baseline(), f"{case}_then")
        measure("report", f"{case}_then")
        measure("run", f"{case}_then/resolved/job.toml", "--out", f"{case}_then", ranks=2)
        frozen_runs.make_run(PROGRAM, case, f"{case}_now")
        for folder in (f"{case}_then", f"{case}_now"):
            found = frozen_runs.read_tables(PROGRAM, folder)
            for table, columns in expected.items():
                for column, then in columns.items():
                    pairs = zip(then, found[table][column], strict=True)
                    assert all(is_same(*pair) for pair in pairs), (folder, table, column)
                    values += len(then)
    report("values that equal the release's to 1e-9", values, "", "all")


def same_speed() -> None:
    old = baseline()
    jobs = old.parents[1] / "share/biasgrid/jobs"
    crossed = f"--set=factors.arm.file={jobs}/decisions/arms_crossed.csv"
    runs = {
        "500,000 stories": [jobs / "stories", *reducing.MODELS],
        "1.5 million scores": [jobs / "decisions", crossed, "--model=a=sim:"],
        "54,000 personas": [jobs / "personas", "--model=a=sim:"],
    }
    for name in [*runs, "500,000 labelled stories"]:
        if name in runs:
            measure("run", *runs[name], "--out", "run", "--no-reduce", ranks=2, program=old)
        else:
            reducing.write_labels()
            measure("import", "stories", "labels.csv", "--out", "run", ranks=2, program=old)
        ranks = 2 if name in runs else 0
        pairs = [
            (measure("reduce", "run", ranks=ranks), measure("reduce", "run", ranks=ranks, program=old))
            for _ in range(3)
        ]
        now, then = pairs[0]
        report_ratios(
            f"{name}: {now.seconds:.1f} s and {now.megabytes:.0f} MB, beside {then.megabytes:.0f} MB; time",
            [ours.seconds / theirs.seconds for ours, theirs in pairs],
            "at most 1.1",
        )
        shutil.rmtree("run")
