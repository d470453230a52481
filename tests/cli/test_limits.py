"""Each limit in docs/limits.md refuses clearly, and a greedy guest ends in a verdict."""

import os
import subprocess

import pytest
from conftest import PROCTOR, guest, proctor, walker, wat, write

MIB = 1 << 20
# Far above what any of these needs, even with a sanitizer, and far below what each asks for.
MEMORY_CAP = 1024 * MIB
PLAY = "seed: 0\nseats: 1\nsteps: [wake: , shot: a]\n"


def bounded(*arguments, status):
    """Runs the command, asserts its exit status and peak memory, and returns all it printed."""
    with open("printed", "w+") as printed:
        child = subprocess.Popen(
            [PROCTOR, *arguments], stdin=subprocess.DEVNULL, stdout=printed, stderr=printed,
            env={**os.environ, "ASAN_OPTIONS": "exitcode=99:quarantine_size_mb=16"},
        )
        _, ending, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(ending)
        printed.seek(0)
        text = printed.read()
    assert child.returncode == status, text[:4000]
    assert usage.ru_maxrss * 1024 < MEMORY_CAP
    assert len(text) < 64 * 1024
    return text


def smoke(script, game=None, status=2, name="smoke.yaml"):
    return bounded("smoke", game or guest("clean"), "--script", write(name, script), status=status)


def numbered(pattern, count):
    return ", ".join(pattern.format(n) for n in range(count))


def doubling(first, times):
    """Tags whose last is the first repeated 2**times times, through aliases."""
    levels = "".join(f", &a{n + 1} [*a{n}, *a{n}]" for n in range(times))
    return f"tags: [&a0 {first}{levels}]\n"


SCRIPTS = {
    "nesting": ("tags: " + "[" * 100_000, "nested more than 64 deep"),
    "aliases": (doubling("x", 40), "more than 4000000 values"),
    "aliased text": (
        f"steps: [&a {{text: {'x' * MIB}}}{', *a' * 10_000}]", "more than 4000000 values"),
    "aliased steps": (
        f"steps: [&a {{repeat: 1, steps: [&b {{wake: }}{', *b' * 999}]}}{', *a' * 999}]",
        "more than 1000000 steps"),
    "anchors": (f"tags: [{numbered('&a{} x', 10_001)}]", "more than 10000 anchors"),
    "keys": (f"config: {{{numbered('k{}: x', 10_001)}}}", "more than 10000 keys"),
    "shots": (f"steps: [{numbered('shot: s{}', 10_001)}]", "more than 10000 shots"),
    "shot name": (f"steps: [shot: {'x' * 201}]", "1 to 200 letters"),
    "seats": ("seats: 1025", "from 0 to 1024"),
    "seat": ("steps: [join: 1024]", "from 0 to 1023"),
    "the game's seats": (PLAY.replace("seats: 1", "seats: 25"), "allows at most 24"),
    "handle": (f"players: [{'x' * 65_536}]", "at most 65535 bytes"),
    "heartbeat": ("heartbeat: 999ns", "from 1µs to 24h"),
    "advance": ("steps: [advance: 2401h]", "to 2400h"),
    "deadline": ("limits: {deadline: 2401h}", "to 2400h"),
    "memory": ("limits: {memory: 5GiB}", "from 64 KiB to 4096 MiB"),
    "clock": ("clock: 2263-01-01", "from 1970 to 2262"),
    "long number": (f"kv: {{{'9' * 200}: {{}}}}", "goes by seat"),
    "tab": ("steps:\n\t- wake:\n", "not tabs"),
    "fence": (f"```yaml\n{PLAY}```\n", "Markdown fence"),
    "no-break space": ("seed:\u00a00\nseats: 1\n", "no-break space"),
}


@pytest.mark.parametrize("name", SCRIPTS)
def test_a_script_beyond_a_limit_is_refused(name):
    script, reason = SCRIPTS[name]
    printed = smoke(script)
    assert reason in printed and "smoke.yaml" in printed


def test_a_script_at_the_limits_runs():
    config = f"config: {{{numbered('k{}: x', 10_000)}}}\n"
    smoke(config + f"tags: [{numbered('&a{} x', 10_000)}]\n" + PLAY, status=0)


def test_json_nesting_is_limited_too():
    assert "nested more than 64 deep" in smoke("[" * 65 + "]" * 65, name="a.json")
    assert "not valid JSON" in smoke("[" * 100_000, name="a.json")


def test_json_with_too_many_values_is_refused_before_it_takes_memory():
    assert "more than 4000000 values" in smoke("[" + "{}," * 5_000_000 + "1]", name="a.json")


def test_a_file_that_is_too_large_or_endless_is_refused():
    os.truncate(write("large", ""), 128 * MIB + 1)
    for path in "large", "/dev/zero":
        assert "limit of 128 MiB" in bounded("meta", path, status=2)
        assert "limit of 16 MiB" in bounded("smoke", guest("clean"), "--script", path, status=2)


def game_with(text):
    return wat(f'(module {text} (func (export "shellcade_abi") (result i32) (i32.const 0)))')


WIDE = "i32 " * 1000
CALLS_WIDE = (
    f"(func $wide (param {WIDE}) (result {WIDE}) unreachable)"
    f"(func unreachable {'call $wide ' * 2000} unreachable)")
MODULES = {
    "a large table": ("(table 1048577 funcref)", "table"),
    "many tables": ("(table 1 funcref)" * 17, "table count"),
    "an imported memory": ('(import "env" "memory" (memory 1))', "provides only functions"),
    "an unknown import": ('(import "env" "launch" (func))', '"launch" from "env"'),
    "a mistyped import": ('(import "extism:host/user" "post" (func))', "but it is (i64) -> ()"),
    "ABI v1": ('(import "extism:host/user" "send" (func (param i64 i64)))', "an ABI v1 game"),
    "no version": ("", "shellcade_abi gave 0 bytes"),
    "a large function": (f"(func {'nop ' * 2_200_000})", "too much code to compile"),
    "many values": (CALLS_WIDE, "too much code"),
}


@pytest.mark.parametrize("name", MODULES)
def test_a_module_that_cannot_run_says_why(name):
    text, reason = MODULES[name]
    assert reason in bounded("meta", game_with(text), status=2)


FILES = {
    "empty": (b"", "it is empty"),
    "text": (b"(module)", "not a WebAssembly file"),
    "component": (b"\0asm\x0d\0\1\0", "a component"),
    "cut short": (b"\0asm\1\0\0\0\1\x7f", "cut short"),
    "many entries": (b"\0asm\1\0\0\0\1\3\xc1\x84\x3d", "more than 1000000 entries"),
    "no exports": (b"\0asm\1\0\0\0", 'not a shellcade game: it has no "shellcade_abi" export'),
}


@pytest.mark.parametrize("name", FILES)
def test_a_file_that_is_no_game_says_what_it_is(name):
    contents, reason = FILES[name]
    write("game.wasm", "").write_bytes(contents)
    assert reason in proctor("meta", "game.wasm", status=2).stderr


def test_a_missing_callback_and_another_version_are_named():
    clean = guest("clean").read_bytes()
    write("game.wasm", "").write_bytes(clean.replace(b"\4wake", b"\4doze"))
    assert 'no "wake" export' in proctor("meta", "game.wasm", status=2).stderr
    other = wat("""(module
      (import "extism:host/env" "alloc" (func $alloc (param i64) (result i64)))
      (import "extism:host/env" "store_u8" (func $store (param i64 i32)))
      (import "extism:host/env" "output_set" (func $output (param i64 i64)))
      (func (export "shellcade_abi") (local i64)
        (call $store (local.tee 0 (call $alloc (i64.const 4))) (i32.const 3))
        (call $output (local.get 0) (i64.const 4))))""")
    assert "an ABI v3 game" in proctor("meta", other, status=2).stderr


LARGE = "u64 large = env_alloc(1 << 20);"
KEY = "to_host(&n, sizeof n)"
# What to do once, what to do for ever, and how that ends.
FLOODS = {
    "logs": (LARGE, "host_log(1, large);", "callback deadline"),
    "empty logs": ("", "host_log(1, 0);", "callback deadline"),
    "frames": ("", "send_run(0, 1, 0, CELLS);", "callback deadline"),
    "broadcasts": ("", "send_run(EVERYONE, 1, 0, CELLS);", "callback deadline"),
    "results": ("u64 result = result_for(0, 0);", "host_post(result);", "callback deadline"),
    "stored bytes": (LARGE, f"host_kv_set(0, {KEY}, large, 0);", "16 MiB a room"),
    "stored keys": (
        "u64 key = env_alloc(8);", "env_store_u64(key, n), host_kv_set(0, key, 0, 0);",
        "8192 keys a player"),
    "small blocks": ("", "env_alloc(1);", "callback deadline"),
    "large blocks": ("", "if (!env_alloc(1 << 20)) __builtin_trap();", "32 MiB"),
    "pages": ("", "if (__builtin_wasm_memory_grow(0, 1) == -1ul) __builtin_trap();", "32 MiB"),
}


@pytest.mark.parametrize("name", FLOODS)
def test_a_flood_ends_in_a_verdict(name):
    once, turn, ending = FLOODS[name]
    game = walker(f"#define ON_WAKE {{ {once} for (u64 n = 0;; n++) {{ {turn} }} }}")
    write("a.scenario.yaml", "steps: [wake: , expect: {fault: none}]")
    assert ending in bounded("test", "a.scenario.yaml", "--game", game, status=1)


def plugin(declarations, body):
    module = wat(f'(module {declarations} (func (export "run") (local $n i64) {body}))')
    steps = "steps: [call: run, expect: {fault: none}]"
    write("a.scenario.yaml", f"plugin: {module}\nlimits: {{deadline: 20ms}}\n{steps}")
    return bounded("test", "a.scenario.yaml", status=1)


def kernel(name, signature):
    return f'(import "extism:host/env" "{name}" (func ${name} {signature}))'


def test_a_flood_of_variables_ends_in_a_verdict():
    imports = (kernel("alloc", "(param i64) (result i64)") + kernel("var_set", "(param i64 i64)"))
    body = """(loop (local.set $n (i64.add (local.get $n) (i64.const 1)))
      (call $var_set (call $alloc (local.get $n)) (call $alloc (i64.const 10000))) (br 0))"""
    assert "its limit is 1 MiB" in plugin(imports, body)


def for_ever(instruction):
    return f"(loop {instruction} (br 0))"


MANY_BYTES = "(i32.const 0) (i32.const 1) (i32.const 16000000)"
TABLE = "(table $table 1000000 funcref)"
BURNS = {
    "recursion that branches": (
        """(func $split (param i32) (if (local.get 0) (then
          (call $split (i32.sub (local.get 0) (i32.const 1)))
          (call $split (i32.sub (local.get 0) (i32.const 1))))))""",
        "(call $split (i32.const 60))"),
    "many locals": (
        f"""(func $wide (param i32) (local {'i64 ' * 49_000}))""",
        for_ever("(call $wide (i32.const 0))")),
    "memory.fill": ("(memory 256)", for_ever(f"(memory.fill {MANY_BYTES})")),
    "memory.copy": ("(memory 256)", for_ever(f"(memory.copy {MANY_BYTES})")),
    "refused memory.grow": ("(memory 1)", for_ever("(drop (memory.grow (i32.const 65000)))")),
    "table.fill": (
        TABLE, for_ever("(table.fill $table (i32.const 0) (ref.null func) (i32.const 1000000))")),
    "table.copy": (TABLE, for_ever("(table.copy (i32.const 1) (i32.const 0) (i32.const 999999))")),
    "table.grow": (TABLE, for_ever("(drop (table.grow $table (ref.null func) (i32.const 9999)))")),
    "kernel calls": (kernel("reset", ""), for_ever("(call $reset)")),
    "calls through a table": (
        kernel("load_u8", "(param i64) (result i32)") + "(table funcref (elem $load_u8))",
        for_ever("(drop (call_indirect (param i64) (result i32) (i64.const 0) (i32.const 0)))")),
    "entropy": (
        '(import "wasi_snapshot_preview1" "random_get" (func $random (param i32 i32) (result i32)))'
        "(memory 256)", for_ever("(drop (call $random (i32.const 0) (i32.const 16000000)))")),
    "a start section": (f"(func $begin {for_ever('')}) (start $begin)", ""),
}


@pytest.mark.parametrize("name", BURNS)
def test_burning_time_meets_the_deadline(name):
    assert "callback deadline" in plugin(*BURNS[name])


READ = "i32.const 0 i32.load "
COUNT_UP = "".join(f"local.get {n} i32.const 1 i32.add local.set {n} " for n in range(1, 3000))
# Each would keep the optimiser busy for many minutes.
KNOTS = {
    "nested loops": "loop " * 10_000 + f"{READ} br_if 0 end " * 10_000,
    "locals through branches": (
        f"(local {'i32 ' * 3000})" + "block " * 3000
        + "".join(f"{READ} br_if {n} " for n in range(3000)) + COUNT_UP + "end " * 3000 + COUNT_UP),
}


@pytest.mark.parametrize("name", KNOTS)
@pytest.mark.parametrize("flags", [[], ["--coverage"]], ids=["plain", "traced"])
def test_code_that_is_too_hard_to_optimise_still_runs(name, flags):
    module = wat(f'(module (memory 1) (func (export "run") {KNOTS[name]}))')
    steps = "steps: [{repeat: 1000, steps: [call: run]}, expect: {fault: none}]"
    write("a.scenario.yaml", f"plugin: {module}\n{steps}")
    bounded("test", "a.scenario.yaml", *flags, status=0)


@pytest.mark.parametrize("locals_", [0, 4000])
def test_deep_recursion_is_a_fault(locals_):
    dive = f"(func $dive (local i32 {'v128 ' * locals_}) (call $dive))"
    assert "call stack exhausted" in plugin(dive, "(call $dive)")


def test_memory_that_starts_over_the_cap_is_a_verdict():
    assert "it starts with 4096 MiB" in plugin("(memory 65536)", "")
