"""proctor conform: our host passes, and each flawed, hung or dead one fails."""

import json
import os
import re
import select
import shlex
import sys
from pathlib import Path

import pytest

from conftest import ROOT, proctor, write

SCENARIO_TABLE = (ROOT / "docs/conform.md").read_text().split("\n## ")[1]
STEMS = re.findall(r"^\| `([a-z-]+)` ", SCENARIO_TABLE, re.M)
CREATED = """read request; echo '{"ok": true}'; read request; """
CHILD = "sleep 600 & echo $! >>pids; "


def host(*flaws):
    return shlex.join([sys.executable, "-IS", str(ROOT / "tests/cli/flawed_host.py"), *flaws])


def conform(*flags, status=0):
    """The scenarios' reports, by stem."""
    scenarios = json.loads(proctor("conform", "--json", *flags, status=status).stdout)["scenarios"]
    return {scenario["path"]: scenario for scenario in scenarios}


def failures(*flags):
    reports = conform(*flags, status=1)
    return {stem: report for stem, report in reports.items() if not report["pass"]}


@pytest.fixture(autouse=True)
def leaves_no_files(own_folder, monkeypatch):
    os.mkdir("scratch")
    monkeypatch.setenv("TMPDIR", str(Path("scratch").resolve()))
    yield
    assert not os.listdir("scratch")


def test_our_host_passes_every_documented_scenario():
    reports = conform()
    assert list(reports) == STEMS
    assert reports["denial-counter"]["counters"] == {"plugin.permission_denied_total": 2}


def test_a_sound_outside_host_passes():
    proctor("conform", "--host", host(), "--junit", "report.xml")
    assert Path("report.xml").read_text().count("<testcase") == len(STEMS)


@pytest.mark.parametrize("flaws", [STEMS[start::5] for start in range(5)], ids=" ".join)
def test_each_scenario_catches_its_flaw(flaws):
    also = {"dispose-is-idempotent": "disposed-is-dead", "other-host": "redirects"}
    expected = {*flaws, *(also[flaw] for flaw in flaws if flaw in also)}
    assert set(failures("--host", host(*flaws))) == expected


@pytest.mark.parametrize(
    "command, message",
    [
        ("exit 3", "ended without answering"),
        (CREATED + "kill -KILL $$", "ended without answering"),
        (CREATED + "echo hello; read request", "not a JSON object"),
        ("read request; head -c 2000000 /dev/zero", "a line of over"),
        ("""read request; echo '{"ok": false, "error": "no room"}'""", "no room"),
    ],
)
def test_a_host_that_dies_or_babbles_fails_everything(command, message):
    failed = failures("--host", command)
    assert list(failed) == STEMS
    assert all(message in json.dumps(report) for report in failed.values())


def ends(pid):
    try:
        process = os.pidfd_open(int(pid))
    except ProcessLookupError:
        return True
    ended, _, _ = select.select([process], [], [], 60)
    os.close(process)
    return ended


@pytest.mark.parametrize("before", ["", CREATED])
def test_a_host_that_hangs_is_stopped_with_its_children(before):
    failed = failures("--host", before + CHILD + "wait", "--timeout", "300ms")
    assert list(failed) == STEMS
    assert "did not answer within 300ms" in json.dumps(failed)
    assert all(map(ends, Path("pids").read_text().split()))


def test_a_host_that_dawdles_is_stopped_with_its_children():
    dawdler = CHILD + """while read request; do sleep 0.12; echo '{"ok": true}'; done"""
    failed = failures("--host", dawdler, "--timeout", "200ms")
    assert "the host did not" in json.dumps(failed["read-only-holds"])
    assert all(map(ends, Path("pids").read_text().split()))


def test_known_failures_are_a_ratchet():
    flawed = ["conform", "--host", host("truncating-open"), "--known", "list"]
    row = write("list/known-divergent/truncating-open.yaml", "{step: 2, kind: expect, reason: old}")
    assert "1 known to fail" in proctor(*flawed).stdout
    assert "it now passes" in proctor("conform", "--known", "list", status=1).stdout
    write(row, "{step: 3, kind: expect, reason: old}")
    assert "it now fails at step 2" in proctor(*flawed, status=1).stdout
    row.rename(row.with_name("misspelt.yaml"))
    assert "names no conformance" in proctor("conform", "--known", "list", status=1).stdout
    proctor("conform", "--known", "absent", status=2)
