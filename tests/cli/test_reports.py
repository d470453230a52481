"""Text, JSON, JUnit, annotations, SVG and asciicast."""

import json
import os
import re
from pathlib import Path
from xml.etree import ElementTree

from conftest import ROOT, guest, proctor, walker, write

# Logs every byte, some code points that XML cannot hold and two workflow commands, then traps.
NOISY = r"""#define ON_INPUT u8 all[256]; for (int i = 0; i < 256; i++) all[i] = i; \
    host_log(1, to_host(all, 256)); \
    host_log(1, text_to_host("]]>\xef\xbf\xbe\xed\xa0\x80\xc2\x9b\n::error::a\n##[error]b")); \
    __builtin_trap();"""
CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def scenario(name, game, steps, head=""):
    return write(f"{name}.scenario.yaml", f"{head}game: {game}\nsteps:\n{steps}\n")


def noisy_scenario(name="noisy"):
    return scenario(name, walker(NOISY), "- key: up\n- expect: {text: WALK}")


def on_github(*arguments, **options):
    return proctor(*arguments, env={**os.environ, "GITHUB_ACTIONS": "true"}, **options)


def commands_obeyed(output):
    """The lines that GitHub's runner would act on."""
    obeyed, fence = [], None
    for line in map(str.strip, output.split("\n")):
        if fence:
            fence = None if line == fence else fence
        elif line.startswith("::stop-commands::"):
            fence = f"::{line.split('::')[2]}::"
        elif line.startswith("::") or "##[" in line:
            obeyed.append(line)
    assert not fence
    return obeyed


def test_a_pass_is_quiet():
    scenario("a", guest("clean"), "- expect: {text: WALK}")
    assert re.fullmatch(r"PASS a\ntest: 1 passed, 0 failed in \S+\n", proctor("test").stdout)


def test_a_failure_gives_the_place_and_the_screen():
    scenario("a", guest("clean"), "- key: enter\n- expect: {text: score 2}")
    text = proctor("test", status=1).stdout
    assert "at a.scenario.yaml:4 (step 2)" in text and " 1 │seat0 score 1\n" in text


def test_only_cells_that_look_different_are_marked():
    scenario("a", walker(""), "- shot: one")
    proctor("test", "--update")
    walker("#define ON_DRAW frame[COLS + 2].attr = 1;")
    text = proctor("test", status=1).stdout
    assert re.findall(r"> +(\d+) │.*\n +│(.*)", text) == [("1", "  ^")] * 2


def test_guest_bytes_never_reach_the_terminal():
    noisy_scenario()
    for flags in [[], ["--json"]]:
        text = proctor("test", *flags, status=1).stdout
        assert "]]>" in text and not CONTROLS.search(text)
    assert not CONTROLS.search(proctor("meta", "no\x1b[2Jsuch", status=2).stderr)


def test_junit_is_valid_and_tells_the_outcomes_apart():
    noisy_scenario('"noisy" <&>')
    scenario("good", guest("clean"), "- expect: {text: WALK}")
    scenario("later", guest("clean"), "- expect: {text: x}", head="skip: not <yet>\n")
    write(os.fsdecode(b"bad\xff.scenario.yaml"), "stepz: []")
    proctor("test", "--junit", "junit.xml", status=2)
    suite = ElementTree.parse("junit.xml").find("testsuite")
    assert [suite.get(key) for key in ["tests", "failures", "errors", "skipped"]] == list("4111")
    assert {case.get("name"): [child.tag for child in case] for case in suite} == {
        '"noisy" <&>': ["failure"], "good": [], "later": ["skipped"], "bad\ufffd": ["error"],
    }
    failure = suite.find("*/failure")
    assert failure.get("type") == "guest fault" and "]]>" in failure.text
    assert suite.find("*/skipped").get("message") == "not <yet>"


def test_annotations_are_the_only_commands_that_github_obeys():
    noisy_scenario("a,b")
    write("c##[error].scenario.yaml", "stepz: []")
    for flags in [[], ["--json"]]:
        done = on_github("test", *flags, status=2)
        fault, invalid = commands_obeyed(done.stdout) + commands_obeyed(done.stderr)
        assert fault.startswith("::error file=a%2Cb.scenario.yaml,line=3,title=guest fault::input")
        assert invalid.startswith("::error file=c##[error].scenario.yaml,title=could not be judged")
    assert "##[error]b" in json.dumps(json.loads(done.stdout))


def test_a_warning_is_annotated_as_one():
    (line,) = commands_obeyed(on_github("check", guest("narrow-as-wide")).stdout)
    assert re.match(r"::warning file=\S+narrow-as-wide.wasm,title=glyph width::", line)


def keys_of(value):
    if isinstance(value, list):
        return set().union(*map(keys_of, value))
    if not isinstance(value, dict):
        return set()
    return set(value) | keys_of([item for key, item in value.items() if key != "meta"])


def test_the_manual_names_every_json_field():
    path = noisy_scenario()
    write("smoke.yaml", "seed: 1\nseats: 1\nsteps: [{shot: one}]")
    outputs = [
        proctor("test", "--json", "--coverage", status=1),
        proctor("check", guest("late-global"), "--json", "--out", "found", status=1),
        proctor("smoke", "game.wasm", "--json"),
        proctor("diff", path, "game.wasm", guest("clean"), "--json", status=1),
        proctor("call", guest("plugin"), "count", "--json"),
        proctor("explore", guest("clean"), "--runs", 5, "--jobs", 1, "--json"),
    ]
    documented = set(re.findall(r"`([\w.]+)`", (ROOT / "docs/reports.md").read_text()))
    assert keys_of([json.loads(done.stdout) for done in outputs]) - documented == set()


def smoke(*flags):
    game = walker('#define ON_DRAW draw(5 * COLS, "<a>&");')
    write("smoke.yaml", "seed: 1\nseats: 1\nsteps: [{advance: 100ms}, {key: enter}, {shot: one}]")
    proctor("smoke", game, *flags)
    return sorted(os.listdir("smoke-out"))


def test_pictures_are_written_only_when_asked_for():
    assert smoke("--cast", "a.cast", "--html", "a.html") == ["01-one.ansi", "01-one.txt"]
    assert smoke("--svg") == ["01-one.ansi", "01-one.svg", "01-one.txt"]
    picture = ElementTree.parse("smoke-out/01-one.svg")
    runs = {run.text.strip(): run for run in picture.findall("{*}text")}
    assert "<a>&" in runs
    assert (runs["@"].get("fill"), runs["@"].get("font-weight")) == ("#ffc800", "bold")


def test_an_asciicast_redraws_changed_rows_and_ends_on_the_shot():
    smoke("--cast", "a.cast")
    header, *events = map(json.loads, Path("a.cast").read_text().splitlines())
    assert header == {"version": 2, "width": 80, "height": 24, "title": "walk"}
    assert [(round(time, 2), kind) for time, kind, _ in events] == [
        (time, "o") for time in [0, 0.05, 0.1, 0.14, 1.14]
    ]
    plain = [re.sub(r"\x1b\[[\d;?]*[mlh]", "", text) for _, _, text in events]
    drawn = [dict(re.findall(r"\x1b\[(\d+);1H([^\x1b]*)", text)) for text in plain]
    assert [len(rows) for rows in drawn] == [24, 1, 1, 1, 0]
    screen = {row: text.rstrip() for rows in drawn for row, text in rows.items()}
    assert list(screen.values()) == Path("smoke-out/01-one.txt").read_text().splitlines()
