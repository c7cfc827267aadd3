# NAME.cpp becomes bench_NAME; see `./run bench`.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
foreach(source ${sources})
  get_filename_component(name ${source} NAME_WE)
  add_executable(bench_${name} ${source})
  target_link_libraries(bench_${name} PRIVATE dbn fmt::fmt)
endforeach()
target_link_libraries(bench_speed PRIVATE hwy::hwy)
