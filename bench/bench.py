#!/usr/bin/env python3
"""Times Proctor beside shellcade-kit, and prints the tables of docs/performance.md."""

import argparse
import json
import os
import re
import shutil
import subprocess
import tempfile
import termios
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean

ROOT = Path(__file__).resolve().parents[1]
BUILD = ROOT / "build"
PROCTOR = BUILD / "proctor"
ECHO = BUILD / "bench/plugin/echo.wasm"
WAKES = 1000
Word = str | int | Path


@dataclass
class Run:
    seconds: float
    mebibytes: float
    output: str


def run(*command: Word, cold: bool = False, may_fail: bool = False) -> Run:
    """A search may always fail a game: real games have real faults."""
    may_fail |= command[1] in ("check", "explore")
    with tempfile.TemporaryDirectory() as cache, tempfile.TemporaryFile("w+") as output:
        env = os.environ | ({"XDG_CACHE_HOME": cache} if cold else {})
        began = time.perf_counter()
        child = subprocess.Popen(list(map(str, command)), env=env, stdout=output, stderr=output)
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - began
        child.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        text = output.read()
    if child.returncode not in (0, int(may_fail)):
        raise SystemExit(f"{command} exited with {child.returncode}:\n{text}")
    return Run(seconds, usage.ru_maxrss / 1024, text)


def best(times: int, *command: Word, cold: bool = False) -> float:
    return min(run(*command, cold=cold).seconds for _ in range(times))


def table(*headings: str) -> None:
    print()
    row(*headings)
    print("|---" * len(headings) + "|")


def row(*cells: Word) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def smoke(game: Path, wakes: int) -> list[Word]:
    """Two seats and so many wakes. The kit's stopwatch is relaxed, since it misfires."""
    seats = min(2, json.loads(run(PROCTOR, "meta", game).output)["maxPlayers"])
    script = Path(f"{wakes}.yaml")
    script.write_text(
        f"seed: 1\nseats: {seats}\nheartbeat: 50ms\nconfig: {{host.deadline_ms: '2000'}}\n"
        f"steps:\n  - advance: {wakes * 50}ms\n  - shot: end\n"
    )
    return ["smoke", game, "--script", script, "--out", "shots"]


def wake_seconds(program: Path, game: Path, wakes: int, times: int) -> float:
    longer, shorter = smoke(game, wakes + WAKES), smoke(game, WAKES if program == PROCTOR else 1)
    extra = wakes if program == PROCTOR else wakes + WAKES - 1
    return (best(times, program, *longer) - best(times, program, *shorter)) / extra


def beside_the_kit(kit: Path, games: list[Path]) -> None:
    table("Game", "Wake, µs", "Cached quick check, ms", "Cold smoke, ms", "Default check, ms")
    ratios = []
    for game in games:
        short = smoke(game, 20)
        kit_check = best(2, kit, "check", game)
        pairs = [
            (wake_seconds(PROCTOR, game, 2 * WAKES, 3), wake_seconds(kit, game, 0, 2)),
            (best(7, PROCTOR, "check", "--quick", game), kit_check),
            (best(3, PROCTOR, *short, cold=True), best(2, kit, *short)),
            (best(2, PROCTOR, "check", "--keep-globals", game), kit_check),
        ]
        scaled = zip(pairs, (1e6, 1e3, 1e3, 1e3))
        row(game.parent.name, *(f"{a * unit:.0f} / {b * unit:.0f}" for (a, b), unit in scaled))
        ratios.append([theirs / ours for ours, theirs in pairs])
    columns = list(zip(*ratios))
    row("**Geometric mean**", *(f"**{geometric_mean(column):.2f}x**" for column in columns))
    row("Worst", *(f"{min(column):.2f}x" for column in columns))


def growth(kit: Path, games: list[Path]) -> None:
    table("Game", "6 minutes of play", "An hour", "C API wake, µs", "Inside the callback")
    for game in games:
        run(PROCTOR, *smoke(game, WAKES))
        runs = [run(PROCTOR, *smoke(game, wakes), may_fail=True) for wakes in (7200, 72000)]
        whole, inside = map(float, run(BUILD / "bench/bench_wakes", game, 2, 3000).output.split())
        cells = [
            "it faults" if "FAIL" in one.output else f"{one.seconds:.2f} s, {one.mebibytes:.0f} MiB"
            for one in runs
        ]
        row(game.parent.name, *cells, f"{whole / 1e3:.0f}", f"{inside / whole:.0%}")


def seats(kit: Path, games: list[Path]) -> None:
    def most(game: Path) -> int:
        return int(json.loads(run(PROCTOR, "meta", game).output)["maxPlayers"])

    game = max(games, key=most)
    table(f"Seats in {game.parent.name}", "C API wake, µs", "Peak memory, MiB")
    for count in sorted({min(count, most(game)) for count in (1, 10, 100, 1000)}):
        done = run(BUILD / "bench/bench_wakes", game, count, 2000 // count + 20)
        row(count, f"{float(done.output.split()[0]) / 1e3:.0f}", f"{done.mebibytes:.0f}")


def seconds_to_play(game: Path) -> float:
    ours, theirs = os.openpty()
    termios.tcsetwinsize(theirs, (26, 80))
    began, shown = time.perf_counter(), b""
    with subprocess.Popen([PROCTOR, "play", game], stdin=theirs, stdout=theirs) as child:
        os.close(theirs)
        while b"^C quit" not in shown:
            shown += os.read(ours, 1 << 16)
        seconds = time.perf_counter() - began
        child.kill()
    os.close(ours)
    return seconds


def suites(kit: Path, games: list[Path]) -> None:
    game, scenario = BUILD / "fourup.wasm", ROOT / "examples/fourup/win.scenario.yaml"
    steps = "  - key: left\n  - advance: 50ms\n  - key: right\n  - expect: {text: FOUR UP}\n" * 25
    table("Command, on the example game", "Time, s", "Peak memory, MiB")
    commands: dict[str, list[Word]] = {"`diff`": ["diff", scenario, game, game]}
    commands["`meta`"] = ["meta", game]
    for count in (1000, 10000):
        Path(str(count)).mkdir()
        for seed in range(count):
            Path(f"{count}/{seed}.scenario.yaml").write_text(f"seed: {seed}\nsteps:\n{steps}")
        commands[f"`test`, {count:,} scenarios of 100 steps"] = ["test", count, "--game", game]
    commands["`init`"] = ["init", game]
    commands["`call`, on an echo plugin"] = ["call", ECHO, "echo", "--input", "hello"]
    commands["`check`"] = ["check", game]
    commands["`conform`"] = ["conform"]
    run(PROCTOR, "call", ECHO, "echo")
    run(PROCTOR, "check", game)
    for name, command in commands.items():
        done = run(PROCTOR, *command)
        row(name, f"{done.seconds:.3f}", f"{done.mebibytes:.0f}")
    row("`play`, to its first screen", f"{seconds_to_play(game):.3f}", "")


def search(kit: Path, games: list[Path]) -> None:
    table("Game", "Edges: guided / blind", "Callbacks/s: guided / smoke", "Peak memory, MiB")
    for game in games:
        explore: list[Word] = [PROCTOR, "explore", game, "--keep-globals", "--jobs", 1]
        run(*explore, "--runs", 1)
        explore += ["--time", "1m", "--out", game.parent.name]
        with ThreadPoolExecutor() as pool:
            guided, blind = pool.map(lambda flags: run(*explore, *flags), ([], ["--blind"]))
        (rate, edges), (_, blind_edges) = (
            re.findall(r"(\d+) callbacks/s, (\d+) of", each.output)[-1] for each in (guided, blind)
        )
        plain = 1 / wake_seconds(PROCTOR, game, 2 * WAKES, 3)
        cells = [f"{edges} / {blind_edges}", f"{rate} / {plain:.0f}", f"{guided.mebibytes:.0f}"]
        row(game.parent.name, *cells)


def plugins(kit: Path, games: list[Path]) -> None:
    table("Input", "Proctor, calls/s", "Extism's Go SDK, calls/s", "Ratio")
    for name, size in (("16 bytes", 16), ("1 MiB", 1 << 20)):
        ours, theirs = (
            float(run(ECHO.parent / program, ECHO, "echo", size).output)
            for program in ("bench_plugin_calls", "go_sdk_calls")
        )
        row(name, f"{ours:,.0f}", f"{theirs:,.0f}", f"{ours / theirs:.1f}x")


PARTS: dict[str, Callable[[Path, list[Path]], None]] = {
    part.__name__: part for part in (beside_the_kit, growth, seats, suites, search, plugins)
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kit", type=Path, help="the shellcade-kit program")
    parser.add_argument("games", type=Path, help="a folder of NAME/game.wasm")
    parser.add_argument("--part", action="append", choices=PARTS, help="run only this")
    parser.add_argument("--game", action="append", metavar="NAME", help="time only this")
    given = parser.parse_args()
    kit = Path(shutil.which(given.kit) or parser.error(f"cannot run {given.kit}")).resolve()
    games = sorted(given.games.resolve().glob("*/game.wasm"))
    games = [game for game in games if not given.game or game.parent.name in given.game]
    if not games:
        parser.error(f"no game under {given.games}")
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        os.environ["XDG_CACHE_HOME"] = f"{scratch}/cache"
        for name in given.part or PARTS:
            PARTS[name](kit, games)


if __name__ == "__main__":
    main()
