"""Whole-process build times and peak memory, on the benchmark's programs and on generated large ones."""
import os
import random
import resource
import shlex
import statistics
import subprocess
import time
from pathlib import Path

import peers

RUNS = 31


def busy_program(routine_count: int, called_count: int) -> str:
    """Routines of eleven lines of game-like code, no two alike, of which the update calls the first few."""
    pick = random.Random(1).randrange
    lines = ["program Large;", "var X, Y, Speed: array[0..15] of byte; Mode: byte = 0; Score: word = 0;"]
    for number in range(routine_count):
        lines += [f"procedure Step{number}(Limit: byte);", "var I: byte;", "begin",
                  f"  for I := {pick(4)} to {pick(8, 16)} do",
                  f"    if (X[I] > Limit) and ((Y[I] and {pick(1, 255)}) <> 0) then",
                  f"      begin X[I] := X[I] - Speed[I] + {pick(1, 9)}; inc(Score, {pick(1, 900)}); end",
                  f"    else if Y[I] < {pick(1, 255)} then",
                  f"      Y[I] := Y[I] + (X[I] shr {pick(1, 4)})",
                  f"    else Speed[I] := (Speed[I] xor {pick(1, 255)}) + Limit;",
                  f"  if Score > {pick(300, 60000)} then inc(Mode, {pick(1, 9)});", "end;"]
    lines += ["procedure Update;", "begin", "  inc(Mode, nes.controller(1));"]
    lines += [f"  if (Mode and 15) = {number % 16} then Step{number}(Mode);" for number in range(called_count)]
    lines += ["  nes.set_scroll(lo(Score), Mode);", "end;", "begin nes.on_update(Update); nes.run; end."]
    return "\n".join(lines)


def doubling_program(depth: int) -> str:
    """Each routine calls the one before it twice."""
    lines = ["program Doubling;", "var Sum: byte = 0;", "procedure P0(var A: byte); begin inc(A, nes.controller(1)); end;"]
    lines += [f"procedure P{n}(var A: byte); begin P{n - 1}(A); if A > {n} then P{n - 1}(Sum); end;"
              for n in range(1, depth)]
    lines += [f"procedure Update; begin P{depth - 1}(Sum); nes.set_scroll(Sum, 0); end;",
              "begin nes.on_update(Update); nes.run; end."]
    return "\n".join(lines)


def time_commands(commands: list[list[str]], folder: Path) -> list[tuple[float, float]]:
    """Median milliseconds and peak megabytes of each command; they take turns, so that load falls on all alike."""
    times: list[list[float]] = [[] for _ in commands]
    peaks = [0.0 for _ in commands]
    for _ in range(RUNS):
        for index, command in enumerate(commands):
            start = time.perf_counter()
            process = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
            _, status, usage = os.wait4(process.pid, 0)
            times[index].append(1000 * (time.perf_counter() - start))
            process.returncode = os.waitstatus_to_exitcode(status)
            if process.returncode:
                raise subprocess.CalledProcessError(process.returncode, command)
            peaks[index] = usage.ru_maxrss / 1024
    return [(statistics.median(each), peak) for each, peak in zip(times, peaks)]


def report(nespc: Path, scratch: Path) -> None:
    output = ["-o", str(scratch / "timed.nes")]
    sort = peers.copy_sources(peers.BENCH / "code" / "sort", scratch / "timed")
    commands = {"code/sort": [str(nespc), "main.nsp", *output]}
    commands |= {"code/sort with cl65": command for command in peers.commands("cc65", sort, False)}
    for game in sorted((peers.BENCH / "whole").iterdir()):
        commands[f"whole/{game.name}"] = [str(nespc), str(game / "main.nsp"), *output,
                                          *shlex.split((game / "flags").read_text())]
    for game in sorted((peers.BENCH.parent / "examples" / "games").glob("*/main.nsp")):
        commands[f"examples/{game.parent.name}"] = [str(nespc), str(game), *output]
    generated = {"500 generated lines": busy_program(42, 42), "a full ROM": busy_program(280, 280),
                 "ten times that, a tenth in use": busy_program(2800, 280),
                 "calls that double 30 times": doubling_program(30), "calls that double 60 times": doubling_program(60)}
    for number, (name, text) in enumerate(generated.items()):
        (scratch / f"generated{number}.nsp").write_text(text)
        commands[name] = [str(nespc), str(scratch / f"generated{number}.nsp"), *output]
    print(f"\n{'building':<34}{'ms':>8}{'MB':>6}")
    # A child's peak includes that of this process, from before it became another program.
    floor = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    for name, (milliseconds, megabytes) in zip(commands, time_commands(list(commands.values()), sort)):
        memory = f"{megabytes:.0f}" if megabytes > floor else f"<{floor + 1:.0f}"
        print(f"  {name:<32}{milliseconds:>8.1f}{memory:>6}")
