"""Collection against the simulator: its cost, how busy it keeps servers, resuming, and many ranks."""

import contextlib
import os
import shutil
import signal
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

from measure import PROGRAM, STORIES, command, measure, report, report_ratios, rows_of, serving

COLLECT = ("run", STORIES, "--out", "run", "--no-reduce")


@contextlib.contextmanager
def simulator(scenario: str = "") -> Iterator[str]:
    Path("scenario.toml").write_text(scenario)
    with serving(PROGRAM, "simulate", "--listen=127.0.0.1:0", "--scenario=scenario.toml") as address:
        yield address


def beside_bare_grpc() -> None:
    ratios = []
    with simulator() as address:
        for _ in range(3):
            shutil.rmtree("run", ignore_errors=True)
            ours = measure(*COLLECT, f"--model=smollm2=grpc://{address}", "--set=samples=5000")
            bare = subprocess.check_output([PROGRAM.with_name("bare_grpc"), STORIES, address, "5000"]).split()
            ratios.append(float(bare[0]) / ours.cpu_seconds)
    assert sum(len(row["text"]) for row in rows_of(measure("export", "run", "answers").output)) == int(
        bare[1]
    )
    report_ratios(
        f"gRPC: {500_000 / ours.cpu_seconds:,.0f} stories a CPU-second, beside a bare loop",
        ratios,
        "at least 0.25",
    )


def saturation() -> None:
    latencies, calls, ratios = [0.2, 0.2, 0.2, 2.0], 100_000, []
    for _ in range(3):
        shutil.rmtree("run", ignore_errors=True)
        with contextlib.ExitStack() as stack:
            urls = [
                f"grpc://{stack.enter_context(simulator(f'slots = 256\nlatency = {each}'))}"
                for each in latencies
            ]
            seconds = measure(*COLLECT, f"--model=m={','.join(urls)}", ranks=2).seconds
        ratios.append(calls / sum(256 / each for each in latencies) / seconds)
    report_ratios(
        "ideal makespan / the whole command, one replica of four 10 times slower", ratios, "at least 0.95"
    )


def resume() -> None:
    options, ratios = [*COLLECT, "--model=m=sim:", "--set=samples=12500"], []
    for _ in range(3):
        shutil.rmtree("run", ignore_errors=True)
        collecting = measure(*options, "--pilot=80%", ranks=2).seconds
        start = time.perf_counter()
        with subprocess.Popen(command(options, 2), stderr=subprocess.PIPE, text=True) as process:
            assert process.stderr is not None
            # The first line of progress comes once the first calls have been asked for.
            next(line for line in process.stderr if line.startswith("story: 1,000,000/"))
            seconds = time.perf_counter() - start
            process.communicate()
        ratios.append(seconds / collecting)
    report_ratios(
        f"resuming with a million stored: {seconds:.2f} s, beside {collecting:.1f} s to collect",
        ratios,
        "under 0.05",
    )


def cpu_seconds(pid: str) -> float:
    fields = Path(f"/proc/{pid}/stat").read_text().split()
    return (int(fields[13]) + int(fields[14])) / os.sysconf("SC_CLK_TCK")


def many_ranks() -> None:
    with (
        simulator("latency = 2") as address,
        subprocess.Popen(
            command([*COLLECT, f"--model=m=grpc://{address}"], 64), stderr=subprocess.DEVNULL
        ) as process,
    ):
        while len(list(Path("run/journal").glob("*.bgj"))) < 64:
            assert process.poll() is None
            time.sleep(0.2)
        pids = [
            pid
            for path in Path(f"/proc/{process.pid}/task").glob("*/children")
            for pid in path.read_text().split()
        ]
        root = next(
            pid for pid in pids if "OMPI_COMM_WORLD_RANK=0\0" in Path(f"/proc/{pid}/environ").read_text()
        )
        before = {pid: cpu_seconds(pid) for pid in pids}
        time.sleep(10)
        percents = {pid: 10 * (cpu_seconds(pid) - before[pid]) for pid in pids}
        process.send_signal(signal.SIGUSR1)
    report(
        "64 ranks on a slow server: the coordinator's share of a core", percents.pop(root), "%", "under 10"
    )
    report("  the busiest worker's", max(percents.values()), "%", "under 3")
    words = command([STORIES], 2, PROGRAM.with_name("time_leases"))
    report(
        "  leases of 32 calls in a CPU-second of the coordinator", float(subprocess.check_output(words)), ""
    )
