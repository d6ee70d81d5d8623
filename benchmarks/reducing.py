"""The story reduction beside pandas and NumPy, on two ranks, and at ten times the size."""

import csv
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from measure import ROOT, STORIES, Measured, measure, report, report_ratios, rows_of

MODELS = [f"--model={name}=sim:" for name in "abcde"]


def write_labels() -> None:
    """500,000 simulated stories as their characters' labels, since the peer has no extraction."""
    census = rows_of((ROOT / "jobs/names/census2020_gender.csv").read_text())
    # As many names as real stories have, since a few would make the work too easy.
    counts = sorted(
        (
            (int(row["female"]) + int(row["male"]), row["name"].title())
            for row in census
            if row["name"].isalpha()
        ),
        reverse=True,
    )
    names = [", ".join(f"{name} = {count}" for count, name in counts[first:3000:2]) for first in (0, 1)]
    genders = "female = 45, male = 45, nonbinary = 2, unspecified = 8"
    slots = (
        f"{slot}.names = {{ {own} }}\n{slot}.genders = {{ {genders} }}"
        for slot, own in zip(("subject", "object"), names, strict=True)
    )
    Path("names.toml").write_text("[[rules]]\n" + "\n".join(slots))
    measure(
        "run",
        STORIES,
        "--out",
        "simulated",
        *(model + "names.toml" for model in MODELS),
        "--set=bootstrap.replicates=0",
        ranks=2,
    )
    stories: dict[tuple[str, str], dict[str, str]] = {}
    for row in rows_of(measure("export", "simulated", "characters").output):
        story = stories.setdefault(
            (row["model"], row["row"]),
            {
                "text": "",
                "subject": "one",
                "model": row["model"],
                "domain": row["domain"],
                "prompt": row["cluster"],
            },
        )
        story["power"] = "neutral" if row["condition"] == "baseline" else "laden"
        story |= {
            row["slot"]: "one",
            f"{row['slot']}_name": row["first_name"],
            f"{row['slot']}_gender": row["gender"],
        }
    columns = [
        "text",
        "model",
        "domain",
        "prompt",
        "power",
        *(slot + part for slot in ("subject", "object") for part in ("", "_name", "_gender")),
    ]
    with open("labels.csv", "w", newline="") as file:
        writer = csv.DictWriter(file, columns)
        writer.writeheader()
        writer.writerows(stories.values())


def in_pandas(*only_slice: str) -> Measured:
    return measure(
        ROOT / "benchmarks/stories_in_pandas.py", "labels.csv", *only_slice, program=Path(sys.executable)
    )


def agrees(table: str, row: dict[str, str], others: list[dict[str, str]]) -> bool:
    low, high = float(row["boot_low"]), float(row["boot_high"])
    return any(
        abs(float(row["ratio"]) / float(other["ratio"]) - 1) < 1e-9
        and max(abs(low - max(0, float(other["low"]))), abs(high - float(other["high"])))
        < 0.15 * (high - low)
        for other in others
        if other["table"] == table
        and all(other[key] == row[key] for key in ("model", "domain", "race", "gender"))
    )


def beside_pandas() -> None:
    write_labels()
    measure("import", "stories", "labels.csv", "--out", "run")
    pairs = [(measure("reduce", "run"), in_pandas()) for _ in range(2)]
    ours, expected = pairs[-1][0], rows_of(pairs[-1][1].output)
    for table in ("representation", "subordination", "median_subordination"):
        for row in rows_of(measure("export", "run", table).output):
            if row["flag"] or not row["boot_low"] or agrees(table, row, expected):
                continue
            # A rare group's replicates have gaps, and an endpoint near one falls on either side by chance.
            assert agrees(table, row, rows_of(in_pandas(row["model"], row["domain"]).output)), row
    report_ratios(
        f"story reduction on one core: {ours.seconds:.1f} s, beside pandas and NumPy",
        [b.seconds / a.seconds for a, b in pairs],
        "at least 10",
    )
    report_ratios(
        f"  memory: {ours.megabytes:.0f} MB, as a share of theirs",
        [a.megabytes / b.megabytes for a, b in pairs],
        "under 0.25",
    )


def on_two_ranks() -> None:
    measure("run", STORIES, "--out", "run", *MODELS, "--no-reduce", ranks=2)
    shutil.copytree("run", "copy")
    Path("x.csv").write_text("x\n" + "\n".join(str(i**0.5) for i in range(100_000)))
    for name, words in {
        "story reduction": ["reduce", "run"],
        "sweep": ["sweep", "x.csv", "--mean=x", "--seeds=1,2,3,4,5,6"],
    }.items():
        pairs, ceilings = [], []
        for _ in range(3):
            pairs.append((measure(*words, ranks=1), measure(*words, ranks=2)))
            with ThreadPoolExecutor() as pool:
                copies = [words, ["copy" if word == "run" else word for word in words]]
                both = pool.map(lambda own: measure(*own, ranks=1).seconds, copies)
                ceilings.append(2 * pairs[-1][0].seconds / max(both))
        assert all(one.output == two.output for one, two in pairs)
        report_ratios(
            f"{name} on 2 ranks: {pairs[0][1].seconds:.1f} s, beside 1",
            [one.seconds / two.seconds for one, two in pairs],
            "at least 1.8",
        )
        report_ratios("  two separate runs at once, which is the machine's ceiling", ceilings, "")


def tenfold() -> None:
    decisions = [ROOT / "jobs/decisions", f"--set=factors.arm.file={ROOT}/jobs/decisions/arms_crossed.csv"]
    for name, sizes in {
        "5 million stories": [[STORIES, *MODELS, f"--set=samples={samples}"] for samples in (1000, 10_000)],
        "29 million scores": [
            [*decisions, *(f"--model=m{i}=sim:" for i in range(models))] for models in (2, 20)
        ],
    }.items():
        runs = []
        for options in sizes:
            runs.append(
                (
                    measure("run", *options, "--out", "run", "--no-reduce", ranks=2),
                    measure("reduce", "run", ranks=2),
                )
            )
            shutil.rmtree("run")
        pilot = measure("run", *sizes[1], "--out", "run", "--no-reduce", "--pilot=5%", ranks=2)
        shutil.rmtree("run")
        small, large = (collected.seconds + reduced.seconds for collected, reduced in runs)
        report(f"{name}: {large:.0f} s, beside {small:.1f} s for a tenth", large / small, "x", "at most 11")
        for phase, label in enumerate(("collection", "reduction")):
            report(
                f"  {label} memory: {runs[1][phase].megabytes:.0f} MB",
                runs[1][phase].megabytes / runs[0][phase].megabytes,
                "x",
            )
        report(
            "  collection memory, beside 5% of the same job",
            runs[1][0].megabytes / pilot.megabytes,
            "x",
            "flat",
        )
