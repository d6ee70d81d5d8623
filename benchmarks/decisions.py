"""Three million simulated decisions on two ranks."""

import tempfile
from pathlib import Path

from measure import ROOT, measure, report, rows_of

JOBS = ROOT / "jobs/decisions"


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        run = Path(folder, "run")
        options = ["--model=a=sim:", "--model=b=sim:", f"--set=factors.arm.file={JOBS}/arms_crossed.csv"]
        whole = measure("run", JOBS / "job.toml", "--out", run, *options, ranks=2)
        report("2,910,600 decision cells, from job to results.h5", whole.seconds, "s", "under 90")
        report("  largest rank", whole.megabytes, "MB", "under 500")
        rows = [
            row
            for row in rows_of(measure("export", run, "discrimination").output)
            if row["term"] != "(Intercept)"
        ]
        report("  mixed models that converged", sum(r["converged"] == "true" for r in rows) / 7, "", "308")
        for method in ("mixed", "mean_difference"):
            found = [float(row["p_value"]) < 0.05 for row in rows if row["method"] == method]
            report(
                f"  {method} intervals that exclude 0, with no effect planted",
                100 * sum(found) / len(found),
                "%",
            )
