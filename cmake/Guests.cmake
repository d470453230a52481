# add_guest(OUTPUT SOURCE [FLAG...]) builds a freestanding C file into a wasm module.
find_program(GUEST_COMPILER clang REQUIRED)

function(add_guest output source)
  add_custom_command(OUTPUT "${output}" DEPENDS "${source}" DEPFILE "${output}.d"
    COMMAND "${GUEST_COMPILER}" --target=wasm32 -O2 -mbulk-memory -nostdlib -ffreestanding
            -Wall -Werror -Wno-unused -Wl,--no-entry -MD -MF "${output}.d"
            "-I${PROJECT_SOURCE_DIR}/examples/sdk" ${ARGN} -o "${output}" "${source}")
endfunction()
