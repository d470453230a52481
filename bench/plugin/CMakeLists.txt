# Building bench_plugin_calls leaves it and echo.wasm in this folder's build folder.
add_guest("${CMAKE_CURRENT_BINARY_DIR}/echo.wasm" "${CMAKE_CURRENT_SOURCE_DIR}/guest/echo.c")
add_custom_target(bench_plugin_echo DEPENDS "${CMAKE_CURRENT_BINARY_DIR}/echo.wasm")

add_executable(bench_plugin_calls EXCLUDE_FROM_ALL calls.c)
target_link_libraries(bench_plugin_calls PRIVATE objects)
add_dependencies(bench_plugin_calls bench_plugin_echo)
