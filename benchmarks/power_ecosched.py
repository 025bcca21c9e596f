#!/usr/bin/env python3
"""Replays the schedules that EcoSched's authors ran on real GPU nodes, and then lets `ecosched` make its own."""

import argparse
import csv
import json
import tempfile
from collections import defaultdict
from itertools import combinations
from pathlib import Path
from statistics import fmean

from measure import clustersim

Row = dict[str, str]
Span = tuple[float, float]

# The V100s draw up to 297 W in their table, so they are the model of 300 W.
GPU_POWER = {"A100": "55W:400W", "H100": "70W:700W", "V100": "43W:300W"}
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


def simulate(system: str, trace: str, table: Path, *options: str) -> tuple[dict[str, float], list[Row]]:
    """The summary and the jobs of a run on one node."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "node.xml").write_text(
            f'<platform version="4.1"><host id="node" core="{CORES}" speed="1Gf"><prop id="gpus" value="4"/>'
            f'<prop id="gpu_power" value="{GPU_POWER[system]}"/></host></platform>'
        )
        (folder / "jobs.csv").write_text(trace)
        clustersim("run", folder / "node.xml", folder / "jobs.csv", "--apps", table, "--out", folder / "out", *options)
        summary = json.loads((folder / "out" / "summary.json").read_text())
        ran = rows_of(folder / "out" / "jobs.csv")
    if summary["jobs_completed"] != len(ran):
        raise RuntimeError(f"only {summary['jobs_completed']} of {len(ran)} jobs completed")
    return summary, ran


def replay(system: str, jobs: list[Row], spans: list[Span], table: Path) -> tuple[dict[str, float], list[Span]]:
    """Gives the simulator the order, the GPU counts and how many jobs may share the node, but no time."""
    at_once = max(sum(start <= time < end - LEAST_OVERLAP_S for start, end in spans) for time, _ in spans)
    lines = (f"0,{app_of(job)},{job['gpu_count']},{CORES // at_once}\n" for job in jobs)
    trace = "submit,app,gpus,cores\n" + "".join(lines)
    summary, ran = simulate(system, trace, table, "--share-nodes", "--scheduler", "fcfs")
    return summary, [(float(row["starting_time"]), float(row["finish_time"])) for row in ran]


def print_savings(folder: Path, schedules: dict[tuple[str, str, str], list[Row]]) -> None:
    """Lets `ecosched` choose counts and order itself, for the jobs of the authors' baseline."""
    print("| GPU | Scheduler | Makespan s | Saved | Energy kJ | Saved |")
    for system in GPU_POWER:
        jobs = schedules[system, "main", "run_cosched_sequential_bestGPU"]
        trace = "submit,app\n" + "".join(f"0,{app_of(job)}\n" for job in jobs)
        table = folder / f"scaling-{system.lower()}.csv"
        runs = {"fcfs": simulate(system, trace, table, "--scheduler", "fcfs")[0]}
        for scheduler in "ecosched", "ecosched:estimate=table":
            runs[scheduler] = simulate(system, trace, table, "--share-nodes", "--scheduler", scheduler)[0]
        for scheduler, summary in runs.items():
            cells = (
                f"{summary[key] / unit:.1f} | {1 - summary[key] / runs['fcfs'][key]:.1%}"
                for key, unit in (("makespan_s", 1), ("energy_j", 1e3))
            )
            print(f"| {system} | `{scheduler}` | {' | '.join(cells)} |")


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
    print_savings(folder, schedules)


if __name__ == "__main__":
    main()
