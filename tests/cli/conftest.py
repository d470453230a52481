"""Each test runs the built command in a folder of its own."""

import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ["PROCTOR_BUILD"]).resolve()
PROCTOR = BUILD / "proctor"
DATA = ROOT / "tests/data"


def guest(name):
    return BUILD / "tests/guests" / f"{name}.wasm"


def proctor(*arguments, status=0, **options):
    """Runs the command, asserts its exit status, and returns the finished process."""
    options.setdefault("stdin", None if "input" in options else subprocess.DEVNULL)
    done = subprocess.run(
        [PROCTOR, *map(str, arguments)], capture_output=True, text=True, timeout=300, **options
    )
    assert done.returncode == status, done.stdout + done.stderr
    return done


def write(path, text):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def wat(text, name="module"):
    source = write(f"{name}.wat", text)
    subprocess.run(["wat2wasm", "--debug-names", source], check=True)
    return source.with_suffix(".wasm").resolve()


def walker(hooks, name="game"):
    """Builds the walking game of tests/guests/walk.h after the given C text."""
    source = write(f"{name}.c", hooks + '\n#include "walk.h"\n')
    flags = "--target=wasm32 -O2 -mbulk-memory -nostdlib -ffreestanding -Wl,--no-entry".split()
    output = source.with_suffix(".wasm").resolve()
    flags += [f"-I{ROOT}/tests/guests", f"-I{ROOT}/examples/sdk"]
    subprocess.run(["clang", *flags, "-o", output, source], check=True)
    return output


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(BUILD / "cache"))
    # A sanitizer's report must not look like a verdict.
    monkeypatch.setenv("ASAN_OPTIONS", "exitcode=99")
    monkeypatch.setenv("UBSAN_OPTIONS", "exitcode=99")
    monkeypatch.delenv("GITHUB_ACTIONS", raising=False)
