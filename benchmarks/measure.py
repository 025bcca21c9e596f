"""Runs and times whole commands, for the other scripts in this folder."""

import os
import subprocess
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

PROGRAM = Path(__file__).resolve().parent.parent / "build" / "clustersim"


@dataclass(frozen=True, order=True)
class Cost:
    cpu_s: float
    peak_mb: float


def clustersim(*arguments: str | Path) -> str:
    """What the program prints."""
    return subprocess.run([PROGRAM, *arguments], check=True, capture_output=True, text=True).stdout


def measure(command: Sequence[str | Path], repeats: int = 5) -> Cost:
    """The cheapest of several runs: other work on the machine only ever adds time."""
    costs = []
    for _ in range(repeats):
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode != 0:
            raise subprocess.CalledProcessError(process.returncode, command)
        costs.append(Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6))
    return min(costs)


def measure_beside(long: Sequence[str | Path], short: Sequence[str | Path]) -> tuple[Cost, list[Cost]]:
    """Runs `short` again and again for as long as `long` runs, so that both meet the same machine."""
    with ThreadPoolExecutor() as background:
        running = background.submit(measure, long, repeats=1)
        runs = [measure(short, repeats=1)]
        while not running.done():
            runs.append(measure(short, repeats=1))
    return running.result(), runs
