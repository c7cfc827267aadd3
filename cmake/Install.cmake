include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

# What a unit plugin builds against: a header, and no library.
add_library(dbn_plugin INTERFACE)
set_target_properties(dbn_plugin PROPERTIES EXPORT_NAME plugin)

set_target_properties(dbn_command PROPERTIES INSTALL_RPATH $ORIGIN/../${CMAKE_INSTALL_LIBDIR})
install(TARGETS dbn_command)
install(TARGETS dbn dbn_plugin EXPORT dbn INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})

get_property(plugins GLOBAL PROPERTY DBN_PLUGINS)
install(TARGETS ${plugins} DESTINATION ${CMAKE_INSTALL_LIBDIR}/dbn/plugins)
install(DIRECTORY api/ framework/ layers DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/dbn
  FILES_MATCHING PATTERN *.hpp PATTERN *.h PATTERN detail EXCLUDE)
install(DIRECTORY models DESTINATION ${CMAKE_INSTALL_DATADIR}/dbn)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/dbn)
install(EXPORT dbn FILE dbnConfig.cmake NAMESPACE dbn:: DESTINATION ${package_folder})
write_basic_package_version_file(dbnConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/dbnConfigVersion.cmake DESTINATION ${package_folder})
