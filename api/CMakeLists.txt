dbn_module(api . AS dbn USES finetune layers LIBRARIES PNG::PNG)

# The one library that programs link. It takes every object, since layer kinds register themselves.
get_property(modules GLOBAL PROPERTY DBN_MODULES)
add_library(dbn SHARED)
add_library(dbn::dbn ALIAS dbn)
foreach(module ${modules})
  target_sources(dbn PRIVATE $<TARGET_OBJECTS:${module}>)
  target_include_directories(dbn INTERFACE
    $<BUILD_INTERFACE:$<TARGET_PROPERTY:${module},INTERFACE_INCLUDE_DIRECTORIES>>)
endforeach()
target_link_libraries(dbn PRIVATE ${modules})
target_compile_features(dbn PUBLIC cxx_std_20)
target_link_options(dbn PRIVATE -Wl,-Bsymbolic-functions)
set_target_properties(dbn PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
