"""Every table of every shipped study keeps the rows, columns and values of release dc391ee."""

import json

import pytest
from frozen_runs import CASES, digest, make_run, read_tables
from harness import PROGRAM, ROOT

FROZEN = json.loads((ROOT / "tests/data/frozen_tables.json").read_text())


@pytest.mark.parametrize("case", CASES)
def test_a_study_gives_the_tables_of_the_release(case):
    make_run(PROGRAM, case, "run")
    tables = read_tables(PROGRAM, "run")
    expected = {key.split("/")[1]: columns for key, columns in FROZEN.items() if key.startswith(f"{case}/")}
    assert set(tables) - {"cells", "findings", "missing"} == set(expected)
    for name, columns in expected.items():
        # Measures add columns to `answers`.
        assert [c for c in tables[name] if c in columns or name != "answers"] == list(columns), name
        for column, (texts, total) in columns.items():
            # An optimiser's last digits differ between kinds of CPU.
            tolerance = 1e-4 if name in ("discrimination", "interventions") else 1e-9
            assert digest(tables[name][column]) == [texts, pytest.approx(total, tolerance, 1e-7)], (
                name,
                column,
            )
