#!/usr/bin/env python3
"""Fills the idle nodes of a trace with elastic jobs, with optimal and with equal shares."""

import argparse
import csv
import json
import math
import tempfile
from itertools import pairwise
from pathlib import Path

from measure import PROGRAM, measure

COUNTS = [2**power for power in range(10)]
# By application, the share of perfect scaling on the most nodes.
EFFICIENCIES = {f"net{number}": 0.5 + 0.4 * number / 9 for number in range(10)}
VARIANTS = {
    "Optimal over 10 min": [],
    "Optimal over 2 min": ["--elastic-horizon", "2m"],
    "Equal shares": ["--elastic-shares", "equal"],
}


def speed_up(app: str, nodes: int) -> float:
    """Each doubling loses the same share."""
    return nodes * math.pow(EFFICIENCIES[app], math.log2(nodes) / math.log2(COUNTS[-1]))


def dedicated_rate(nodes: float) -> float:
    """The curves are concave, so the best use of constant nodes takes their steepest pieces first."""
    pieces = []
    for app in EFFICIENCIES:
        points = [(0, 0.0)] + [(count, speed_up(app, count)) for count in COUNTS]
        pieces += [((high - low) / (more - fewer), more - fewer) for (fewer, low), (more, high) in pairwise(points)]
    rate = 0.0
    for slope, width in sorted(pieces, reverse=True):
        rate += slope * min(width, nodes)
        nodes = max(nodes - width, 0)
    return rate


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("platform", help="without GPUs")
    parser.add_argument("trace")
    options = parser.parse_args()

    print("| Shares | Node-hours | Of the idle ones | Against the same node-hours | Against all idle ones | CPU s |")
    print("|---|--:|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as name:
        table, jobs, out = (Path(name) / file for file in ("scaling.csv", "jobs.csv", "out"))
        rows = (f"{app},{count},{3600 / speed_up(app, count)}\n" for app in EFFICIENCIES for count in COUNTS)
        table.write_text("app,gpus,runtime_s\n" + "".join(rows))
        jobs.write_text("job_id,app\n" + "".join(f"{app},{app}\n" for app in EFFICIENCIES))
        for title, variant in VARIANTS.items():
            inputs = [options.platform, options.trace, "--apps", table, "--elastic", jobs]
            cost = measure([PROGRAM, "run", *inputs, *variant, "--out", out], repeats=1)
            summary = json.loads((out / "summary.json").read_text())
            # A run is one hour's work on one node.
            work = sum(
                float(job["runs_done"]) for job in csv.DictReader((out / "harvest.csv").read_text().splitlines())
            )
            hours = summary["makespan_s"] / 3600
            idle_nodes = summary["nodes"] * (1 - summary["utilization"])
            print(
                f"| {title} | {summary['harvested_node_hours']:,.0f} | {summary['harvested_share']:.1%} "
                f"| {summary['elastic_efficiency']:.1%} | {work / hours / dedicated_rate(idle_nodes):.1%} "
                f"| {cost.cpu_s:.1f} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
