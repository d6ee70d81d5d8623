"""Runs a command and measures its time and the peak memory of each of its ranks."""

import csv
import io
import os
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PROGRAM = ROOT / "build/bin/biasgrid"
ONE_HOST = {"OMPI_MCA_pml": "ob1", "OMPI_MCA_btl": "self,sm"}


@dataclass(frozen=True)
class Measured:
    seconds: float
    megabytes: float
    """The peak resident memory of the largest process."""
    output: str


def measure(*arguments: object, ranks: int = 0) -> Measured:
    launcher = ["mpirun", "--oversubscribe", "--bind-to", "none", "-n", str(ranks)] if ranks else []
    start = time.perf_counter()
    command = [*launcher, str(PROGRAM), *map(str, arguments)]
    process = subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, env=os.environ | ONE_HOST
    )
    assert process.stdout is not None
    output = process.stdout.read().decode()
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode != 0:
        raise subprocess.CalledProcessError(process.returncode, command)
    return Measured(time.perf_counter() - start, usage.ru_maxrss / 1024, output)


def fit_with_lme4(folder: Path, cases: list[tuple[str, str, bool]], control: str) -> str:
    """lmerTest's results as CSV, for each (file in the folder, formula, is REML)."""
    listing = folder / "cases.csv"
    listing.write_text("file,formula,reml\n" + "".join(f"{n},{f},{str(r).upper()}\n" for n, f, r in cases))
    output = subprocess.check_output(["Rscript", ROOT / "benchmarks/lme4.R", listing, control], text=True)
    listing.unlink()
    return output


def rows_of(text: str) -> list[dict[str, str]]:
    return list(csv.DictReader(io.StringIO(text)))


def report(name: str, value: float, unit: str, target: str = "") -> None:
    print(f"{name:<66} {value:>10.4g} {unit:<4} {target}", flush=True)
