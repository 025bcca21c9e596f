#!/usr/bin/env python3
"""Trains DRAS and its tree on the first half of a trace, and runs them beside the heuristics on the second."""

import argparse
import time
import warnings
from pathlib import Path
from statistics import mean

import clustersim
import numpy as np
import torch
from clustersim.learn import dras, irl
from clustersim.learn.rollouts import Model, Task

HEURISTICS = ["easy", "easy:order=sjf", "easy:order=wfp", "easy-plus-plus", "rank:max_wait=none"]
SMALLEST_AREA = {"score": 0, "weights": {"nodes": -1, "walltime": -1}}
SLOWDOWN = "mean_bounded_slowdown"


def score_difference(task: Task, file: Path, network: dras.Network) -> float:
    scorer = Model.load(file, "dras").scorer()
    choices = task.play(scorer, record=True).choices
    native = scorer.scores(choices.rows, choices.counts, choices.levels, task.nodes)
    return float(np.abs(native - network(choices).detach().numpy()).max())


def agreement(task: Task, teacher: Path, tree: Path) -> float:
    """The share of the tree's picks to which its teacher also gives the highest score."""
    choices = task.play(Model.load(tree, "tree").scorer(), record=True).choices
    scores = Model.load(teacher, "dras").scorer().scores(choices.rows, choices.counts, choices.levels, task.nodes)
    return float(np.mean(scores[choices.first_rows + choices.picks] == np.maximum.reduceat(scores, choices.first_rows)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("platform")
    parser.add_argument("trace")
    parser.add_argument("--out", type=Path, required=True, help="a folder for the models; those in it are used again")
    parser.add_argument("--max-wait", default="2d", help="for the guarded rows")
    parser.add_argument("--seeds", type=int, default=3)
    options = parser.parse_args()
    torch.set_num_threads(1)
    warnings.simplefilter("ignore", clustersim.SimulationWarning)
    options.out.mkdir(parents=True, exist_ok=True)

    submits = clustersim.simulate(options.platform, options.trace).jobs["submission_time"]
    middle = float(np.sort(submits)[len(submits) // 2])
    task = Task(options.platform, options.trace, until=middle, held_out=0)
    second_half = clustersim.load_trace(options.trace, from_=middle)

    def trained(name: str, seed: int) -> Path:
        file: Path = options.out / f"{name}-{seed}.json"
        if not file.exists():
            teacher = Model.load(trained("pg", seed), "dras") if name == "tree" else None
            before = time.process_time()
            if teacher:
                irl.distil(task, teacher, seed=seed).save(file)
            else:
                model, network = dras.train(task, method=name, seed=seed)
                model.save(file)
                print(f"{file.name}: C++ and PyTorch differ by {score_difference(task, file, network):.1e} at most")
            print(f"{file.name}: {time.process_time() - before:.0f} CPU s", flush=True)
        return file

    rows = {f"`{name}`": [name] for name in HEURISTICS}
    guard = f",max_wait={options.max_wait}"
    rows |= {f"`{spec}`": [spec] for spec in ("easy:order=sjf" + guard, "rank:" + guard[1:])}
    untrained = options.out / "smallest-area.json"
    Model("tree", {"levels": [SMALLEST_AREA] * 2}, {}, {}).save(untrained)
    rows["Smallest nodes x walltime first"] = [f"tree:model={untrained}"]
    rows[f"Smallest first, with `{guard[1:]}`"] = [f"tree:model={untrained}{guard}"]
    for title, kind, name in (
        ("policy gradient", "dras", "pg"),
        ("from it", "tree", "tree"),
        ("Q-learning", "dras", "dql"),
    ):
        specs = [f"{kind}:model={trained(name, seed)}" for seed in range(1, options.seeds + 1)]
        rows[f"`{kind}`, {title}"] = specs
        if name == "pg":
            rows[f"Policy gradient, with `{guard[1:]}`"] = [spec + guard for spec in specs]

    unseen = Task(options.platform, options.trace, from_=middle, held_out=0)
    shares = [agreement(unseen, trained("pg", seed), trained("tree", seed)) for seed in range(1, options.seeds + 1)]
    print("The trees pick as their teachers would in", ", ".join(f"{share:.0%}" for share in shares), "of their states")

    def run(spec: str, **more: int) -> dict[str, float]:
        return clustersim.simulate(options.platform, second_half, scheduler=spec, **more).summary

    print("| Scheduler | Slowdown | By seed | With jitter | Mean wait s | Longest wait h |\n|---|--:|--:|--:|--:|--:|")
    for title, specs in rows.items():
        runs = [run(spec) for spec in specs]
        slowdowns = [figures[SLOWDOWN] for figures in runs]
        by_seed = ", ".join(f"{slowdown:.1f}" for slowdown in slowdowns) if len(runs) > 1 else ""
        # A few jobs make much of the mean, so one replay is a noisy measure.
        jittered = mean(run(spec, jitter=60, seed=seed)[SLOWDOWN] for spec in specs for seed in range(1, 11))
        wait = mean(figures["mean_wait_s"] for figures in runs)
        longest = max(figures["max_wait_s"] for figures in runs) / 3600
        print(f"| {title} | {mean(slowdowns):.1f} | {by_seed} | {jittered:.1f} | {wait:,.0f} | {longest:,.0f} |")


if __name__ == "__main__":
    main()
