#!/usr/bin/env python3
"""Prints the tables of docs/performance.md on mixed centres.

Usage: centre_scaling.py growth [PART OF A CASE'S NAME] | centre_scaling.py million SDSC-BLUE.swf.gz
"""

import json
import random
import statistics
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import mixed_centre
from measure import PROGRAM, Cost, measure, measure_beside

Options = list[str | Path]
POWER = "".join(
    f'<prop id="{name}" value="{value}"/>'
    for name, value in {
        "base_power": "100W",
        "cpu_power": "50W:300W",
        "cpu_cap_range": "200W:300W",
        "wattage_off": "10",
        "sleep_transition": "10s:120W",
        "wake_transition": "30s:200W",
    }.items()
)


def write_platform(folder: Path, *clusters: tuple[int, int, str]) -> Path:
    """Each has its nodes, their cores, and their props."""
    elements = (
        f'<cluster id="c{number}" prefix="c{number}-" suffix="" radical="1-{nodes}" core="{cores}" speed="1Gf" '
        f'bw="25GBps" lat="1us">{props}</cluster>'
        for number, (nodes, cores, props) in enumerate(clusters)
    )
    (folder / "platform.xml").write_text(f'<platform version="4.1">{"".join(elements)}</platform>')
    return folder / "platform.xml"


def write_jobs(folder: Path, jobs: int, columns: str, row: Callable[[random.Random], str], gap_s: float = 0) -> Path:
    """Runtimes are up to walltimes of up to 4 hours. With no gap, all jobs wait from the start."""
    draw = random.Random(1)
    with (folder / "jobs.csv").open("w") as file:
        file.write(f"job_id,submit,runtime,walltime,{columns}\n")
        for number in range(jobs):
            walltime = draw.randint(60, 14400)
            file.write(f"{number + 1},{number * gap_s:.0f},{draw.randint(1, walltime)},{walltime},{row(draw)}\n")
    return folder / "jobs.csv"


def width(draw: random.Random) -> int:
    return int(64 ** draw.random())


def with_site(folder: Path, jobs: int) -> Options:
    site = {
        "partitions": {"a": {"nodes": "0-299"}, "b": {"nodes": "300-499"}},
        "limits": [{"per": "user", "running_jobs": 3, "running_nodes": 100}],
    }
    (folder / "site.json").write_text(json.dumps(site))
    trace = write_jobs(
        folder, jobs, "nodes,partition,user", lambda d: f"{width(d)},{d.choice('aaaab')},u{int(50 * d.random() ** 2)}"
    )
    return [write_platform(folder, (500, 1, "")), trace, "--site", folder / "site.json"]


def unequal_nodes(folder: Path, jobs: int) -> Options:
    def row(draw: random.Random) -> str:
        nodes = width(draw)
        return f"{nodes},{4 * nodes if draw.random() < 0.8 else 0}"

    platform = write_platform(folder, (400, 32, ""), (100, 32, '<prop id="gpus" value="4"/>'))
    return [platform, write_jobs(folder, jobs, "nodes,gpus", row)]


def shared_nodes(folder: Path, jobs: int) -> Options:
    def row(draw: random.Random) -> str:
        nodes = draw.choice([1, 1, 1, 1, 2, 4])
        return f"{nodes},{nodes * draw.choice([1, 2, 4, 8, 16, 32])},{nodes * draw.randint(100, 100_000)}MiB"

    platform = write_platform(folder, (50, 32, '<prop id="memory" value="128GiB"/>'))
    return [platform, write_jobs(folder, jobs, "nodes,cores,memory", row), "--share-nodes"]


def cap_and_sleep(folder: Path, jobs: int) -> Options:
    trace = write_jobs(folder, jobs, "nodes", lambda draw: str(width(draw)))
    return [write_platform(folder, (500, 1, POWER)), trace, "--power-cap", "50%", "--sleep-after", "5m"]


def equal_nodes(folder: Path, jobs: int) -> Options:
    return [write_platform(folder, (500, 1, "")), write_jobs(folder, jobs, "nodes", lambda draw: str(width(draw)))]


def maintenances(folder: Path, count: int) -> Options:
    rows = (f"{3600 * number},maintenance,{number % 50 * 10}-{number % 50 * 10 + 9},1800\n" for number in range(count))
    (folder / "events.csv").write_text("time,event,nodes,duration\n" + "".join(rows))
    trace = write_jobs(folder, 10 * count, "nodes", lambda draw: str(width(draw)), 360)
    return [write_platform(folder, (250, 1, ""), (250, 1, "")), trace, "--events", folder / "events.csv"]


def many_users(gap_s: float) -> Callable[[Path, int], Options]:
    def make(folder: Path, users: int) -> Options:
        trace = write_jobs(folder, 10 * users, "nodes,user", lambda d: f"{width(d)},u{d.randrange(users)}", gap_s)
        return [write_platform(folder, (500, 1, "")), trace]

    return make


@dataclass(frozen=True)
class Case:
    name: str
    make: Callable[[Path, int], Options]
    size: int
    schedulers: tuple[str, ...] = ("easy", "slurm")


FAIR_SHARE = ("easy:order=fairshare", "slurm:PriorityWeightFairshare=1000")
CASES = [
    Case("Waiting jobs, with partitions and limits", with_site, 5000),
    Case("Waiting jobs, on unequal nodes", unequal_nodes, 5000),
    Case("Waiting jobs, on shared nodes", shared_nodes, 5000),
    Case("Waiting jobs, with a cap and sleep", cap_and_sleep, 5000),
    Case("Waiting jobs, on equal nodes", equal_nodes, 400, ("conservative",)),
    Case("Maintenances, with 10 jobs each", maintenances, 1000, ("easy", "slurm", "conservative")),
    Case("Users, with 10 jobs each, which come steadily", many_users(130), 1000, FAIR_SHARE),
    Case("Users, with 10 jobs each, which all wait", many_users(0), 1000, FAIR_SHARE),
]


def cost_of(folder: Path, options: Options, scheduler: str, repeats: int) -> Cost:
    return measure([PROGRAM, "run", *options, "--scheduler", scheduler, "--out", folder / "results"], repeats)


def growth(folder: Path, chosen: str) -> None:
    print("| What grows | From | Scheduler | CPU s | Ten times as many |\n|---|--:|---|--:|--:|")
    for case in (case for case in CASES if chosen in case.name):
        for scheduler in case.schedulers:
            small = cost_of(folder, case.make(folder, case.size), scheduler, 2).cpu_s
            large = cost_of(folder, case.make(folder, 10 * case.size), scheduler, 1).cpu_s
            print(f"| {case.name} | {case.size:,} | `{scheduler}` | {small:.2f} | {large / small:.1f} |", flush=True)


def million(folder: Path, blue: str) -> None:
    (folder / "blue").mkdir()
    easy: Options = [PROGRAM, "run", write_platform(folder / "blue", (1152, 8, "")), blue, "--out", folder / "blue/out"]
    mixed_centre.write_centre(folder)
    mixed_centre.write_trace(folder / "jobs.csv", 1_000_000)
    options: Options = ["--site", folder / "site.json", "--scheduler", "slurm", "--out", folder / "results"]
    cost, runs = measure_beside([PROGRAM, "run", folder / "platform.xml", folder / "jobs.csv", *options], easy)
    easy_s = statistics.mean(run.cpu_s for run in runs)
    print(f"EASY on SDSC Blue: {easy_s:.2f} CPU s in the mean of {len(runs)}, and {min(runs).cpu_s:.2f} at best")
    print(f"A million jobs: {cost.cpu_s:.1f} CPU s, {cost.cpu_s / easy_s:.0f} times that mean, {cost.peak_mb:.0f} MB")
    summary = json.loads((folder / "results" / "summary.json").read_text())
    print({key: summary[key] for key in ("jobs_completed", "mean_wait_s", "p99_wait_s", "utilization", "makespan_s")})


if __name__ == "__main__":
    if sys.argv[1:2] not in (["growth"], ["million"]):
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as name:
        (growth if sys.argv[1] == "growth" else million)(Path(name), "".join(sys.argv[2:3]))
