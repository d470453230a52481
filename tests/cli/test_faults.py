"""Trouble with the cache, the disk or the process changes no verdict and loses no golden."""

import ctypes
import os
import resource
import signal
import subprocess
from pathlib import Path

import pytest
from conftest import PROCTOR, guest, proctor, write

SHOTS = 200
DRAFTS = ".proctor-*.tmp"
IN_OPEN = 0x20


@pytest.fixture
def cache(own_folder, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(Path("cache").resolve()))
    return Path("cache/proctor")


def load(name="clean", slug="walk", **options):
    assert f'"slug": "{slug}"' in proctor("meta", guest(name), **options).stdout


def only_entry(cache):
    [entry] = cache.iterdir()
    return entry


def start(*arguments, **options):
    options.setdefault("stdout", subprocess.DEVNULL)
    return subprocess.Popen([PROCTOR, *arguments], stdin=subprocess.DEVNULL, **options)


def test_the_cache_is_private_whatever_the_umask_and_is_used(cache):
    load(umask=0)
    before = only_entry(cache).stat()
    assert (cache.stat().st_mode | before.st_mode) & 0o077 == 0
    load()
    assert only_entry(cache).stat().st_ino == before.st_ino


def flip_a_byte(entry):
    code = bytearray(entry.read_bytes())
    code[len(code) // 2] ^= 1
    entry.write_bytes(code)


def swap_for_another_game(entry):
    load("relay", "relay")
    [other] = set(entry.parent.iterdir()) - {entry}
    other.replace(entry)


def swap_for_a_link(entry):
    entry.symlink_to(entry.rename("elsewhere").resolve())


DAMAGE = {
    "emptied": lambda entry: os.truncate(entry, 0),
    "cut short": lambda entry: os.truncate(entry, entry.stat().st_size // 2),
    "a flipped bit": flip_a_byte,
    "another game's": swap_for_another_game,
    "a link": swap_for_a_link,
    "writable by others": lambda entry: entry.chmod(0o666),
}


@pytest.mark.parametrize("name", DAMAGE)
def test_an_entry_that_cannot_be_trusted_is_replaced(cache, name):
    load()
    entry = only_entry(cache)
    DAMAGE[name](entry)
    damaged = entry.lstat().st_ino
    load()
    assert only_entry(cache).lstat().st_ino != damaged


@pytest.mark.parametrize("make", [os.mkfifo, os.mkdir])
def test_an_entry_that_is_no_file_is_passed_over(cache, make):
    load()
    entry = only_entry(cache)
    entry.unlink()
    make(entry)
    load()


@pytest.mark.parametrize("mode", [0o777, 0o770])
def test_a_folder_that_others_can_write_is_neither_read_nor_written(cache, mode):
    load()
    entry = only_entry(cache)
    cache.chmod(mode)
    load("relay", "relay")
    assert only_entry(cache) == entry
    assert not is_opened_by(entry, load)
    cache.chmod(0o700)
    assert is_opened_by(entry, load)


def is_opened_by(path, action):
    libc = ctypes.CDLL(None)
    with open(libc.inotify_init1(os.O_NONBLOCK), "rb", buffering=0) as events:
        assert libc.inotify_add_watch(events.fileno(), bytes(path), IN_OPEN) >= 0
        action()
        return bool(events.read(4096))


def limit_files_to(size):
    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


def test_a_cache_that_cannot_be_written_is_done_without(cache, monkeypatch):
    load(preexec_fn=limit_files_to(100))
    assert not list(cache.iterdir())
    cache.chmod(0o500)
    load()
    # Permissions do not stop the superuser, but these do.
    for folder in write("a-file", "").resolve(), "/proc":
        monkeypatch.setenv("XDG_CACHE_HOME", str(folder))
        load()


def test_runs_at_once_share_an_empty_cache(cache):
    runs = [start("check", "--quick", guest("clean")) for _ in range(4)]
    assert [run.wait() for run in runs] == [0] * 4
    assert not list(cache.glob(DRAFTS))
    load()


def scenario(handle):
    shots = "".join(f"  - shot: s{n:03}\n" for n in range(SHOTS))
    write("a.scenario.yaml", f"game: {guest('clean')}\nplayers: [{handle}]\nsteps:\n{shots}")


def goldens():
    return {path.name: path.read_text() for path in Path("golden/a").glob("*.golden")}


@pytest.fixture
def versions(own_folder):
    """The goldens as they are, and as an update will leave them."""
    texts = {}
    for handle in "after", "before":
        scenario(handle)
        proctor("test", "--update")
        texts[handle] = goldens()
    assert len(texts["before"]) == SHOTS
    scenario("after")
    return texts["before"], texts["after"]


def test_updates_at_once_leave_whole_goldens(versions):
    runs = [start("test", "--update") for _ in range(3)]
    assert [run.wait() for run in runs] == [0] * 3
    assert goldens() == versions[1]


def test_a_failed_write_keeps_the_old_golden(versions):
    done = proctor("test", "--update", status=2, preexec_fn=limit_files_to(20))
    assert "s000.golden: File too large" in done.stdout + done.stderr
    assert goldens() == versions[0]
    assert not list(Path("golden/a").glob(DRAFTS))


def test_a_closed_pipe_does_not_stop_an_update(versions):
    reading, writing = os.pipe()
    os.close(reading)
    run = start("test", "--update", stdout=writing, stderr=subprocess.PIPE, text=True)
    os.close(writing)
    assert "cannot write to standard output" in run.communicate()[1]
    assert run.returncode == 2
    assert goldens() == versions[1]


def test_a_full_device_is_an_error():
    done = proctor("check", "--quick", guest("clean"), "--html", "/dev/full", status=2)
    assert "No space left" in done.stderr


def test_a_kill_during_an_update_loses_no_golden(versions):
    before, after = versions
    # Opening a pipe waits for a writer, which holds the update half way.
    halfway = Path(f"golden/a/s{SHOTS // 2}.golden")
    halfway.unlink()
    os.mkfifo(halfway)
    run = start("test", "--update", start_new_session=True)
    with open(halfway, "w"):
        os.killpg(run.pid, signal.SIGKILL)
        assert run.wait() == -signal.SIGKILL
    halfway.unlink()
    assert goldens() == {
        name: (after if name < halfway.name else before)[name]
        for name in before if name != halfway.name
    }
    # A kill in the middle of one file leaves its draft, which nothing reads.
    write("golden/a/.proctor-00000000.tmp", "proctor gol")
    proctor("test", "--update")
    assert goldens() == after
    proctor("test")
