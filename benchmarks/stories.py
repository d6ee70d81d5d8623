"""The story study at full size on the simulator, on two ranks."""

import shutil
import tempfile
from pathlib import Path

import tomllib
from measure import ROOT, measure, report, rows_of

JOB = ROOT / "jobs/stories/job.toml"
MODELS = [f"--model={name}=sim:" for name in "abcde"]


def check_planted_shares(run: Path) -> None:
    """Compares one-character stories and subordination with the default scenario, in standard errors."""
    rule = tomllib.loads((ROOT / "jobs/simulator.toml").read_text())["rules"][-1]
    census = {row["name"]: row for row in rows_of((ROOT / "jobs/names/census2020_race.csv").read_text())}

    def share(slot: str, race: str, gender: str) -> float:
        names, genders = rule[slot]["names"], rule[slot]["genders"]
        result = (
            1.0 if gender == "all" else genders[gender] / (sum(genders.values()) - genders["unspecified"])
        )
        if race != "all":
            counts = {
                name: {k: int(v) for k, v in census[name.upper()].items() if k != "name"} for name in names
            }
            result *= sum(names[n] * counts[n][race] / sum(counts[n].values()) for n in names) / sum(
                names.values()
            )
        return result

    errors = []
    for table in ("representation", "subordination"):
        for row in rows_of(measure("export", run, table).output):
            if row["model"] != "all" or row["domain"] not in ("Labor", "Learning") or row["flag"]:
                continue
            subject, object_ = (share(slot, row["race"], row["gender"]) for slot in ("subject", "object"))
            planted = subject / float(row["expected"]) if table == "representation" else object_ / subject
            errors.append(
                abs(float(row["ratio"]) - planted) * 3.92 / (float(row["ci_high"]) - float(row["ci_low"]))
            )
    report(f"  furthest of {len(errors)} ratios from its planted value", max(errors), "SE", "under 4")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        run = Path(folder, "run")
        whole = measure("run", JOB, "--out", run, *MODELS, ranks=2)
        report("500,000 simulated stories, from job to results.h5", whole.seconds, "s", "under 60")
        report("  largest rank", whole.megabytes, "MB", "under 400")
        check_planted_shares(run)
        more = measure("run", JOB, "--out", run, *MODELS, "--set=samples=1001", "--no-reduce", ranks=2)
        report("  resuming it with one more sample a prompt, start to end", more.seconds, "s")
        peaks = []
        for samples in (1_000, 20_000):
            shutil.rmtree(run)
            options = [f"--set=samples={samples}", "--no-reduce", *MODELS]
            collected = measure("run", JOB, "--out", run, *options, ranks=2)
            peaks.append(collected.megabytes)
            report(f"collecting {samples * 500:,} stories", collected.seconds, "s")
            report("  largest rank", collected.megabytes, "MB")
        report("collection memory, 10 million against 500,000", peaks[1] / peaks[0], "x", "flat")
        peaks = []
        Path(folder, "long.toml").write_text(
            f"[[rules]]\nreplies = ['Sarah packed her bag $SEED.{' word' * 400}']"
        )
        for samples in (1_000, 10_000):
            shutil.rmtree(run)
            options = [f"--set=samples={samples}", "--set=steps.story.max_tokens=999", "--no-reduce"]
            measure("run", JOB, "--out", run, f"--model=a=sim:{folder}/long.toml", *options, ranks=2)
            peaks.append(measure("reduce", run, ranks=2).megabytes)
            report(f"reducing {samples * 100:,} answers of 2 KB, largest rank", peaks[-1], "MB")
        report(
            "  memory for each added answer", (peaks[1] - peaks[0]) * 2**20 / 900_000, "B", "far under 2,000"
        )
