#!/usr/bin/env python3
"""Simulates a week of a SURF cluster from its jobs, and compares the power with what was measured."""

import argparse
import csv
import gzip
import subprocess
import tempfile
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from itertools import accumulate
from pathlib import Path
from statistics import fmean

from least_squares import least_squares
from measure import PROGRAM

NODES, CORES = 277, 16
SAMPLE_S = 30


@dataclass(frozen=True)
class Job:
    start: float
    runtime: float
    cores: int
    load: float  # Its mean CPU use, from 0 to 1.


def rows_of(file: Path) -> Iterator[dict[str, str]]:
    with (gzip.open if file.suffix == ".gz" else open)(file, "rt") as text:
        yield from csv.DictReader(text)


def read_jobs(folder: Path) -> list[Job]:
    sampled_ms: Counter[str] = Counter()
    work: defaultdict[str, float] = defaultdict(float)
    for row in rows_of(folder / "surf-cpu-samples.csv.gz"):
        sampled_ms[row["id"]] += int(row["duration"])
        work[row["id"]] += int(row["duration"]) * float(row["cpu_usage"])
    rows = list(rows_of(folder / "surf-jobs.csv.gz"))
    origin = min(datetime.fromisoformat(row["submission_time"]) for row in rows)
    return [
        Job(
            (datetime.fromisoformat(row["submission_time"]) - origin).total_seconds(),
            int(row["duration"]) / 1000,
            int(row["cpu_count"]),
            work[row["id"]] / max(sampled_ms[row["id"]], 1) / float(row["cpu_capacity"]),
        )
        for row in rows
    ]


def sample_means(steps: list[tuple[float, float]], ends: Iterable[float]) -> list[float]:
    """The mean of a stepping quantity over the sample that ends at each of `ends`."""
    times = [time for time, _ in steps]
    areas = [0, *accumulate(value * (until - time) for (time, value), until in zip(steps, times[1:], strict=False))]

    def area(until: float) -> float:
        step = bisect_right(times, until) - 1
        return areas[step] + steps[step][1] * (until - times[step])

    return [(area(end) - area(end - SAMPLE_S)) / SAMPLE_S for end in ends]


def total_over_time(jobs: list[Job], amounts: list[float]) -> list[tuple[float, float]]:
    changes: defaultdict[float, float] = defaultdict(float)
    for job, amount in zip(jobs, amounts, strict=True):
        changes[job.start] += amount
        changes[job.start + job.runtime] -= amount
    times = sorted(changes)
    return list(zip(times, accumulate(changes[time] for time in times), strict=True))


def fit(jobs: list[Job], measured: dict[float, float]) -> list[float]:
    """Watts per node: when idle, more for having a job, and more for full load."""
    held = sample_means(total_over_time(jobs, [job.cores / CORES for job in jobs]), measured)
    loaded = sample_means(total_over_time(jobs, [job.cores / CORES * job.load for job in jobs]), measured)
    return least_squares([[NODES, *both] for both in zip(held, loaded, strict=True)], list(measured.values()))


def simulate(jobs: list[Job], idle: float, held: float, loaded: float) -> list[tuple[float, float]]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "surf.xml").write_text(
            f'<platform version="4.1"><cluster id="surf" prefix="node-" suffix="" radical="1-{NODES}" core="{CORES}" '
            f'speed="1Gf" bw="10Gbps" lat="1us"><prop id="cpu_power" value="{idle}:{idle + held + loaded}"/>'
            "</cluster></platform>"
        )
        lines = (f"{job.start},{job.runtime},{job.cores},{idle + held + loaded * job.load}\n" for job in jobs)
        (folder / "week.csv").write_text("submit,runtime,cores,power_w\n" + "".join(lines))
        command = [str(PROGRAM), "run", "surf.xml", "week.csv", "--share-nodes", "--out", "results"]
        subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL)
        return [(float(row["time"]), float(row["power_w"])) for row in rows_of(folder / "results" / "power.csv")]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="with the three files surf-*.csv.gz")
    folder = parser.parse_args().folder
    jobs = read_jobs(folder)
    samples = [
        (int(row["timestamp_ms"]) / 1000, float(row["power_draw"]))
        for row in rows_of(folder / "surf-measured-power.csv.gz")
    ]
    first, second = dict(samples[: len(samples) // 2]), dict(samples[len(samples) // 2 :])
    terms = fit(jobs, first)
    print("Fitted per node: {:.1f} W idle, {:+.1f} W with a job, {:+.1f} W at full load".format(*terms))
    power = simulate(jobs, *terms)
    for title, measured, predicted in [
        ("Simulated, first half", first, sample_means(power, first)),
        ("Simulated, second half", second, sample_means(power, second)),
        ("The first half's mean, second half", second, [fmean(first.values())] * len(second)),
    ]:
        errors = [abs(ours / theirs - 1) for ours, theirs in zip(predicted, measured.values(), strict=True)]
        print(
            f"{title}: power errs by {fmean(errors):.2%} on average and {max(errors):.1%} at most, "
            f"energy by {sum(predicted) / sum(measured.values()) - 1:+.2%}"
        )


if __name__ == "__main__":
    main()
