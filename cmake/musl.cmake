# The toolchain for musl, with the libraries that cmake/musl-libraries has built in RECSEP_PACKAGES.
set(CMAKE_TRY_COMPILE_PLATFORM_VARIABLES RECSEP_PACKAGES)
set(CMAKE_C_COMPILER ${RECSEP_PACKAGES}/musl-gcc)
# Debian has no C++ compiler for musl. Our C++ files call no library, so the usual one serves, as
# long as it never links.
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
set(CMAKE_CXX_LINK_EXECUTABLE "<CMAKE_C_COMPILER> <LINK_FLAGS> <OBJECTS> -o <TARGET> <LINK_LIBRARIES>")

set(CMAKE_C_STANDARD_INCLUDE_DIRECTORIES ${RECSEP_PACKAGES}/include)
set(CMAKE_PREFIX_PATH ${RECSEP_PACKAGES})
set(CMAKE_FIND_USE_CMAKE_SYSTEM_PATH OFF)
set(ENV{PKG_CONFIG_PATH} "")
set(ENV{PKG_CONFIG_LIBDIR} ${RECSEP_PACKAGES}/lib/pkgconfig)
