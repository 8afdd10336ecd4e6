# Maven runs this, and gives JAVA_HOME and RECSEP_JAR_CONTENTS. ./dev also sets, in the environment:
#   RECSEP_ISAL_ARCHIVE   a libisal.a for this CPU, which Debian does not package
#   RECSEP_OTHER_NATIVE   the folder that a build for the other CPU made, to go in the jar too
set(glue ${CMAKE_CURRENT_SOURCE_DIR}/src/link/archives.c)
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/src/link/exports.map)
set(link_options -Wl,--version-script=${exports},--gc-sections,-z,text,-z,noexecstack
    -Wl,--wrap=stdin,--wrap=stdout,--wrap=stderr,--wrap=_dl_find_object)

# Each library is linked in, so that no other copy in the JVM or on its path can take its place.
# One without a position-independent archive goes into the jar as a file of its own.
set(links)
foreach(library ${program_links})
  get_filename_component(name ${library} NAME_WE)
  if(name STREQUAL libisal AND DEFINED ENV{RECSEP_ISAL_ARCHIVE} AND NOT CMAKE_CROSSCOMPILING)
    set(library $ENV{RECSEP_ISAL_ARCHIVE})
  elseif(library MATCHES "\\.a$")
    if(NOT DEFINED CACHE{recsep_${name}_refused})
      execute_process(COMMAND ${CMAKE_C_COMPILER} -shared -fPIC -o ${CMAKE_CURRENT_BINARY_DIR}/trial.so
                      ${glue} ${link_options} -Wl,--whole-archive ${library} -Wl,--no-whole-archive
                      RESULT_VARIABLE status OUTPUT_QUIET ERROR_QUIET)
      set(recsep_${name}_refused ${status} CACHE INTERNAL "")
    endif()
    if(recsep_${name}_refused)
      string(REGEX REPLACE "\\.a$" ".so" library ${library})
    endif()
  endif()
  list(APPEND links ${library})
endforeach()

file(GLOB jni_sources CONFIGURE_DEPENDS src/main/c/*.c)
add_library(recsep_jni MODULE ${jni_sources} ${glue} $<TARGET_OBJECTS:recsep_objects>)
target_include_directories(recsep_jni PRIVATE ../include)
target_include_directories(recsep_jni SYSTEM PRIVATE ${JAVA_HOME}/include ${JAVA_HOME}/include/linux)
target_link_libraries(recsep_jni PRIVATE ${links} -pthread)
# The old kind of run path comes before LD_LIBRARY_PATH.
target_link_options(recsep_jni PRIVATE ${link_options} LINKER:--as-needed,--disable-new-dtags)
set_target_properties(recsep_jni PROPERTIES LINKER_LANGUAGE C LINK_DEPENDS ${exports}
                      BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH $ORIGIN)

include(../cmake/notices.cmake)
add_custom_target(jar_contents
  ${CMAKE_COMMAND} -DLIBRARY=$<TARGET_FILE:recsep_jni> -DCPU=${CMAKE_SYSTEM_PROCESSOR}
  -DOTHER=$ENV{RECSEP_OTHER_NATIVE} -DTO=${RECSEP_JAR_CONTENTS}/recsep/native
  -DCMAKE_OBJDUMP=${CMAKE_OBJDUMP} -P ${CMAKE_CURRENT_SOURCE_DIR}/bundle.cmake
  COMMAND ${CMAKE_COMMAND} -E make_directory ${RECSEP_JAR_CONTENTS}/META-INF/licenses
  COMMAND ${CMAKE_COMMAND} -E copy ${PROJECT_SOURCE_DIR}/LICENSE ${PROJECT_SOURCE_DIR}/NOTICE
  ${recsep_notices} ${RECSEP_JAR_CONTENTS}/META-INF/licenses)
add_dependencies(jar_contents recsep_jni)
