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
  - pytorch-cpu=2.10
  - transformers=5.17
  - accelerate=1
  - pip
  - pip:
      - openai==3.76.1
      - inspect-ai==0.3.298
      - lm-eval[api]==0.4.13
