#!/usr/bin/env python3
"""Measures the share of a sweep of short runs that is spent outside them."""

import argparse
import json
import os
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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=1000)
    parser.add_argument("--cores", type=int, default=2)
    parser.add_argument("--jobs", type=int, nargs="+", default=[100, 1000, 10000], help="sizes of the trace")
    options = parser.parse_args()

    print(
        "| Jobs per run | Wall s | CPU ms per run | The sweep's own CPU s | Outside the runs |\n|--:|--:|--:|--:|--:|"
    )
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
            os.waitid(os.P_PID, sweep.pid, os.WEXITED | os.WNOWAIT)
            wall = time.monotonic() - began
            own, runs = cpu_seconds(sweep.pid)
            if sweep.wait() != 0:
                raise SystemExit("the sweep failed")
        outside = 1 - runs / (options.cores * wall)
        print(f"| {jobs:,} | {wall:.1f} | {1000 * runs / options.runs:.1f} | {own:.2f} | {outside:.1%} |", flush=True)


if __name__ == "__main__":
    main()
