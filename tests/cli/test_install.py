"""What is installed works with the checkout out of reach. These use the unsanitized build."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
import yaml
from conftest import ROOT

RELEASE = ROOT / "build"
GAME = RELEASE / "fourup.wasm"
EMBED = ROOT / "examples/embed"


def run(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **options).stdout


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed")
    run("cmake", "--install", RELEASE, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved")


@pytest.fixture
def library(prefix, monkeypatch):
    (package,) = prefix.rglob("proctor.pc")
    monkeypatch.setenv("PKG_CONFIG_PATH", str(package.parent))
    monkeypatch.setenv("LD_LIBRARY_PATH", f"{package.parents[1]}:{package.parents[1]}/proctor")
    return package.parents[1]


@pytest.mark.parametrize("static", [False, True])
def test_the_example_builds_through_pkg_config(library, static):
    flags = run("pkg-config", "--cflags", "--libs", *["--static"] * static, "proctor")
    flags = flags.replace("-lproctor", "-l:libproctor.a") if static else flags
    run("cc", "-Wall", "-Werror", EMBED / "embed.c", "-o", "embed", *flags.split())
    assert "FOUR UP" in run("./embed", GAME)


def test_the_example_builds_through_find_package(prefix):
    run("cmake", "-S", EMBED, "-B", ".", f"-DCMAKE_PREFIX_PATH={prefix}")
    run("cmake", "--build", ".")
    assert "hibernation determinism: pass" in run("./embed", GAME)


def test_the_libraries_show_only_the_api(library):
    for arguments in (["-D", library / "libproctor.so"], ["-g", library / "libproctor.a"]):
        names = run("nm", "--defined-only", "--just-symbols", *arguments).split()
        assert "proctor_run" in names and all(name.startswith("proctor_") for name in names)


def test_the_manual_page_and_completions_load(prefix):
    share = prefix / "share"
    assert "--keep-globals" in run("man", "--no-hyphenation", "-l", share / "man/man1/proctor.1")
    bash = "COMP_WORDS=(proctor check --qu); COMP_CWORD=2; _proctor; echo $COMPREPLY"
    script = share / "bash-completion/completions/proctor"
    assert run("bash", "-c", f". {script}; {bash}") == "--quick\n"
    run("zsh", "-n", share / "zsh/vendor-completions/_proctor")
    script = share / "fish/vendor_completions.d/proctor.fish"
    assert "--quick" in run("fish", "-c", f"source {script}; complete -C 'proctor check --qu'")


def test_each_package_holds_a_command_that_checks_a_game():
    run("cpack", "--config", RELEASE / "CPackConfig.cmake", "-B", Path.cwd())
    run("dpkg-deb", "--extract", *Path().glob("*.deb"), "deb")
    shutil.unpack_archive(*Path().glob("*.tar.gz"), "tar")
    commands = [Path("deb/usr/bin/proctor"), *Path("tar").glob("*/bin/proctor")]
    assert [run(command, "check", GAME)[:4] for command in commands] == ["PASS", "PASS"]


@pytest.mark.parametrize("shard, reports", [("1/2", 4), ("2/2", 2)])
def test_the_action_checks_once_and_tests_its_shard(prefix, shard, reports):
    action = yaml.safe_load((ROOT / "action.yml").read_text())
    given = {name: spec["default"] for name, spec in action["inputs"].items()} | {"shard": shard}
    variables = action["runs"]["steps"][-1]["env"]
    env = {name: given[text.split(".")[1].rstrip(" }")] for name, text in variables.items()}
    shutil.copytree(ROOT / "examples/fourup", ".", dirs_exist_ok=True)
    run(ROOT / "scripts/action", env=os.environ | env | {"PATH": str(prefix / "bin")})
    assert len(list(Path("proctor-reports").iterdir())) == reports
