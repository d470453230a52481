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
	cmake -B build-test -G Ninja $(SANITIZED) -DPROCTOR_SANITIZE=address,undefined,fuzzer-no-link

build-threads/build.ninja:
	cmake -B build-threads -G Ninja $(SANITIZED) -DPROCTOR_SANITIZE=thread

examples/fourup/game.wasm: all
	cp build/fourup.wasm $@

example: examples/fourup/game.wasm
	build/proctor check examples/fourup

test: examples/fourup/game.wasm build-test/build.ninja build-threads/build.ninja
	cmake --build build-test
	ctest --test-dir build-test --parallel $(JOBS) --output-on-failure
	cmake --build build-threads --target test_threads guests
	ctest --test-dir build-threads --tests-regex unit/threads --no-tests=error --output-on-failure

lint: build-test/build.ninja
	cmake --build build-test
	scripts/lint build-test

adapter: all
	cd adapters/extism-go && go build -o "$(CURDIR)/build/extism-go-host"
	build/proctor conform --host build/extism-go-host --known adapters/extism-go

# KIT is a shellcade-kit program, and GAMES a folder of NAME/game.wasm.
bench: all
	cmake --build build --target bench_wakes bench_plugin_calls
	cd bench/plugin/extism-go && go build -o "$(CURDIR)/build/bench/plugin/go_sdk_calls"
	bench/bench.py "$(KIT)" "$(GAMES)" $(BENCH_FLAGS)

install: all
	cmake --install build --prefix "$(PREFIX)" --strip

package: all
	cd build && cpack

clean:
	rm -rf build build-test build-threads examples/fourup/game.wasm
