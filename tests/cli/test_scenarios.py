"""The scenario format, for games."""

import json
import shutil
from pathlib import Path

import jsonschema
import pytest
import yaml
from conftest import DATA, ROOT, guest, proctor, walker, write

STATUS = {"pass": 0, "fail": 1, "invalid": 2}
EXAMPLES = sorted(DATA.glob("scenarios/*/*.scenario.*"))


def run(text, status=0, game=None):
    write("a.scenario.yaml", text)
    done = proctor("test", "--game", game or guest("clean"), status=status)
    return done.stdout + done.stderr


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example.name)
def test_examples(example):
    shutil.copytree(DATA / "scenarios", "scenarios")
    Path("wasm").symlink_to(guest("clean").parent)
    done = proctor("test", example.relative_to(DATA), status=STATUS[example.parent.name])
    if example.parent.name != "pass":
        assert example.read_text().split("\n")[0].split(": ", 1)[1] in done.stdout + done.stderr


def test_the_published_schema_is_the_parsers_and_fits_the_examples():
    schema = json.loads(proctor("schema").stdout)
    assert schema == json.loads((ROOT / "docs/scenario.schema.json").read_text())
    for example in [*DATA.glob("scenarios/pass/*.scenario.*"), *ROOT.glob("examples/*/*.yaml")]:
        jsonschema.validate(yaml.safe_load(example.read_text()), schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({"steps": [{"advnace": "1s"}]}, schema)


@pytest.mark.parametrize(
    "holds, fails",
    [
        ("text: score 1", "text: score 2"),
        ("not_text: score 2", "not_text: score 1"),
        ("row: 0, matches: '^WALK'", "row: 1, matches: '^WALK'"),
        ("seat: 1, text: seat1", "seat: 1, text: seat0"),
        ("cell: {at: '@', bold: true}", "cell: {at: '@', fg: '#ffc801'}"),
        ("kv: {wins: null}", "kv: {wins: '1'}"),
        ("posted: []", "posted: [{seat: 0}]"),
        ("ended: false", "ended: true"),
        ("frames: 2", "frames: 1"),
        ("elapsed: 0s", "elapsed: 1ns"),
        ("work: 50ms", "work: 1us"),
        ("memory: 4MiB", "memory: 1MiB"),
        ("fault: none", "fault: guest fault"),
    ],
)
def test_each_expectation_can_hold_and_can_fail(holds, fails):
    script = "seats: 2\nsteps:\n  - key: enter\n  - expect: {%s}\n"
    run(script % holds)
    assert "a.scenario.yaml:4" in run(script % fails, status=1)


def test_scalars_are_text_until_a_number_is_needed():
    game = walker(
        "#define GLOBALS static char typed[32]; static u32 size;\n"
        "#define ON_INPUT typed[size++] = rune;\n#define ON_DRAW draw(5 * COLS, typed);"
    )
    run("steps: [{text: 007}, {text: no}, {wake: }, {expect: {text: 007no}}]", game=game)


def test_durations_are_exact():
    run("steps: [{advance: 1m2.05s}, {expect: {text: tick 1241, elapsed: 62050ms}}]")


def test_a_slow_store_costs_exactly_its_time():
    run("steps: [{store: 30ms}, {repeat: 10, steps: [{key: enter}]}, {expect: {elapsed: 30ms}}]")


@pytest.mark.parametrize("budget", ["0s", "40ms"])
def test_close_is_cut_off_at_its_budget(budget):
    run(
        f"limits: {{shutdown: {budget}}}\nsteps: [{{store: hang}}, {{close: }}, "
        f"{{expect: {{fault: shutdown deadline, elapsed: {budget}}}}}]",
        game=guest("save-on-close"),
    )


def test_an_empty_room_gets_no_wakes():
    run("steps: [{leave: 0}, {advance: 1s}, {join: 0}, {expect: {text: tick 0}}]")


def test_an_error_has_a_line_a_caret_and_a_suggestion():
    message = run("steps:\n  - advnace: 1s\n  - shot: a\n", status=2)
    assert "a.scenario.yaml:2" in message and "^" in message and '"advance"' in message


def test_init_writes_a_passing_scenario_and_replaces_nothing():
    proctor("init", guest("clean"))
    assert "1 passed" in proctor("test").stdout
    assert "exists" in proctor("init", guest("clean"), status=2).stderr


def test_diff_finds_the_first_difference():
    scenario = write("a.scenario.yaml", "steps: [{key: up}, {key: enter}, {expect: {text: WALK}}]")
    changed = walker("#define ON_DRAW if (walker->score) frame[5 * COLS].rune = '!';")
    proctor("diff", scenario, guest("clean"), walker("", "same"))
    shown = proctor("diff", scenario, guest("clean"), changed, status=1).stdout
    assert "row 5, column 0" in shown and "work" in shown and "memory" in shown
