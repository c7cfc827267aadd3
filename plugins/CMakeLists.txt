# A plugin sees two of the framework's headers, and links none of its code.
set(include_root ${PROJECT_BINARY_DIR}/include/plugin)
file(MAKE_DIRECTORY ${include_root}/dbn/units)
foreach(header plugin.h plugin_simd.hpp)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/framework/units/${header}
    ${include_root}/dbn/units/${header} SYMBOLIC)
endforeach()

# NAME/NAME.cpp becomes lib/dbn/plugins/NAME.so.
add_custom_target(dbn_plugins)
file(GLOB sources CONFIGURE_DEPENDS */*.cpp)
foreach(source ${sources})
  get_filename_component(name ${source} NAME_WE)
  add_library(plugin_${name} MODULE ${source})
  target_include_directories(plugin_${name} PRIVATE ${include_root} ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(plugin_${name} PRIVATE hwy::hwy)
  set_target_properties(plugin_${name} PROPERTIES
    PREFIX "" OUTPUT_NAME ${name} CXX_VISIBILITY_PRESET hidden
    LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/dbn/plugins)
  add_dependencies(dbn_plugins plugin_${name})
  set_property(GLOBAL APPEND PROPERTY DBN_PLUGINS plugin_${name})
endforeach()

# Whatever links the loader finds the plugins built.
add_dependencies(dbn_units dbn_plugins)
