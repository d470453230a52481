"""Goldens, pinned chains, ratchets, selection and workers."""

import json
import re
import shutil
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest
from conftest import PROCTOR, ROOT, guest, proctor, walker, write

PASSING = "steps: [{expect: {text: WALK}}]\n"
FAILING = "steps: [{key: up}, {expect: {text: RUN}}]\n"
SHOT = "steps: [{key: up}, {key: enter}, {shot: end}]\n"


@pytest.fixture(autouse=True)
def game(own_folder):
    shutil.copy(guest("clean"), "game.wasm")


def suite(*flags, status=0):
    done = proctor("test", *flags, status=status)
    return done.stdout + done.stderr


def ran(*flags):
    return set(re.findall(r"^PASS (\S+)", suite(*flags), re.M))


def row(step=2, kind="expect", stem="a"):
    write(f"known-divergent/{stem}.yaml", f"step: {step}\nkind: {kind}\nreason: not yet\n")


def test_the_example_games_stored_suite_passes():
    assert "4 passed" in suite(ROOT / "examples/fourup")


def test_only_update_writes_a_golden_and_a_colour_changes_it():
    write("a.scenario.yaml", SHOT)
    assert "no golden" in suite(status=1) and not Path("golden").exists()
    suite("--update")
    suite()
    walker("#define ON_DRAW frame[walker->y * COLS + walker->x].fg[3] = 1;")
    shown = suite(status=1)
    assert "row 11, column 40" in shown and "#ffc800" in shown and "#ffc801" in shown


def test_a_golden_saved_on_windows_still_matches():
    write("a.scenario.yaml", "pin: true\n" + SHOT)
    suite("--update")
    for file in Path("golden/a").iterdir():
        file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b"\r\n") + b"\r\n")
    suite()


def test_orphans_fail_and_update_spares_what_did_not_run():
    write("a.scenario.yaml", SHOT)
    write("b.scenario.yaml", SHOT)
    suite("--update")
    kept = Path("golden/b/end.golden").read_text()
    write("a.scenario.yaml", PASSING)
    write("b.scenario.yaml", "skip: later\n" + SHOT.replace("up", "down"))
    assert "end.golden" in suite(status=1)
    assert "later" in suite("--update")
    assert not Path("golden/a/end.golden").exists()
    assert Path("golden/b/end.golden").read_text() == kept
    Path("b.scenario.yaml").unlink()
    assert "golden/b" in suite(status=1)


def test_a_pin_names_the_first_step_that_moved():
    write("a.scenario.yaml", "pin: true\nsteps:\n  - key: up\n  - key: enter\n  - key: up\n")
    suite("--update")
    walker("#define ON_DRAW if (walker->score) frame[5 * COLS].rune = '!';")
    shown = suite(status=1)
    assert "step 2" in shown and "proctor test --update" in shown


def test_a_ratchet_fails_both_ways():
    write("a.scenario.yaml", FAILING)
    suite(status=1)
    row()
    assert "not yet" in suite()
    row(step=1)
    assert "now fails at step 2" in suite(status=1)
    row(kind="guest fault")
    suite(status=1)
    row()
    write("a.scenario.yaml", PASSING)
    assert "now passes" in suite(status=1)
    Path("known-divergent/a.yaml").rename("known-divergent/gone.yaml")
    assert "gone.yaml" in suite(status=1)


def test_base_refuses_a_list_that_has_grown():
    def commit():
        git = ["git", "-c", "user.name=Test", "-c", "user.email=test@a.test"]
        for command in (["init", "-q"], ["add", "."], ["commit", "-qm", "Save"]):
            subprocess.run(git + command, check=True)

    write("a.scenario.yaml", FAILING)
    commit()
    row()
    assert "grown" in suite("--base", "HEAD", status=1)
    commit()
    suite("--base", "HEAD")
    suite("--base", "absent", status=2)


def test_a_scenario_over_budget_costs_only_itself():
    write("a.scenario.yaml", "steps: [{advance: 2000h}, {expect: {text: WALK}}]")
    write("b.scenario.yaml", PASSING)
    shown = suite("--time-budget", "1s", "--jobs", 1, status=1)
    assert "PASS b" in shown and "budget" in shown
    write("known-over-budget/a.yaml", "reason: it is long\n")
    suite("--time-budget", "1s")
    write("a.scenario.yaml", PASSING)
    suite(status=1)


def test_filters_tags_and_skips():
    write("a.scenario.yaml", "name: opening\n" + PASSING)
    write("deep/b.scenario.yaml", "tags: [slow]\n" + PASSING)
    write("c.scenario.json", json.dumps({"skip": "unfinished", "steps": [{"shot": "x"}]}))
    assert ran("--game", "game.wasm", "--filter", "open*") == {"opening"}
    assert ran("--game", "game.wasm", "--filter", "deep/*") == {"b"}
    assert ran("--game", "game.wasm", "--tag", "slow") == {"b"}
    assert "1 skipped" in suite("--game", "game.wasm")
    suite("--filter", "nothing", status=2)


def test_shards_split_a_suite_and_are_stable():
    for name in "abcdefgh":
        write(f"{name}.scenario.yaml", PASSING)
    parts = [ran("--shard", f"{index}/3") for index in (1, 2, 3)]
    assert sorted(name for part in parts for name in part) == list("abcdefgh")
    write("0.scenario.yaml", PASSING)
    assert [ran("--shard", f"{index}/3") - {"0"} for index in (1, 2, 3)] == parts


def test_no_scenario_exits_2_but_an_empty_shard_passes():
    suite(status=2)
    write("a.scenario.yaml", PASSING)
    command = f"{PROCTOR} test --shard {{}}/2 --junit {{}}.xml"
    subprocess.run(["parallel", "--will-cite", command, ":::", "1", "2"], check=True)
    counts = [len(ElementTree.parse(f"{index}.xml").findall(".//testcase")) for index in (1, 2)]
    assert sorted(counts) == [0, 1]


def test_watch_runs_again_after_a_change():
    write("a.scenario.yaml", PASSING)
    with subprocess.Popen([PROCTOR, "test", "--watch"], stdout=subprocess.PIPE, text=True) as watch:
        summaries = (line for line in watch.stdout if line.startswith("test:"))
        try:
            assert "0 failed" in next(summaries)
            write("new", FAILING).rename("a.scenario.yaml")
            assert "1 failed" in next(summaries)
        finally:
            watch.kill()


def test_coverage_names_what_no_scenario_reached():
    write("a.scenario.yaml", PASSING)
    assert re.search(r"^\s+leave$", suite("--coverage"), re.M)
