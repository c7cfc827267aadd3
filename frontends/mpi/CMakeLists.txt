set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI QUIET COMPONENTS CXX)
if(NOT MPI_FOUND)
  message(NOTICE "Found no MPI, so dbn will not run under mpirun")
  return()
endif()

add_library(dbn_mpi MODULE mpi_team.cpp)
target_include_directories(dbn_mpi PRIVATE $<TARGET_PROPERTY:dbn_compute,INTERFACE_INCLUDE_DIRECTORIES>)
target_link_libraries(dbn_mpi PRIVATE MPI::MPI_CXX)
set_target_properties(dbn_mpi PROPERTIES PREFIX "" OUTPUT_NAME mpi
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_LIBDIR}/dbn INSTALL_RPATH_USE_LINK_PATH ON)
add_dependencies(dbn_command dbn_mpi)
install(TARGETS dbn_mpi DESTINATION ${CMAKE_INSTALL_LIBDIR}/dbn)
