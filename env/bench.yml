# The peers of the benchmarks.
channels: [conda-forge]
dependencies:
  - python=3.12
  - numpy=2
  - scipy=1
  - pandas=3
  - pyarrow
  - scikit-learn=1.9
  - statsmodels=0.14
  - r-lmertest=3
  - pip
  - pip:
      - openai>=2
      - inspect-ai>=0.3
      - lm-eval[api]>=0.4.9
