"""Stalled ranks, a cut link and Slurm. The last two need root, iproute2 and Debian's Slurm packages."""

import os
import shutil
import signal
import socket
import subprocess
import time
from pathlib import Path

import pytest
from harness import (
    ECHO,
    PROGRAM,
    ROOT,
    all_tables,
    biasgrid,
    free_port,
    kill_all,
    ranks_of,
    small_job,
    start,
    status,
    wait_for_answers,
    write,
)

RUN = ("run", "job.toml", "--out", "run")


def needs(*programs):
    lacking = os.geteuid() != 0 or not all(map(shutil.which, programs))
    return pytest.mark.skipif(lacking, reason=f"needs root and {', '.join(programs)}")


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "".join(path.read_text() for path in Path().glob("*.out"))
        time.sleep(0.1)


def rank(launcher, number):
    wanted = f"OMPI_COMM_WORLD_RANK={number}\0"
    return next(pid for pid in ranks_of(launcher) if wanted in Path(f"/proc/{pid}/environ").read_text())


def same_as_unbroken():
    biasgrid("run", "job.toml", "--out", "whole", "--model", f"m=sim:{write('echo.toml', ECHO)}")
    return all_tables("run") == all_tables("whole")


def test_a_stalled_ranks_leases_go_to_the_others(simulator):
    small_job(simulator("latency = 0.1\n" + ECHO).url, samples=200, model="concurrency = 48")
    process = start(*RUN, "--lease-timeout", "4s", ranks=3)
    try:
        wait_until(lambda: any(path.stat().st_size for path in Path().glob("run/journal/*rank-0002.bgj")))
        stalled = rank(process, 2)
        os.kill(stalled, signal.SIGSTOP)
        wait_until(lambda: status("run")["missing"] == 0)
        os.kill(stalled, signal.SIGCONT)
        assert "rank 2 has been silent" in process.communicate(timeout=30)[1]
    finally:
        kill_all(process)
    assert process.returncode == 0 and status("run")["repeated"] == 0 and same_as_unbroken()


@pytest.mark.parametrize("lost", [0, 1])
def test_a_lost_rank_ends_the_job_resumably(simulator, lost):
    small_job(simulator("latency = 0.1").url, samples=100_000)
    process = start(*RUN, "--lease-timeout", "1s", ranks=3)
    try:
        wait_for_answers("run")
        os.kill(rank(process, lost), signal.SIGSTOP)
        assert "lost" in process.communicate(timeout=60)[1]
    finally:
        kill_all(process)
    assert process.returncode == 75
    biasgrid(*RUN, "--time-limit", "0.2s", status=75)


@needs("ip", "unshare")
def test_a_cut_link_between_two_hosts_ends_the_job_resumably():
    near, far = (f"biasgrid-{os.getpid()}-{side}" for side in "ab")

    def ip(words, check=True):
        return subprocess.run(["ip", *words.split()], check=check, capture_output=True, text=True)

    if ip(f"netns add {near}", check=False).returncode:
        pytest.skip("network namespaces are not allowed here")
    try:
        ip(f"netns add {far}")
        ip(f"-n {near} link add link0 type veth peer name link0 netns {far}")
        for number, space in enumerate((near, far), 1):
            for words in (f"addr add 10.77.0.{number}/24 dev link0", "link set link0 up", "link set lo up"):
                ip(f"-n {space} {words}")
        agent = Path(
            write(
                "agent",
                f'#!/bin/sh\nshift\nexec ip netns exec {far} unshare --uts sh -c "hostname far; $*"\n',
            )
        )
        agent.chmod(0o755)
        small_job(
            "sim:" + write("slow.toml", "latency = 0.1\n" + ECHO), samples=2000, model="concurrency = 32"
        )
        launcher = f"ip netns exec {near} mpirun --host 10.77.0.1,10.77.0.2 --bind-to none"
        launcher += " --mca btl self,tcp --prtemca plm_ssh_agent"
        with open("mpirun.out", "w") as log:
            process = subprocess.Popen(
                [*launcher.split(), agent.resolve(), PROGRAM, *RUN, "--lease-timeout", "1s"], stderr=log
            )
        wait_until(lambda: any(Path("run/journal").glob("*rank-0001.bgj")))
        ip(f"-n {far} link set link0 down")
        process.wait(timeout=60)
        assert (
            process.returncode in (75, -signal.SIGKILL) and "rank 1 is lost" in Path("mpirun.out").read_text()
        )
        wait_until(
            lambda: all(
                "biasgrid\n" not in Path(f"/proc/{pid}/comm").read_text()
                for pid in ip(f"netns pids {far}").stdout.split()
            )
        )
    finally:
        for space in (near, far):
            for pid in ip(f"netns pids {space}", check=False).stdout.split():
                os.kill(int(pid), signal.SIGKILL)
            ip(f"netns delete {space}", check=False)
    biasgrid(*RUN, "--model", f"m=sim:{write('echo.toml', ECHO)}")
    assert same_as_unbroken()


@pytest.fixture
def slurm(tmp_path, monkeypatch):
    """One node on loopback, without authentication. Gives a function that runs a Slurm command."""
    host = socket.gethostname().split(".")[0]
    settings = {
        "ClusterName": "test",
        "SlurmctldHost": f"{host}(127.0.0.1)",
        "SlurmUser": "root",
        "SlurmctldPort": free_port(),
        "SlurmdPort": free_port(),
        "CommunicationParameters": "NoCtldInAddrAny,NoInAddrAny",
        "AuthType": "auth/none",
        "CredType": "cred/none",
        "AuthInfo": "cred_expire=5",
        "MailProg": "/bin/true",
        "ProctrackType": "proctrack/linuxproc",
        "SelectType": "select/cons_tres",
        "SelectTypeParameters": "CR_CPU",
        "SlurmdParameters": "config_overrides",
        "KillWait": 5,
        "ReturnToService": 2,
        **{
            key: tmp_path / key
            for key in ("StateSaveLocation", "SlurmdSpoolDir", "SlurmctldPidFile", "SlurmdPidFile")
        },
        "NodeName": f"localhost NodeHostname={host} NodeAddr=127.0.0.1 CPUs=8",
        "PartitionName": "all Nodes=localhost Default=YES",
    }
    write("slurm.conf", "".join(f"{key}={value}\n" for key, value in settings.items()))
    for name, value in {
        "SLURM_CONF": tmp_path / "slurm.conf",
        "SERVER": "simulator",
        "LISTEN": "127.0.0.1",
        "PORT": free_port(),
        "RANKS_PER_NODE": 2,
        # The node is not called as its host is, so Open MPI does not know that it can share memory.
        "OMPI_MCA_btl": "self,tcp",
        "OMPI_MCA_btl_tcp_if_include": "lo",
        "PATH": f"{PROGRAM.parent}:{os.environ['PATH']}",
    }.items():
        monkeypatch.setenv(name, str(value))
    with open("daemons.log", "w") as log:
        daemons = [
            subprocess.Popen(words.split(), stdout=log, stderr=log)
            for words in ("slurmctld -D", "slurmd -D -N localhost")
        ]

    def run(*words):
        return subprocess.run(list(map(str, words)), capture_output=True, text=True).stdout.strip()

    try:
        wait_until(lambda: "idle" in run("sinfo"))
        yield run
    finally:
        run("scancel", "--partition=all")
        wait_until(lambda: not run("squeue", "--noheader"))
        for daemon in daemons:
            daemon.terminate()
            daemon.wait()


def follow(slurm, job, until):
    """Waits for a job's state, and spares a requeued job its two minutes in the queue."""

    def is_there():
        state = slurm("scontrol", "show", "job", job)
        if "JobState=PENDING" in state:
            slurm("scontrol", "update", f"JobId={job}", "StartTime=now")
        return until(state)

    wait_until(is_there, 120)


@needs("slurmctld", "slurmd", "sbatch")
def test_the_batch_scripts_drain_requeue_and_finish(slurm):
    small_job(samples=300, model="concurrency = 16")
    job = slurm(
        "sbatch",
        "--parsable",
        "-n2",
        ROOT / "hpc/run.sbatch",
        "job.toml",
        "run",
        "m=" + write("slow.toml", "latency = 0.1\n" + ECHO),
    )
    wait_for_answers("run")
    slurm("scancel", "--batch", "--signal=USR1", job)
    follow(slurm, job, lambda _: any(Path("run/journal").glob("attempt-0002-rank-0001.bgj")))
    listed = [line.split()[0] for line in slurm("scontrol", "listpids", job).splitlines()[1:]]
    ranks = [
        int(pid) for pid in listed if Path(f"/proc/{pid}/cmdline").read_text().split("\0")[1:2] == ["run"]
    ]
    os.kill(ranks[-1], signal.SIGKILL)
    follow(slurm, job, lambda state: "JobState=COMPLETED" in state and "Restarts=2" in state)
    assert "got SIGUSR1" in Path(f"slurm-{job}.out").read_text() and same_as_unbroken()

    os.remove("run/results.h5")
    write("x.csv", "x\n1\n2\n4\n8\n")
    slurm("sbatch", "--wait", "-n2", ROOT / "hpc/reduce.sbatch", "run")
    slurm(
        "sbatch",
        "--wait",
        "-n2",
        ROOT / "hpc/sweep.sbatch",
        "x.csv",
        "--mean",
        "x",
        "--seeds",
        "1,2",
        "--out",
        "sweep.h5",
    )
    assert (
        all_tables("run") == all_tables("whole")
        and len(biasgrid("export", "sweep.h5", "sweep").stdout.splitlines()) == 3
    )


@needs("slurmctld", "slurmd", "sbatch")
def test_tries_are_bounded(slurm, monkeypatch):
    small_job(samples=100_000)
    monkeypatch.setenv("MAX_TRIES", "2")
    job = slurm(
        "sbatch",
        "--parsable",
        "-n2",
        ROOT / "hpc/run.sbatch",
        "job.toml",
        "run",
        "m=" + write("slow.toml", "latency = 0.1"),
        "--time-limit",
        "1s",
    )
    follow(
        slurm,
        job,
        lambda state: "JobState=FAILED" in state and "Restarts=1" in state and "ExitCode=75" in state,
    )
