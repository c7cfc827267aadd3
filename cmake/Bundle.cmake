# Copies the libraries that the product needs, but not the system's, into lib/dbn/bundled, and makes
# its binaries look there and in lib/ alone.
set(bundled ${CMAKE_INSTALL_LIBDIR}/dbn/bundled)

install(CODE "
  set(prefix \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}\")
  file(GET_RUNTIME_DEPENDENCIES RESOLVED_DEPENDENCIES_VAR libraries
    EXECUTABLES \"$<TARGET_FILE:dbn_command>\"
    PRE_EXCLUDE_REGEXES ^ld-linux POST_EXCLUDE_REGEXES \"^/(usr/)?lib(64)?/\")
  list(FILTER libraries EXCLUDE REGEX \"/libdbn[^/]*$\")
  file(MAKE_DIRECTORY \"\${prefix}/${bundled}\")
  foreach(library \${libraries})
    cmake_path(GET library FILENAME name)
    file(COPY_FILE \"\${library}\" \"\${prefix}/${bundled}/\${name}\")
  endforeach()")

function(dbn_look_in_bundle target folder)
  set(paths)
  foreach(place ${CMAKE_INSTALL_LIBDIR} ${bundled})
    file(RELATIVE_PATH relative /prefix/${folder} /prefix/${place})
    list(APPEND paths $ORIGIN/${relative})
  endforeach()
  set_target_properties(${target} PROPERTIES INSTALL_RPATH "${paths}")
  # CMake keeps the folders that a toolchain adds, as conda-forge's does.
  list(JOIN paths : rpath)
  install(CODE "file(RPATH_SET FILE \"\${prefix}/${folder}/$<TARGET_FILE_NAME:${target}>\"
    NEW_RPATH [[${rpath}]])")
endfunction()

dbn_look_in_bundle(dbn_command ${CMAKE_INSTALL_BINDIR})
dbn_look_in_bundle(dbn ${CMAKE_INSTALL_LIBDIR})
foreach(plugin ${plugins})
  dbn_look_in_bundle(${plugin} ${CMAKE_INSTALL_LIBDIR}/dbn/plugins)
endforeach()
if(SKBUILD)
  dbn_look_in_bundle(dbn_python .)
endif()
