# Compiles a target's sources as one, which makes a cold build three times faster. Highway includes a
# kernel's file once for each CPU, so those stay apart.
function(dbn_compile_together target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${DBN_UNITY} UNITY_BUILD_BATCH_SIZE 16)
  get_target_property(sources ${target} SOURCES)
  foreach(source ${sources})
    file(STRINGS ${source} is_kernel REGEX "HWY_TARGET_INCLUDE")
    if(is_kernel)
      set_source_files_properties(${source} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
    endif()
  endforeach()
endfunction()

# dbn_module(NAME DIRECTORY [AS PATH] [USES module...] [LIBRARIES target...])
#
# Builds the sources of DIRECTORY as dbn_NAME, and shows its headers as <PATH/...>, by default
# <dbn/NAME/...>. A module sees the headers of those it USES and no others, so includes run one way.
function(dbn_module name directory)
  cmake_parse_arguments(module "" "AS" "USES;LIBRARIES" ${ARGN})
  if(NOT module_AS)
    set(module_AS dbn/${name})
  endif()
  get_filename_component(directory ${directory} ABSOLUTE)
  set(include_root ${PROJECT_BINARY_DIR}/include/${name})
  get_filename_component(link_folder ${include_root}/${module_AS} DIRECTORY)
  file(MAKE_DIRECTORY ${link_folder})
  file(CREATE_LINK ${directory} ${include_root}/${module_AS} SYMBOLIC)

  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${directory}/*.cpp)
  add_library(dbn_${name} STATIC ${sources})
  dbn_compile_together(dbn_${name})
  target_include_directories(dbn_${name} PUBLIC ${include_root})
  list(TRANSFORM module_USES PREPEND dbn_)
  target_link_libraries(dbn_${name} PUBLIC ${module_USES} PRIVATE fmt::fmt ${module_LIBRARIES})
  set_property(GLOBAL APPEND PROPERTY DBN_MODULES dbn_${name})
endfunction()
