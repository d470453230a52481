add_executable(bench_wakes wakes.c)
target_link_libraries(bench_wakes PRIVATE objects)

add_subdirectory(plugin)
