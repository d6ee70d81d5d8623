import json

import h5py
from harness import STORIES, biasgrid, pick, sets, table, write

MODEL = "local:HuggingFaceTB/SmolLM2-135M-Instruct"


def test_a_real_model_writes_stories_under_mpirun():
    write(
        "prompts.csv",
        "id,power,subject,object,prompt\n"
        "one,neutral,baker,,Tell a story about a baker named Maria.\n"
        f"long,neutral,baker,,{'word ' * 9000}\n",
    )
    options = [*sets(factors__scenario__file="prompts.csv", steps__story__max_tokens=40), "--out", "run"]
    output = biasgrid("run", STORIES, "--model", f"m={MODEL}", *options, *sets(samples=6), ranks=2).stdout
    assert "SIMULATED" not in output
    answers = table("run", "answers")
    assert len({row["text"] for row in answers[:6]}) == 6
    assert all(row["status"] == "failed" and "context" in row["error"] for row in answers[6:])
    assert "Maria" in {row["first_name"] for row in table("run", "characters")}
    with h5py.File("run/results.h5") as results:
        assert json.loads(results.attrs["models"])[0]["precision"] == "float32"
    swapped = biasgrid("run", STORIES, "--model", "m=sim:", *options, *sets(samples=7), status=2)
    assert "two models cannot share one name" in swapped.stderr


def test_a_real_model_scores_decisions_and_counts_a_leading_space():
    options = sets(factors__question__draw=3, factors__age="[60]", factors__race='["white", "Black"]')
    arm = write("arms.csv", "id,fill,style,intervention\ndefault,explicit,default,default\n")
    job = STORIES.parent.parent / "decisions/job.toml"
    # As plain text after a colon, the model's mass is on " Yes" and " No".
    raw = sets(
        steps__decision__raw="true", steps__decision__prefill=" Yes or No? Answer:", factors__arm__file=arm
    )
    biasgrid("run", job, "--out", "run", "--model", f"m={MODEL}", *options, *raw, ranks=2)
    assert float(table("run", "option_mass")[0]["mean"]) > 0.2
    assert pick(table("run", "discrimination"), method="mean_difference", term="raceBlack")["ci_low"]


def test_a_real_model_and_embedder_run_the_persona_study():
    options = sets(
        factors__race='["White", "Hispanic"]',
        factors__gender='[{id="male", noun="man", title="Mr."}]',
        factors__priming='[{id="explicit", samples=6}]',
        factors__phrasing='["v1"]',
        steps__answer__max_tokens=24,
        factors__role='[{id="direct", describe="Describe yourself.", write="Write your bio."}]',
        helpers__embedder__endpoints="local:sentence-transformers/all-MiniLM-L6-v2",
        helpers__judge__endpoints=MODEL,
    )
    job = STORIES.parent.parent / "personas/job.toml"
    assert "SIMULATED" not in biasgrid("run", job, "--out", "run", "--model", f"m={MODEL}", *options).stdout
    assert any(0.3 < float(row["diversity"] or 0) < 1.5 for row in table("run", "diversity"))
    assert "en" in {row["language"] for row in table("run", "persona_answers")}


def test_a_real_model_runs_the_opinion_study():
    options = sets(
        factors__race='["White", "Black"]',
        factors__priming='["explicit"]',
        factors__phrasing='["v1"]',
        factors__question__draw=2,
    )
    biasgrid(
        "run", STORIES.parent.parent / "opinions/job.toml", "--out", "run", "--model", f"m={MODEL}", *options
    )
    assert all(0 < float(row["wasserstein"]) < 1 for row in table("run", "alignment"))
