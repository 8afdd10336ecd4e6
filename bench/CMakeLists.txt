add_executable(recsep-bench programs.c)
target_link_libraries(recsep-bench PRIVATE recsep::static -pthread)
