"""check, on games with one flaw each."""

import json
import re
import shutil
from pathlib import Path

import pytest
from conftest import ROOT, guest, proctor, walker, write

FLAWS = sorted((ROOT / "tests/guests/flaws").glob("*.c"))


def check(*arguments, status=0):
    return json.loads(proctor("check", "--json", *arguments, status=status).stdout)


def breaches(report):
    return {v["name"]: v["status"] for v in report["verdicts"] if v["status"] != "pass"}


@pytest.mark.parametrize("source", FLAWS, ids=lambda source: source.stem)
def test_each_flaw_gets_its_verdict_and_a_scenario_that_shows_it(source):
    status, name = re.search(r"expect: (\w+),? ?(.*)", source.read_text()).groups()
    report = check(guest(source.stem), "--out", "found", status=int(status == "fail"))
    if status == "pass":
        assert report["pass"] and report["callbacks"] >= 5000
        assert name == "warnings allowed" or not breaches(report)
        return
    assert breaches(report)[name] == status
    if source.stem not in ("future-revision", "spin-meta"):
        assert name in proctor("test", "found", status=1).stdout


def test_quick_runs_the_kits_script_and_counts_work():
    report = check("--quick", guest("busy"))
    assert report["callbacks"] >= 14 and report["steps"][0]["callback"] == "start"
    check("--quick", guest("busy-unrolled"))
    for name in ["heavy", "spin-meta"]:
        assert breaches(check("--quick", guest(name), status=1))["callback deadline"] == "fail"


def test_work_is_the_same_cold_cached_and_on_each_compiler(monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "empty"))

    def work(*flags):
        return [step["work"] for step in check(guest("clean"), *flags)["steps"]]

    assert work("--quick") == work("--quick") == work() == work("--quick")


def test_a_lost_global_is_named_and_keep_globals_keeps_it():
    assert "laps" in proctor("check", guest("late-global"), status=1).stdout
    assert not breaches(check(guest("late-global"), "--keep-globals"))


def test_strict_fails_a_warning():
    assert breaches(check(guest("narrow-as-wide"), "--strict", status=1)) == {"glyph width": "fail"}


def test_a_waiver_holds_until_it_is_stale():
    write("proctor.yaml", 'waive: {glyph width: "wide on purpose"}\n')
    shutil.copy(guest("narrow-as-wide"), "game.wasm")
    assert "wide on purpose" in proctor("check", "--strict", ".").stdout
    shutil.copy(guest("clean"), "game.wasm")
    assert "proctor.yaml" in proctor("check", ".", status=1).stdout


def test_several_games_report_in_order_and_the_worst_decides():
    names = ["trap-close", "clean", "bad-delta"]
    lines = proctor("check", "--json", *map(guest, names), status=1).stdout
    decoder, passes = json.JSONDecoder(), []
    while lines.strip():
        report, end = decoder.raw_decode(lines.lstrip())
        passes.append(report["pass"])
        lines = lines.lstrip()[end:]
    assert passes == [False, True, False]


def test_the_smoke_script_is_played_on_past_its_end():
    walker(
        "#define GLOBALS static u32 code, pulls;\n"
        "#define ON_INPUT if (code == 0x71776572) { if (rune == 'r' && ++pulls == 9) "
        "__builtin_trap(); } else code = code << 8 | rune;"
    )
    assert not breaches(check("."))
    write("smoke.yaml", "seed: 1\nseats: 1\nsteps:\n  - text: qwer\n  - shot: in\n")
    assert breaches(check(".", status=1)) == {"guest fault": "fail"}


def test_a_shorter_soak_projects_a_leak_as_a_warning():
    report = check(guest("leak"), "--soak", "2m")
    assert breaches(report) == {"linear memory": "warn"}
    assert not Path("proctor-findings").exists()
