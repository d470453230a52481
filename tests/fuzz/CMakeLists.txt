# add_fuzzer(NAME RUNS [SEED_FOLDER...]) builds fuzz_NAME from NAME.c, and registers a short run
# that is the same every time. docs/limits.md says how to make a long one.
function(add_fuzzer name runs)
  add_executable(fuzz_${name} ${name}.c)
  target_include_directories(fuzz_${name} PRIVATE ../unit)
  target_compile_definitions(fuzz_${name} PRIVATE "GUESTS=\"${PROJECT_BINARY_DIR}/tests/guests/\"")
  target_link_libraries(fuzz_${name} PRIVATE objects)
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  # libFuzzer adds what it finds to the first folder, so that one is a scratch folder.
  add_test(NAME fuzz/${name} COMMAND sh -c "rm -rf $0 && mkdir $0 && exec \"$@\"" found-${name}
           $<TARGET_FILE:fuzz_${name}> -seed=1 -runs=${runs} found-${name} ${ARGN})
  set_tests_properties(fuzz/${name} PROPERTIES ENVIRONMENT "XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/cache")
endfunction()

set(seeds "${CMAKE_CURRENT_SOURCE_DIR}/seeds")

find_program(WAT2WASM wat2wasm REQUIRED)
file(GLOB module_texts CONFIGURE_DEPENDS "${seeds}/module/*.wat")
file(MAKE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/modules")
foreach(text IN LISTS module_texts)
  cmake_path(GET text STEM name)
  add_custom_command(OUTPUT modules/${name}.wasm DEPENDS "${text}"
                     COMMAND "${WAT2WASM}" --debug-names -o modules/${name}.wasm "${text}")
  list(APPEND modules modules/${name}.wasm)
endforeach()
add_custom_target(module_seeds ALL DEPENDS ${modules})

add_fuzzer(module 10000 modules)
add_fuzzer(meta 10000)
add_fuzzer(delta 3000)
add_fuzzer(services 1000)
add_fuzzer(snapshot 500)
add_fuzzer(scenario 5000 "${PROJECT_SOURCE_DIR}/tests/data/scenarios" "${PROJECT_SOURCE_DIR}/tests/data/smoke")
add_fuzzer(golden 2000 "${seeds}/golden")
add_fuzzer(policy 20000 "${seeds}/policy")
add_fuzzer(host 3000 "${seeds}/host")
target_link_options(fuzz_host PRIVATE -Wl,--wrap=peer_start,--wrap=peer_stop)
