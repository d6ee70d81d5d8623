# Other makers' servers, which the tests call.
channels: [conda-forge]
dependencies:
  - python=3.12
  - llama.cpp=*=cpu_*
  - gguf=0.17
  - huggingface_hub
  - openssl=3
  - pip
  - pip:
      - nvidia-pytriton==0.7.0
