#!/usr/bin/env python3
"""Measures the errors that the pages on `fit caps`, `fit llm-energy` and `fit counters` give."""

import argparse
import csv
import json
import random
import subprocess
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import mean, median

from measure import clustersim

CASES = Path(__file__).resolve().parent.parent / "tests" / "cases"
SEEDS = range(10)
Row = dict[str, str]


def read(file: Path) -> list[Row]:
    return list(csv.DictReader(file.read_text().splitlines()))


def write(file: Path, rows: list[Row], columns: list[str]) -> Path:
    with file.open("w") as stream:
        writer = csv.DictWriter(stream, columns, extrasaction="ignore")
        writer.writeheader()
        writer.writerows(rows)
    return file


def ecoshift(data: Path, folder: Path) -> None:
    table, model = data / "caps-a100.csv", folder / "caps.json"
    print(clustersim("fit", "caps", table, "--out", model))

    def execution(policy: str) -> float:
        options = ["--apps", str(table), "--power-cap", "8.5kW", "--power-policy", policy, "--out", str(folder / "out")]
        clustersim("run", CASES / "a100-27.xml", CASES / "a100-apps.csv", *options)
        return float(json.loads((folder / "out" / "summary.json").read_text())["mean_execution_s"])

    uniform, best = execution("uniform"), execution("ecoshift")
    print(f"uniform {uniform:.1f} s, ecoshift {best:.1f} s")
    demand = execution("demand")
    print(f"demand: {demand:.1f} s, {(uniform - demand) / (uniform - best):.0%} of the gain")
    for more in ("own_app=keep", "own_app=hide", *(f"own_app=hide,sample_time={time}s" for time in (1, 10, 30))):
        time = execution(f"ecoshift:model={model},{more}")
        print(f"{more}: {time:.1f} s, {(uniform - time) / (uniform - best):.0%} of the gain")


def judge_layouts(rows: list[Row], model: Path, folder: Path, scores: dict[str, list[float | None]]) -> None:
    """Adds each rule's energy over the best layout's, or None where it is late or gives no answer."""
    loads = defaultdict(list)
    for row in rows:
        loads[row["batch"], row["output_tokens"]].append(row)
    for layouts in (layouts for layouts in loads.values() if len(layouts) == 6):
        fastest = min(float(row["latency_s"]) for row in layouts)
        query = write(folder / "query.csv", layouts[:1], ["batch", "output_tokens"])
        for limit in (fastest * slack for slack in (1.1, 1.25, 1.5, 1.75, 2, 2.5)):
            answer = next(
                csv.DictReader(clustersim("predict", model, query, "--max-latency", f"{limit}s").splitlines())
            )
            in_time = {(row["tp"], row["pp"]): row for row in layouts if float(row["latency_s"]) <= limit}
            least = min(float(row["energy_j"]) for row in in_time.values())
            rules = {"model": (answer.get("tp", ""), answer.get("pp", ""))}
            rules |= {f"always tp={tp}": (tp, "1") for tp in "124"}
            for rule, layout in rules.items():
                scores[rule].append(float(in_time[layout]["energy_j"]) / least - 1 if layout in in_time else None)


def mistral(data: Path, folder: Path) -> None:
    rows = [row for row in read(data / "llm-mistral-7b-a100.csv") if int(row["batch"]) > 1]
    model = folder / "llm.json"
    errors = defaultdict(list)
    scores: dict[str, list[float | None]] = defaultdict(list)
    for seed in SEEDS:
        random.Random(seed).shuffle(rows)
        clustersim("fit", "llm-energy", write(folder / "seen.csv", rows[:50], list(rows[0])), "--out", model)
        query = write(folder / "query.csv", rows[50:], ["batch", "output_tokens", "tp", "pp"])
        pairs = list(zip(csv.DictReader(clustersim("predict", model, query).splitlines()), rows[50:], strict=True))
        for column in ("energy_j", "latency_s"):
            errors[column].append(mean(abs(float(ours[column]) / float(true[column]) - 1) for ours, true in pairs))
        judge_layouts(rows, model, folder, scores)
    for column, values in errors.items():
        print(f"{column}: {mean(values):.1%} ({min(values):.1%} to {max(values):.1%})")
    for rule, all_scores in scores.items():
        met = [score for score in all_scores if score is not None]
        share = len(met) / len(all_scores)
        print(f"{rule}: in time in {share:.0%} of {len(all_scores)}, then {mean(met):.1%} more energy")


def ml_energy(data: Path, folder: Path) -> None:
    table, model = data / "llm-ml-energy.csv", folder / "llm.json"
    groups = sorted({(row["task"], row["Model"], row["GPU"]) for row in read(table)})

    def errors(*where: str) -> list[float]:
        clustersim("fit", "llm-energy", table, "--max-batch", "4096", "--out", model, *where)
        return list(json.loads(model.read_text())["held_out"]["energy_j"].values())

    fits = []
    for task, name, gpu in groups:
        try:
            fits.append(errors(f"--where=task={task}", f"--where=Model={name}", f"--where=GPU={gpu}"))
        except subprocess.CalledProcessError as error:
            if "too few rows" not in error.stderr and "is constant" not in error.stderr:
                raise
    print(f"{len(fits)} of {len(groups)} groups have enough rows; all rows as one: {errors()}")
    for title, values in zip(("model", "nearest row"), zip(*fits, strict=True), strict=True):
        print(f"{title}: median {median(values):.1f}%, {min(values):.1f}% to {max(values):.1f}%")


def counters(data: Path, folder: Path) -> None:
    for target in ("time/ms", "power/W"):
        for gpu in ("gtx980-low", "gtx980-high", "gtx1080ti", "p100", "v100"):
            options = ["--target", target, "--where", f"gpu={gpu}", "--out", str(folder / "counters.json")]
            report = clustersim("fit", "counters", data / "gpu-counters-dvfs.csv.gz", *options)
            print(target, gpu, *report.splitlines()[-2:], sep="\n")


def main() -> None:
    studies = {"ecoshift": ecoshift, "mistral": mistral, "ml-energy": ml_energy, "counters": counters}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("study", choices=studies)
    parser.add_argument("data", type=Path, help="the folder with the tables of measurements")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        studies[options.study](options.data, Path(name))


if __name__ == "__main__":
    main()
