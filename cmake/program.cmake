option(RECSEP_STATIC_CODECS "Link programs' libraries statically, where they have archives" ON)

# The shared libarchive loads libxml2, ICU and more, for formats that are not read. The two that are
# need only the codecs, so they are linked in if a trial shows that, even for a module.
set(module_links ${recsep_links})
string(REGEX REPLACE "\\.so$" ".a" static_archive ${archive_library})
if(RECSEP_STATIC_CODECS AND EXISTS ${static_archive} AND NOT DEFINED CACHE{recsep_archive_refused})
  set(codecs ${recsep_links})
  list(FILTER codecs INCLUDE REGEX "/lib(z|bz2|lzma|zstd)\\.")
  execute_process(COMMAND ${CMAKE_C_COMPILER} -nostartfiles -o ${PROJECT_BINARY_DIR}/trial
                  -Wl,-e,archive_read_support_format_tar,-u,archive_read_support_format_zip_streamable
                  ${CMAKE_CURRENT_LIST_DIR}/no_ciphers.c ${static_archive} ${codecs} -pthread
                  RESULT_VARIABLE status OUTPUT_QUIET ERROR_QUIET)
  set(recsep_archive_refused ${status} CACHE INTERNAL "")
endif()
if(RECSEP_STATIC_CODECS AND EXISTS ${static_archive} AND NOT recsep_archive_refused)
  list(REMOVE_ITEM module_links ${archive_library})
  list(PREPEND module_links ${static_archive} recsep_no_ciphers)
endif()

# Loading the codecs, and the C++ runtime that Snappy needs, takes longer than reading a small file.
set(program_links)
foreach(library ${module_links})
  string(REGEX REPLACE "\\.so$" ".a" archive ${library})
  if(RECSEP_STATIC_CODECS AND EXISTS ${archive} AND NOT library MATCHES "/libarchive\\.")
    set(library ${archive})
  endif()
  list(APPEND program_links ${library})
  if(library MATCHES "snappy\\.a$")
    execute_process(COMMAND ${CMAKE_C_COMPILER} -print-file-name=libstdc++.a
                    OUTPUT_VARIABLE runtime OUTPUT_STRIP_TRAILING_WHITESPACE)
    if(IS_ABSOLUTE "${runtime}")
      list(APPEND program_links ${runtime} -static-libgcc)
    else()
      list(TRANSFORM program_links REPLACE "snappy\\.a$" "snappy.so")
    endif()
  endif()
endforeach()

function(add_recsep_program name)
  add_executable(${name} ${ARGN} $<TARGET_OBJECTS:recsep_objects>)
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/include)
  target_link_libraries(${name} PRIVATE ${program_links} -pthread)
  set_target_properties(${name} PROPERTIES LINKER_LANGUAGE C)
  target_link_options(${name} PRIVATE LINKER:--as-needed)
endfunction()
