#!/usr/bin/env python3
"""Chooses a policy on the first half of a trace's jobs, and scores its waits against the record on the second half.

docs/recorded-waits.md describes the two ways of choosing.
"""

import argparse
import csv
import json
import math
import statistics
import tempfile
from collections import defaultdict
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from pathlib import Path

from measure import clustersim

SLURM = "slurm:PriorityWeightAge=1000,PriorityWeightJobSize="
ORDERS = ("arrival", "wfp", "ljf")
SCHEDULERS = [
    *(f"fcfs:order={order}" for order in ORDERS),
    *(f"easy:order={order},depth={depth}" for order in ORDERS for depth in (3, 10, 30, "none")),
    *(f"{SLURM}{weight},bf_max_job_test={depth}" for weight in (0, 1000, 4000) for depth in (30, 500)),
]
SCHEDULERS_ON_FEWER_NODES = ["easy", "easy:order=wfp", "conservative", f"{SLURM}1000"]
FITTING_SEEDS = range(3)
WEEK = 7 * 86400

Queues = dict[str, dict[str, str | int]]


@dataclass(frozen=True)
class Job:
    id: str
    submit: float
    runtime: float
    nodes: int
    walltime: float
    wait: float


@dataclass(frozen=True)
class Policy:
    scheduler: str = "easy"
    withheld: int | None = None  # With None there are no queues either.
    has_outages: bool = True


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


class Replay:
    """Some jobs on a machine, with the outages that `inspect` finds in their records."""

    def __init__(self, folder: Path, jobs: list[Job], nodes: int, queues: Queues) -> None:
        self.folder = folder
        self.nodes = nodes
        self.queues = queues
        folder.mkdir()
        (folder / "flat.xml").write_text(
            f'<platform version="4.1"><cluster id="flat" prefix="" suffix="" radical="1-{nodes}" speed="1Gf" '
            'bw="25GBps" lat="1us"/></platform>'
        )
        with (folder / "jobs.csv").open("w", newline="") as file:
            writer = csv.writer(file)
            writer.writerow(["job_id", "submit", "runtime", "nodes", "walltime", "recorded_wait"])
            writer.writerows([j.id, j.submit, j.runtime, j.nodes, j.walltime, j.wait] for j in jobs)
        clustersim("inspect", folder / "jobs.csv", "--outages", folder / "events.csv")

    def partitions(self, withheld: int) -> Queues:
        """The lowest nodes are withheld. A job that no queue can then take may use the whole machine."""
        partitions: Queues = {}
        for name, queue in self.queues.items():
            first, last = map(int, str(queue["nodes"]).split("-"))
            partitions[name] = queue | {"nodes": f"{max(first, withheld)}-{last}"}
        return partitions | {"whole": {}}

    def waits(self, policy: Policy, seed: int) -> dict[str, float]:
        """Seed 0 has no jitter."""
        folder = self.folder
        site = {} if policy.withheld is None else {"partitions": self.partitions(policy.withheld)}
        (folder / "site.json").write_text(json.dumps(site))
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
    return math.ceil(math.log2(job.nodes) / 2)


def by_week(job: Job) -> float:
    return job.submit // WEEK


def choose_scheduler(replay: Replay, jobs: list[Job]) -> Policy:
    def misfit_by_size(policy: Policy) -> float:
        return statistics.mean(misfit(jobs, replay.waits(policy, seed), by_size) for seed in FITTING_SEEDS)

    return min((Policy(scheduler, 0) for scheduler in SCHEDULERS), key=misfit_by_size)


def withhold_nodes(replay: Replay, jobs: list[Job], scheduler: str) -> tuple[float, Policy]:
    """Bisects between no nodes and a quarter of them. Returns the misfit too."""
    recorded = statistics.mean(job.wait for job in jobs)
    tried = []
    low, high = 0, replay.nodes // 4
    for _ in range(6):
        withheld = (low + high) // 2
        policy = Policy(scheduler, withheld)
        runs = [replay.waits(policy, seed) for seed in FITTING_SEEDS]
        error = statistics.mean(statistics.mean(waits.values()) for waits in runs) / recorded - 1
        cells = statistics.mean(misfit(jobs, waits, lambda job: (by_size(job), by_week(job))) for waits in runs)
        tried.append((error, cells, policy))
        low, high = (withheld, high) if error < 0 else (low, withheld)
    error, cells, policy = min(tried, key=lambda entry: abs(entry[0]))
    print(f"{scheduler} without {policy.withheld} nodes: error {error:+.0%}, misfit by size and week {cells:.0%}")
    return cells, policy


def row(name: str, jobs: list[Job], runs: list[dict[str, float]]) -> str:
    recorded = statistics.mean(job.wait for job in jobs)
    plain, *jittered = (statistics.mean(waits[job.id] for job in jobs) for waits in runs)
    band = f"{min(jittered):,.0f} to {max(jittered):,.0f}" if jittered else ""
    misfits = " | ".join(f"{misfit(jobs, runs[0], group):.0%}" for group in (by_size, by_week))
    return f"| {name} | {plain:,.0f} | {band} | {plain / recorded - 1:+.0%} | {misfits} |"


def study(folder: Path, jobs: list[Job], nodes: int, queues: Queues, seeds: int) -> None:
    first, second = jobs[: len(jobs) // 2], jobs[len(jobs) // 2 :]
    known = Replay(folder / "first", first, nodes, queues)
    fits = [withhold_nodes(known, first, scheduler) for scheduler in SCHEDULERS_ON_FEWER_NODES]
    _, on_fewer = min(fits, key=lambda entry: entry[0])
    chosen = choose_scheduler(known, first)
    policies = {
        "EASY": Policy(has_outages=False),
        "EASY with outages": Policy(),
        chosen.scheduler: chosen,
        f"{on_fewer.scheduler} without {on_fewer.withheld} nodes": on_fewer,
    }
    whole = Replay(folder / "whole", jobs, nodes, queues)
    print("| Second half | Mean wait, s | With jitter | Error | Misfit by size | By week |\n|---|---|---|---|---|---|")
    print(row("Recorded", second, [{job.id: job.wait for job in second}]))
    for name, policy in policies.items():
        print(row(name, second, [whole.waits(policy, seed) for seed in range(seeds + 1)]))
    easy = whole.waits(Policy(has_outages=False), 0)
    factor = sum(job.wait for job in first) / sum(easy[job.id] for job in first)
    print(row(f"EASY x {factor:.2f}, as on the first half", second, [{id: factor * wait for id, wait in easy.items()}]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("trace", type=Path, help="with recorded waits, and sizes in nodes")
    parser.add_argument("nodes", type=int, help="of the machine")
    parser.add_argument("--queues", type=Path, help="a site file whose partitions each have one range of nodes")
    parser.add_argument("--seeds", type=int, default=8, help="runs with a minute of jitter")
    parser.add_argument("--rehearse", action="store_true", help="treat the first half as the whole trace")
    arguments = parser.parse_args()
    jobs = read_jobs(arguments.trace)
    if arguments.rehearse:
        jobs = jobs[: len(jobs) // 2]
    one_queue: Queues = {"all": {"nodes": f"0-{arguments.nodes - 1}"}}
    queues = json.loads(arguments.queues.read_text())["partitions"] if arguments.queues else one_queue
    with tempfile.TemporaryDirectory() as folder:
        study(Path(folder), jobs, arguments.nodes, queues, arguments.seeds)


if __name__ == "__main__":
    main()
