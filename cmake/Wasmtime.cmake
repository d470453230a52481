# Defines the target `wasmtime`: an installed Wasmtime 48 C API, or else the pinned one, which is
# fetched once for each machine.
set(PINNED_WASMTIME 48.0.0)

function(is_usable_wasmtime result folder)
  file(STRINGS "${folder}/wasmtime.h" major REGEX "^#define WASMTIME_VERSION_MAJOR 48$")
  if(NOT major)
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()

find_path(WASMTIME_INCLUDE wasmtime.h VALIDATOR is_usable_wasmtime)
if(NOT WASMTIME_INCLUDE)
  set(cache "$ENV{HOME}/.cache/proctor-build/wasmtime-${PINNED_WASMTIME}")
  execute_process(COMMAND "${PROJECT_SOURCE_DIR}/scripts/get-wasmtime" "${cache}" ${PINNED_WASMTIME}
                  COMMAND_ERROR_IS_FATAL ANY)
  set(WASMTIME_INCLUDE "${cache}/include" CACHE PATH "Wasmtime's headers" FORCE)
endif()
find_library(WASMTIME_LIBRARY NAMES libwasmtime.a wasmtime HINTS "${WASMTIME_INCLUDE}/../lib" REQUIRED)

file(STRINGS "${WASMTIME_INCLUDE}/wasmtime.h" WASMTIME_VERSION REGEX "^#define WASMTIME_VERSION ")
string(REGEX MATCH "[0-9.]+" WASMTIME_VERSION "${WASMTIME_VERSION}")

add_library(wasmtime UNKNOWN IMPORTED)
set_target_properties(wasmtime PROPERTIES
  IMPORTED_LOCATION "${WASMTIME_LIBRARY}"
  IMPORTED_NO_SONAME TRUE
  INTERFACE_INCLUDE_DIRECTORIES "${WASMTIME_INCLUDE}"
  INTERFACE_LINK_LIBRARIES "m;dl;pthread")
