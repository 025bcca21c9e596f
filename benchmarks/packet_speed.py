#!/usr/bin/env python3
"""Measures how many packets the packet-level network delivers per CPU second, under uniform traffic."""

import argparse
import csv
import tempfile
from pathlib import Path

from measure import PROGRAM, measure

NODES_1056 = Path(__file__).resolve().parent.parent / "tests" / "cases" / "booksim-1056.xml"
SHORT = ["--warmup", "10us", "--measure", "20us"]
CASES: list[tuple[str | Path, str, list[str]]] = [
    (NODES_1056, "minimal", []),
    (NODES_1056, "ugal", []),
    ("frontier", "minimal", SHORT),
    ("frontier", "ugal", SHORT),
]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--load", default="0.4")
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()

    print("| Platform | Router | Packets | CPU s | Packets per CPU s | Memory MB |\n|---|---|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder) / "traffic.csv"
        for platform, router, window in CASES:
            arguments = ["--router", router, "--load", options.load, "--drain", *window]
            cost = measure([PROGRAM, "traffic", platform, *arguments, "--out", out], options.repeats)
            packets = int(next(csv.DictReader(out.read_text().splitlines()))["delivered_packets"])
            print(
                f"| {Path(platform).stem} | `{router}` | {packets:,} | {cost.cpu_s:.2f} "
                f"| {round(packets / cost.cpu_s, -4):,.0f} | {cost.peak_mb:.0f} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
