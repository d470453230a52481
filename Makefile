# A thin layer over CMake. ./setup TARGET installs what a target needs, then makes it.
PREFIX ?= /usr/local
JOBS := $(shell nproc)
SANITIZED := -DPROCTOR_TESTS=ON -DCMAKE_C_COMPILER=clang -DCMAKE_C_FLAGS_RELWITHDEBINFO='-O1 -g'

.PHONY: all example test lint adapter bench install package clean

all: build/build.ninja
	cmake --build build

build/build.ninja:
	cmake -B build -G Ninja

build-test/build.ninja:
	cmake -B build-test -G Ninja $(SANITIZED) -DPROCTOR_SANITIZE=address,undefined

examples/fourup/game.wasm: all
	cp build/fourup.wasm $@

example: examples/fourup/game.wasm
	build/proctor check examples/fourup

test: examples/fourup/game.wasm build-test/build.ninja
	cmake --build build-test
	ctest --test-dir build-test --parallel $(JOBS) --output-on-failure

lint: build-test/build.ninja
	cmake --build build-test
	scripts/lint build-test

install: all
	cmake --install build --prefix "$(PREFIX)" --strip

package: all
	cd build && cpack

clean:
	rm -rf build build-test build-threads examples/fourup/game.wasm
