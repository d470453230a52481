"""`proctor play`, typed into a shell in tmux."""

import contextlib
import os
import re
import shlex
import shutil
import signal
import subprocess
import tempfile
import time
from pathlib import Path

import pytest
from conftest import BUILD, PROCTOR, guest, proctor, walker, write

# Keys still work, but only Ctrl-N moves the clock.
STILL = ("--heartbeat", "1h")

# A shell would put the terminal right by itself, so this stands between it and the command.
WRAPPER = """ulimit -c 0
stty -g > modes-before
sh -c 'echo $$ > pid; exec "$@"' - {command}
code=$?
stty -g > modes-after
echo "exited with $code."
"""


class Terminal:
    def __init__(self, socket):
        self.socket = socket

    def tmux(self, *arguments):
        command = ["tmux", "-u", "-f", os.devnull, "-S", self.socket, *map(str, arguments)]
        return subprocess.run(command, check=True, capture_output=True, text=True).stdout

    def launch(self, *arguments, rows=26):
        command = shlex.join(map(str, [PROCTOR, "play", *arguments]))
        write("wrapper.sh", WRAPPER.format(command=command))
        self.tmux("new-session", "-d", "-x", 80, "-y", rows, "bash --norc +o history")
        self.type("sh wrapper.sh", "Enter")

    def play(self, *arguments, **options):
        self.launch(*arguments, **options)
        self.wait_for("^C quit")

    def type(self, *keys):
        self.tmux("send-keys", *keys)

    def screen(self):
        return self.tmux("capture-pane", "-p")

    def wait_until(self, holds):
        give_up = time.monotonic() + 120
        while not holds(screen := self.screen()):
            assert time.monotonic() < give_up, screen
            time.sleep(0.02)
        return screen

    def wait_for(self, text):
        return self.wait_until(lambda screen: text in screen)

    def signal(self, number):
        os.kill(int(Path("pid").read_text()), number)

    def is_as_it_was(self):
        return self.tmux("display", "-p", "#{alternate_on}#{cursor_flag}#{wrap_flag}") == "011\n"

    def wait_for_exit(self, status=0):
        screen = self.wait_for("exited with")
        assert f"exited with {status}." in screen
        assert Path("modes-after").read_text() == Path("modes-before").read_text()
        assert self.is_as_it_was()
        return screen

    def quit(self, status=0):
        self.type("C-c")
        return self.wait_for_exit(status)


@pytest.fixture
def terminal():
    # Not in the test's own folder, whose path may be too long for a socket.
    with tempfile.TemporaryDirectory() as folder:
        opened = Terminal(f"{folder}/tmux")
        yield opened
        # A hangup comes with SIGCONT, which can leave LeakSanitizer's last check spinning.
        if Path("pid").exists() and not Path("modes-after").exists():
            with contextlib.suppress(ProcessLookupError):
                opened.signal(signal.SIGKILL)
        opened.tmux("kill-server")


def recorded_steps():
    return Path("a.scenario.yaml").read_text().split("steps:\n")[1].replace("  - ", "").splitlines()


def test_two_seats_play_the_example_and_the_recording_passes(terminal):
    terminal.play(BUILD / "fourup.wasm", "--seats", 2, "--record", "tests/a.scenario.yaml")
    terminal.type(*["1", "C-t", "2", "C-t"] * 3, "1")
    terminal.wait_for("You win!")
    terminal.type("C-t")
    assert "seat 1 of 0-1" in terminal.wait_for("You lose")
    assert "recorded tests/a.scenario.yaml" in terminal.quit()
    assert "You win!" in Path("tests/golden/a/end.golden").read_text()
    assert "1 passed, 0 failed" in proctor("test").stdout


def test_a_recording_catches_a_change_in_the_game(terminal):
    terminal.play(walker(""), "--record", "a.scenario.yaml")
    terminal.type("Enter")
    terminal.wait_for("score 1")
    terminal.quit()
    walker('#define ON_DRAW draw(5 * COLS, "new");')
    assert ">  5 │new" in proctor("test", status=1).stdout


def test_keys_and_characters_are_read_whole(terminal):
    terminal.play(guest("clean"), *STILL, "--record", "a.scenario.yaml")
    unknown = "\x1b[15~\x1b[1;2P".encode() + b"\xff\xc3"
    typed = "é界🙂\x1b[A\x1bOB\x1b[1;5C\x7f\t".encode() + unknown + b"x\x1b\x1b[D\r"
    terminal.type("-H", *(f"{byte:x}" for byte in typed))
    terminal.wait_for("score 1")
    terminal.quit()
    keys = [f"key: {key}" for key in "up down right backspace tab".split()]
    assert recorded_steps() == [
        'rune: "é"', 'rune: "界"', 'rune: "🙂"', *keys,
        'rune: "x"', "key: esc", "key: left", "key: enter", "shot: end",
    ]


def test_seats_are_clamped_to_the_game(terminal):
    terminal.play(BUILD / "fourup.wasm", "--seats", 9, "--record", "a.scenario.yaml")
    assert "seat 0 of 0-1" in terminal.screen()
    terminal.quit()
    assert "seats: 2\n" in Path("a.scenario.yaml").read_text()


def test_the_real_clock_drives_the_game_until_it_is_paused(terminal):
    terminal.play(guest("clean"), "--heartbeat", "10ms")
    terminal.wait_until(lambda screen: re.search(r"tick \d\d", screen))
    terminal.type("C-p")
    ticks = int(re.search(r"tick (\d+)", terminal.wait_for("paused"))[1])
    terminal.type("C-n", "C-n", "Enter")
    screen = terminal.wait_until(lambda now: "score 1" in now and "MiB" in now)
    assert f"tick {ticks + 2}\n" in screen
    assert re.search(rf"paused {(ticks + 2) / 100:.2f}s \| work 0\.\d\dms \| 3\.1 MiB", screen)
    terminal.type("C-p")
    terminal.wait_for("playing")
    terminal.quit()


# Grows its memory and logs at each wake, so that going back has both to undo.
RESTLESS = """#define ON_WAKE __builtin_wasm_memory_grow(0, 1); host_log(1, text_to_host("woke"));
#define ON_DRAW draw_number(draw(3 * COLS, "pages "), __builtin_wasm_memory_size(0));"""


@pytest.mark.parametrize("beats, rewinds", [(3, 1), (3, 3), (30, 1), (30, 20)])
def test_rewinding_is_exact(terminal, beats, rewinds):
    terminal.play(walker(RESTLESS), *STILL, "--record", "a.scenario.yaml")
    terminal.type(*["C-n"] * beats, "C-o", "Enter", "Enter")
    terminal.wait_for("score 2")
    terminal.type(*["C-r"] * rewinds, "C-n", "Enter")
    left = beats - rewinds + 1
    terminal.wait_for(f"tick {left}\nseat0 score 1")
    terminal.type("C-l")
    assert terminal.wait_for("woke").count("woke") == min(left, 24)
    assert "shots are in" not in terminal.quit()
    assert recorded_steps() == [f"advance: {left}h", "key: enter", "shot: end"]
    proctor("test")


def test_rewinding_replays_the_inputs_since_the_last_bookmark(terminal):
    terminal.play(guest("clean"), "--heartbeat", "500ms", "--record", "a.scenario.yaml")
    terminal.type("C-p", *["C-n", "Enter"] * 9)
    terminal.wait_for("score 9")
    terminal.type("C-r")
    terminal.wait_for("score 7")
    terminal.quit()
    proctor("test")


def test_a_fault_is_shown_and_can_be_rewound(terminal):
    game = walker("#define ON_INPUT if (rune == 'x') __builtin_trap();")
    terminal.play(game, *STILL)
    terminal.type("C-n", "C-n", "x")
    assert "over" in terminal.wait_for("guest fault")
    terminal.type("C-r", "Enter")
    assert "guest fault" not in terminal.wait_for("tick 1\nseat0 score 1")
    terminal.type("x")
    assert "FAIL guest fault: input trapped" in terminal.quit(status=1)


def test_shots_are_written_for_every_seat(terminal):
    terminal.play(guest("clean"), *STILL, "--seats", 2, "--out", "pictures")
    terminal.type("Enter", "C-o", "Enter")
    assert "shots are in pictures" in terminal.quit()
    assert "seat0 score 1" in Path("pictures/01-shot-1.seat0.txt").read_text()
    assert "seat1 score 0" in Path("pictures/01-shot-1.seat1.ansi").read_text()


def test_hibernating_finds_state_kept_in_a_global(terminal):
    terminal.play(guest("late-global"), *STILL, "--record", "a.scenario.yaml", rows=60)
    terminal.type(*["C-n"] * 42, "C-e", "C-n")
    terminal.wait_for("hibernation determinism")
    assert "FAIL hibernation determinism" in terminal.quit(status=1)
    assert "hibernation determinism" in proctor("test", status=1).stdout


def test_logs_are_shown_and_not_obeyed(terminal):
    terminal.play(walker(r'#define ON_START host_log(1, text_to_host("a\x1b[2Jb"));'), *STILL)
    terminal.type("C-l")
    assert "WALK" not in terminal.wait_for("a\ufffd[2Jb")
    terminal.type("C-l")
    terminal.wait_for("WALK")
    terminal.quit()


def test_a_rebuilt_game_is_replayed_to_the_same_point(terminal):
    game = walker("")
    terminal.play(game, *STILL, "--record", "a.scenario.yaml")
    terminal.type("C-n", "Enter", "Enter")
    terminal.wait_for("score 2")
    write(game, "half a build")
    assert "score 2" in terminal.wait_for("not reloaded")
    shutil.copy(walker('#define ON_DRAW draw(5 * COLS, "rebuilt");', "next"), game)
    assert "tick 1\nseat0 score 2" in terminal.wait_for("rebuilt")
    terminal.quit()
    proctor("test")


def test_resizing_redraws_to_fit(terminal):
    terminal.play(walker('#define ON_DRAW draw(23 * COLS, "last row");'), *STILL)
    terminal.tmux("resize-window", "-x", 40, "-y", 10)
    assert terminal.wait_for("needs 80x24").startswith("WALK")
    terminal.tmux("resize-window", "-x", 80, "-y", 24)
    terminal.wait_until(lambda screen: screen.endswith("last row\n") and "needs" not in screen)
    terminal.type("C-p")
    terminal.wait_for("paused")
    terminal.quit()


def test_only_changed_rows_are_written(terminal):
    terminal.play(guest("clean"), *STILL)
    terminal.tmux("pipe-pane", f"cat > {shlex.quote(os.path.abspath('written'))}")
    terminal.type("Enter")
    written = Path("written")
    terminal.wait_until(lambda _: written.exists() and b"score 1" in written.read_bytes())
    assert b"WALK" not in written.read_bytes()
    terminal.quit()


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_being_asked_to_stop_saves_the_recording(terminal, name):
    terminal.play(guest("clean"), "--record", "a.scenario.yaml")
    terminal.signal(signal.Signals[name])
    terminal.wait_for_exit()
    proctor("test")


@pytest.mark.parametrize("name", ["SIGSEGV", "SIGABRT", "SIGXCPU", "SIGRTMIN"])
def test_a_fatal_signal_restores_the_terminal(terminal, name):
    terminal.play(guest("clean"))
    terminal.signal(signal.Signals[name])
    terminal.wait_for_exit(128 + signal.Signals[name])


def test_suspending_hands_the_terminal_to_the_shell_and_back(terminal):
    terminal.play(guest("clean"), *STILL)
    terminal.type("C-z")
    terminal.wait_for("Stopped")
    assert terminal.is_as_it_was()
    terminal.type("fg", "Enter")
    terminal.wait_for("WALK")
    terminal.type("Enter")
    terminal.wait_for("score 1")
    terminal.quit()


@pytest.mark.parametrize("path, problem", [("file/a.yaml", "Not a directory"), (".", "Is a dir")])
def test_a_recording_that_could_not_be_saved_is_refused_at_once(terminal, path, problem):
    write("file", "")
    terminal.launch(guest("clean"), "--record", path)
    assert problem in terminal.wait_for_exit(2)


def test_play_needs_a_terminal():
    assert "needs a terminal" in proctor("play", guest("clean"), status=2).stderr
