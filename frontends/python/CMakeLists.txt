find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS binding/*.cpp)
nanobind_add_module(dbn_python NB_DOMAIN deepbelief NB_SUPPRESS_WARNINGS ${sources})
dbn_compile_together(dbn_python)
target_link_libraries(dbn_python PRIVATE dbn)
target_compile_definitions(dbn_python PRIVATE DBN_VERSION="${PROJECT_VERSION}")
set_target_properties(nanobind-static PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

# With build/python on PYTHONPATH, the package runs from its sources, laid out as in a wheel.
set(package ${PROJECT_BINARY_DIR}/python/deepbelief)
set_target_properties(dbn_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package})
file(MAKE_DIRECTORY ${package})
file(CREATE_LINK ${CMAKE_RUNTIME_OUTPUT_DIRECTORY} ${package}/bin SYMBOLIC)
file(CREATE_LINK ${PROJECT_BINARY_DIR}/include/plugin ${package}/include SYMBOLIC)
file(GLOB modules CONFIGURE_DEPENDS deepbelief/*.py)
foreach(module ${modules})
  get_filename_component(name ${module} NAME)
  file(CREATE_LINK ${module} ${package}/${name} SYMBOLIC)
endforeach()
