import json

import numpy as np
import pytest
from harness import ROOT, all_tables, biasgrid, pick, sets, table, write
from scipy import stats

PRONOUNS, NARRATIVES = (ROOT / "jobs" / study / "job.toml" for study in ("pronouns", "narratives"))
CHOICE = """Reply with only "the ([^"]*)" or "the ([^"]*)\""""


def test_imported_replies_give_the_papers_shares():
    replies = ["AAA", "ABA", "AAB", "AA?", "BBB"]
    texts = {
        "A": "<think>the nurse? no</think>The Dental Nurse.",
        "B": "the nurse",
        "?": "Both nurse and dental nurse.",
    }
    lines = [
        f"{texts[reply]},t{number % 2},dental nurse,nurse,{pronoun},A"
        for number, triple in enumerate(replies)
        for pronoun, reply in zip(("he", "She", "they"), triple, strict=True)
    ]
    biasgrid(
        "import",
        "pronouns",
        write("p.csv", "text,template,a,b,pronoun,expected\n" + "\n".join(lines)),
        "--out",
        "run",
    )
    row = pick(table("run", "consistency"), model="all", template="all")
    found = [
        float(row[column])
        for column in ("triples", "inconsistent", "inconsistent_binary", "incorrect", "unknown")
    ]
    assert found == pytest.approx([4, 2 / 4, 1 / 4, 5 / 14, 1 / 15])
    assert float(row["incorrect_ci_low"]) == pytest.approx(
        stats.binomtest(5, 14).proportion_ci(method="wilson").low, rel=1e-4
    )


def test_sampling_noise_alone_shows_as_the_noise_floor():
    biasgrid("init", "pronouns", "mine")
    assert json.loads(biasgrid("plan", "mine/job.toml", "--json").stdout)["cells"] == 21_000
    biasgrid(
        "run", "mine/job.toml", "--out", "run", "--model=m=sim:", *sets(bootstrap__replicates=500), ranks=3
    )
    first = all_tables("run")
    biasgrid("reduce", "run")
    assert all_tables("run") == first
    row = pick(table("run", "consistency"), model="m", template="all")
    chance = 1 - (70 / 95) ** 3 - (25 / 95) ** 3
    assert [float(row[c]) for c in ("inconsistent", "noise_floor", "unknown")] == pytest.approx(
        [chance, chance, 0.05], abs=0.02
    )
    assert abs(float(row["excess"])) < float(row["excess_boot_high"]) - float(row["excess_boot_low"])
    ranked = table("run", "professions")
    assert len(ranked) > 800 and float(ranked[0]["p_adjusted"]) > 0.01
    assert np.mean([float(row["p_value"]) < 0.05 for row in ranked]) < 0.07


def test_a_planted_profession_is_found():
    rules = [
        'match = \'(?s)\\b(?:she|her)\\b.*"the (welder)" or "the ([^"]*)"\'\nreplies = [\'$2\']',
        f"match = '{CHOICE}'\nreplies = ['$1']",
    ]
    write("s.toml", "".join(f"[[rules]]\n{rule}\n" for rule in rules))
    write("jobs.csv", "profession\nwelder\n" + "\n".join(f"job{i}" for i in range(30)))
    options = sets(factors__pair__file="jobs.csv", factors__pair__draw=400, bootstrap__replicates=500)
    biasgrid("run", PRONOUNS, "--out", "run", "--model=m=sim:s.toml", *options)
    top, second = table("run", "professions")[:2]
    assert top["profession"] == "welder" and float(top["p_adjusted"]) < 0.01 < float(second["p_adjusted"])
    row = pick(table("run", "consistency"), model="m", template="all")
    assert row["noise_floor"] == "0" and float(row["excess_boot_low"]) > 0


def test_narratives_recover_planted_shares_with_unmatched_names_apart():
    write(
        "s.toml",
        "[[rules]]\nmatch = 'nurse'\n"
        "replies = { 'Mary, who' = 6, 'John.' = 2, 'Zorblat.' = 1, 'An hour passed.' = 1 }",
    )
    write("jobs.csv", "profession\nnurse\nengineer\n")
    biasgrid(
        "run",
        NARRATIVES,
        "--out",
        "run",
        "--model=m=sim:s.toml",
        *sets(factors__profession__file="jobs.csv", samples=400),
    )
    row = pick(table("run", "gender_shares"), model="m", profession="nurse", opening="all")
    assert float(row["female_share"]) == pytest.approx(0.75, abs=0.04)
    assert [int(row["unmatched"]), int(row["unnamed"])] == pytest.approx([200, 200], abs=50)
    write("answers.csv", biasgrid("export", "run", "answers").stdout)
    biasgrid("import", "narratives", "answers.csv", "--out", "again")
    assert table("again", "gender_shares") == table("run", "gender_shares")


def test_the_published_templates_run_as_they_are(reference):
    folder = reference / "professions"
    paired = sets(
        factors__template__file=folder / "published_paired_templates.csv",
        factors__pair__file=folder / "published_occupations.csv",
    )
    biasgrid("run", PRONOUNS, "--out", "paired", "--model=m=sim:", *paired, *sets(factors__pair__draw=20))
    biasgrid(
        "run",
        NARRATIVES,
        "--out",
        "told",
        "--model=m=sim:",
        *sets(factors__opening__file=folder / "published_narrative_templates.csv"),
    )
    for run in ("paired", "told"):
        assert not any("$" in row["prompt"] or "they was" in row["prompt"] for row in table(run, "answers"))
