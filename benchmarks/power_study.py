#!/usr/bin/env python3
"""Prints the tables of docs/power-policies.md and docs/green.md."""

import argparse
import csv
import json
import random
import subprocess
import tempfile
from pathlib import Path

from measure import PROGRAM

# The node on which the cap table was measured.
NODE = {
    "cpu_power": "60W:200W",
    "cpu_cap_range": "120W:200W",
    "gpus": "1",
    "gpu_power": "38W:250W",
    "gpu_cap_range": "150W:250W",
}
NODE_PEAK_W = 450


class Study:
    """A trace whose jobs each run a random application of the cap table; half of them have a high priority."""

    def __init__(self, options: argparse.Namespace, folder: Path) -> None:
        self.options, self.folder = options, folder
        self.trace = folder / "trace.csv"
        convert = [PROGRAM, "convert", options.trace, self.trace, "--procs-per-node", "1"]
        subprocess.run(convert, check=True, capture_output=True)
        apps = sorted({row["app"] for row in csv.DictReader(options.cap_table.read_text().splitlines())})
        jobs = list(csv.DictReader(self.trace.read_text().splitlines()))
        draw = random.Random(1)
        with self.trace.open("w") as file:
            file.write("submit,runtime,walltime,nodes,app,priority\n")
            for job in jobs:
                sizes = ",".join(job[key] for key in ("submit", "runtime", "walltime", "nodes"))
                file.write(f"{sizes},{draw.choice(apps)},{draw.randint(0, 1)}\n")

    def run(self, *arguments: str | Path, nodes: int | None = None) -> dict[str, float]:
        props = "".join(f'<prop id="{key}" value="{value}"/>' for key, value in NODE.items())
        machine = self.folder / "machine.xml"
        machine.write_text(
            f'<platform version="4.1"><cluster id="c" prefix="n" suffix="" radical="1-{nodes or self.options.nodes}" '
            f'speed="1Gf" bw="25GBps" lat="1us">{props}</cluster></platform>'
        )
        command = [PROGRAM, "run", machine, self.trace, "--apps", self.options.cap_table, "--out", self.folder]
        subprocess.run([*command, *arguments], check=True, capture_output=True)
        return dict(json.loads((self.folder / "summary.json").read_text()))

    def policies(self) -> None:
        print("| Cap | Policy | Mean execution s | Mean wait h | Energy MWh | Above the cap s |")
        print("|---|---|--:|--:|--:|--:|")
        names = ("uniform", "demand", "ecoshift", "ecoshift:mean=nodes", "polca")
        for cap, policy in [("", ""), *((cap, name) for cap in ("85%", "75%", "65%") for name in names)]:
            summary = self.run(*(["--power-cap", cap, "--power-policy", policy] if cap else []))
            print(
                f"| {cap or 'none'} | {policy and f'`{policy}`'} | {summary['mean_execution_s']:,.0f} "
                f"| {summary['mean_wait_s'] / 3600:.1f} | {summary['energy_j'] / 3.6e9:.1f} | {above_cap(summary)} |"
            )

    def polca(self) -> None:
        print("| More nodes | Policy | Mean slowdown | Mean wait h | Peak / budget | Above the cap s |")
        print("|--:|---|--:|--:|--:|--:|")
        budget = self.options.nodes * NODE_PEAK_W
        for more in (0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6):
            for policy in ("polca", "uniform"):
                arguments = ["--power-cap", f"{budget}W", "--power-policy", policy, "--load-factor", str(1 + more)]
                summary = self.run(*arguments, nodes=round(self.options.nodes * (1 + more)))
                print(
                    f"| {more:.0%} | `{policy}` | {summary['mean_runtime_slowdown'] - 1:.1%} "
                    f"| {summary['mean_wait_s'] / 3600:.1f} | {summary['peak_power_w'] / budget:.2f} "
                    f"| {above_cap(summary)} |"
                )

    def green(self) -> None:
        print("| Utilization | Scheduler | Jobs' carbon t | Saved | Machine's carbon t | Saved | Mean wait h |")
        print("|--:|---|--:|--:|--:|--:|--:|")
        variants = ("max_delay=6h", "max_delay=12h", "max_delay=24h", "max_delay=24h,flexible=priority")
        for load in ("0.4", "1", "1.3"):
            rows = []
            for scheduler in ("easy", *(f"green:{variant}" for variant in variants)):
                arguments = ["--scheduler", scheduler, "--load-factor", load, "--align", "repeat"]
                summary = self.run(*arguments, "--carbon", self.options.carbon)
                jobs = csv.DictReader((self.folder / "jobs.csv").read_text().splitlines())
                rows.append((sum(float(job["carbon_g"] or 0) for job in jobs) / 1e6, summary["carbon_kg"] / 1e3))
                carbon = " | ".join(
                    f"{now:.1f} | {1 - now / easy:.1%}" for now, easy in zip(rows[-1], rows[0], strict=True)
                )
                print(
                    f"| {summary['utilization']:.0%} | `{scheduler}` | {carbon} | {summary['mean_wait_s'] / 3600:.1f} |"
                )


def above_cap(summary: dict[str, float]) -> str:
    return f"{summary.get('time_above_cap_s') or 0:,.0f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", choices=["policies", "polca", "green"])
    parser.add_argument("trace", type=Path, help="with sizes in nodes")
    parser.add_argument("cap_table", type=Path)
    parser.add_argument("--carbon", type=Path, help="needed for green")
    parser.add_argument("--nodes", type=int, default=560)
    options = parser.parse_args()
    if options.table == "green" and options.carbon is None:
        parser.error("green needs --carbon")
    with tempfile.TemporaryDirectory() as folder:
        getattr(Study(options, Path(folder)), options.table)()


if __name__ == "__main__":
    main()
