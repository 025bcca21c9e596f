#!/usr/bin/env python3
"""Shows how much I/O slowdown `equilibrio` removes and what that costs in waiting."""

import argparse
import csv
import json
import random
import subprocess
import tempfile
from pathlib import Path

from measure import PROGRAM

SCHEDULERS = ["easy", *(f"equilibrio:fairness={weight}" for weight in (0.6, 0.3, 0)), "equilibrio:known=0.25"]


def write_campaigns(trace: Path) -> None:
    """Every 5 hours, 400 jobs for 64 nodes. The first quarter write for 40% of their time at 1 GB/s a node."""
    draw = random.Random(1)
    with trace.open("w") as file:
        file.write("submit,runtime,walltime,nodes,write_bytes\n")
        for number in range(4000):
            runtime, nodes = draw.randint(300, 1500), draw.choice([1, 2, 4])
            written = 0.4 * runtime * nodes * 1e9 if number % 400 < 100 else 0
            file.write(f"{number // 400 * 18000 + number % 400},{runtime},{runtime * 1.5},{nodes},{written:.0f}\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trace", type=Path)
    parser.add_argument("--nodes", type=int, default=64)
    parser.add_argument("--storage", default="12GBps", help="for reading and for writing")
    parser.add_argument("--node-rate", default="1GBps")
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if options.trace is None:
            options.trace = folder / "campaigns.csv"
            write_campaigns(options.trace)
        rates = {
            "storage_read_bw": options.storage,
            "storage_write_bw": options.storage,
            "node_io_bw": options.node_rate,
        }
        props = "".join(f'<prop id="{key}" value="{rate}"/>' for key, rate in rates.items())
        (folder / "machine.xml").write_text(
            f'<platform version="4.1"><cluster id="c" prefix="n" suffix="" radical="1-{options.nodes}" speed="1Gf" '
            f'bw="25GBps" lat="1us">{props}</cluster></platform>'
        )
        print("| Scheduler | I/O slowdown | Mean wait s | Longest wait s |\n|---|--:|--:|--:|")
        for scheduler in SCHEDULERS:
            run = [PROGRAM, "run", folder / "machine.xml", options.trace, "--scheduler", scheduler, "--out", folder]
            subprocess.run(run, check=True, capture_output=True)
            jobs = [job for job in csv.DictReader((folder / "jobs.csv").read_text().splitlines()) if job["io_time"]]
            taken = sum(float(job["io_time"]) for job in jobs)
            alone = sum(float(job["undisturbed_time"]) - float(job["compute_time"]) for job in jobs)
            summary = json.loads((folder / "summary.json").read_text())
            waits = f"{summary['mean_wait_s']:,.0f} | {summary['max_wait_s']:,.0f}"
            print(f"| `{scheduler}` | {taken / alone - 1:.1%} | {waits} |")


if __name__ == "__main__":
    main()
