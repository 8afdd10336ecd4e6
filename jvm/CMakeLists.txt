# Maven runs this, and gives JAVA_HOME and RECSEP_JAR_CONTENTS.
file(GLOB jni_sources CONFIGURE_DEPENDS src/main/c/*.c)
add_library(recsep_jni MODULE ${jni_sources})
target_include_directories(recsep_jni SYSTEM PRIVATE ${JAVA_HOME}/include ${JAVA_HOME}/include/linux)
target_link_libraries(recsep_jni PRIVATE recsep::static)
target_link_options(recsep_jni PRIVATE LINKER:--as-needed LINKER:--exclude-libs,ALL)
set_target_properties(recsep_jni PROPERTIES BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH $ORIGIN)

include(../cmake/notices.cmake)
add_custom_target(jar_contents
  ${CMAKE_COMMAND} -DLIBRARY=$<TARGET_FILE:recsep_jni>
  -DTO=${RECSEP_JAR_CONTENTS}/recsep/native/linux-${CMAKE_SYSTEM_PROCESSOR}
  -P ${CMAKE_CURRENT_SOURCE_DIR}/bundle.cmake
  COMMAND ${CMAKE_COMMAND} -E make_directory ${RECSEP_JAR_CONTENTS}/META-INF/licenses
  COMMAND ${CMAKE_COMMAND} -E copy ${PROJECT_SOURCE_DIR}/LICENSE ${PROJECT_SOURCE_DIR}/NOTICE
  ${recsep_notices} ${RECSEP_JAR_CONTENTS}/META-INF/licenses)
add_dependencies(jar_contents recsep_jni)
