"""smoke, meta and the command line. data/expected holds what shellcade-kit v2.14.0 wrote."""

import json
import os
import shutil
from pathlib import Path

import pytest
from conftest import DATA, guest, proctor, walker, write

SCRIPT = "seed: 1\nseats: 1\nsteps:\n  - key: enter\n  - shot: one\n"


def contents(folder):
    return {file.name: file.read_bytes() for file in Path(folder).iterdir()}


@pytest.mark.parametrize("features", [0, 1, 3])
@pytest.mark.parametrize("script", ["solo", "tour"])
def test_shots_are_the_kits(script, features):
    proctor("smoke", guest(f"mirror-{features}"), "--script", DATA / f"smoke/{script}.yaml")
    assert contents("smoke-out") == contents(DATA / f"expected/{script}-{features}")


@pytest.mark.parametrize("features", [0, 1, 3])
def test_meta_is_the_kits(features):
    expected = json.loads((DATA / f"expected/meta-{features}.json").read_text())
    assert json.loads(proctor("meta", guest(f"mirror-{features}")).stdout) == expected


def test_the_catalogs_ci_lines_work():
    shutil.copy(guest("clean"), "game.wasm")
    write("smoke.yaml", SCRIPT)
    proctor("check", "--require-leaderboard", ".")
    assert json.loads(proctor("meta", "game.wasm").stdout)["slug"] == "walk"
    proctor("smoke", "game.wasm", "--out", "shots")
    assert sorted(contents("shots")) == ["01-one.ansi", "01-one.txt"]


@pytest.mark.parametrize("flags", [["-out", "x"], ["--out=x"], ["-out=x"]])
def test_flags_are_spelt_as_the_kits(flags):
    proctor("smoke", *flags, guest("clean"), "-script", write("s.yaml", SCRIPT))
    assert b"score 1" in contents("x")["01-one.txt"]


@pytest.mark.parametrize(
    "saved",
    [
        b"\xef\xbb\xbf" + SCRIPT.encode(),
        SCRIPT.replace("\n", "\r\n").encode(),
        ("\n\n" + SCRIPT.replace("\n", "\n\n")).encode(),
        SCRIPT.replace("enter", "Enter").encode(),
        SCRIPT.encode("utf-16"),
    ],
)
def test_a_script_as_people_save_it_gives_the_same_shots(saved):
    Path("saved.yaml").write_bytes(saved)
    proctor("smoke", guest("clean"), "--script", write("s.yaml", SCRIPT), "--out", "a")
    proctor("smoke", guest("clean"), "--script", "saved.yaml", "--out", "b")
    assert contents("a") == contents("b")


def test_a_fault_shows_reason_backtrace_log_and_line():
    game = walker(
        "#define GLOBALS __attribute__((noinline)) static void explode(void) "
        '{ host_log(1, text_to_host("about to \\033[2J")); __builtin_trap(); }\n'
        "#define ON_INPUT if (key == KEY_ENTER) explode();"
    )
    shown = proctor("smoke", game, "--script", write("s.yaml", SCRIPT), status=1)
    text = shown.stdout + shown.stderr
    for part in ["unreachable", "explode", "about to", "s.yaml:4"]:
        assert part in text
    assert "\033" not in text


def test_a_control_character_never_reaches_a_shot():
    game = walker("#define ON_DRAW frame[400].rune = 0x9B;")
    proctor("smoke", game, "--script", write("s.yaml", SCRIPT))
    assert "\ufffd" in Path("smoke-out/01-one.txt").read_text()


@pytest.mark.parametrize("marker, toolchain", [("go.mod", "tinygo"), ("Cargo.toml", "cargo")])
def test_a_missing_toolchain_is_named(marker, toolchain):
    write(marker, "")
    assert toolchain in proctor("check", ".", status=2, env={**os.environ, "PATH": ""}).stderr


def test_a_folder_is_built_with_its_toolchain():
    write("game/go.mod", "")
    script = f'#!/bin/sh\nwhile [ "$1" != -o ]; do shift; done\ncp "{guest("clean")}" "$2"\n'
    write("bin/tinygo", script).chmod(0o755)
    path = f"{Path('bin').resolve()}:{os.environ['PATH']}"
    assert "walk" in proctor("meta", "game", env={**os.environ, "PATH": path}).stdout


@pytest.mark.parametrize(
    "arguments, cause",
    [
        (["chekc"], "chekc"),
        (["check", "--quik", "x"], "quik"),
        (["check"], "GAME"),
        (["smoke", "x", "--out"], "out"),
        (["check", "absent.wasm"], "absent.wasm"),
        (["test", "--shard", "3/2"], "shard"),
    ],
)
def test_bad_usage_exits_2_with_its_cause(arguments, cause):
    done = proctor(*arguments, status=2)
    assert cause in done.stdout + done.stderr
