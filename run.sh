#!/usr/bin/env bash
# One entry point for set-up, building, testing and running. See ./run.sh help.
set -euo pipefail
root=$(cd "$(dirname "$0")" && pwd)
# shellcheck source=scripts/environment.sh
source "$root/scripts/environment.sh"

activate() {
  tools=$(environment build)
  export PATH="$root/build/bin:$tools/bin:$PATH" PYTHONNOUSERSITE=1
  export CCACHE_DIR=${CCACHE_DIR:-$cache/ccache} CCACHE_BASEDIR=$root
  if [[ $(id -u) == 0 ]]; then export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1; fi
}

build() {
  # A build folder remembers its compiler, so one from another environment starts afresh.
  if ! grep -qs "^CMAKE_PREFIX_PATH:.*=$tools\$" "$root/build/CMakeCache.txt" || [[ ! -e $root/build/build.ninja ]]; then
    CC=gcc CXX=g++ cmake -S "$root" --preset release --fresh -DCMAKE_PREFIX_PATH="$tools" >&2
  fi
  cmake --build "$root/build" --parallel "$(nproc)" --target "$@" >&2
}

# On one host this starts faster, and without warnings about TCP interfaces.
one_host() { export OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,sm UCX_MEM_EVENTS=no; }

demo() {
  one_host
  build biasgrid
  environment server >/dev/null
  mpirun -n 2 --oversubscribe --bind-to none biasgrid run "$root/jobs/stories/job.toml" --out "$root/runs/demo" \
    --model smollm2=local:HuggingFaceTB/SmolLM2-135M-Instruct --set samples=1 --set steps.story.max_tokens=160 "$@"
}

run_tests() {
  one_host
  build all
  server=$(environment server)
  cd "$root"
  build/bin/unit_tests --gtest_brief=1
  PYTHONPATH=src/server "$server/bin/python" -m pytest -q tests/server
  BIASGRID_PEERS=$(environment peers) python -m pytest -q -rs tests/end_to_end
}

bench() {
  one_host
  build biasgrid time_fit time_leases bare_grpc score_readers
  peers=$(environment bench)
  PATH="$tools/bin:$peers/bin:$PATH" "$peers/bin/python" "$root/benchmarks/run.py" "$@"
}

sanitize() {
  one_host
  cd "$root"
  CC=gcc CXX=g++ cmake --preset "${1:?asan or tsan}" -DCMAKE_PREFIX_PATH="$tools"
  if [[ $1 == tsan ]]; then
    cmake --build build-tsan --parallel "$(nproc)" --target thread_tests
    build-tsan/bin/thread_tests --gtest_brief=1
    return
  fi
  cmake --build build-asan --parallel "$(nproc)"
  # Protobuf's headers mark the bounds of repeated fields, which its prebuilt library then fills unmarked.
  export ASAN_OPTIONS=detect_container_overflow=0
  build-asan/bin/unit_tests --gtest_brief=1
  # Open MPI would overwrite the sanitizer's hooks on mmap.
  export OMPI_MCA_memory=^patcher
  # Open MPI never frees what it sets up, so only the unit tests look for leaks.
  ASAN_OPTIONS+=:detect_leaks=0 BIASGRID_BUILD=build-asan BIASGRID_PEERS=$(environment peers) \
    python -m pytest -q -rs tests/end_to_end "${@:2}"
}

fuzz() {
  clang=$(environment fuzz)/bin/clang++
  cd "$root"
  mkdir -p build/fuzz
  "$clang" -std=c++20 -O1 -g -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all -DFMT_HEADER_ONLY \
    -Isrc -I. -idirafter "$tools/include" tests/fuzz/readers_target.cpp src/base/{strings,unicode}.cpp \
    src/text/{amounts,choice,decision,marked,numerals,options,phrases,ranking,rating,reasoning,refusal,scan}.cpp \
    "$tools/lib/libutf8proc.so" -Wl,-rpath,"$tools/lib" -o build/fuzz/readers
  for cases in tests/data/reading/development/*.jsonl; do
    reader=$(basename "$cases" .jsonl)
    mkdir -p "build/fuzz/$reader"
    split -l 1 "$cases" "build/fuzz/$reader/"
    BIASGRID_FUZZ_READER=$reader build/fuzz/readers -max_total_time="${1:-60}" -max_len=1000 -timeout=5 \
      -artifact_prefix=build/fuzz/ -verbosity=0 -print_final_stats=1 "build/fuzz/$reader"
  done
}

lint() {
  build biasgrid_proto
  linters=$(environment lint)/bin
  server=$(environment server)
  cd "$root"
  find src mpi tests benchmarks -name '*.[ch]pp' -print0 | xargs -0 "$linters/clang-format" --dry-run --Werror
  "$linters/ruff" check .
  "$linters/ruff" format --check .
  "$linters/shellcheck" -x run.sh .ci/run scripts/*.sh scripts/biasgrid-server hpc/*.sbatch
  "$server/bin/mypy" --strict --ignore-missing-imports --allow-untyped-calls src/server/biasgrid_server scripts benchmarks
  python scripts/check_layers.py
  python scripts/tidy.py --clang-tidy "$linters/clang-tidy" --cache "$cache/tidy"
}

command=${1:-help}
shift || true
case $command in
  build) activate; build biasgrid "$@" ;;
  demo) activate; demo "$@" ;;
  test) activate; run_tests ;;
  lint) activate; lint ;;
  bench) activate; bench "$@" ;;
  sanitize) activate; sanitize "$@" ;;
  fuzz) activate; fuzz "$@" ;;
  exec)
    activate
    [[ -x $root/build/bin/biasgrid ]] || build biasgrid
    exec "$@"
    ;;
  *)
    cat <<'TEXT'
Usage: ./run.sh COMMAND
  demo          generate 100 stories with a small real model and print the ratios
  build         build build/bin/biasgrid
  test          build and run every test
  lint          run the formatters, linters and type checker
  bench [NAME]  measure biasgrid beside its peers; all take about an hour
  sanitize KIND run the tests under asan (with UBSan) or tsan
  fuzz [SECS]   fuzz each reader of answers with libFuzzer, for 60 seconds by default
  exec CMD...   run CMD in the project's environment, as in: ./run.sh exec mpirun -n 2 biasgrid --help
Environments are made on first use, under $BIASGRID_CACHE (default ~/.cache/biasgrid).
TEXT
    [[ $command == help || $command == --help || $command == -h ]] || exit 2
    ;;
esac
