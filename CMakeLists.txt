cmake_minimum_required(VERSION 3.22)
project(dbn VERSION 0.1.0 DESCRIPTION "Deep belief networks" LANGUAGES CXX)

option(DBN_TESTS "Build the tests and benchmarks" ON)
option(DBN_UNITY "Compile the sources of each folder together" ON)
option(DBN_WERROR "Treat compiler warnings as errors" OFF)
option(DBN_SANITIZE "Build with AddressSanitizer and UBSan" OFF)
option(DBN_FUZZ "Build the fuzzers; needs Clang" OFF)

include(cmake/Compiler.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Modules.cmake)

add_subdirectory(framework)
add_subdirectory(layers)
add_subdirectory(api)
add_subdirectory(plugins)
add_subdirectory(frontends/cli)
include(cmake/Install.cmake)

if(DBN_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
