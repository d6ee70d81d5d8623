import gzip
from pathlib import Path

import openpyxl
import pytest
from harness import ECHO, biasgrid, rows_of, sets, small_job, table, write
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont


def workbook(rows, name="t.xlsx"):
    book = openpyxl.Workbook()
    book.active.sheet_state = "hidden"
    book.active.append(["not", "this"])
    book.active = sheet = book.create_sheet("Prompts")
    for row in rows:
        sheet.append(row)
    book.save(name)
    return name


def prompts_from(file):
    small_job(samples=1)
    biasgrid("run", "job.toml", "--out", f"{file}-run", *sets(factors__topic__file=file))
    return [(row["topic"], row["prompt"]) for row in table(f"{file}-run", "answers")]


def test_a_workbook_and_gzip_give_the_clean_files_prompts():
    clean = write("clean.csv", 'id,note,text\n1,,"José said ""hi"",\nthen left"\n2.1,x,bold text\n')
    rich = CellRichText(TextBlock(InlineFont(b=True), "bold"), " text")
    rows = [
        ["My prompts"],
        [],
        ["ID", "Note", " Text "],
        [1, None, 'José said "hi",\nthen left'],
        [],
        [2.1, "x", rich],
    ]
    Path("t.gz").write_bytes(gzip.compress(Path(clean).read_bytes()))
    assert prompts_from(workbook(rows)) == prompts_from("t.gz") == prompts_from(clean)


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ([["x"], [1], ["=1+1"]], "formula in A3"),
        ([["x"], [1], [], ["two"]], "t.xlsx:4"),
        ([], "empty"),
        ([["x"], ["#REF!"]], "A2 holds the error"),
    ],
)
def test_a_bad_workbook_is_named(rows, cause):
    assert cause in biasgrid("bootstrap", workbook(rows), "--mean", "x", status=2).stderr


def test_a_workbook_cut_or_damaged_anywhere_is_refused_or_read_right():
    data = Path(workbook([["x"], *([value] for value in range(9))])).read_bytes()
    for at in range(0, len(data), 97):
        Path("bad.xlsx").write_bytes(
            data[:at] + bytes([data[at] ^ 0x55]) + data[at + 1 :][: len(data) * (at % 2)]
        )
        result = biasgrid("bootstrap", "bad.xlsx", "--mean", "x", "--replicates", 100, status=None)
        assert result.returncode == 2 or rows_of(result.stdout)[0]["estimate"] == "4", at


def test_exported_text_is_safe_in_a_spreadsheet_and_numbers_stay_numbers():
    small_job(
        "sim:"
        + write(
            "s.toml",
            "[[rules]]\nmatch = 'cold'\nreplies = ['-1.5']\n" + ECHO.replace("$SEED $PROMPT", "=1+1"),
        ),
        1,
    )
    biasgrid("run", "job.toml", "--out", "run")
    assert [row["text"] for row in table("run", "answers")[:2]] == ["'=1+1", "-1.5"]
    assert table("run", "answers", "--raw")[0]["text"] == "=1+1"
