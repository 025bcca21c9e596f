#!/usr/bin/env python3
"""Imports and replays the recordings of a real Slurm in tests/cases/slurm, and prints the table of docs/slurm.md."""

import csv
import itertools
import statistics
import tempfile
from pathlib import Path

from measure import clustersim

RECORDINGS = Path(__file__).resolve().parent.parent / "tests" / "cases" / "slurm"
# Slurm's cycles count from the start of its controller, which the records do not give. Shifting all jobs stands for it.
SHIFTS_S = range(0, 60, 2)

Jobs = list[dict[str, str]]


def rank_correlation(left: list[float], right: list[float]) -> float:
    def ranks(values: list[float]) -> list[float]:
        return [sum(other < value for other in values) + values.count(value) / 2 for value in values]

    return statistics.correlation(ranks(left), ranks(right))


def replay(centre: Path, jobs: Jobs, scheduler: str, shift: int = 0) -> list[float]:
    """The waits."""
    with (centre / "jobs.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, list(jobs[0]))
        writer.writeheader()
        writer.writerows(job | {"submit": float(job["submit"]) + shift} for job in jobs)
    options: list[str | Path] = ["--site", centre / "site.json", "--scheduler", scheduler, "--out", centre / "out"]
    clustersim("run", centre / "platform.xml", centre / "jobs.csv", *options)
    with (centre / "out" / "jobs.csv").open(newline="") as file:
        waits = {row["job_id"]: float(row["waiting_time"]) for row in csv.DictReader(file)}
    return [waits[job["job_id"]] for job in jobs]


def row(centre: Path, trace: Path) -> list[str]:
    jobs = list(csv.DictReader(clustersim("convert", trace).splitlines()))
    recorded = [float(job["recorded_wait"]) for job in jobs]

    def error(waits: list[float]) -> float:
        return sum(waits) / sum(recorded) - 1

    def order(*two: list[float]) -> float:
        left, right = ([float(job["submit"]) + wait for job, wait in zip(jobs, waits, strict=True)] for waits in two)
        return rank_correlation(left, right)

    shifted = [replay(centre, jobs, "slurm", shift) for shift in SHIFTS_S]
    easy = replay(centre, jobs, "easy")
    return [
        f"{trace.parent.name} {trace.stem.removeprefix('jobs-')}",
        f"{statistics.mean(recorded):.1f}",
        f"{error(shifted[0]):+.1%}",
        f"{order(shifted[0], recorded):.3f}",
        f"{min(map(error, shifted)):+.0%} to {max(map(error, shifted)):+.0%}",
        f"{statistics.mean(itertools.starmap(order, itertools.combinations(shifted, 2))):.2f}",
        f"{error(easy):+.0%}",
        f"{order(easy, recorded):.2f}",
    ]


def main() -> None:
    print("| Recording | Mean wait, s | Error | Order | Shifted: error | Order with itself | easy: error | Order |")
    for folder in (RECORDINGS / "nodes", RECORDINGS / "cores"):
        with tempfile.TemporaryDirectory() as centre:
            listings: list[str | Path] = ["--qos", folder / "qos.txt", "--associations", folder / "associations.txt"]
            clustersim("import", folder / "slurm.conf", *listings, "--out", centre)
            for trace in sorted(folder.glob("jobs-*.txt")):
                print("|", " | ".join(row(Path(centre), trace)), "|")


if __name__ == "__main__":
    main()
