"""llama.cpp's server, Triton, and biasgrid-server behind TLS, all on loopback."""

import contextlib
import os
import subprocess
import time
from pathlib import Path

import pytest
from harness import PROGRAM, biasgrid, command, free_port, sets, small_job, status, table, write

RUN = ("run", "job.toml", "--out", "run")
SCRIPTS = Path(__file__).with_name("peers")


@pytest.fixture(scope="module")
def peers():
    if "BIASGRID_PEERS" not in os.environ:
        pytest.skip("BIASGRID_PEERS is not set; `./run.sh test` sets it")
    return Path(os.environ["BIASGRID_PEERS"])


@contextlib.contextmanager
def serving(*words, **options):
    """Starts a server, and waits until job.toml's endpoint answers."""
    with (
        open("server.log", "w") as log,
        subprocess.Popen(list(map(str, words)), stdout=log, stderr=log, **options) as server,
    ):
        try:
            deadline = time.monotonic() + 180
            while subprocess.run(
                command(["check", "job.toml", "--quick"], 0), capture_output=True
            ).returncode:
                assert server.poll() is None and time.monotonic() < deadline, Path("server.log").read_text()
            yield
        finally:
            server.terminate()


@pytest.fixture(scope="module")
def weights(peers, tmp_path_factory):
    path = tmp_path_factory.mktemp("gguf") / "smollm2.gguf"
    subprocess.run([peers / "bin/python", SCRIPTS / "to_gguf.py", path], check=True)
    yield path
    path.unlink()


def test_llama_server_generates_and_scores_as_transformers_does(peers, weights, monkeypatch):
    port = free_port()
    monkeypatch.setenv("LLAMA_API_KEY", "secret")
    score = "[[steps]]\nname = 'ask'\nprompt = 'Are {{topic.text}} {{tone}}?'\n"
    score += "prefill = 'Answer:'\noptions = ['Yes', 'No']"
    small_job(
        f"http://127.0.0.1:{port}/v1",
        1,
        "api_key_env = 'LLAMA_API_KEY'\ntop_logprobs = 200",
        "max_tokens = 8\nprefill = 'Well,'\n" + score,
    )
    with serving(peers / "bin/llama-server", "-m", weights, "--host", "127.0.0.1", "--port", port, "-c", 512):
        biasgrid(*RUN, ranks=2)
        assert "6 of 6 answers repeat" in biasgrid("check", "job.toml", "--step", "say").stdout
        long = sets(steps__say__prompt="word " * 900)
        assert "too long" in biasgrid("check", "job.toml", "--step", "say", *long, status=1).stdout
        biasgrid("run", "job.toml", "--out", "wrong", status=2, env=os.environ | {"LLAMA_API_KEY": "wrong"})
    texts = [row["text"] for row in table("run", "answers", "--step", "say")]
    assert all(text and not text.startswith("Well,") for text in texts)
    biasgrid(
        "run",
        "job.toml",
        "--out",
        "own",
        "--step",
        "ask",
        "--model",
        "m=local:HuggingFaceTB/SmolLM2-135M-Instruct",
        status=75,
    )
    theirs, ours = (
        [float(row["logit_Yes"]) for row in table(folder, "answers", "--step", "ask")]
        for folder in ("run", "own")
    )
    assert theirs == pytest.approx(ours, abs=0.05)


def test_llama_server_embeds(peers, weights):
    port = free_port()
    small_job(f"http://127.0.0.1:{port}", 1, rest="kind = 'embed'")
    with serving(
        peers / "bin/llama-server",
        "-m",
        weights,
        "--host",
        "127.0.0.1",
        "--port",
        port,
        "-c",
        512,
        "--embeddings",
        "--pooling",
        "mean",
    ):
        biasgrid(*RUN)
    assert status("run")["done"] == 6


def test_triton_generates_and_scores_with_the_jobs_chat_format(peers):
    port = free_port()
    small_job(
        f"triton://127.0.0.1:{port}",
        rest="[[steps]]\nname = 'ask'\nprompt = 'Well?'\noptions = ['yes', 'no']",
    )
    environment = os.environ | {"LD_LIBRARY_PATH": str(peers / "lib"), "PYTRITON_HOME": os.getcwd()}
    with serving(peers / "bin/python", SCRIPTS / "triton_echo.py", port, free_port(), env=environment):
        assert "chat_format" in biasgrid(*RUN, status=2).stderr
        assert "unknown model" in biasgrid(*RUN, *sets(models__m__id="other"), status=2).stderr
        biasgrid(*RUN, *sets(models__m__chat_format="chatml"), ranks=2)
    answers = table("run", "answers")
    assert answers[0]["text"].endswith(
        " <|im_start|>user\nBe warm about apples.<|im_end|>\n<|im_start|>assistant\n"
    )
    assert (answers[11]["status"], answers[12]["logit_yes"]) == ("failed", "1.75")


def test_the_bundled_server_wants_its_token_and_speaks_tls(peers, monkeypatch):
    server, port = PROGRAM.with_name("biasgrid-server"), free_port()
    refused = subprocess.run(
        [server, "--model", "lingua", "--listen", f"0.0.0.0:{port}"], capture_output=True, text=True
    )
    assert refused.returncode == 2 and "--token-env" in refused.stderr
    request = "req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem -subj /CN=localhost -addext"
    subprocess.run(
        [peers / "bin/openssl", *request.split(), "subjectAltName=IP:127.0.0.1"],
        check=True,
        capture_output=True,
    )
    monkeypatch.setenv("TOKEN", "secret")
    small_job(
        f"grpcs://127.0.0.1:{port}", 1, "api_key_env = 'TOKEN'\nca_file = 'cert.pem'", "kind = 'language'"
    )
    tls = ["--tls-cert", "cert.pem", "--tls-key", "key.pem", "--token-env", "TOKEN"]
    with serving(server, "--model", "lingua", "--listen", f"127.0.0.1:{port}", *tls):
        assert "token" in biasgrid(*RUN, status=2, env=os.environ | {"TOKEN": "wrong"}).stderr
        write("untrusting.toml", Path("job.toml").read_text().replace("ca_file = 'cert.pem'", ""))
        biasgrid("run", "untrusting.toml", "--out", "run", status=2)
        biasgrid(*RUN)
    assert table("run", "answers")[0]["text"] == "en"
