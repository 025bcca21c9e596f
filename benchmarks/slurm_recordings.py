#!/usr/bin/env python3
"""Imports and replays the recordings of a real Slurm in tests/cases/slurm, and prints the tables of docs/slurm.md."""

import csv
import itertools
import statistics
import tempfile
from pathlib import Path

from measure import clustersim

RECORDINGS = Path(__file__).resolve().parent.parent / "tests" / "cases" / "slurm"
# Takes a job's end from just before a pass in the same second to just after it.
MOMENT_S = 0.05

Jobs = list[dict[str, str]]


def rank_correlation(left: list[float], right: list[float]) -> float:
    def ranks(values: list[float]) -> list[float]:
        return [sum(other < value for other in values) + values.count(value) / 2 for value in values]

    return statistics.correlation(ranks(left), ranks(right))


def replay(centre: Path, jobs: Jobs, scheduler: str, added_runtime: float = 0) -> list[float]:
    """The waits."""
    with (centre / "jobs.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, list(jobs[0]))
        writer.writeheader()
        writer.writerows(job | {"runtime": float(job["runtime"]) + added_runtime} for job in jobs)
    options: list[str | Path] = ["--site", centre / "site.json", "--scheduler", scheduler, "--out", centre / "out"]
    clustersim("run", centre / "platform.xml", centre / "jobs.csv", *options)
    with (centre / "out" / "jobs.csv").open(newline="") as file:
        waits = {row["job_id"]: float(row["waiting_time"]) for row in csv.DictReader(file)}
    return [waits[job["job_id"]] for job in jobs]


def row(centre: Path, traces: list[Path]) -> list[str]:
    """Of the recordings of one workload."""
    runs = [list(csv.DictReader(clustersim("convert", trace).splitlines())) for trace in traces]
    recorded = [[float(job["recorded_wait"]) for job in jobs] for jobs in runs]
    slurm, easy = ([replay(centre, jobs, scheduler) for jobs in runs] for scheduler in ("slurm", "easy"))
    later = [replay(centre, jobs, "slurm", MOMENT_S) for jobs in runs]

    def error(waits: list[list[float]]) -> str:
        return f"{sum(map(sum, waits)) / sum(map(sum, recorded)) - 1:+.1%}"

    def starts(waits: list[list[float]]) -> list[list[float]]:
        return [
            [float(job["submit"]) + wait for job, wait in zip(jobs, of_run, strict=True)]
            for jobs, of_run in zip(runs, waits, strict=True)
        ]

    def order(waits: list[list[float]]) -> str:
        return f"{statistics.mean(map(rank_correlation, starts(waits), starts(recorded))):.2f}"

    means = [statistics.mean(waits) for waits in recorded]
    errors = [statistics.mean(waits) / mean - 1 for waits, mean in zip(slurm, means, strict=True)]
    return [
        f"{statistics.mean(means):.0f} ({min(means):.0f} to {max(means):.0f})",
        f"{statistics.mean(itertools.starmap(rank_correlation, itertools.combinations(starts(recorded), 2))):.2f}",
        f"{error(slurm)} ({min(errors):+.0%} to {max(errors):+.0%})",
        order(slurm),
        error(later),
        error(easy),
        order(easy),
    ]


def mixed_replay(run: Path, scheduler: str) -> Jobs:
    """The rows of jobs.csv, in the order of their ids. Each run has its own dates, and so its own import."""
    folder = run.parent.parent
    listings = {"qos": folder, "associations": folder, "reservations": run, "events": run}
    with tempfile.TemporaryDirectory() as name:
        centre = Path(name)
        options = [f"--{listing}={place / listing}.txt" for listing, place in listings.items()]
        clustersim("import", folder / "slurm.conf", *options, "--out", centre)
        options = [f"--site={name}/site.json", f"--events={name}/events.csv", f"--scheduler={scheduler}"]
        clustersim("run", centre / "platform.xml", run / "jobs.txt.gz", *options, "--out", centre / "out")
        with (centre / "out" / "jobs.csv").open(newline="") as file:
            return sorted(csv.DictReader(file), key=lambda job: [int(part) for part in job["job_id"].split("_")])


def mixed_row(runs: list[Path]) -> list[str]:
    """Of the recordings of one workload. A job's start is its submission plus all its waits."""

    def starts(jobs: Jobs, wait: str) -> list[float]:
        return [float(job["submission_time"]) + float(job[wait]) for job in jobs]

    def mean(jobs: Jobs, wait: str) -> float:
        return statistics.mean(float(job[wait]) for job in jobs)

    slurm, easy = ([mixed_replay(run, scheduler) for run in runs] for scheduler in ("slurm", "easy"))
    means = [mean(jobs, "recorded_waiting_time") for jobs in slurm]
    recorded = [starts(jobs, "recorded_waiting_time") for jobs in slurm]
    cells = [
        f"{statistics.mean(means):.0f} ({min(means):.0f} to {max(means):.0f})",
        f"{statistics.mean(itertools.starmap(rank_correlation, itertools.combinations(recorded, 2))):.3f}",
    ]
    for replays in (slurm, easy):
        cells.append(f"{sum(mean(jobs, 'waiting_time') for jobs in replays) / sum(means) - 1:+.1%}")
        orders = map(rank_correlation, (starts(jobs, "waiting_time") for jobs in replays), recorded)
        cells.append(f"{statistics.mean(orders):.3f}")
    return cells


def main() -> None:
    print("| Workload | Mean wait, s | Order with itself | Error | Order | Error if later | easy: error | Order |")
    for folder in (RECORDINGS / "nodes", RECORDINGS / "cores"):
        with tempfile.TemporaryDirectory() as centre:
            listings: list[str | Path] = ["--qos", folder / "qos.txt", "--associations", folder / "associations.txt"]
            clustersim("import", folder / "slurm.conf", *listings, "--out", centre)
            for seed in range(1, 6):
                traces = [folder / f"jobs-{seed}.txt", *sorted(folder.glob(f"repeats/jobs-{seed}-*"))]
                print(f"| {folder.name} {seed} |", " | ".join(row(Path(centre), traces)), "|")
    print("\n| Workload | Mean wait, s | Order with itself | Error | Order | easy: error | Order |")
    for seed, kind in itertools.product(range(1, 6), ("tiers", "qos")):
        runs = sorted(RECORDINGS.glob(f"mixed-{kind}/runs/{seed}-*"))
        print(f"| {kind} {seed} |", " | ".join(mixed_row(runs)), "|")


if __name__ == "__main__":
    main()
