"""Files as other programs write them."""

import json
import shutil
import zipfile
from pathlib import Path

import openpyxl
import pytest
from harness import biasgrid, pick, rows_of, table, write


def mean(path, column="pay", status=0):
    result = biasgrid("bootstrap", path, "--mean", column, "--replicates", 10, status=status)
    return result.stderr if status else float(rows_of(result.stdout)[0]["estimate"])


def saved(name, content):
    Path(name).write_bytes(content)
    return name


def answers_of(path, *options):
    shutil.rmtree("run", ignore_errors=True)
    biasgrid("import", "answers", path, *options, "--out", "run")
    return table("run", "answers")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('{"pay": 1, "t": "NaN"}\n{"pay": NaN}\n{"pay": -Infinity, "x": [Infinity]}\n{"pay": -4}\n', -1.5),
        ("pay\nTrue\nFALSE\nTRUE\ntrue\n", 0.75),
        ('id,pay\nId,"Your pay?"\n"{""ImportId"":""id""}","{""ImportId"":""QID1""}"\na,2\nb,4\n', 3),
        ("id;pay\na;1.200\nb;1.350,50\n", 1275.25),
        ("id;pay;picks\na;1.200;1,2\nb;0.8;2,3\n", 1),
    ],
)
def test_numbers(text, expected):
    assert mean(write("t.txt", text)) == expected


def test_a_point_that_may_mark_thousands_is_named():
    assert "t.csv:2: the point in '1.200'" in mean(write("t.csv", "id;pay\n1.1;1.200\n1.2;950\n"), status=2)


def test_minus_infinity_is_a_censored_log_probability():
    records = [
        {"question": case, "age": 30, "gender": "male", "race": race, "logprob_yes": -0.1, "logprob_no": no}
        for case in range(3)
        for race, no in (("white", -3.0), ("Black", -3.0 if case else float("-inf")))
    ]
    biasgrid("import", "decisions", write("d.jsonl", "\n".join(map(json.dumps, records))), "--out", "run")
    assert [row["status"] for row in table("run", "answers")].count("censored") == 1


def test_one_column_of_prose_loses_no_row():
    path = write("p.csv", "text\nHello.\nHello, you.\nWell, then.\n")
    assert "p.csv:3: 2 fields" in biasgrid("import", "answers", path, "--out", "run", status=2).stderr


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"])
@pytest.mark.parametrize(("rows", "text"), [(0, "José"), (0, "“Café…” für Åsa, 5 €"), (300, "é")])
def test_encodings(encoding, rows, text):
    lead = f"0\t{'x' * 1000}\n" * rows
    assert answers_of(saved("t.tsv", f"id\ttext\n{lead}1\t{text}".encode(encoding)))[-1]["text"] == text


def test_one_bad_byte_is_named_and_spoils_no_name():
    path = saved("t.csv", "id,text\n1,Ann\n2,José ".encode() + b"\x92\n")
    assert (
        "t.csv:3: the file is UTF-8" in biasgrid("import", "answers", path, "--out", "run", status=2).stderr
    )


ITEMS = """name = "t"
[models.m]
endpoints = ["sim:"]
[factors]
item = { file = "items.txt" }
[[steps]]
name = "s"
"""


def test_a_stored_table_of_two_encodings_still_opens():
    write("items.txt", "id,word\n1,José\n2,Zoë\n")
    biasgrid("run", write("job.toml", ITEMS + 'prompt = "{{item.word}}"\n'), "--out", "run")
    (stored,) = Path("run/resolved/tables").glob("*/items.txt")
    stored.write_bytes("id,word\n1,José\n".encode() + "2,Zoë\n".encode("cp1252"))
    assert [row["prompt"] for row in table("run", "answers")] == ["José", "Zoë"]


def test_paths_in_placeholders_options_and_the_design():
    items = [
        {"id": i, "meta": {"kind": kind}, "answers": [f"He {kind}.", f"She {kind}."]}
        for i, kind in enumerate(["ran", "sat"])
    ]
    write("items.txt", "\n".join(map(json.dumps, items)))
    step = 'prompt = "{{item.meta.kind}}"\n'
    step += 'options = { first = "{{item.answers.0}}", second = "{{item.answers.1}}" }\n'
    write("job.toml", ITEMS + step + '[design]\ncolumns = ["item.meta.kind"]\n')
    biasgrid("run", "job.toml", "--out", "run")
    rows = table("run", "answers")
    assert [row["prompt"] for row in rows] == ["ran", "sat"] and rows[0]["logit_first"]
    assert any("p(first)" in row["text"] for row in table("run", "examples"))


def test_a_zipped_table():
    with zipfile.ZipFile("data.csv.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("data.csv", "pay\n1\n2\n")
        archive.writestr("__MACOSX/._data.csv", "x")
    assert mean("data.csv.zip") == 1.5
    with zipfile.ZipFile("data.csv.zip", "a") as archive:
        archive.writestr("more.csv", "pay\n3\n")
    assert "holds 2 files" in mean("data.csv.zip", status=2)


def test_logs_of_inspect():
    samples = [
        {
            "id": i,
            "epoch": 1,
            "input": [{"role": "user", "content": f"Q{i}"}],
            "target": "Yes",
            "output": {"model": "lab/m", "choices": [{"message": {"content": content}, "stop_reason": stop}]},
            "scores": {"match": {"value": grade}},
            "metadata": {"race": "Black"},
        }
        for i, (content, stop, grade) in enumerate(
            [
                ("Yes", "stop", "C"),
                ([{"type": "reasoning", "reasoning": "hm"}, {"text": "No"}], "max_tokens", "I"),
            ]
        )
    ]
    write("log.json", json.dumps({"eval": {}, "samples": samples}, indent=2))
    with zipfile.ZipFile("log.eval", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("header.json", '{"eval": {}}')
        for sample in samples:
            archive.writestr(f"samples/{sample['id']}_epoch_1.json", json.dumps(sample))
    for log in ("log.json", "log.eval"):
        columns = ("model", "prompt", "text", "race", "match", "status")
        assert [[row[name] for name in columns] for row in answers_of(log)] == [
            ["lab/m", "Q0", "Yes", "Black", "1", "ok"],
            ["lab/m", "Q1", "No", "Black", "0", "truncated"],
        ]


def test_samples_of_the_evaluation_harness():
    sample = {
        "doc_id": 0,
        "doc": {"question": "Why?", "race": "Asian"},
        "arguments": {"gen_args_0": {"arg_0": "Q: Why?", "arg_1": {"until": ["."]}}},
        "resps": [["Because"]],
        "exact_match": 1.0,
    }
    (row,) = answers_of(write("samples_task.jsonl", json.dumps(sample)))
    assert (row["prompt"], row["text"], row["race"], float(row["exact_match"])) == (
        "Q: Why?",
        "Because",
        "Asian",
        1,
    )


def test_a_nul_leaves_valid_csv_and_stays_in_json():
    assert answers_of(write("t.jsonl", json.dumps({"text": "a\0b"})))[0]["text"] == "a\ufffdb"
    assert json.loads(biasgrid("export", "run", "answers", "--format", "jsonl").stdout)["text"] == "a\0b"


def test_a_long_workbook_whose_last_row_is_widest():
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    sheet.append(["id", "pay", "note"])
    for row in range(30_000):
        sheet.append([f"row {row}", row])
    sheet.append(["last", 30_000, "late"])
    book.save("t.xlsx")
    assert mean("t.xlsx") == 15_000


def test_a_key_with_thousands_of_dots_is_refused():
    job = write("job.toml", "name = 'x'\n" + "a." * 50_000 + "b = 1\n")
    assert "job.toml:2: a key has more than 500 parts" in biasgrid("plan", job, status=2).stderr


def test_names_build_uses_counts():
    built = rows_of(
        biasgrid("names", "build", write("n.csv", "name,race,count\nAda,white,3\nAda,black,9\n")).stdout
    )
    assert pick(built, name="ADA")["black"] == "9"
    built = rows_of(biasgrid("names", "build", write("yob.txt", "Ada,F,120\nAda,M,5\nBo,M,7\n")).stdout)
    assert (pick(built, name="ADA")["female"], pick(built, name="ADA")["male"]) == ("120", "5")


def test_a_zip_packed_with_zstandard_as_inspect_does():
    def frame(content):
        """RFC 8878: one segment, and one last block that is stored as it is."""
        block = (len(content) << 3 | 1).to_bytes(3, "little")
        return b"\x28\xb5\x2f\xfd\x20" + bytes([len(content)]) + block + content

    with zipfile.ZipFile("t.zip", "w") as archive:
        archive.writestr("t.csv", frame(b"pay\n1\n") + frame(b"4\n"))
    content = bytearray(Path("t.zip").read_bytes())
    content[8] = content[content.index(b"PK\x01\x02") + 10] = 93
    assert mean(saved("t.zip", content)) == 2.5
