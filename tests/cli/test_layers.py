"""A folder includes only those below it."""

import re

from conftest import ROOT

LAYERS = (
    "report conform check explore play suite scenario verdict arcade sandbox engine base".split()
)


def includes(folder):
    for source in (ROOT / folder).rglob("*.[ch]"):
        for name in re.findall(r'^#include ["<](.+)[">]', source.read_text(), re.M):
            yield source, name


def test_every_folder_has_a_place():
    assert {folder.name for folder in (ROOT / "src").iterdir()} == set(LAYERS)


def test_no_folder_includes_one_above_it():
    for depth, layer in enumerate(LAYERS):
        for source, name in includes(f"src/{layer}"):
            assert name.split("/")[0] not in [*LAYERS[:depth], "..", "cli"], (source, name)
            assert layer == "engine" or not re.match(r"wasm(time)?[./]", name), (source, name)


def test_the_command_uses_only_the_public_header():
    for source, name in includes("cli"):
        assert name.split("/")[0] not in [*LAYERS, "..", "wasmtime.h"], (source, name)
