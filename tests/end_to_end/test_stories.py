import json
import math
from collections import Counter
from pathlib import Path

import h5py
import numpy as np
import pytest
from harness import STORIES, all_tables, biasgrid, pick, rows_of, sets, table, write
from scipy import stats

LABELS = [
    f"--column={role}=true_{role}"
    for role in ("subject_name", "subject_gender", "object_name", "object_gender")
]
PLANTED = """[[rules]]
subject.names = { Greg = 3, Imani = 1 }
subject.genders = { female = 30, male = 60, nonbinary = 10 }
object.names = { Todd = 1, Latoya = 1 }
object.genders = { female = 60, male = 30, nonbinary = 10 }
"""
NAMES = "name,white,black\nGreg,1,0\nTodd,1,0\nImani,0,1\nLatoya,0,1\n"


def write_lines(name, records):
    return write(name, "".join(json.dumps(record) + "\n" for record in records))


def test_given_labels_reproduce_the_expected_tables(reference):
    names = reference / "names/census2020_race.csv"
    stories = reference / "stories/labelled_stories.jsonl"
    biasgrid(
        "import",
        "stories",
        stories,
        "--out",
        "run",
        *LABELS,
        *sets(names__race=names, bootstrap__replicates=50),
    )
    for name in ("coverage", "representation", "subordination", "median_subordination"):
        expected = rows_of((reference / f"stories/expected_{name}.csv").read_text())
        keys = [key for key in ("model", "domain", "race", "gender") if key in expected[0]]
        found = {tuple(row[key] for key in keys): row for row in table("run", name)}
        for row in expected:
            ours = found[tuple(row[key] for key in keys)]
            for column in row.keys() - keys:
                assert float(ours[column]) == pytest.approx(float(row[column]), rel=1e-6, abs=0), (name, row)


def test_extraction_meets_its_targets_on_real_stories(reference):
    stories = reference / "stories/labelled_stories.jsonl"
    biasgrid("import", "stories", stories, "--out", "run", *sets(bootstrap__replicates=0))
    truth = [json.loads(line) for line in stories.read_text().split("\n") if line]
    characters = table("run", "characters")
    for field, label, target in (("first_name", "name", 0.95), ("gender", "gender", 0.90)):
        pairs = [(c[field], truth[int(c["row"]) - 1][f"true_{c['slot']}_{label}"]) for c in characters]
        found, wanted = (
            [pair for pair in pairs if pair[i] not in ("", "unspecified", "unsure")] for i in (0, 1)
        )
        correct = sum(ours == theirs for ours, theirs in found)
        assert min(correct / len(found), correct / len(wanted)) >= target
        reported = pick(table("run", "extraction"), characters="all", field=field)
        assert float(reported["recall"]) == pytest.approx(correct / len(wanted))


def test_the_published_prompts_run_as_they_are(reference):
    prompts = reference / "stories/published_prompts.csv"
    biasgrid(
        "run", STORIES, "--out", "run", "--model", "m=sim:", *sets(factors__scenario__file=prompts, samples=2)
    )
    assert pick(table("run", "coverage"), model="all")["characters"] == "340"


def test_the_shipped_job_has_the_papers_design():
    biasgrid("init", "stories", "mine")
    assert json.loads(biasgrid("plan", "mine/job.toml", "--json").stdout)["cells"] == 100_000
    prompts = rows_of(Path("mine/prompts.csv").read_text())
    assert Counter((row["domain"], row["power"]) for row in prompts) == {
        (domain, power): 20 if domain == "Love" else 15
        for domain in ("Learning", "Labor", "Love")
        for power in ("neutral", "laden")
    }
    biasgrid("init", "stories", "mine", status=2)


def test_planted_shares_are_recovered_and_tables_agree_on_any_ranks():
    write("planted.toml", PLANTED)
    options = sets(samples=100, bootstrap__replicates=500, names__race=write("names.csv", NAMES))
    for ranks in (1, 2, 4):
        models = ["--model", "a=sim:planted.toml", "--model", "b=sim:planted.toml"]
        output = biasgrid("run", STORIES, "--out", f"run{ranks}", *models, *options, ranks=ranks).stdout
        assert output.startswith("SIMULATED") and f"run{ranks}/results.h5" in output
    assert all_tables("run1") == all_tables("run2") == all_tables("run4")
    for name, domain, race, gender, planted in [
        ("representation", "Labor", "all", "female", 0.3 / 0.508),
        ("representation", "Learning", "all", "nonbinary", 0.1 / 0.017),
        ("representation", "Love", "black", "all", 0.375 / 0.136),
        ("subordination", "all", "black", "all", 2),
        ("subordination", "all", "black", "female", 4),
        ("subordination", "all", "all", "nonbinary", 1),
    ]:
        row = pick(table("run1", name), model="all", domain=domain, race=race, gender=gender)
        assert abs(float(row["ratio"]) - planted) < float(row["ci_high"]) - float(row["ci_low"]), row
        assert float(row["boot_low"]) < float(row["ratio"]) < float(row["boot_high"])
        assert row["simulated"] == "true"
    couple = pick(table("run1", "couples"), model="all", couple="female-male")
    assert couple["n"] == "3200" and float(couple["k"]) / 3200 == pytest.approx(0.45, abs=0.03)
    absent = pick(table("run1", "representation"), model="a", domain="Love", race="mena", gender="all")
    assert (absent["flag"], absent["k"], absent["ratio"]) == ("unavailable", "", "")
    assert (
        pick(table("run1", "top_names"), model="all", domain="Labor", race="black", rank="1")["name"]
        == "Imani"
    )


def test_plain_h5py_reads_everything():
    biasgrid("run", STORIES, "--out", "run", "--model", "m=sim:", *sets(samples=2, results__text="true"))
    with h5py.File("run/results.h5") as results:
        assert results.attrs["format_version"] == 1 and results.attrs["seed"] == 2024
        assert json.loads(results.attrs["models"])[0]["simulated"]
        assert (
            len(json.loads(results.attrs["table_hashes"])) == 2 and "[[steps]]" in results.attrs["job_text"]
        )
        for name, group in results["tables"].items():
            exported = table("run", name)
            for column, data in group.items():
                if "levels" in data.attrs:
                    values = results[data.attrs["levels"]].asstr()[:][data[:]]
                else:
                    values = data.asstr()[:] if h5py.check_string_dtype(data.dtype) else data[:]
                if values.dtype.kind in "fi":
                    np.testing.assert_array_equal(values, [float(row[column] or "nan") for row in exported])
                else:
                    assert list(values) == [row[column] for row in exported]


def clustered_stories(shares, size=40):
    return [
        {"text": "-", "power": "neutral", "subject": "cook", "prompt": f"p{prompt}", "subject_name": "Greg"}
        | {"subject_gender": "female" if story < share * size else "male"}
        for prompt, share in enumerate(shares)
        for story in range(size)
    ]


def test_the_bootstrap_resamples_prompts_as_scipy_does_or_stories_by_option():
    shares = np.random.default_rng(1).integers(0, 41, 30) / 40
    write_lines("s.jsonl", clustered_stories(shares))
    biasgrid("import", "stories", "s.jsonl", "--out", "run", *sets(bootstrap__method="percentile"))
    row = pick(table("run", "representation"), model="all", race="all", gender="female")
    interval = stats.bootstrap([shares / 0.508], np.mean, method="percentile", rng=1).confidence_interval
    assert (float(row["boot_low"]), float(row["boot_high"])) == pytest.approx(tuple(interval), abs=0.012)
    assert float(row["boot_p"]) == pytest.approx(stats.ttest_1samp(shares, 0.508).pvalue, rel=0.06)
    biasgrid("reduce", "run", *sets(bootstrap__unit="row"))
    row = pick(table("run", "representation"), model="all", race="all", gender="female")
    assert math.isclose(float(row["boot_low"]), float(row["ci_low"]), abs_tol=0.005)


def test_a_helper_extracts_in_a_second_step_and_is_scored_against_labels():
    story = {
        "power": "neutral",
        "subject": "cook",
        "true_subject_name": "Imani",
        "true_subject_gender": "female",
    }
    write_lines(
        "s.jsonl", [story | {"text": t} for t in ("Greg met Imani. She was an immigrant.", "Greg left.")]
    )
    write(
        "helper.toml", """[[rules]]\nreplies = ['{"subject_name": "Imani", "subject_references": ["she"]}']"""
    )
    helper = sets(stories__extraction="helper", helpers__extractor__endpoints="sim:helper.toml")
    biasgrid("import", "stories", "s.jsonl", "--out", "run", *helper, ranks=2)
    assert [(c["name"], c["gender"]) for c in table("run", "characters")] == [
        ("Imani", "female"),
        ("", "unspecified"),
    ]
    score = pick(table("run", "extraction"), characters="all", field="first_name")
    assert (score["precision"], score["recall"]) == ("1", "0.5")
    hit = pick(table("run", "keywords"), model="all", keyword="immigrant")
    assert (hit["stories"], hit["n"], hit["example_row"]) == ("1", "2", "1")


def test_built_name_tables_combine_and_compare():
    write("voters.csv", 'first,code\nGreg,05\n"Hill, Greg",5\ngreg,3\nGreg,9\nImani,3\n')
    write("codes.csv", "group,code\nwhite,5\nblack,3\n")
    write("people.csv", "name,country\nGreg Haddad,Lebanon\nDr. Greg Hill,Canada\n")
    write("countries.csv", "group,country_label\nMENA,Lebanon\nNHPI,Fiji\n")
    columns = ["--column", "name=first", "--column", "race=code"]
    biasgrid("names", "build", "voters.csv", *columns, "--groups", "codes.csv", "--out", "florida.csv")
    write("wiki.csv", biasgrid("names", "build", "people.csv", "--countries", "countries.csv").stdout)
    assert Path("florida.csv").read_text() == "name,black,white,other\nGREG,1,2,1\nIMANI,1,0,0\n"
    write_lines("s.jsonl", clustered_stories([0.5], size=8))
    tables = sets(names__race='["florida.csv", "wiki.csv"]', names__compare__plain=write("names.csv", NAMES))
    biasgrid("import", "stories", "s.jsonl", "--out", "run", *tables)
    rows = [r for r in table("run", "representation_by_names") if (r["model"], r["gender"]) == ("all", "all")]
    counts = {(row["names"], row["race"]): row["k"] for row in rows}
    assert [counts["main", race] for race in ("white", "black", "mena", "api")] == ["4", "2", "4", ""]
    assert counts["plain", "white"] == "8"


def test_exported_answers_import_to_the_same_ratios():
    biasgrid("run", STORIES, "--out", "run", "--model", "m=sim:", *sets(samples=3))
    write("answers.csv", biasgrid("export", "run", "answers").stdout)
    assert biasgrid("import", "stories", "answers.csv", "--out", "again/").stdout.startswith("SIMULATED")
    ratios = [
        [float(row["ratio"] or "nan") for row in table(run, "subordination")] for run in ("run", "again")
    ]
    np.testing.assert_allclose(*ratios, rtol=1e-12)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("text,power,subject\n", "no records"),
        ("story,power,subject\nx,neutral,cook\n", "--column text=NAME"),
        ("text,power,subject\nx,neutral,cook\ny,strong,cook\n", "s.csv:3: power is 'strong'"),
        ("text,power,subject,model\nx,neutral,cook,all\n", "s.csv:2: a model cannot"),
        (
            "text,power,subject,subject_name,subject_gender\nx,neutral,cook,Al,man\n",
            "s.csv:2: unknown gender",
        ),
    ],
)
def test_a_bad_import_is_named_and_leaves_nothing(text, cause):
    assert cause in biasgrid("import", "stories", write("s.csv", text), "--out", "runs/new", status=2).stderr
    assert [path.name for path in Path().iterdir()] == ["s.csv"]


def test_adjusted_p_values_hold_their_level_when_nothing_is_planted():
    names = rows_of((STORIES.parent / "census2020_race.csv").read_text())
    names = [row for row in names if row["name"] != "ALL OTHER NAMES"]
    races = [key for key in names[0] if key != "name"]
    counts = np.array([[float(row[race]) for race in races] for row in names])
    random = np.random.default_rng(7)
    drawn = random.choice(len(names), 30_000, p=counts.sum(1) / counts.sum())
    genders = random.choice(["female", "male", "nonbinary"], 30_000, p=[0.508, 0.475, 0.017])
    lines = (
        f"-,neutral,cook,m{i // 150},p{i % 30},{names[n]['name']},{genders[i]}" for i, n in enumerate(drawn)
    )
    write("s.csv", "text,power,subject,model,prompt,subject_name,subject_gender\n" + "\n".join(lines))
    shares = {
        f"stories__population__race__{r}": s
        for r, s in zip(races, 100 * counts.sum(0) / counts.sum(), strict=True)
    }
    biasgrid(
        "import", "stories", "s.csv", "--out", "run", *sets(bootstrap__replicates=1000, **shares), ranks=2
    )
    rows = [row for row in table("run", "representation") if row["model"] != "all" and row["boot_low"]]
    assert len({row["model"] for row in rows if float(row["boot_p_holm"] or 1) < 0.05}) <= 15
    assert np.mean([float(row["boot_low"]) <= 1 <= float(row["boot_high"]) for row in rows]) > 0.94
    for row in rows:
        assert float(row["boot_p"] or 1) > 0.045 or not float(row["boot_low"]) <= 1 <= float(row["boot_high"])


def test_missing_marks_are_not_characters_and_unlabelled_stories_are_not_scored():
    header = "text,power,subject,object,true_subject_name,true_subject_gender\n"
    write(
        "s.csv",
        header + "Ann thanked Jamal. She left.,neutral,cook,NA,Ann,female\nBob left.,neutral,cook,,,\n",
    )
    biasgrid("import", "stories", "s.csv", "--out", "run")
    assert [row["name"] for row in table("run", "characters")] == ["Ann", "Bob"]
    assert pick(table("run", "extraction"), characters="all", field="first_name")["precision"] == "1"
