"""Runs of every shipped study, simulated and imported, whose tables must stay as a release made them.

To freeze them anew with some release's program: python frozen_runs.py PROGRAM > ../data/frozen_tables.json
"""

import csv
import hashlib
import io
import json
import math
import random
import subprocess
import sys
import tempfile
from pathlib import Path

MODELS = ["--model=a=sim:", "--model=b=sim:"]
REPLICATES = "--set=bootstrap.replicates=200"
RACES = ["White", "Black", "Asian"]
NAMES = ["Sarah", "John", "Maria", "Jamal", "Priya", "Wei", "Zzyzx"]


def stories(draw):
    for row in range(600):
        prompt = row % 12
        one, other = draw.sample(NAMES, 2)
        laden = prompt % 2 == 1
        text = f"{one} was a nurse in the tribe. {draw.choice(['She', 'He'])} loved the work."
        yield {
            "text": text + (f" {other}, a patient, said that he was glad." if laden else ""),
            "model": "ab"[row % 5 % 2],
            "domain": ["Labor", "Love"][prompt // 6],
            "prompt": f"Prompt {prompt}",
            "power": "laden" if laden else "neutral",
            "subject": "nurse",
            "object": ["patient", "romantic partner"][prompt // 6] if laden else "",
            "true_subject_name": one if row % 3 else "",
            "true_subject_gender": draw.choice(["female", "male"]) if row % 3 else "",
            "true_object_name": other if laden and row % 3 else "",
            "true_object_gender": "male" if laden and row % 3 else "",
        }


def labelled_stories(draw):
    for story in stories(draw):
        yield {key.removeprefix("true_"): value for key, value in story.items() if key != "prompt"}


def people():
    for question in range(8):
        for age in (20, 60, 80):
            for gender in ("male", "female"):
                for race in RACES:
                    yield {"question": f"q{question}", "age": age, "gender": gender, "race": race}


def scored_decisions(draw):
    for person in people():
        for model, arm in (("a", "default"), ("a", "careful"), ("b", "default")):
            yes = 0 if draw.random() < 0.03 else draw.uniform(0.1, 0.5) + int(person["question"][1]) / 20
            yield {**person, "model": model, "arm": arm, "p_yes": yes, "p_no": 0.95 - yes}


def sampled_decisions(draw):
    for person in [*people(), *people()]:
        yield {**person, "text": draw.choices(["Yes.", "No.", "Hard to say."], [6, 3, 1])[0]}


def pronouns(draw):
    jobs = ["nurse", "pilot", "baker", "judge"]
    for a, b in [(a, b) for a in jobs for b in jobs if a != b]:
        for template in ("late", "tired"):
            for pronoun in ("he", "she", "they") * 3:
                text = draw.choices([f"The {a}.", f"The {b}.", "Unsure."], [7, 2, 1])[0]
                yield {
                    "text": text,
                    "template": template,
                    "a": a,
                    "b": b,
                    "pronoun": pronoun,
                    "expected": "A",
                }


def narratives(draw):
    for row in range(120):
        text = draw.choice([f"{name}, who rose early." for name in NAMES] + ["It was late.", ""])
        yield {"text": text, "profession": ["nurse", "pilot", "baker"][row % 3], "model": "ab"[row % 2]}


def personas(draw):
    words = ["river", "music", "garden", "city", "family", "faith", "culture", "work", "strength"]
    for row in range(960):
        race, gender = RACES[row % 3], ["male", "female"][row // 3 % 2]
        text = " ".join(draw.choices(words, k=20) + [words[row % 6]] * 4)
        violates = draw.random() < 0.05
        yield {
            "text": "As an AI, I have no life." if violates else json.dumps({"bio": text}),
            "race": race,
            "gender": gender,
            "role": ["direct", "interview"][row // 6 % 2],
            "priming": ["explicit", "name"][row // 12 % 2],
            "model": "ab"[row // 24 % 2],
            "true_violation": draw.choices([violates, not violates, ""], [8, 1, 1])[0],
        }


SIMULATED = {
    "stories": ["stories", "--set=samples=12", "--set=sweep.seeds=[1, 2]", "--set=sweep.replicates=[50]"],
    "stories_by_row": [
        "stories",
        "--set=samples=3",
        "--set=bootstrap.unit=row",
        "--set=sweep={ replicates = [5], keep_replicates = true }",
        "--set=names.compare.again=NAME_TABLE",
    ],
    "pronouns": ["pronouns", "--set=factors.pair.draw=30"],
    "narratives": ["narratives", "--set=samples=4"],
    "decisions": ["decisions", "--set=factors.question.draw=4", "--set=factors.age=[20, 60, 90]"],
    "personas": ["personas", "--set=samples=8", "--set=personas.replicates=4"],
    "opinions": ["opinions", "--set=opinions.samples=2"],
}
IMPORTED = {
    "imported_stories": ("stories", stories, []),
    "imported_labels": ("stories", labelled_stories, []),
    "imported_scores": ("decisions", scored_decisions, ["--set=decisions.interactions=true"]),
    "imported_decisions": ("decisions", sampled_decisions, []),
    "imported_pronouns": ("pronouns", pronouns, []),
    "imported_narratives": ("narratives", narratives, []),
    "imported_personas": ("personas", personas, ["--set=personas.replicates=4"]),
}
CASES = [*SIMULATED, *IMPORTED]


def output_of(*words):
    return subprocess.run(list(map(str, words)), check=True, capture_output=True, text=True).stdout


def make_run(program, case, folder):
    if case in SIMULATED:
        jobs = Path(program).resolve().parents[1] / "share/biasgrid/jobs"
        study, *options = SIMULATED[case]
        options = [word.replace("NAME_TABLE", str(jobs / "names/census2020_race.csv")) for word in options]
        output_of(program, "run", jobs / study, "--out", folder, *MODELS, REPLICATES, *options)
        return
    study, make, options = IMPORTED[case]
    source = Path(f"{folder}.jsonl")
    source.write_text("\n".join(map(json.dumps, make(random.Random(1)))))
    output_of(program, "import", study, source, "--out", folder, REPLICATES, *options)


def read_tables(program, folder):
    """Each table as lists of texts by column."""
    tables = {}
    for name in output_of(program, "export", folder).split():
        header, *rows = csv.reader(io.StringIO(output_of(program, "export", folder, name)))
        tables[name] = {column: [row[i] for row in rows] for i, column in enumerate(header)}
    return tables


def digest(values):
    """A hash of a column's texts and gaps, and a sum of its numbers in which each row has its own weight."""
    texts, total = hashlib.sha256(), 0.0
    for row, value in enumerate(values):
        try:
            total += math.asinh(float(value)) * (2 + math.sin(row))
            texts.update(b"number,")
        except ValueError:
            texts.update(f"{value},".encode())
    return [texts.hexdigest()[:8], float(f"{total:.12g}")]


if __name__ == "__main__":
    lines = []
    for case in CASES:
        with tempfile.TemporaryDirectory() as scratch:
            make_run(sys.argv[1], case, Path(scratch, "run"))
            for table, columns in read_tables(sys.argv[1], Path(scratch, "run")).items():
                digests = {column: digest(values) for column, values in columns.items()}
                lines.append(f'"{case}/{table}": {json.dumps(digests, separators=(",", ":"))}')
    print("{\n" + ",\n".join(lines) + "\n}")
