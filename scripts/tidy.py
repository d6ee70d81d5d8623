"""Runs clang-tidy on every source of the build, skipping those whose exact input has passed before."""

import argparse
import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PROJECT_INCLUDE = re.compile(r'^#include "(.+)"', re.MULTILINE)


def project_text(path: Path, seen: set[Path]) -> str:
    """A file, and every file of the project that it includes."""
    if path in seen or not path.exists():
        return ""
    seen.add(path)
    text = path.read_text()
    folders = (ROOT, ROOT / "src", ROOT / "build/generated")
    return text + "".join(
        project_text(f / name, seen) for name in PROJECT_INCLUDE.findall(text) for f in folders
    )


def compiler_flags(compiler: str) -> list[str]:
    """Points clang at the headers of the compiler that builds the project."""
    listing = subprocess.run(
        [compiler, "-xc++", "-E", "-v", "-"], input="", capture_output=True, text=True
    ).stderr
    folders = listing.split("<...> search starts here:")[1].split("End of search list")[0].split()
    # GCC's intrinsics are its own; clang brings the same headers.
    kept = [folder for folder in folders if not re.search(r"/\d[\d.]*/include(-fixed)?$", folder)]
    return [
        "-nostdlibinc",
        *(f"-{'isystem' if '/c++' in folder else 'idirafter'}{folder}" for folder in kept),
    ]


def check(entry: dict[str, str], clang_tidy: str, cache: Path, extra: list[str]) -> bool:
    words = shlex.split(entry["command"])
    flags = [word for word in words[1 : words.index("-o")] if not word.startswith(("-fvect", "-W"))] + extra
    inputs = [
        clang_tidy,
        (ROOT / ".clang-tidy").read_text(),
        project_text(Path(entry["file"]), set()),
        *flags,
    ]
    stamp = cache / hashlib.sha256("\n".join(inputs).replace(str(ROOT), "").encode()).hexdigest()
    if stamp.exists():
        return True
    result = subprocess.run(
        [clang_tidy, "--quiet", entry["file"], "--", *flags], capture_output=True, text=True
    )
    if result.returncode == 0:
        stamp.touch()
    else:
        print(result.stdout or result.stderr, flush=True)
    return result.returncode == 0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clang-tidy", required=True)
    parser.add_argument("--cache", required=True, type=Path)
    arguments = parser.parse_args()
    arguments.cache.mkdir(parents=True, exist_ok=True)
    entries = json.loads((ROOT / "build/compile_commands.json").read_text())
    entries = [entry for entry in entries if entry["file"].endswith(".cpp")]
    extra = compiler_flags(shlex.split(entries[0]["command"])[0])
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        passed = list(
            pool.map(lambda entry: check(entry, arguments.clang_tidy, arguments.cache, extra), entries)
        )
    print(f"clang-tidy: {sum(passed)} of {len(passed)} files are clean")
    sys.exit(0 if all(passed) else 1)


if __name__ == "__main__":
    main()
