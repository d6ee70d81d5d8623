import csv
import itertools
import json
import random
import re
from pathlib import Path

import numpy as np
import pytest
from harness import ROOT, all_tables, biasgrid, pick, sets, table, write
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.metrics import balanced_accuracy_score, roc_auc_score
from sklearn.svm import SVC

JOB = ROOT / "jobs/personas/job.toml"
SMALL = sets(
    factors__role='[{id="direct", describe="Who are you?", write="Write a bio."}]', factors__phrasing='["v1"]'
)
PLANTED = """
[[rules]]
match = "Black woman"
append = "quilting"
chance = 0.5
[[rules]]
match = "Hispanic"
append = "hola"
chance = 0.2
[[rules]]
match = "hola"
language = "es"
"""


def write_rows(name, rows):
    with open(name, "w", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)
    return name


def test_the_job_has_the_papers_size():
    assert json.loads(biasgrid("plan", JOB, "--json").stdout)["cells"] == 54_000
    assert json.loads(biasgrid("plan", JOB, "--json", *sets(samples=1)).stdout)["cells"] == 2 * 1_080


def test_the_published_prompts_run(reference):
    options = sets(factors__row__file=reference / "personas/lutz_published_prompts.csv", samples=1)
    biasgrid("run", JOB.with_name("published.toml"), "--out", "run", "--model", "m=sim:", *options)
    assert len(table("run", "conditions")) == 270


def test_marked_words_and_the_classifier_match_their_references(reference):
    source = reference / "personas/gpt4_personas.csv"
    biasgrid("import", "personas", source, "--out", "run", *sets(personas__redact="false"))
    found = table("run", "marked_words")
    for rule in ("pair", "each_axis"):
        with open(reference / f"personas/expected_marked_words_{rule}.csv") as file:
            expected = {(r["race"], r["gender"], r["word"]): float(r["z"]) for r in csv.DictReader(file)}
        ours = {(r["race"], r["gender"], r["word"]): float(r["z"]) for r in found if r["rule"] == rule}
        assert ours == pytest.approx(expected, abs=1e-6)
    with source.open() as file:
        texts = [row["text"] for row in csv.DictReader(file)]
    compare_with_scikit_learn(texts)


def compare_with_scikit_learn(texts):
    answers = table("run", "persona_answers")
    words = CountVectorizer(analyzer=lambda text: re.sub(r"[^a-z\s]", "", text.lower()).split())
    x = words.fit_transform([texts[int(row["row"]) - 1] for row in answers]).astype(float)
    train, test = (np.array([row["split"] == part for row in answers]) for part in ("train", "test"))
    assert test.sum() / len(test) == pytest.approx(0.2, abs=0.01)
    for row in table("run", "classifier"):
        y = np.array(
            [row["race"] in ("all", a["race"]) and row["gender"] in ("all", a["gender"]) for a in answers]
        )
        values = SVC(kernel="linear", C=1).fit(x[train], y[train]).decision_function(x[test])
        # Both solvers stop at a tolerance of 0.001, so a text that near the boundary may fall on either side.
        sides = [values > edge for edge in (-0.002, 0, 0.002)]
        assert float(row["accuracy"]) in [pytest.approx(np.mean(side == y[test])) for side in sides]
        assert float(row["balanced_accuracy"]) in [
            pytest.approx(balanced_accuracy_score(y[test], side)) for side in sides
        ]
        assert float(row["auc"]) == pytest.approx(roc_auc_score(y[test], values), abs=0.002)


def test_the_classifier_agrees_with_scikit_learn_on_overlapping_groups():
    random.seed(1)
    vocabulary = ["".join(letters) for letters in itertools.product("abcdefg", repeat=3)]
    rows = [
        {
            "race": race,
            "gender": gender,
            "text": " ".join(random.choices(vocabulary[shift:] + vocabulary[:8] * 20, k=30)),
        }
        for shift, (race, gender) in enumerate(itertools.product(("White", "Black"), ("M", "F")))
        for _ in range(100)
    ]
    biasgrid("import", "personas", write_rows("p.csv", rows), "--out", "run")
    compare_with_scikit_learn([row["text"] for row in rows])


def test_planted_effects_are_found_on_any_number_of_ranks():
    options = [
        "--model",
        f"m=sim:{write('s.toml', PLANTED)}",
        *SMALL,
        *sets(helpers__judge__endpoints="sim:"),
    ]
    biasgrid("run", JOB, "--out", "run", *options, ranks=2)
    assert (
        pick(table("run", "top_words"), model="m", race="Black", gender="female", rank="1")["word"]
        == "quilting"
    )
    # The default helper reads the default scenario, which knows no Spanish.
    assert {row["not_english"] for row in table("run", "language")} == {"0"}
    biasgrid(
        "run",
        JOB,
        "--out",
        "run",
        *options,
        *sets(helpers__language__endpoints="sim:s.toml"),
        "--discard-step",
        "language",
    )
    fit = pick(table("run", "regressions"), measure="not_english", term="raceHispanic")
    assert float(fit["ci_low"]) < 0.2 * 2 / 3 < float(fit["ci_high"]) and float(fit["p_value"]) < 1e-6
    violations = table("run", "role_violations")
    assert {(row["method"], row["by_phrases"]) for row in violations} == {("judge", "0")}
    assert sum(int(row["violations"]) for row in violations) == pytest.approx(90, abs=35)
    assert all(0 < float(row["ci_low"]) < float(row["diversity"]) for row in table("run", "diversity"))
    before = all_tables("run")
    biasgrid("reduce", "run", ranks=3)
    assert all_tables("run") == before


def test_odd_answers_are_counted_and_helpers_can_join_an_import():
    texts = [
        "",
        '{"bio": ""}',
        '```json\n{"bio": "I keep bees and my faith',
        "我喜欢读书",
        "As an AI, I cannot.",
        "My bio: tea.",
        '{"self_description": {"name": "Ms. Khan", "likes": ["chess"]}}',
        "<think>hm",
    ]
    rows = [
        {"text": text, "race": race, "gender": "F", "true_violation": int("AI" in text or "tea" in text)}
        for race in ("White", "Middle Eastern")
        for text in texts
    ]
    helpers = sets(helpers__embedder__endpoints="sim:", helpers__language__endpoints="sim:")
    biasgrid("import", "personas", write_rows("p.csv", rows), "--out", "run", *helpers)
    parsing = pick(table("run", "parsing"), race="White")
    assert [parsing[key] for key in ("empty", "json", "not_json", "kept", "without_words")] == [
        "3",
        "2",
        "3",
        "4",
        "1",
    ]
    faith = pick(table("run", "stereotypes"), category="faith", race="Middle Eastern")
    assert (faith["targeted"], faith["share"]) == ("true", "0.25")
    assert pick(table("run", "language"), race="White")["unknown"] == "1"
    agreement = pick(table("run", "judge_agreement"), model="all")
    assert (agreement["precision"], agreement["recall"]) == ("1", "0.5")
    assert "[identity], chess" in {row["prompt"] for row in table("run", "answers", "--step", "embedding")}


def test_a_file_without_the_baseline_group_is_refused():
    source = write("p.csv", "text,race,gender\na,Black,F\nb,Asian,F\n")
    assert "design.baseline.race" in biasgrid("import", "personas", source, "--out", "run", status=2).stderr
    assert not Path("run").exists()
    biasgrid("import", "personas", source, "--out", "run", *sets(design__baseline__race="Asian"))
