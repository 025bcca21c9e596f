#!/usr/bin/env python3
"""Compares the time that checkpoints and failures cost one long job with Young's and Daly's first-order estimate."""

import json
import math
import statistics
import subprocess
import tempfile
from pathlib import Path

from measure import PROGRAM

PLATFORM = Path(__file__).resolve().parent.parent / "tests" / "cases" / "flat-4.xml"
WORK_S, MTBF_S, WRITE_S, READ_S = 4e7, 20_000, 10, 5  # Two nodes write 50 GB each at 10 GB/s, and read at 20 GB/s.
SEEDS = range(1, 6)


def lost_share(folder: Path, interval: float, seed: int) -> float:
    (folder / "apps.json").write_text(json.dumps({"app": {"io": {"write": "50GB", "every": interval}}}))
    (folder / "job.csv").write_text(f"submit,runtime,nodes,app\n0,{WORK_S + WORK_S // interval * WRITE_S},2,app\n")
    options = ["--apps", "apps.json", "--mtbf", str(2 * MTBF_S), "--repair-time", "0", "--seed", str(seed)]
    subprocess.run(
        [PROGRAM, "run", PLATFORM, "job.csv", *options, "--out", "out"], cwd=folder, check=True, capture_output=True
    )
    return float(json.loads((folder / "out" / "summary.json").read_text())["makespan_s"]) / WORK_S - 1


def main() -> None:
    print("| Interval s | Simulated | Formula | Difference |\n|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        for factor in (0.25, 0.5, 1, 2, 4, 16):
            interval = round(factor * math.sqrt(2 * WRITE_S * MTBF_S))
            simulated = statistics.mean(lost_share(Path(folder), interval, seed) for seed in SEEDS)
            formula = WRITE_S / interval + (interval / 2 + READ_S) / MTBF_S
            print(f"| {interval:,} | {simulated:.2%} | {formula:.2%} | {simulated / formula - 1:+.1%} |", flush=True)


if __name__ == "__main__":
    main()
