#!/usr/bin/env python3
"""Measures the share of a sweep of short runs that is spent outside them."""

import argparse
import contextlib
import json
import os
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from measure import PROGRAM


def cpu_seconds(pid: int) -> tuple[float, float]:
    """Of a process that has ended but is not yet reaped: its own, and its children's. See proc_pid_stat(5)."""
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    user, system, children_user, children_system = (int(field) / os.sysconf("SC_CLK_TCK") for field in fields[11:15])
    return user + system, children_user + children_system


def live_children(pid: int) -> int:
    count = 0
    for child in Path(f"/proc/{pid}/task/{pid}/children").read_text().split():
        with contextlib.suppress(OSError):  # It has been reaped meanwhile.
            count += Path(f"/proc/{child}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    return count


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=1000)
    parser.add_argument("--cores", type=int, default=2)
    parser.add_argument("--jobs", type=int, nargs="+", default=[100, 1000, 3000, 10000], help="sizes of the trace")
    options = parser.parse_args()

    print("| Jobs per run | Wall s | CPU ms per run | Own CPU s | Outside the runs | CPU not used by runs |")
    print("|--:" * 6 + "|")
    for jobs in options.jobs:
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            trace = ["--jobs", str(jobs), "--platform", "dragonfly-72", "--out", "trace.swf"]
            subprocess.run([PROGRAM, "generate", *trace], cwd=folder, check=True, capture_output=True)
            spec = {"platform": "dragonfly-72", "trace": "trace.swf", "jitter": "1m"}
            (folder / "spec.json").write_text(json.dumps(spec | {"vary": {"seed": {"from": 1, "to": options.runs}}}))
            began = time.monotonic()
            sweep = subprocess.Popen(
                [PROGRAM, "sweep", "spec.json", "--out", "out", "--jobs", str(options.cores), "--quiet"], cwd=folder
            )
            samples = []
            while not os.waitid(os.P_PID, sweep.pid, os.WEXITED | os.WNOWAIT | os.WNOHANG):
                samples.append(live_children(sweep.pid))
                time.sleep(0.005)
            wall = time.monotonic() - began
            own, runs = cpu_seconds(sweep.pid)
            if sweep.wait() != 0:
                raise SystemExit("the sweep failed")
        outside = 1 - statistics.fmean(samples) / options.cores
        unused = 1 - runs / (options.cores * wall)
        per_run = 1000 * runs / options.runs
        print(f"| {jobs:,} | {wall:.1f} | {per_run:.1f} | {own:.2f} | {outside:.1%} | {unused:.1%} |", flush=True)


if __name__ == "__main__":
    main()
