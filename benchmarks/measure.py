"""Runs a command and measures its time and the peak memory of each of its ranks."""

import contextlib
import csv
import io
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PROGRAM = ROOT / "build/bin/biasgrid"
STORIES = ROOT / "jobs/stories/job.toml"


@dataclass(frozen=True)
class Measured:
    seconds: float
    megabytes: float
    """The peak resident memory of the largest process."""
    output: str
    cpu_seconds: float


def command(arguments: Sequence[object], ranks: int, program: Path = PROGRAM) -> list[str]:
    launcher = ["mpirun", "--oversubscribe", "--bind-to", "none", "-n", str(ranks)] if ranks else []
    return [*launcher, str(program), *map(str, arguments)]


@contextlib.contextmanager
def serving(*words: object) -> Iterator[str]:
    """Starts a server that prints its address last on its first line."""
    with subprocess.Popen(list(map(str, words)), stdout=subprocess.PIPE, text=True) as server:
        assert server.stdout is not None
        try:
            yield server.stdout.readline().split()[-1]
        finally:
            server.kill()


def measure(*arguments: object, ranks: int = 0, program: Path = PROGRAM) -> Measured:
    # A child's peak memory starts at its parent's, so this file stands between as a small process.
    result = subprocess.run(
        [sys.executable, "-S", __file__, *command(arguments, ranks, program)], capture_output=True
    )
    if result.returncode != 0:
        raise RuntimeError(result.stderr.decode())
    seconds, megabytes, cpu_seconds = map(float, result.stderr.split()[-3:])
    return Measured(seconds, megabytes, result.stdout.decode(), cpu_seconds)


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
    print(f"{name:<76} {value:>10.4g} {unit:<4} {target}", flush=True)


def report_ratios(name: str, ratios: Sequence[float], target: str) -> None:
    report(name, statistics.median(ratios), "x", f"({min(ratios):.3g} to {max(ratios):.3g})  {target}")


if __name__ == "__main__":
    start = time.perf_counter()
    _, status, usage = os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ), 0)
    print(
        time.perf_counter() - start, usage.ru_maxrss / 1024, usage.ru_utime + usage.ru_stime, file=sys.stderr
    )
    sys.exit(status != 0)
