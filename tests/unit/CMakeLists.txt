pkg_check_modules(cmocka REQUIRED IMPORTED_TARGET cmocka)

# The library with its own allocations diverted to test_allocation.c. Wrapping them in the last
# link would divert Wasmtime's too, and it aborts when one fails.
add_custom_command(OUTPUT diverted.o DEPENDS objects $<TARGET_OBJECTS:objects> COMMAND_EXPAND_LISTS
  COMMAND "${CMAKE_LINKER}" -r --wrap=malloc --wrap=calloc --wrap=realloc --wrap=reallocarray
          -o diverted.o $<TARGET_OBJECTS:objects>)
add_library(diverted INTERFACE)
target_sources(diverted INTERFACE "${CMAKE_CURRENT_BINARY_DIR}/diverted.o")
# Through an interface, an object library gives its headers and libraries but not its objects.
target_link_libraries(diverted INTERFACE objects)

file(GLOB programs CONFIGURE_DEPENDS test_*.c)
foreach(source IN LISTS programs)
  cmake_path(GET source STEM name)
  add_executable(${name} "${source}")
  target_link_libraries(${name} PRIVATE $<IF:$<STREQUAL:${name},test_allocation>,diverted,objects> PkgConfig::cmocka)
  target_compile_definitions(${name} PRIVATE "GUESTS=\"${PROJECT_BINARY_DIR}/tests/guests/\"")
  string(REPLACE test_ unit/ label ${name})
  add_test(NAME ${label} COMMAND ${name})
  set_tests_properties(${label} PROPERTIES ENVIRONMENT "XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/cache")
endforeach()
target_link_options(test_threads PRIVATE -Wl,--wrap=wasmtime_instance_new,--wrap=wasmtime_store_delete
                    -Wl,--wrap=wasmtime_config_parallel_compilation_set)
# glibc counts the freed blocks that a thread keeps at hand as in use.
set_property(TEST unit/churn APPEND PROPERTY ENVIRONMENT GLIBC_TUNABLES=glibc.malloc.tcache_count=0)
