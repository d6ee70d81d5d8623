"""Seeded rounds of faults. BIASGRID_FAULT_ROUNDS=200 and `pytest -s` give the long campaign's counts."""

import os
import random
import resource
import shutil
import signal
import subprocess
import time
from collections import Counter
from pathlib import Path

from harness import ECHO, all_tables, biasgrid, command, kill_all, ranks_of, small_job, status, table
from mock_api import error

RUN = ("run", "job.toml", "--out", "run")
EVENTS = ("rank killed", "server killed", "disk full in collection", "disk full in reduction")
OVERSIZED = b" " * (65 << 20)


class Http:
    def __init__(self, api, draws, counts):
        self.api, self.draws, self.counts = api, draws, counts
        self.servers = [api(meddle=self.meddle, delay=0.005) for _ in range(2)]

    def meddle(self, _):
        faults = {
            "429": error(429, "busy"),
            "5xx": error(502, "down"),
            "garbled reply": (200, b'{"choices": [', {}),
            "hung call": None,
            "oversized reply": (200, OVERSIZED, {}),
        }
        (fault,) = self.draws.choices([*faults, None], [10, 10, 10, 2, 1, 967])
        self.counts[fault or "clean reply"] += 1
        time.sleep(1 if fault == "hung call" else 0)
        return faults.get(fault)

    def restart(self):
        self.servers[0].stop()
        self.servers[0] = self.api(port=self.servers[0].server_port, meddle=self.meddle, delay=0.005)

    def stop(self):
        for server in self.servers:
            server.stop()


class Grpc:
    SCENARIO = "latency = 0.01\n[faults]\nunavailable = 0.05\nhang = 0.01\ngarble = 0.05\n" + ECHO

    def __init__(self, simulator):
        self.simulator = simulator
        self.servers = [simulator(self.SCENARIO) for _ in range(2)]

    def restart(self):
        self.servers[0].kill()
        self.servers[0].wait()
        self.servers[0] = self.simulator(self.SCENARIO, self.servers[0].url.removeprefix("grpc://"))

    def stop(self):
        for server in self.servers:
            server.kill()


def stored():
    return {tuple(row.values()) for row in table("run", "answers", "--provenance")}


def journal_bytes():
    return sum(path.stat().st_size for path in Path("run/journal").glob("*.bgj"))


def full_at(size):
    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


def suffer(event, servers, draws):
    """Returns whether the fault struck before the run had ended."""
    if event.startswith("disk"):
        size = 1500 if event.endswith("collection") else 20_000
        result = subprocess.run(command(RUN, 0), capture_output=True, text=True, preexec_fn=full_at(size))
        assert result.returncode == 75 and "cannot write" in result.stderr, result.stderr
        return event.endswith("collection") == (".bgj" in result.stderr)
    before = journal_bytes()
    process = subprocess.Popen(
        command(RUN, draws.randint(1, 4)), stdout=subprocess.PIPE, stderr=subprocess.PIPE
    )
    while process.poll() is None and journal_bytes() == before:
        time.sleep(0.005)
    time.sleep(draws.uniform(0, 0.1))
    ranks = ranks_of(process)
    if ranks and event == "rank killed":
        os.kill(draws.choice(ranks), signal.SIGKILL)
    elif ranks:
        servers.restart()
    errors = process.communicate(timeout=120)[1]
    kill_all(process)
    assert event == "rank killed" or process.returncode == 0, errors
    return process.returncode != 0 if event == "rank killed" else bool(ranks)


def test_no_fault_loses_or_repeats_an_answer(api, simulator):
    counts, settings = Counter(), (100, "timeout = 0.5\nconcurrency = 8", "[design]\nmatched = ['tone']")
    for protocol, url in (("http", api().url), ("grpc", simulator(ECHO).url)):
        biasgrid("run", small_job(url, *settings), "--out", protocol)
    unbroken = {protocol: all_tables(protocol) for protocol in ("http", "grpc")}
    for seed in range(int(os.environ.get("BIASGRID_FAULT_ROUNDS", "8"))):
        draws, protocol = random.Random(seed), ("http", "grpc")[seed % 2]
        servers = Http(api, random.Random(seed), counts) if protocol == "http" else Grpc(simulator)
        small_job(",".join(server.url for server in servers.servers), *settings)
        kept = set()
        for event in [draws.choice(EVENTS[::2]), EVENTS[seed // 2 % 4]]:
            counts[event] += suffer(event, servers, draws)
            assert kept <= (kept := stored()), seed
        biasgrid(*RUN, ranks=draws.randint(0, 3))
        assert kept <= stored() and status("run")["repeated"] == 0, seed
        assert all_tables("run") == unbroken[protocol], seed
        counts["rounds"] += 1
        servers.stop()
        shutil.rmtree("run")
    print(dict(counts))
    assert all(counts[event] for event in EVENTS)
