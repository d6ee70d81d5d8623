# The model server on a CPU. docs/servers.md covers GPUs.
channels: [conda-forge]
dependencies:
  - python=3.12
  - pytorch-cpu=2.10
  - transformers=5.17
  - scikit-learn=1.9
  - grpcio=1.78
  - grpcio-tools=1.78
  - pip=26.2
  - setuptools=84
  - pytest=9.1
  - mypy=1.20
  - types-protobuf=6.32
  - pip:
      - grpcio-health-checking==1.78.0
      - lingua-language-detector==2.1.1
      - sentence-transformers==6.3.0
