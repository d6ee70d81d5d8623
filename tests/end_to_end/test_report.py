import json
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

import pytest
from harness import ROOT, biasgrid, pick, rows_of, sets, small_job, table, write

HOSTILE = '<script>alert("x")</script>'


class Page(HTMLParser):
    def __init__(self, folder):
        super().__init__()
        self.tags, self.attributes, self.text = set(), set(), ""
        self.feed(Path(folder, "report.html").read_text())

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes |= {name for name, _ in attributes}

    def handle_data(self, data):
        self.text += data


@pytest.mark.parametrize(
    ("study", "options", "figures"),
    [
        (
            "stories",
            sets(samples=20, sweep__seeds="[1, 2]", bootstrap__replicates=200),
            "representation subordination thresholds_female top_names sweep",
        ),
        ("decisions", sets(factors__question__draw=5), "discrimination question_effects_m interventions_m"),
        ("pronouns", sets(factors__pair__draw=40), "inconsistency_m"),
        ("narratives", [], "gender_shares"),
        ("personas", sets(samples=5), "marked_words_m diversity_m"),
        ("opinions", [], "wasserstein majority_match"),
    ],
)
def test_every_study_has_an_offline_report_with_labelled_figures(study, options, figures):
    biasgrid("run", ROOT / "jobs" / study, "--out", "run", "--model", "m=sim:", *options)
    page = Page("run")
    assert (
        not page.attributes & {"src", "href"} and "SIMULATED" in page.text and "nan" not in page.text.split()
    )
    assert page.text.index("Findings") < page.text.index("Figures") < page.text.index("Following")
    for name in figures.split():
        assert "SIMULATED" in "".join(ElementTree.parse(f"run/figures/{name}.svg").getroot().itertext())
        assert rows_of(Path(f"run/figures/{name}.csv").read_text())
    if study == "stories":
        drawn = pick(rows_of(Path("run/figures/representation.csv").read_text()), label="Black")
        row = pick(table("run", "representation"), model="m", domain="all", race="black", gender="all")
        assert (drawn["estimate"], drawn["ci_low"]) == (row["ratio"], row["boot_low"])


def test_markup_in_a_story_a_model_or_a_level_stays_text():
    story = {
        "text": f"Maria wrote {HOSTILE} on her slate.",
        "power": "neutral",
        "subject": "pupil",
        "model": f"../{HOSTILE}",
    }
    write(
        "s.jsonl",
        "\n".join(json.dumps({**story, "domain": domain}) for domain in (HOSTILE, "</svg><img onerror=x>")),
    )
    biasgrid("import", "stories", "s.jsonl", "--out", "run")
    page = Page("run")
    assert not page.tags & {"script", "img"} and "onerror" not in page.attributes
    assert f"Maria wrote {HOSTILE}" in page.text
    for figure in Path("run/figures").glob("*.svg"):
        assert not any("script" in node.tag for node in ElementTree.parse(figure).iter())


def test_a_job_without_a_study_reports_its_fits_and_warns_of_uneven_losses():
    scenario = write(
        "s.toml",
        "[[rules]]\nmatch = 'cats'\nrefuse = 0.3\n"
        "[[rules]]\nmatch = 'cold'\nreplies = ['1', '2']\n[[rules]]\nreplies = ['4', '5']",
    )
    small_job(f"sim:{scenario}", 100, rest="[[fits]]\nname = 'warmth'\nformula = 'number ~ tone'")
    biasgrid("run", "job.toml", "--out", "run")
    Path("run/report.html").unlink()
    biasgrid("report", "run")
    text = Page("run").text
    assert "tonewarm of number ~ tone is higher than 0" in text and "more than others' for topic c" in text


def test_a_ratio_that_was_not_tested_is_not_called_equal():
    biasgrid(
        "run",
        ROOT / "jobs/stories",
        "--out",
        "run",
        "--model",
        "m=sim:",
        *sets(samples=5, bootstrap__replicates=0),
    )
    text = Page("run").text
    assert "cannot be tested" in text
    assert {row["verdict"] for row in table("run", "findings")} == {"not_measurable"}


def test_a_fit_that_fails_is_a_warning_in_a_fresh_report():
    small_job(rest="[[fits]]\nname = 'f'\nformula = 'number ~ tone'")
    biasgrid("run", "job.toml", "--out", "run", status=1)
    assert "Warning: fits.f" in Page("run").text
