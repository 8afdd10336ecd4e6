find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.SABIModule)
file(GLOB extension_sources CONFIGURE_DEPENDS extension/*.c)
python_add_library(_native MODULE USE_SABI 3.11 WITH_SOABI ${extension_sources}
                   $<TARGET_OBJECTS:recsep_objects>)
target_include_directories(_native PRIVATE ../include)
target_link_libraries(_native PRIVATE ${module_links} -pthread)
set_target_properties(_native PROPERTIES LINKER_LANGUAGE C)
# Making a row is mostly calls into Python.
target_compile_options(_native PRIVATE -fno-plt)
target_link_options(_native PRIVATE LINKER:--as-needed LINKER:--exclude-libs,ALL)
if(NOT SKBUILD)
  return()
endif()

install(TARGETS _native DESTINATION recsep)
install(TARGETS recsep DESTINATION ${SKBUILD_SCRIPTS_DIR})
include(../cmake/notices.cmake)
install(FILES ${recsep_notices} DESTINATION ${SKBUILD_METADATA_DIR}/licenses/bundled)

find_program(maven mvn)
find_package(Java COMPONENTS Development)
if(maven AND Java_FOUND)
  add_custom_target(jar ALL ${maven} --batch-mode --quiet package
                    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/jvm USES_TERMINAL)
  add_dependencies(jar _native recsep)
  install(FILES ${PROJECT_SOURCE_DIR}/jvm/target/recsep.jar DESTINATION recsep)
else()
  message(WARNING "Without Maven and a JDK, the package will not carry the Spark jar")
endif()
