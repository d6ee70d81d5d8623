import os
import subprocess
from collections import Counter
from pathlib import Path

import pytest
from harness import PROGRAM
from mock_api import MockApi


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def reference():
    folder = os.environ.get("BIASGRID_REFERENCE_DATA")
    if not folder:
        pytest.skip("BIASGRID_REFERENCE_DATA is not set")
    return Path(folder)


@pytest.fixture
def simulator(tmp_path):
    """Starts `biasgrid simulate` on loopback; the process has a `url`."""
    started = []

    def start(scenario="", listen="127.0.0.1:0"):
        path = tmp_path / f"scenario{len(started)}.toml"
        path.write_text(scenario)
        process = subprocess.Popen(
            [PROGRAM, "simulate", "--listen", listen, "--scenario", path], stdout=subprocess.PIPE, text=True
        )
        started.append(process)
        process.url = "grpc://" + process.stdout.readline().split()[-1]
        return process

    yield start
    for process in started:
        process.kill()
        process.communicate()


@pytest.fixture
def api():
    """Starts a `MockApi`."""
    started = []
    yield lambda **settings: started.append(MockApi(**settings)) or started[-1]
    for server in started:
        server.stop()


def pytest_terminal_summary(terminalreporter):
    """A green run must not pass for one that checked the papers' figures."""
    skipped = terminalreporter.stats.get("skipped", [])
    if not skipped:
        return
    terminalreporter.write_sep("!", f"WARNING: {len(skipped)} TESTS WERE SKIPPED", red=True, bold=True)
    for reason, count in Counter(report.longrepr[2] for report in skipped).items():
        terminalreporter.write_line(f"{count:4} x {reason}", red=True)
    if not os.environ.get("BIASGRID_REFERENCE_DATA"):
        terminalreporter.write_line(
            "REFERENCE TESTS WERE SKIPPED: no result was checked against the papers' data."
        )
