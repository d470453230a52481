"""explore, with seeds and run counts fixed so that every machine makes the same search."""

import re
import signal
import subprocess
import time
from pathlib import Path

import pytest
import yaml
from conftest import PROCTOR, ROOT, guest, proctor, walker, write

HUNTS = sorted((ROOT / "tests/guests/hunt").glob("*.c"))
ON_TAB = "#define ON_INPUT if (key == KEY_TAB && walker->x == 38) __builtin_trap();"


def findings(folder="proctor-findings"):
    return {file.name: file.read_text() for file in Path(folder).glob("*.scenario.yaml")}


@pytest.mark.parametrize("source", HUNTS, ids=lambda source: source.stem)
def test_each_hidden_trap_is_found_and_shrunk(source):
    proctor("explore", guest(source.stem), "--runs", 2500, "--seed", 1, status=1)
    (finding,) = findings().values()
    most = int(re.search(r"at most (\d+) steps", source.read_text())[1])
    assert len(yaml.safe_load(finding)["steps"]) <= most
    assert "guest fault" in proctor("test", Path.cwd(), status=1, cwd="/").stdout


@pytest.mark.parametrize("name", ["clean", "save-on-close"])
def test_a_good_game_gives_no_finding(name):
    proctor("explore", guest(name), "--runs", 300)
    assert not findings()


def test_findings_do_not_depend_on_jobs_and_pass_once_fixed():
    game = walker(ON_TAB)
    for jobs in (1, 3):
        proctor("explore", game, "--runs", 300, "--jobs", jobs, "--out", jobs, status=1)
    assert findings("1") == findings("3") != {}
    walker("")
    proctor("test", "1")


def test_each_distinct_failure_gets_one_finding():
    game = walker(ON_TAB + "\n#define ON_LEAVE if (walker_at(seat)->score) __builtin_trap();")
    proctor("explore", game, "--runs", 500, status=1)
    assert len(findings()) == 2


def test_a_game_that_fills_a_large_memory_is_searched_alike_on_any_number_of_threads():
    game = walker(
        "#define GLOBALS static volatile u8 map[8 << 20];\n"
        "#define ON_START for (u32 i = 0; i < sizeof map; i += 4096) map[i] = 1;\n"
        "#define ON_INPUT if (map[walker->x << 16]++ == 2 && walker->x == 31) __builtin_trap();"
    )
    for jobs in (1, 2):
        proctor("explore", game, "--runs", 800, "--jobs", jobs, "--out", jobs, status=1)
    assert findings("1") == findings("2")
    proctor("test", "1", status=1)


def test_the_search_starts_from_the_smoke_script():
    walker(
        "#define GLOBALS static u32 hash;\n#define ON_INPUT if (kind == 0) hash = hash * 31 + rune;"
        " if (key == KEY_TAB && hash == 3443508) __builtin_trap();"
    )
    write("smoke.yaml", "seed: 1\nseats: 1\nsteps:\n  - text: play\n  - shot: in\n")
    proctor("explore", ".", "--runs", 1000, status=1)


def test_coverage_names_what_was_never_reached():
    game = walker(
        "#define GLOBALS __attribute__((noinline)) static void unsung(void) { ticks = 0; }\n"
        "#define ON_JOIN if (room.count > 60) unsung();"
    )
    assert "unsung" in proctor("explore", game, "--runs", 50, "--coverage").stdout


def test_shards_under_gnu_parallel_fill_one_corpus_that_resumes():
    def edges(*flags):
        summary = proctor("explore", guest("clean"), "--runs", 1, *flags).stdout
        return int(re.search(r"(\d+) of \d+ edges", summary)[1])

    command = f"{PROCTOR} explore {guest('clean')} --runs 150 --corpus corpus --shard {{}}/2"
    subprocess.run(["parallel", "--will-cite", command, ":::", "1", "2"], check=True)
    assert edges("--corpus", "corpus") > edges()


def test_an_interrupt_keeps_what_was_found():
    search = subprocess.Popen([PROCTOR, "explore", walker(ON_TAB), "--time", "10m"])
    while not findings() and search.poll() is None:
        time.sleep(0.05)
    search.send_signal(signal.SIGINT)
    assert search.wait(timeout=120) == 1
    proctor("test", status=1)
