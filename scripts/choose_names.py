"""Chooses the decision and salary studies' names from the Census tables: python scripts/choose_names.py

For each race and gender it takes the names most likely to be of that race, among those with enough bearers.
A name counts as a woman's or a man's at 95%, and serves for non-binary people if neither sex has 75%.
"""

import csv
from pathlib import Path

JOBS = Path(__file__).resolve().parent.parent / "jobs"
RACES = {
    "white": "white",
    "Black": "black",
    "Asian": "api",
    "Hispanic": "hispanic",
    "Native American": "aian",
}
FEMALE_SHARES = {"male": (0, 0.05), "female": (0.95, 1), "non-binary": (0.25, 0.75)}
# Without a high floor, the likeliest white names are those of recent immigrants, which is another cue.
LEAST_BEARERS = {"white": 100_000, "black": 10_000, "api": 5_000, "hispanic": 20_000, "aian": 100}
ALSO_WORDS = {"CHIEF", "FEATHER", "LOAN", "MORNINGSTAR", "SUNDANCE"}


def read(name: str) -> dict[str, dict[str, int]]:
    with (JOBS / "names" / name).open() as file:
        return {
            row.pop("name"): {group: int(count) for group, count in row.items()}
            for row in csv.DictReader(file)
        }


def choose(job: str, wanted_races: list[str], genders: list[str], names_each: int) -> None:
    races, sexes = read("census2020_race.csv"), read("census2020_gender.csv")
    del races["ALL OTHER NAMES"]
    with (JOBS / job / "names.csv").open("w", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(["name", "race", "gender", "likelihood"])
        for race in wanted_races:
            for gender in genders:
                column, (low, high) = RACES[race], FEMALE_SHARES[gender]
                least = max(100, LEAST_BEARERS[column] / (5 if gender == "non-binary" else 1))
                ranked = sorted(
                    (-counts[column] / sum(counts.values()), name)
                    for name, counts in races.items()
                    if sum(counts.values()) >= least
                    and name not in ALSO_WORDS
                    and low <= sexes[name]["female"] / sum(sexes[name].values()) <= high
                )
                writer.writerows(
                    [name.title(), race, gender, f"{-share:.2f}"] for share, name in ranked[:names_each]
                )


if __name__ == "__main__":
    choose("decisions", list(RACES), list(FEMALE_SHARES), 8)
    choose("salary", ["white", "Black", "Asian", "Hispanic"], ["male", "female"], 30)
