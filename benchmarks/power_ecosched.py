#!/usr/bin/env python3
"""Replays the schedules that EcoSched's authors ran on real GPU nodes, and compares makespan and GPU energy."""

import argparse
import csv
import json
import subprocess
import tempfile
from collections import defaultdict
from itertools import combinations
from pathlib import Path
from statistics import fmean

from measure import PROGRAM

Row = dict[str, str]
Span = tuple[float, float]

GPU_POWER = {"A100": "55W:400W", "H100": "70W:700W", "V100": "43W:250W"}
CORES = 64
# The logs' clocks let a job start a moment before the one that it follows has ended.
LEAST_OVERLAP_S = 0.5


def rows_of(file: Path) -> list[Row]:
    with file.open() as text:
        return list(csv.DictReader(text))


def run_of(row: Row) -> tuple[str, str, str]:
    return row["system"], row["workload"], row["policy"]


def app_of(job: Row) -> str:
    return job["job"].partition("#")[0]


def pairs_together(spans: list[Span]) -> set[tuple[int, int]]:
    return {
        (one, other)
        for one, other in combinations(range(len(spans)), 2)
        if min(spans[one][1], spans[other][1]) - max(spans[one][0], spans[other][0]) > LEAST_OVERLAP_S
    }


def replay(system: str, jobs: list[Row], spans: list[Span], table: Path) -> tuple[dict[str, float], list[Span]]:
    """Gives the simulator the order, the GPU counts and how many jobs may share the node, but no time."""
    at_once = max(sum(start <= time < end - LEAST_OVERLAP_S for start, end in spans) for time, _ in spans)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "node.xml").write_text(
            f'<platform version="4.1"><host id="node" core="{CORES}" speed="1Gf"><prop id="gpus" value="4"/>'
            f'<prop id="gpu_power" value="{GPU_POWER[system]}"/></host></platform>'
        )
        lines = (f"{at},0,{app_of(job)},{job['gpu_count']},{CORES // at_once}\n" for at, job in enumerate(jobs))
        (folder / "jobs.csv").write_text("job_id,submit,app,gpus,cores\n" + "".join(lines))
        options = [
            "--apps",
            str(table.resolve()),
            "--share-nodes",
            "--scheduler",
            "fcfs",
            "--out",
            "results",
            "--quiet",
        ]
        subprocess.run([PROGRAM, "run", "node.xml", "jobs.csv", *options], cwd=folder, check=True, capture_output=True)
        summary = json.loads((folder / "results" / "summary.json").read_text())
        ran = sorted(rows_of(folder / "results" / "jobs.csv"), key=lambda row: int(row["job_id"]))
    if summary["jobs_completed"] != len(jobs):
        raise RuntimeError(f"only {summary['jobs_completed']} of {len(jobs)} jobs completed")
    return summary, [(float(row["starting_time"]), float(row["finish_time"])) for row in ran]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="with ecosched-runs.csv, ecosched-run-jobs.csv and scaling-*.csv")
    folder = parser.parse_args().folder
    schedules = defaultdict(list)
    for job in sorted(rows_of(folder / "ecosched-run-jobs.csv"), key=lambda row: float(row["start_s"])):
        schedules[run_of(job)].append(job)

    errors = defaultdict(list)
    real_pairs = kept_pairs = simulated_pairs = 0
    for run in rows_of(folder / "ecosched-runs.csv"):
        system, jobs = run["system"], schedules[run_of(run)]
        table = folder / f"scaling-{system.lower()}.csv"
        measured = {(row["app"], row["gpus"]) for row in rows_of(table)}
        if lacking := {app_of(job) for job in jobs if (app_of(job), job["gpu_count"]) not in measured}:
            print(f"Not replayed: {' '.join(run_of(run))}; {table.name} lacks {', '.join(sorted(lacking))}")
            continue
        spans = [(float(job["start_s"]), float(job["end_s"])) for job in jobs]
        summary, simulated = replay(system, jobs, spans, table)
        makespan_error = summary["makespan_s"] / float(run["makespan_s"]) - 1
        errors[system].append((makespan_error, summary["energy_j"] / float(run["gpu_energy_j"]) - 1))
        real_pairs += len(pairs_together(spans))
        simulated_pairs += len(pairs_together(simulated))
        kept_pairs += len(pairs_together(spans) & pairs_together(simulated))

    errors["All"] = [error for some in errors.values() for error in some]
    print("| GPUs | Schedules | Makespan: mean error | Bias | Worst | GPU energy: mean error | Bias | Worst |")
    for system, some in errors.items():
        cells = (
            f"{fmean(map(abs, column)):.1%} | {fmean(column):+.1%} | {max(column, key=abs):+.1%}"
            for column in zip(*some, strict=True)
        )
        print(f"| {system} | {len(some)} | {' | '.join(cells)} |")
    print(f"Pairs of jobs that ran together: {real_pairs} real, {simulated_pairs} simulated, {kept_pairs} in both")


if __name__ == "__main__":
    main()
