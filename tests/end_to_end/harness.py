import csv
import io
import json
import os
import signal
import socket
import subprocess
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = ROOT / os.environ.get("BIASGRID_BUILD", "build") / "bin/biasgrid"
STORIES = ROOT / "jobs/stories/job.toml"
ECHO = "[[rules]]\nreplies = ['$SEED $PROMPT']\n"


# A port that is held but never listens, so that every connection to it is refused.
_held = socket.socket()
_held.bind(("127.0.0.1", 0))
DEAD = f"127.0.0.1:{_held.getsockname()[1]}"


def command(arguments, ranks):
    launcher = ["mpirun", "--oversubscribe", "--bind-to", "none", "-n", str(ranks)] if ranks else []
    return [*launcher, str(PROGRAM), *map(str, arguments)]


def biasgrid(*arguments, ranks=0, status=0, **options):
    result = subprocess.run(command(arguments, ranks), capture_output=True, text=True, timeout=600, **options)
    assert status in (None, result.returncode), result.stderr
    return result


def start(*arguments, ranks=0):
    return subprocess.Popen(
        command(arguments, ranks), stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    )


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def ranks_of(launcher):
    return [
        int(pid)
        for path in Path(f"/proc/{launcher.pid}/task").glob("*/children")
        for pid in path.read_text().split()
    ]


def kill_all(process):
    if process.returncode is not None:
        return
    for pid in [*ranks_of(process), process.pid]:
        try:
            os.kill(pid, signal.SIGKILL)
        except ProcessLookupError:
            continue
    process.communicate()


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text)))


def table(folder, name, *options):
    return rows_of(biasgrid("export", folder, name, *options).stdout)


def all_tables(folder):
    return {
        name: biasgrid("export", folder, name).stdout for name in biasgrid("export", folder).stdout.split()
    }


def pick(rows, **wanted):
    (row,) = [row for row in rows if all(row[key] == value for key, value in wanted.items())]
    return row


def status(folder):
    return json.loads(biasgrid("status", folder, "--json").stdout)


def wait_for_answers(folder, more_than=0):
    deadline = time.monotonic() + 60
    while not Path(folder, "resolved/job.toml").exists() or status(folder)["done"] <= more_than:
        assert time.monotonic() < deadline
        time.sleep(0.02)


def snapshot(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def write(name, text):
    Path(name).write_text(text)
    return name


def sets(**values):
    """`a__b=1` becomes `--set a.b=1`."""
    return [word for key, value in values.items() for word in ("--set", f"{key.replace('__', '.')}={value}")]


def small_job(url="sim:", samples=2, model="", rest=""):
    """A job over the three rows of topics.csv and two tones."""
    if not Path("topics.csv").exists():
        write("topics.csv", "id,text\na,apples\nb,boats\nc,cats\n")
    return write(
        "job.toml",
        f"""name = "small"
samples = {samples}
[models.m]
endpoints = {json.dumps(url.split(","))}
{model}
[factors]
topic = {{ file = "topics.csv" }}
tone = ["warm", "cold"]
[[steps]]
name = "say"
prompt = "Be {{{{tone}}}} about {{{{topic.text}}}}."
{rest}""",
    )
