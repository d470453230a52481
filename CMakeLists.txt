cmake_minimum_required(VERSION 3.25)
project(proctor VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "Runs WebAssembly games and plugins under a virtual clock and judges them")

option(PROCTOR_TESTS "Build the tests, and treat warnings as errors" OFF)
set(PROCTOR_SANITIZE "" CACHE STRING "What to pass to -fsanitize, such as address,undefined")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "" FORCE)
endif()
set(CMAKE_C_STANDARD 17)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_definitions(_GNU_SOURCE)
add_compile_options(-Wall -Wextra -Wshadow -Wconversion -Wstrict-prototypes -Wvla
                    -Wno-unused-parameter -Wno-missing-field-initializers
                    $<$<C_COMPILER_ID:GNU>:-Wno-format-truncation>
                    "-ffile-prefix-map=${PROJECT_SOURCE_DIR}/=")
add_link_options(-Wl,--gc-sections -Wl,--as-needed)
set(CMAKE_COMPILE_WARNING_AS_ERROR ${PROCTOR_TESTS})
if(PROCTOR_SANITIZE)
  add_compile_options(-fsanitize=${PROCTOR_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${PROCTOR_SANITIZE})
endif()

include(cmake/Wasmtime.cmake)
find_package(PkgConfig REQUIRED)
set(PROCTOR_PACKAGES yaml-0.1 jansson libzstd nettle libutf8proc libpcre2-8)
pkg_check_modules(packages REQUIRED IMPORTED_TARGET ${PROCTOR_PACKAGES})
# Only their headers: xxHash is inlined, and libcurl is loaded by the first real request.
pkg_check_modules(headers REQUIRED libxxhash libcurl)

set(generated "${PROJECT_BINARY_DIR}/generated")
file(MAKE_DIRECTORY "${generated}")
add_executable(entropy_table tools/entropy_table.c)
add_custom_command(OUTPUT "${generated}/entropy_table.inc" DEPENDS entropy_table
                   COMMAND entropy_table "${generated}/entropy_table.inc")
set(embedded "${generated}/entropy_table.inc")

function(embed input)
  cmake_path(GET input FILENAME name)
  add_custom_command(OUTPUT "${generated}/${name}.inc" DEPENDS "${input}"
    COMMAND "${CMAKE_COMMAND}" "-DINPUT=${input}" "-DOUTPUT=${generated}/${name}.inc"
            -P "${PROJECT_SOURCE_DIR}/cmake/embed.cmake")
  set(embedded ${embedded} "${generated}/${name}.inc" PARENT_SCOPE)
endfunction()
embed("${PROJECT_SOURCE_DIR}/src/report/page.css")
embed("${PROJECT_SOURCE_DIR}/src/report/page.js")

include(cmake/Guests.cmake)
add_guest("${generated}/probe.wasm" "${PROJECT_SOURCE_DIR}/src/conform/guest/probe.c")
embed("${generated}/probe.wasm")

# Cached code is only good for the engine that made it.
file(GLOB engine_sources CONFIGURE_DEPENDS src/engine/*)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${engine_sources})
foreach(source IN LISTS engine_sources)
  file(SHA256 "${source}" part)
  string(SHA256 engine_hash "${engine_hash}${part}")
endforeach()
set_source_files_properties(src/engine/module.c PROPERTIES COMPILE_DEFINITIONS "ENGINE_SOURCE_HASH=\"${engine_hash}\"")

file(GLOB library_sources CONFIGURE_DEPENDS src/*/*.c)
add_library(objects OBJECT ${library_sources} ${embedded})
target_include_directories(objects PUBLIC include src PRIVATE "${generated}" ${headers_INCLUDE_DIRS})
target_compile_definitions(objects PRIVATE "PROCTOR_VERSION=\"${PROJECT_VERSION}\"" "ENGINE_VERSION=\"${WASMTIME_VERSION}\"")
target_link_libraries(objects PUBLIC wasmtime PkgConfig::packages)

file(GLOB command_sources CONFIGURE_DEPENDS cli/*.c)
add_executable(proctor ${command_sources})
target_link_libraries(proctor PRIVATE objects)

add_guest("${PROJECT_BINARY_DIR}/fourup.wasm" "${PROJECT_SOURCE_DIR}/examples/fourup/fourup.c")
add_custom_target(example ALL DEPENDS "${PROJECT_BINARY_DIR}/fourup.wasm")

include(cmake/Install.cmake)
add_subdirectory(bench EXCLUDE_FROM_ALL)

if(PROCTOR_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
