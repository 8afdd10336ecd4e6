include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

install(TARGETS recsep)
install(TARGETS recsep_shared recsep_static EXPORT recsep INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(FILES include/recsep.h TYPE INCLUDE)
install(FILES README.md CHANGELOG.md NOTICE TYPE DOC)
include(cmake/notices.cmake)
install(FILES ${recsep_notices} DESTINATION ${CMAKE_INSTALL_DOCDIR}/licenses)
install(FILES LICENSE TYPE DOC RENAME copyright)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/recsep)
install(EXPORT recsep NAMESPACE recsep:: FILE recsep-config.cmake DESTINATION ${package_dir})
write_basic_package_version_file(recsep-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/recsep-config-version.cmake DESTINATION ${package_dir})

# The paths are relative to the file, so that it works under any prefix.
file(RELATIVE_PATH to_include ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
list(TRANSFORM recsep_links REPLACE "^.*/lib(.+)\\.(so|a)$" "-l\\1" OUTPUT_VARIABLE private_links)
list(JOIN private_links " " private_links)
file(WRITE ${PROJECT_BINARY_DIR}/recsep.pc "Name: recsep
Description: ${PROJECT_DESCRIPTION}
Version: ${PROJECT_VERSION}
Cflags: -I\${pcfiledir}/${to_include}
Libs: -L\${pcfiledir}/.. -lrecsep
Libs.private: ${private_links} -pthread
")
install(FILES ${PROJECT_BINARY_DIR}/recsep.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

function(install_generated kind name directory)
  set(file ${PROJECT_BINARY_DIR}/generated/${name})
  add_custom_command(OUTPUT ${file} COMMAND recsep --generate ${kind} > ${file} DEPENDS recsep)
  add_custom_target(generate_${kind} ALL DEPENDS ${file})
  install(FILES ${file} DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/${directory})
endfunction()
if(NOT CMAKE_CROSSCOMPILING)
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/generated)
  install_generated(man recsep.1 man/man1)
  install_generated(bash recsep bash-completion/completions)
  install_generated(zsh _recsep zsh/vendor-completions)
  install_generated(fish recsep.fish fish/vendor_completions.d)
endif()

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The recsep maintainers" CACHE STRING "The .deb's maintainer")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION utils)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
include(CPack)
