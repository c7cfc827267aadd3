file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(dbn_command ${sources})
dbn_compile_together(dbn_command)
target_link_libraries(dbn_command PRIVATE dbn CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})
target_compile_definitions(dbn_command PRIVATE DBN_VERSION="${PROJECT_VERSION}"
  DBN_MPI_MODULE="../${CMAKE_INSTALL_LIBDIR}/dbn/mpi.so")
# Nothing here is hot, and CLI11 takes long to optimise.
target_compile_options(dbn_command PRIVATE $<$<CONFIG:Release>:-O0>)
set_target_properties(dbn_command PROPERTIES OUTPUT_NAME dbn)
