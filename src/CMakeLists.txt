option(RECSEP_ISAL "Inflate with ISA-L where it is installed" ON)

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(BZip2 REQUIRED)
pkg_check_modules(libraries REQUIRED libpcre2-8 libzstd liblzma liblz4 zlib)
find_library(snappy_library snappy REQUIRED)
find_path(fast_float_headers fast_float/fast_float.h REQUIRED)
file(GLOB dragonbox_folders /usr/include/dragonbox-* /usr/local/include/dragonbox-*)
find_path(dragonbox_headers dragonbox/dragonbox.h HINTS ${dragonbox_folders} REQUIRED)
find_path(xxhash_headers xxhash.h REQUIRED)
if(RECSEP_ISAL)
  pkg_check_modules(isal QUIET libisal)
endif()
set(links ${libraries_LINK_LIBRARIES} ${BZIP2_LIBRARIES} ${snappy_library})
if(snappy_library MATCHES "\\.a$")
  list(APPEND links -lstdc++)
endif()
if(RECSEP_ISAL AND isal_FOUND)
  set(inflate codec/inflate_isal.c codec/bzip2_crc_isal.c)
  list(APPEND links ${isal_LINK_LIBRARIES})
else()
  set(inflate codec/inflate_zlib.c codec/bzip2_crc_zlib.c)
endif()

if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set(kernels simd/avx2.c simd/sse2.c)
  set_property(SOURCE simd/avx2.c PROPERTY COMPILE_OPTIONS -mavx2 -mbmi -mbmi2 -mpclmul -mpopcnt)
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
  set(kernels simd/neon.c)
endif()

# Left to itself, GCC gathers the hits into a vector to store them, which is slower.
set_property(SOURCE ${kernels} simd/portable.c APPEND PROPERTY COMPILE_OPTIONS -fno-tree-slp-vectorize)

file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}
     */*.c */*.cpp)
list(FILTER sources EXCLUDE REGEX "inflate_|bzip2_crc_|^simd/")
add_library(recsep_objects OBJECT ${sources} ${inflate} ${kernels} simd/portable.c simd/kernel.c)
target_include_directories(recsep_objects PRIVATE . ../include)
target_include_directories(recsep_objects SYSTEM PRIVATE ${libraries_INCLUDE_DIRS} ${fast_float_headers}
                           ${dragonbox_headers} ${xxhash_headers})

# The C++ files need nothing of that language's runtime, so all links as C.
set_property(SOURCE table/floats.cpp write/shortest.cpp PROPERTY COMPILE_OPTIONS -fno-exceptions
             -fno-rtti)
set(CMAKE_CXX_LINKER_PREFERENCE_PROPAGATES OFF)

add_library(recsep_static STATIC $<TARGET_OBJECTS:recsep_objects>)
add_library(recsep_shared SHARED $<TARGET_OBJECTS:recsep_objects>)
foreach(kind static shared)
  target_include_directories(recsep_${kind} INTERFACE
                             $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
  target_link_libraries(recsep_${kind} PRIVATE ${links} -pthread)
  set_target_properties(recsep_${kind} PROPERTIES OUTPUT_NAME recsep LINKER_LANGUAGE C)
endforeach()
set_target_properties(recsep_static PROPERTIES EXPORT_NAME static)
set_target_properties(recsep_shared PROPERTIES EXPORT_NAME recsep VERSION ${PROJECT_VERSION}
                      SOVERSION ${PROJECT_VERSION_MAJOR})
target_link_options(recsep_shared PRIVATE LINKER:--as-needed)
add_library(recsep::recsep ALIAS recsep_shared)
add_library(recsep::static ALIAS recsep_static)
set(recsep_links ${links} PARENT_SCOPE)
set(recsep_kernels ${kernels} PARENT_SCOPE)
