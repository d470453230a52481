# Each C file below becomes NAME.wasm in this folder's build folder.
function(add_test_guest name source)
  add_guest("${CMAKE_CURRENT_BINARY_DIR}/${name}.wasm" "${source}" "-I${CMAKE_CURRENT_SOURCE_DIR}" ${ARGN})
  set(guests ${guests} ${name}.wasm PARENT_SCOPE)
endfunction()

file(GLOB freestanding CONFIGURE_DEPENDS flaws/*.c hunt/*.c other/*.c)
foreach(source IN LISTS freestanding)
  cmake_path(GET source STEM name)
  add_test_guest(${name} "${source}")
endforeach()

foreach(features 0 1 3)
  add_test_guest(mirror-${features} "${CMAKE_CURRENT_SOURCE_DIR}/mirror.c" -DFEATURES=${features})
endforeach()

file(GLOB hosted CONFIGURE_DEPENDS wasi/*.c)
foreach(source IN LISTS hosted)
  cmake_path(GET source STEM name)
  add_custom_command(OUTPUT ${name}.wasm DEPENDS "${source}"
    COMMAND "${GUEST_COMPILER}" --target=wasm32-wasi -mexec-model=reactor -O2 -Wall -Werror
            -Wl,--strip-debug -o ${name}.wasm "${source}")
  list(APPEND guests ${name}.wasm)
endforeach()

add_custom_target(guests ALL DEPENDS ${guests})
