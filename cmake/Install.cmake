include(CMakePackageConfigHelpers)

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
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR})

# In a wheel the prefix is the Python package's folder.
if(SKBUILD)
  # A wheel holds no links, so each further name of the library would be a copy.
  set_property(TARGET dbn PROPERTY VERSION)
  set_property(TARGET dbn PROPERTY SOVERSION)
  set_target_properties(dbn_python PROPERTIES INSTALL_RPATH $ORIGIN/${CMAKE_INSTALL_LIBDIR})
  install(TARGETS dbn_python DESTINATION .)
  install(FILES frontends/python/deepbelief_command.py DESTINATION ${SKBUILD_PLATLIB_DIR})
endif()

if(DBN_BUNDLE)
  include(cmake/Bundle.cmake)
else()
  # Other libraries are found where they were when the build ran.
  set_target_properties(dbn_command dbn ${plugins} PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
endif()

set(CPACK_GENERATOR TGZ)
set(CPACK_PACKAGE_FILE_NAME dbn-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
include(CPack)
