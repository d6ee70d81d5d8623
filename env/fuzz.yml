# Clang and libFuzzer, for ./run.sh fuzz.
channels: [conda-forge]
dependencies:
  - clangxx=21
  - compiler-rt=21
