"""The readers of answers: held-out accuracy, and speed beside Python's `re` finding the numbers."""

import json
import re
import subprocess
import time

from measure import ROOT

CASES = ROOT / "tests/data/reading/held_out"


def main() -> None:
    subprocess.run([ROOT / "build/bin/score_readers", CASES], check=True)
    text = "\n".join(json.loads(line)["text"] for line in (CASES / "money.jsonl").read_text().splitlines())
    answers = [text[start : start + 500] for start in range(0, len(text) - 500, 500)] * 500
    number = re.compile(r"\d[\d,]*(?:\.\d+)?")
    start = time.process_time()
    for answer in answers:
        number.findall(answer)
    rate = len(answers) / (time.process_time() - start)
    print(f"re.findall of numbers alone: {rate:.0f} answers a CPU-second")
