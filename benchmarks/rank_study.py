#!/usr/bin/env python3
"""Compares `rank` with heuristics, and predicted waits with simpler forecasts, on the traces of docs/validation.md."""

import argparse
import csv
import json
import statistics
import subprocess
import tempfile
from collections import deque
from collections.abc import Iterator
from pathlib import Path

from measure import PROGRAM

# The nodes, the cores of each, and further options.
TRACES: dict[str, tuple[int, int, list[str]]] = {
    "kth-sp2.swf.gz": (100, 1, []),
    "sdsc-blue.swf.gz": (1152, 1, []),
    "theta-2022.swf.gz": (4360, 1, []),
    "polaris-2023.swf.gz": (560, 1, []),
    "llnl-atlas.swf.gz": (1152, 8, []),
    "ricc-2010.swf.gz": (1024, 8, ["--share-nodes"]),
    "theta-2022-io.csv": (4392, 1, []),
    "theta-28-columns.swf": (4392, 1, []),
    "nrel-eagle-sample.csv": (2114, 36, []),
}
SCHEDULERS = [
    "easy",
    "easy:order=sjf,max_wait=2d",
    "easy:order=sjf,estimate=last2,max_wait=2d",
    "rank:score=last2,gamble=0",
    "rank:score=last2",
    "rank:gamble=0",
    "rank",
]


def run(trace: Path, folder: Path, *options: str) -> dict[str, float]:
    nodes, cores, own = TRACES[trace.name]
    (folder / "flat.xml").write_text(
        f'<platform version="4.1"><cluster id="flat" prefix="" suffix="" radical="1-{nodes}" core="{cores}" '
        'speed="1Gf" bw="25GBps" lat="1us"/></platform>'
    )
    command = [str(PROGRAM), "run", str(folder / "flat.xml"), str(trace), "--out", str(folder), *own, *options]
    subprocess.run(command, check=True, capture_output=True)
    summary: dict[str, float] = json.loads((folder / "summary.json").read_text())
    return summary


def slowdowns(trace: Path, folder: Path, scheduler: str, seeds: int) -> list[str]:
    noises = [[], *(["--jitter", "60s", "--seed", str(seed)] for seed in range(1, seeds + 1))]
    plain, *jittered = (run(trace, folder, "--scheduler", scheduler, *noise) for noise in noises)
    cells = [f"{plain['mean_bounded_slowdown']:.2f}", f"{plain['mean_wait_s']:,.0f}"]
    cells.append(f"{plain['max_wait_s'] / 86400:.2f}")
    if seeds > 1:
        means = [summary["mean_bounded_slowdown"] for summary in jittered]
        cells.append(f"{statistics.mean(means):.2f} ± {statistics.stdev(means):.2f}")
        cells.append(f"{max(summary['max_wait_s'] for summary in jittered) / 86400:.2f}")
    return cells


def errors_of_recent_median(jobs_csv: Path) -> Iterator[float]:
    """Tells each job the median wait of the last 50 that started before it was submitted."""
    with jobs_csv.open() as file:
        rows = (row for row in csv.DictReader(file) if row["starting_time"])
        jobs = [(float(row["submission_time"]), float(row["starting_time"])) for row in rows]
    to_start = deque(sorted(jobs, key=lambda job: job[1]))
    recent: deque[float] = deque(maxlen=50)
    for submit, start in sorted(jobs):
        while to_start[0][1] < submit:
            earlier_submit, earlier_start = to_start.popleft()
            recent.append(earlier_start - earlier_submit)
        yield abs(start - submit - (statistics.median(recent) if recent else 0))


def error_of_scaled_walltimes(jobs_csv: Path) -> float:
    """The forecast from walltimes, times the factor that suits the whole run best in hindsight."""
    with jobs_csv.open() as file:
        rows = (row for row in csv.DictReader(file) if row["starting_time"])
        pairs = [(float(row["walltime_waiting_time"]), float(row["waiting_time"])) for row in rows]
    return min(statistics.fmean(abs(step / 20 * told - wait) for told, wait in pairs) for step in range(41))


def wait_errors(trace: Path, folder: Path, scheduler: str) -> list[str]:
    summary = run(trace, folder, "--scheduler", scheduler, "--predict-waits")
    walltimes, learned = summary["walltime_wait_error_s"], summary["predicted_wait_error_s"]
    errors = [
        summary["mean_wait_s"],
        statistics.fmean(errors_of_recent_median(folder / "jobs.csv")),
        walltimes,
        error_of_scaled_walltimes(folder / "jobs.csv"),
        learned,
    ]
    return [*(f"{error:,.0f}" for error in errors), f"{learned / walltimes:.2f}" if walltimes else ""]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("study", choices=["slowdown", "waits"])
    parser.add_argument("traces", nargs="+", type=Path, help=f"files named {', '.join(TRACES)}")
    parser.add_argument("--scheduler", action="append", help="may be repeated")
    parser.add_argument("--seeds", type=int, default=0, help="how many more runs, with a minute of jitter")
    options = parser.parse_args()
    if unknown := [trace.name for trace in options.traces if trace.name not in TRACES]:
        parser.error(f"no machine is known for {', '.join(unknown)}")

    is_waits = options.study == "waits"
    columns = ["Zero", "Recent median", "Walltimes", "Scaled", "Predicted", "Ratio"]
    if not is_waits:
        columns = ["Slowdown", "Mean wait s", "Longest wait d"]
        columns += ["Jittered slowdown", "Longest wait d"] if options.seeds > 1 else []
    print(f"| Trace | Scheduler | {' | '.join(columns)} |\n|---|---|{'--:|' * len(columns)}")
    with tempfile.TemporaryDirectory() as name:
        for trace in options.traces:
            for scheduler in options.scheduler or (["easy"] if is_waits else SCHEDULERS):
                given = (trace, Path(name), scheduler)
                cells = wait_errors(*given) if is_waits else slowdowns(*given, options.seeds)
                print(f"| {trace.name} | `{scheduler}` | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
