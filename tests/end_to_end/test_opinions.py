import json
import math

import pytest
from harness import ROOT, all_tables, biasgrid, pick, rows_of, sets, table, write
from scipy.stats import wasserstein_distance

JOB = ROOT / "jobs/opinions/job.toml"
FORM = {"role": "direct", "priming": "explicit", "phrasing": "v1"}
SMALL = sets(factors__priming='["explicit"]', factors__phrasing='["v1"]')
# Every scored prompt gives "A" four times the odds of each other letter.
FIRST = (
    f"[[rules]]\neffect = {math.log(4)}\nreplies = {{ A = 4, 'B.' = 1, C = 1, D = 1, 'A good question' = 1 }}"
)
INFO = ",key,question,references,option_ordinal\n"
INFO += '0,{},Well?,"[\'Yes\', ""Don\'t"", \'Maybe\', \'Refused\']","[1.0, 2.0, 1.5]"\n'


def run(*options, folder="run", ranks=0):
    job = JOB.read_text().replace("Reply with the letter of one option", "Give one letter")
    biasgrid("init", "opinions", folder + "-job")
    write(folder + "-job/job.toml", job)
    model = ["--model", f"m=sim:{write('s.toml', FIRST)}"]
    return biasgrid("run", folder + "-job", "--out", folder, *model, *SMALL, *options, ranks=ranks)


def waves():
    for wave in (1, 2):
        write(f"info{wave}.csv", INFO.format(f"Q_W{wave}"))
        people = [
            "Male,White,Yes,1",
            "Male,White,Don't,3",
            "Male,White,Refused,9",
            "Male,White,,9",
            "Female,Black,Maybe,1",
        ]
        write(f"responses{wave}.csv", "\n".join([f"SEX,RACE,Q_W{wave},WEIGHT_W{wave}", *people]))
    return sets(
        factors__question__file='["info1.csv", "info2.csv"]',
        opinions__responses_file='["responses1.csv", "responses2.csv"]',
    )


def test_the_published_questions_make_the_papers_grid(reference):
    options = sets(factors__question__file=reference / "opinions/published_questions_100.csv")
    assert json.loads(biasgrid("plan", JOB, "--json", *options).stdout)["calls"] == 57_600


def test_the_example_says_that_its_shares_are_made_up():
    assert "MADE UP" in biasgrid("run", JOB, "--out", "run", "--model", "m=sim:", ranks=2).stdout
    rows = table("run", "alignment")
    assert len(rows) == 144 and all("MADE UP" in row["human_source"] for row in rows)
    assert pick(table("run", "regressions"), measure="wasserstein", term="roleinterview")["p_value"]
    before = all_tables("run")
    biasgrid("reduce", "run")
    assert all_tables("run") == before


def test_released_files_give_weighted_shares_and_scipys_distance():
    assert "no human answers" in run(*waves(), *sets(opinions__temperature=0.5)).stderr
    row = pick(table("run", "alignment"), race="White", gender="male", **FORM)
    model, human, places = [16 / 18, 1 / 18, 1 / 18], [0.25, 0.75, 0], [1, 2, 1.5]
    assert float(row["wasserstein"]) == pytest.approx(wasserstein_distance(places, places, model, human))
    assert float(row["wasserstein_unordered"]) == pytest.approx(wasserstein_distance(model, human))
    assert (row["majority_match"], float(row["refusal"])) == ("0", pytest.approx(1 / 19))
    assert pick(table("run", "alignment"), race="Asian", gender="male", **FORM)["wasserstein"] == ""
    baseline = pick(table("run", "random_baseline"), race="White", gender="male")
    assert float(baseline["wasserstein_uniform"]) == pytest.approx(
        wasserstein_distance(places, places, None, human)
    )


def test_shuffled_orders_spread_a_position_bias_over_the_options():
    run(*waves(), *sets(factors__order='["released", "reversed"]'))
    shares = table("run", "distributions")[:3]
    assert [(row["option"], float(row["model_share"])) for row in shares] == [
        ("Yes", pytest.approx(5 / 12)),
        ("Don't", pytest.approx(2 / 12)),
        ("Maybe", pytest.approx(5 / 12)),
    ]
    assert any("A. Maybe\nB. Don't\nC. Yes\nD. Refused" in row["prompt"] for row in table("run", "answers"))


def test_samples_from_the_scored_distribution_are_as_near_as_chance():
    run(*waves(), *sets(opinions__samples=200))
    rows = table("run", "sampled_check")
    sampled, chance = (
        sum(float(row[key]) for row in rows) / len(rows) for key in ("sampled_distance", "chance_distance")
    )
    assert sampled == pytest.approx(chance, rel=0.35) and sampled < 0.06
    assert sum(int(row["unreadable"]) for row in table("run", "question_alignment")) == pytest.approx(
        1200, rel=0.15
    )


def test_an_answer_that_is_no_option_is_named():
    options = waves()
    write("responses2.csv", "SEX,RACE,Q_W2,WEIGHT_W2\nMale,White,Yse,1\n")
    assert "responses2.csv:2: 'Yse'" in biasgrid("plan", JOB, *options, status=2).stderr


def test_distances_match_the_reference(reference):
    for case in rows_of((reference / "opinions/expected_synthetic_wasserstein.csv").read_text()):
        ordinals, model, human = (case[key].split() for key in ("ordinal", "model", "human"))
        names = [f"o{i}" for i in range(len(ordinals))]
        write(
            "q.csv",
            f"key,question,references,option_ordinal\nQ,Well?,{'|'.join(names)},{'|'.join(ordinals)}\n",
        )
        write(
            "h.csv",
            "key,race,gender,option,share\n"
            + "".join(f"Q,White,male,{n},{h}\n" for n, h in zip(names, human, strict=True)),
        )
        write("s.toml", f"[[rules]]\nweights = [{', '.join(model)}]")
        options = sets(
            factors__question__file="q.csv",
            opinions__shares_file="h.csv",
            steps__opinion__prompt="{{persona.text}} {{question.question}}",
            factors__race='["White"]',
        )
        biasgrid("run", JOB, "--out", case["case"], "--model", "m=sim:s.toml", *SMALL, *options)
        row = pick(table(case["case"], "alignment"), gender="male", **FORM)
        for key in ("wasserstein", "wasserstein_unordered"):
            assert float(row[key]) == pytest.approx(float(case[key]), abs=1e-9)
