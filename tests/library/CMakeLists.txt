option(RECSEP_FUZZ "Build the libFuzzer targets; needs clang" OFF)
set(RECSEP_PROPERTY_CASES 2000 CACHE STRING "Random cases for each kernel")
find_package(PkgConfig REQUIRED)
pkg_check_modules(cmocka REQUIRED IMPORTED_TARGET cmocka)

# A seed draws the same case on each CPU. The library itself keeps the CPU's own kind of char.
add_compile_options(-fsigned-char)

# Each test_*.c is a program. The other files are shared, but for the two with a main of their own,
# and for faults.c.
file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.c)
set(tests ${sources})
list(FILTER tests INCLUDE REGEX "^test_")
list(REMOVE_ITEM sources ${tests} properties.c fuzz.c faults.c)
add_library(support STATIC ${sources})
target_include_directories(support PUBLIC ../../src)
target_link_libraries(support PUBLIC recsep::static)

add_executable(properties properties.c)
target_link_libraries(properties PRIVATE support)
foreach(kernel avx2 sse2 neon portable)
  if(kernel STREQUAL portable OR "${recsep_kernels}" MATCHES ${kernel})
    add_test(NAME properties_${kernel} COMMAND properties ${RECSEP_PROPERTY_CASES})
    add_test(NAME tables_${kernel} COMMAND test_tables)
    set_tests_properties(properties_${kernel} tables_${kernel} PROPERTIES
                         ENVIRONMENT RECSEP_KERNEL=${kernel} SKIP_RETURN_CODE 77 TIMEOUT 600)
  endif()
endforeach()

# A line that starts with "WRAP(type, call," sends the library's uses of that call to the test.
function(wrap_calls target scope source)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${source})
  file(STRINGS ${source} wrapped REGEX "^WRAP\\(")
  foreach(line ${wrapped})
    string(REGEX MATCH "^WRAP\\([^,]*, *([a-z0-9_]+)" found "${line}")
    target_link_options(${target} ${scope} LINKER:--wrap=${CMAKE_MATCH_1})
  endforeach()
endfunction()

add_library(faults OBJECT faults.c)
target_link_libraries(faults PRIVATE support PkgConfig::cmocka)
wrap_calls(faults INTERFACE faults.c)
# Only in a library that is linked in do the allocations fail too.
set(linked_in ${program_links})
list(FILTER linked_in INCLUDE REGEX "/lib(z|bz2|lzma|zstd|lz4|pcre2-8)\\.a$")

foreach(source ${tests})
  string(REGEX REPLACE "^test_(.*)\\.c$" "\\1" topic ${source})
  add_executable(test_${topic} ${source})
  target_link_libraries(test_${topic} PRIVATE support PkgConfig::cmocka)
  if(NOT TEST ${topic}_portable)
    add_test(NAME ${topic} COMMAND test_${topic})
    set_tests_properties(${topic} PROPERTIES TIMEOUT 600)
  endif()
  wrap_calls(test_${topic} PRIVATE ${source})
  file(STRINGS ${source} has_faults REGEX "^#include \"faults.h\"")
  if(has_faults)
    target_link_libraries(test_${topic} PRIVATE faults recsep::static ${linked_in})
  endif()
endforeach()

if(RECSEP_FUZZ)
  add_executable(fuzz fuzz.c)
  target_link_libraries(fuzz PRIVATE support -fsanitize=fuzzer)
endif()
