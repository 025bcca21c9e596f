#!/usr/bin/env python3
"""Fits the default cap curve, and the models of applications/power.json, to OPEN's measurements on an A100 node."""

import argparse
import csv
import json
import math
from collections import defaultdict
from pathlib import Path
from statistics import fmean

from least_squares import least_squares

Runs = dict[tuple[int, int], dict[str, float]]  # By CPU cap and GPU cap.

CPU_IDLE, GPU_IDLE = 60, 38
CPU_KNOTS, GPU_KNOTS = (200, 175, 145, 120), (250, 200, 170, 150)
SHIPPED = {
    "gromacs": "gromacs",
    "laghos": "Laghos",
    "resnet50": "Resnet50",
    "bert": "bert_large",
    "raytracing": "raytracing",
}


def read_runs(table: Path) -> dict[str, Runs]:
    apps: dict[str, Runs] = defaultdict(dict)
    with table.open() as file:
        for row in csv.DictReader(file):
            values = {key: float(row[key]) for key in ("runtime_s", "cpu_power_w", "gpu_power_w") if row[key]}
            apps[row["app"]][int(row["cpu_cap_w"]), int(row["gpu_cap_w"])] = values
    return apps


def slowdowns(runs: Runs) -> list[tuple[float, float, float]]:
    """For each run: the share of its draw above idle that the CPU's cap leaves, the same for the GPU, its slowdown."""
    highest = [run for (cpu, gpu), run in runs.items() if cpu >= 190 and gpu >= 240]
    runtime, gpu_draw = (fmean(run[key] for run in highest) for key in ("runtime_s", "gpu_power_w"))
    cpu_draw = fmean(run["cpu_power_w"] for (cpu, _), run in runs.items() if cpu == 200)
    return [
        (
            min((cpu - CPU_IDLE) / (cpu_draw - CPU_IDLE), 1),
            min((gpu - GPU_IDLE) / (gpu_draw - GPU_IDLE), 1),
            run["runtime_s"] / runtime,
        )
        for (cpu, gpu), run in runs.items()
    ]


def errors(points: list[tuple[float, float, float]], share: float) -> list[float]:
    return [abs((1 + share * (1 / min(cpu, gpu) - 1)) / slowdown - 1) for cpu, gpu, slowdown in points]


def best_share(points: list[tuple[float, float, float]]) -> float:
    rows = [[(1 / min(cpu, gpu) - 1) / slowdown] for cpu, gpu, slowdown in points]
    return least_squares(rows, [1 - 1 / slowdown for _, _, slowdown in points])[0]


def report_default_curve(apps: dict[str, Runs]) -> None:
    by_app = {name: slowdowns(runs) for name, runs in apps.items()}
    points = [point for own in by_app.values() for point in own]
    share = round(best_share(points), 2)
    print(f"Share of the time that stretches: {share}")
    for title, some in {
        "All runs": points,
        "Only the GPU's cap binds": [point for point in points if point[0] == 1 > point[1]],
        "Only the CPU's cap binds": [point for point in points if point[1] == 1 > point[0]],
    }.items():
        print(
            f"{title}: {len(some)} runs, mean error {fmean(errors(some, share)):.1%}, "
            f"worst {max(errors(some, share)):.0%}, without any slowdown {fmean(errors(some, 0)):.1%}"
        )
    unseen = []
    for name, own in by_app.items():
        unseen += errors(own, best_share([point for other in by_app if other != name for point in by_app[other]]))
    print(f"Each application left out of the fit: mean error {fmean(unseen):.1%}")


def ramps(cpu: float, gpu: float) -> list[float]:
    """A constant, and how far each cap has gone down each span between two knots."""
    return [1.0] + [
        min(max((high - cap) / (high - low), 0), 1)
        for cap, knots in ((cpu, CPU_KNOTS), (gpu, GPU_KNOTS))
        for high, low in zip(knots, knots[1:], strict=False)
    ]


def fitted_rows(runs: Runs) -> list[dict[str, float]]:
    """The logarithms of runtime and GPU draw, each as a broken line in one cap plus one in the other."""
    fits = {}
    for key in ("runtime_s", "gpu_power_w"):
        known = {caps: run[key] for caps, run in runs.items() if key in run}
        fits[key] = least_squares([ramps(*caps) for caps in known], [math.log(value) for value in known.values()])
    fits["runtime_s"] = [0, *(max(step, 0) for step in fits["runtime_s"][1:])]

    def value(key: str, cpu: int, gpu: int) -> float:
        return math.exp(sum(a * b for a, b in zip(fits[key], ramps(cpu, gpu), strict=True)))

    corners = [(cpu, GPU_KNOTS[0]) for cpu in CPU_KNOTS] + [(CPU_KNOTS[0], gpu) for gpu in GPU_KNOTS[1:]]
    return [
        {
            "cpu_cap": cpu,
            "gpu_cap": gpu,
            "runtime": round(value("runtime_s", cpu, gpu), 2),
            "gpu_power": round(value("gpu_power_w", cpu, gpu)),
        }
        for cpu, gpu in corners
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", type=Path, help="caps-a100.csv")
    apps = read_runs(parser.parse_args().table)
    report_default_curve(apps)
    for name, theirs in SHIPPED.items():
        rows = ",\n".join(f"    {json.dumps(row)}" for row in fitted_rows(apps[theirs]))
        print(f'  "{name}": {{"caps": [\n{rows}\n  ]}},')


if __name__ == "__main__":
    main()
