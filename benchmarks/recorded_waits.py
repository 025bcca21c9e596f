#!/usr/bin/env python3
"""Chooses a scheduler and limits on the first half of a trace's jobs, and scores their waits on the second half.

The public traces do not name the queues and projects that their centres limited. Classes of size and walltime stand
in for those, as QOS.
"""

import argparse
import csv
import json
import math
import statistics
import subprocess
import tempfile
from collections import defaultdict
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from pathlib import Path

from measure import PROGRAM

HOUR = 3600
SCHEDULERS = ["easy", "easy:order=wfp", "conservative:order=wfp,depth=10"]
# A class may run as many jobs as it did, or fewer, for this share of the time in which some of it waited.
COVERAGES = [None, 0.999, 0.99, 0.97, 0.95, 0.9]


@dataclass(frozen=True)
class Job:
    id: str
    submit: float
    runtime: float
    nodes: int
    walltime: float
    wait: float

    @property
    def size_class(self) -> int:
        return math.ceil(math.log2(self.nodes) / 2)

    @property
    def qos(self) -> str:
        return f"{4**self.size_class}-nodes-{next(h for h in (1, 6, 24, math.inf) if self.walltime <= h * HOUR)}-h"


@dataclass(frozen=True)
class Policy:
    scheduler: str = "easy"
    coverage: float | None = None
    has_outages: bool = True


def clustersim(*arguments: str | Path) -> str:
    return subprocess.run([PROGRAM, *arguments], check=True, capture_output=True, text=True).stdout


def read_jobs(trace: Path) -> list[Job]:
    rows = csv.DictReader(clustersim("convert", trace, "--procs-per-node", "1").splitlines())
    jobs = [
        Job(
            row["job_id"],
            float(row["submit"]),
            float(row["runtime"]),
            int(row["nodes"]),
            float(row["walltime"]),
            float(row["recorded_wait"]),
        )
        for row in rows
    ]
    return sorted(jobs, key=lambda job: job.submit)


def running_limits(jobs: list[Job], coverage: float) -> dict[str, dict[str, int]]:
    changes: dict[str, list[tuple[float, int, int]]] = defaultdict(list)
    for job in jobs:
        start = job.submit + job.wait
        changes[job.qos] += [(job.submit, 1, 0), (start, -1, 1), (start + job.runtime, 0, -1)]
    limits = {}
    for qos, steps in changes.items():
        seconds: dict[int, float] = defaultdict(float)
        before, waiting, running = 0.0, 0, 0
        for time, more_waiting, more_running in sorted(steps):
            if waiting > 0:
                seconds[running] += time - before
            before, waiting, running = time, waiting + more_waiting, running + more_running
        left = coverage * sum(seconds.values())
        for count in sorted(seconds):
            left -= seconds[count]
            if left <= 0:
                limits[qos] = {"running_jobs": max(count, 1)}
                break
    return limits


class Replay:
    """Some jobs on a machine, with the outages that `inspect` finds in their records."""

    def __init__(self, folder: Path, jobs: list[Job], nodes: int) -> None:
        self.folder = folder
        folder.mkdir()
        (folder / "flat.xml").write_text(
            f'<platform version="4.1"><cluster id="flat" prefix="" suffix="" radical="1-{nodes}" speed="1Gf" '
            'bw="25GBps" lat="1us"/></platform>'
        )
        with (folder / "jobs.csv").open("w", newline="") as file:
            writer = csv.writer(file)
            writer.writerow(["job_id", "submit", "runtime", "nodes", "walltime", "recorded_wait", "qos"])
            writer.writerows([j.id, j.submit, j.runtime, j.nodes, j.walltime, j.wait, j.qos] for j in jobs)
        clustersim("inspect", folder / "jobs.csv", "--outages", folder / "events.csv")

    def waits(self, policy: Policy, known: list[Job], seed: int) -> dict[str, float]:
        """With the limits that the `known` jobs show. Seed 0 has no jitter."""
        folder = self.folder
        limits = running_limits(known, policy.coverage) if policy.coverage else {}
        (folder / "site.json").write_text(json.dumps({"qos": limits}))
        options: list[str | Path] = ["--scheduler", policy.scheduler, "--site", folder / "site.json"]
        options += ["--events", folder / "events.csv"] if policy.has_outages else []
        options += ["--jitter", "60s", "--seed", str(seed)] if seed else []
        clustersim("run", folder / "flat.xml", folder / "jobs.csv", "--out", folder / "out", *options)
        with (folder / "out" / "jobs.csv").open(newline="") as file:
            return {row["job_id"]: float(row["waiting_time"]) for row in csv.DictReader(file)}


def misfit(jobs: list[Job], waits: dict[str, float], group: Callable[[Job], Hashable]) -> float:
    """The absolute errors of the groups' total waits, over the recorded total, so that they cannot cancel."""
    errors: dict[Hashable, float] = defaultdict(float)
    for job in jobs:
        errors[group(job)] += waits[job.id] - job.wait
    return sum(map(abs, errors.values())) / sum(job.wait for job in jobs)


def by_size(job: Job) -> int:
    return job.size_class


def by_week(job: Job) -> float:
    return job.submit // (7 * 24 * HOUR)


def choose(replay: Replay, jobs: list[Job]) -> Policy:
    scores = {}
    for policy in (Policy(scheduler, coverage) for scheduler in SCHEDULERS for coverage in COVERAGES):
        waits = replay.waits(policy, jobs, 0)
        scores[policy] = misfit(jobs, waits, by_size)
        print(f"{policy}: mean {statistics.mean(waits.values()):,.0f} s, misfit by size {scores[policy]:.0%}")
    return min(scores, key=scores.__getitem__)


def row(name: str, jobs: list[Job], runs: list[dict[str, float]]) -> str:
    recorded = statistics.mean(job.wait for job in jobs)
    plain, *jittered = (statistics.mean(waits[job.id] for job in jobs) for waits in runs)
    band = f"{min(jittered):,.0f} to {max(jittered):,.0f}" if jittered else ""
    misfits = " | ".join(f"{misfit(jobs, runs[0], group):.0%}" for group in (by_size, by_week))
    return f"| {name} | {plain:,.0f} | {band} | {plain / recorded - 1:+.0%} | {misfits} |"


def study(folder: Path, jobs: list[Job], nodes: int, seeds: int) -> None:
    first, second = jobs[: len(jobs) // 2], jobs[len(jobs) // 2 :]
    chosen = choose(Replay(folder / "first", first, nodes), first)
    whole = Replay(folder / "whole", jobs, nodes)
    print(f"Chosen: {chosen}")
    print("| Second half | Mean wait, s | With jitter | Error | Misfit by size | By week |\n|---|---|---|---|---|---|")
    print(row("Recorded", second, [{job.id: job.wait for job in second}]))
    for name, policy in [("EASY", Policy(has_outages=False)), ("EASY with outages", Policy()), ("Chosen", chosen)]:
        print(row(name, second, [whole.waits(policy, first, seed) for seed in range(seeds + 1)]))
    easy = whole.waits(Policy(has_outages=False), first, 0)
    factor = sum(job.wait for job in first) / sum(easy[job.id] for job in first)
    print(row(f"EASY x {factor:.2f}, as on the first half", second, [{id: factor * wait for id, wait in easy.items()}]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("trace", type=Path, help="with recorded waits, and sizes in nodes")
    parser.add_argument("nodes", type=int, help="of the machine")
    parser.add_argument("--seeds", type=int, default=8, help="runs with a minute of jitter")
    parser.add_argument("--rehearse", action="store_true", help="treat the first half as the whole trace")
    arguments = parser.parse_args()
    jobs = read_jobs(arguments.trace)
    with tempfile.TemporaryDirectory() as folder:
        study(Path(folder), jobs[: len(jobs) // 2] if arguments.rehearse else jobs, arguments.nodes, arguments.seeds)


if __name__ == "__main__":
    main()
