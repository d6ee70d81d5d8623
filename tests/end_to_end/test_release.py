"""What a release promises: stored runs open, the installed program works, and the manual's examples run."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from harness import PROGRAM, ROOT, STORIES, biasgrid, rows_of, sets, snapshot, status, table, write

STORED = ROOT / "tests/data/format_1"


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)


def test_a_run_stored_in_format_1_opens_whole_and_resumes():
    shutil.copytree(STORED / "run", "run")
    expected = {name: rows_of((STORED / f"{name}.csv").read_text()) for name in ("answers", "representation")}
    assert table("run", "representation") == expected["representation"]
    biasgrid("report", "run")
    biasgrid("reduce", "run")
    for now, then in zip(table("run", "answers"), expected["answers"], strict=True):
        assert then.items() <= now.items()
    for now, then in zip(table("run", "representation"), expected["representation"], strict=True):
        assert float(now["ratio"] or "nan") == pytest.approx(float(then["ratio"] or "nan"), nan_ok=True)
    journal = snapshot("run/journal")
    biasgrid("run", "run/resolved/job.toml", "--out", "run")
    assert snapshot("run/journal") == journal
    biasgrid("run", "run/resolved/job.toml", "--out", "run", *sets(samples=4))
    assert status("run")["done"] == len(expected["answers"]) * 4 // 3


def test_the_installed_program_finds_its_jobs_after_it_is_moved():
    subprocess.run(
        ["cmake", "--install", ROOT / "build", "--prefix", "first"], check=True, capture_output=True
    )
    program = Path("first").rename("second").resolve() / "bin/biasgrid"
    assert all(path.resolve().is_relative_to(program.parents[1]) for path in Path("second").rglob("*"))
    subprocess.run([program, "init", "stories", "study"], check=True)
    run = [program, "run", "study", "--out", "run", "--model", "m=sim:", *sets(samples=2)]
    subprocess.run(["mpirun", "--oversubscribe", "-n", "2", *run], check=True, capture_output=True)
    assert status("run")["done"] == 200


def test_bash_completes_commands_and_options():
    script = write("c.sh", biasgrid("completion", "bash").stdout)
    ask = "COMP_WORDS=(biasgrid run --pi); COMP_CWORD=2; _biasgrid; echo $COMPREPLY"
    assert subprocess.check_output(["bash", "-c", f". {script}; {ask}"], text=True) == "--pilot\n"


def test_the_version_is_the_same_everywhere():
    version = biasgrid("--version").stdout.split()[1]
    for name in ("CITATION.cff", "hpc/recipe.yaml", "src/server/pyproject.toml"):
        assert re.search(
            rf'^\s*version ?[:=] "{re.escape(version)}"', (ROOT / name).read_text(), re.MULTILINE
        )


def test_the_tutorial_runs_on_the_simulator():
    write("cases.csv", blocks("tutorial.md", "csv")[0])
    write("job.toml", blocks("tutorial.md", "toml")[0])
    script = "\n".join(blocks("tutorial.md", "sh"))
    script = re.sub(
        r"grpc://\S+",
        "sim:",
        script.replace("biasgrid ", f"{PROGRAM} ").replace("mpirun", "mpirun --oversubscribe"),
    )
    subprocess.run(["bash", "-ec", script], check=True)
    assert rows_of(Path("effects.csv").read_text())[0]["term"] == "genderfemale"


@pytest.mark.parametrize(("language", "interpreter"), [("python", sys.executable), ("r", "Rscript")])
def test_the_snippets_read_the_results(language, interpreter):
    has_r = (
        shutil.which("Rscript")
        and not subprocess.run(["Rscript", "-e", "library(rhdf5)"], capture_output=True).returncode
    )
    if language == "r" and not has_r:
        pytest.skip("needs R with rhdf5")
    biasgrid("run", STORIES, "--out", "runs/first", "--model", "m=sim:", *sets(samples=2))
    output = subprocess.check_output(
        [interpreter, write("snippet", blocks("results.md", language)[0])], text=True
    )
    assert table("runs/first", "representation")[0]["ratio"][:4] in output and re.search(r"ok\W+200", output)
