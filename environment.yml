# The compiler and libraries. `./run` installs the lines below into .env/build.
name: deepbelief
channels:
  - conda-forge
  - nodefaults
dependencies:
  - cxx-compiler=1.11  # GCC 14
  - cmake=4.4
  - ninja=1.13
  - cli11=2.7
  - doctest=2.5
  - fast_float=8.1
  - fmt=12.2
  - libboost-devel=1.91
  - libhwy=1.4
  - libiconv=1.18
  - libpng=1.6
  - nlohmann_json=3.12
  - onednn=3.13=omp*
  - openmpi=5.0
  - tbb-devel=2023.1
  - yaml-cpp=0.8
  - zlib=1.3
