# A conda package of the program: rattler-build build --recipe hpc/recipe.yaml
package:
  name: biasgrid
  version: "0.1.0"

source:
  path: ..

build:
  script:
    - cmake -S . -B package-build -G Ninja $CMAKE_ARGS -DCMAKE_INSTALL_PREFIX=$PREFIX -DCMAKE_BUILD_TYPE=Release -DBUILD_TESTING=OFF
    - cmake --build package-build --parallel $CPU_COUNT
    - cmake --install package-build

requirements:
  build: [gcc_linux-64 15.*, gxx_linux-64 15.*, cmake, ninja, pkg-config]
  host:
    - openmpi 5.0.*
    - hdf5 2.2.*
    - highfive 3.3.*
    - libgrpc 1.83.*
    - libprotobuf 7.35.*
    - libabseil
    - libboost-devel 1.91.*
    - openblas 0.3.*
    - eigen 5.0.*
    - tomlplusplus 3.3.*
    - nlohmann_json 3.12.*
    - re2
    - libutf8proc 2.11.*
    - fmt 12.*
    - zlib
    - zstd
    - xxhash 0.8.*
    - libcurl 8.*
    - libsvm 337.*
    - libzip 1.*
    - pugixml 1.15.*
    - libsqlite 3.*
    - icu 78.*
  run: [libboost, libopenblas, libsvm, openmpi, pugixml, tomlplusplus, libstdcxx >=15, libgcc >=15]

tests:
  - script:
      - biasgrid init stories study
      - OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 mpirun --oversubscribe -n 2 biasgrid run study --out run --model m=sim:${{ "" }} --set samples=5
      - test -s run/report.html

about:
  summary: Measures bias in language models at scale
  license: MIT
  license_file: LICENSE
