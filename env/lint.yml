# Apart from the build's environment, whose libraries clang's would hold back.
channels: [conda-forge]
dependencies:
  - clang=22.1
  - clang-tools=22.1
  - ruff=0.16
  - shellcheck=0.11
