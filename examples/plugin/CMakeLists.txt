cmake_minimum_required(VERSION 3.22)
project(ternary LANGUAGES C)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

find_package(dbn REQUIRED)

# The file must be named after the unit: ternary.so.
add_library(ternary MODULE ternary.c)
set_target_properties(ternary PROPERTIES PREFIX "" C_VISIBILITY_PRESET hidden)
target_link_libraries(ternary PRIVATE dbn::plugin m)
