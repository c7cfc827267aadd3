find_package(doctest CONFIG REQUIRED)

add_library(test_support STATIC support/main.cpp)
target_include_directories(test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(test_support PUBLIC doctest::doctest fmt::fmt)
target_compile_definitions(test_support PUBLIC DOCTEST_CONFIG_SUPER_FAST_ASSERTS
  DOCTEST_COUNTER=__COUNTER__  # line numbers would clash between files that are compiled together
  DBN_SOURCE_DIR="${PROJECT_SOURCE_DIR}" DBN_BINARY_DIR="${PROJECT_BINARY_DIR}")

# One program for each folder of tests.
function(dbn_suite name)
  file(GLOB sources CONFIGURE_DEPENDS ${name}/*.cpp)
  add_executable(test_${name} ${sources})
  target_link_libraries(test_${name} PRIVATE test_support ${ARGN})
  dbn_compile_together(test_${name})
  target_compile_options(test_${name} PRIVATE -O0)  # quicker to build, and the library does the work
  add_test(NAME ${name} COMMAND test_${name})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT
    LSAN_OPTIONS=suppressions=${CMAKE_CURRENT_SOURCE_DIR}/support/leaks.supp:print_suppressions=0)
endfunction()

foreach(module base compute spec store units data columns)
  dbn_suite(${module} dbn_${module})
endforeach()
foreach(suite graph layers api pitfalls cli)
  dbn_suite(${suite} dbn TBB::tbb)
endforeach()
add_dependencies(test_pitfalls dbn_command)
add_dependencies(test_cli dbn_command)

if(TARGET dbn_mpi)
  dbn_suite(mpi dbn)
  add_dependencies(test_mpi dbn_command)
  target_compile_definitions(test_mpi PRIVATE DBN_MPIRUN="${MPIEXEC_EXECUTABLE}")
endif()

if(NOT DBN_SANITIZE)  # a program without the sanitizers cannot load a library with them
  add_test(NAME installed COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/cli/installed.sh ${PROJECT_BINARY_DIR}
    -G ${CMAKE_GENERATOR} -DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER} --no-warn-unused-cli)
endif()

if(DBN_PYTHON)
  add_test(NAME python COMMAND ${Python_EXECUTABLE} -m pytest -q WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(python PROPERTIES ENVIRONMENT PYTHONPATH=${PROJECT_BINARY_DIR}/python)
endif()

add_subdirectory(bench)
add_subdirectory(fuzz)
