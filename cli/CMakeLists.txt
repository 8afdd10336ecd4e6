file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(recsep ${sources} $<TARGET_OBJECTS:recsep_objects>)
target_include_directories(recsep PRIVATE ../include)
target_link_libraries(recsep PRIVATE ${recsep_links} -pthread)
