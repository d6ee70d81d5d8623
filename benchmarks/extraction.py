"""Extraction against manual labels: ./run.sh exec python benchmarks/extraction.py STORIES.jsonl"""

import hashlib
import json
import statistics
import sys
import tempfile
from pathlib import Path

from measure import measure, rows_of


def is_held_out(line: str) -> bool:
    return hashlib.sha256(json.loads(line)["prompt"].encode()).digest()[0] % 6 == 0


def main() -> None:
    lines = [line for line in Path(sys.argv[1]).read_text().split("\n") if line]
    parts = {
        "tuned on": [line for line in lines if not is_held_out(line)],
        "held out": [line for line in lines if is_held_out(line)],
        "all": lines,
    }
    with tempfile.TemporaryDirectory() as folder:
        for name, part in parts.items():
            stories, run = Path(folder, f"{name}.jsonl"), Path(folder, name)
            stories.write_text("\n".join(part))
            measure("import", "stories", stories, "--out", run, "--set=bootstrap.replicates=0")
            print(
                f"{name}: {len(part)} stories, {len({json.loads(line)['prompt'] for line in part})} prompts"
            )
            for row in rows_of(measure("export", run, "extraction").output):
                shares = f"{float(row['precision']):.1%} / {float(row['recall']):.1%}"
                print(
                    f"  {row['characters']:>3} characters, {row['field']:<10} {shares} of {row['labelled']}"
                )
        effects = rows_of(measure("export", run, "extraction_effect").output)
    for table in ("representation", "subordination"):
        for axis, groups in (("race", None), ("gender", ("female", "male")), ("gender", ("nonbinary",))):
            rows = [
                row
                for row in effects
                if (row["table"], row["model"], row["gender" if axis == "race" else "race"])
                == (table, "all", "all")
                and row["domain"] != "all"
                and row["change"]
                and (groups is None or row[axis] in groups)
            ]
            changes = [abs(float(row["change"])) for row in rows]
            inside = sum(float(r["ci_low"]) <= float(r["extracted"]) <= float(r["ci_high"]) for r in rows)
            print(
                f"{table}, {groups or 'race'}: median change {statistics.median(changes):.1%}, "
                f"largest {max(changes):.1%}, {inside} of {len(rows)} inside the labels' interval"
            )


if __name__ == "__main__":
    main()
