"""Runs the benchmarks whose names are given, or all: ./run.sh bench [NAME...]"""

import contextlib
import sys
import tempfile
from collections.abc import Callable

import clients
import collecting
import decisions
import models
import personas
import readers
import reducing
import regression
import releases
import stories

BENCHMARKS: dict[str, Callable[[], None]] = {
    "grpc": collecting.beside_bare_grpc,
    "http": clients.main,
    "saturation": collecting.saturation,
    "resume": collecting.resume,
    "ranks": collecting.many_ranks,
    "scoring": models.scoring,
    "generating": models.generating,
    "readers": readers.main,
    "reduction": reducing.beside_pandas,
    "speedup": reducing.on_two_ranks,
    "fits": regression.fits,
    "regression": regression.main,
    "stories": stories.main,
    "decisions": decisions.main,
    "personas": personas.main,
    "tenfold": reducing.tenfold,
}
# These need an earlier release, so they run only by name.
BESIDE_RELEASE = {"same-tables": releases.same_tables, "same-speed": releases.same_speed}

if __name__ == "__main__":
    known = BENCHMARKS | BESIDE_RELEASE
    if unknown := set(sys.argv[1:]) - set(known):
        sys.exit(f"unknown benchmark {unknown.pop()}; expected some of: {' '.join(known)}")
    for name in sys.argv[1:] or BENCHMARKS:
        with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
            known[name]()
