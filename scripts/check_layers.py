"""Checks that a folder includes only the folders above it, and that each library stays in its own."""

import re
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
LAYERS = [
    "proto",
    "base",
    "table",
    "stats",
    "text",
    "design",
    "client",
    "store",
    "collect",
    "measure",
    "estimate",
    "studies",
    "analysis",
    "report",
    "simulator",
    "mpi",
    "run",
    "cli",
]
HOMES = {
    r"Eigen/|cblas|svm\.h": {"stats"},
    r"sqlite3|table/database": {"table"},
    r"toml\+\+": {"design"},
    r"grpcpp/|proto/(model_service|triton)": {"client", "simulator"},
    r"curl/": {"client"},
    r"highfive/|hdf5|H5|proto/journal": {"store"},
    r"mpi\.h": {"mpi"},
    r"boost/program_options": {"cli"},
}


# What a folder must not know, although it lies above it.
UNKNOWN = {"stats": r"table/|base/parallel", "report": r"studies/|analysis/"}


def problems(path: Path) -> list[str]:
    parts = path.relative_to(ROOT).parts
    layer = parts[1] if parts[0] == "src" else parts[0]
    found = []
    for number, line in enumerate(path.read_text().splitlines(), 1):
        if not (include := re.match(r'#include ([<"])(.+)[>"]', line)):
            continue
        name = include[2]
        is_above = include[1] == "<" or name.split("/")[0] in LAYERS[: LAYERS.index(layer) + 1]
        is_unknown = layer in UNKNOWN and re.match(UNKNOWN[layer], name)
        if (
            not is_above
            or is_unknown
            or any(re.match(pattern, name) and layer not in homes for pattern, homes in HOMES.items())
        ):
            found.append(f"{path.relative_to(ROOT)}:{number}: {layer} may not include {name}")
    return found


def main() -> None:
    found = [
        line
        for folder in ("src", "mpi")
        for path in (ROOT / folder).rglob("*.[ch]pp")
        for line in problems(path)
    ]
    sys.exit("\n".join(found) or 0)


if __name__ == "__main__":
    main()
