#!/usr/bin/env python3
"""Trains SMART on seeded runs at 1,056 nodes with changing background traffic, and scores it on other runs.

It needs the Python package with the extra `llm`, 3 GB of disk and 4 GB of memory.
"""

import argparse
import json
import random
import time
from pathlib import Path
from typing import cast

import clustersim
import hybrid_accuracy
import torch
from clustersim.learn import smart
from clustersim.learn.smart import training
from clustersim.learn.smart.network import Reader
from clustersim.learn.smart.training import Inputs
from measure import PROGRAM, measure

SEEDS = {"training": range(1, 46), "validation": range(1001, 1010), "test": range(2001, 2019)}
LANGUAGE_MODEL = "openai-community/gpt2"
ROUTERS = ("ugal", "par", "minimal")
PLACEMENTS = ("random", "random-router", "contiguous")
PATTERNS = ("stencil", "lattice", "allreduce", "shift", "random")
LINK_BYTES_PER_S = 25e9
USUAL_SLOWDOWN = 2  # Of messages on a busy network. It only spaces the submissions.
ITERATIONS = 120


def draw_app(dice: random.Random, nodes: int, period_s: float) -> dict[str, object]:
    """Messages take 30 to 70% of an iteration of about `period_s`."""
    share = dice.uniform(0.3, 0.7)
    volume = int(share * period_s / USUAL_SLOWDOWN * LINK_BYTES_PER_S)
    patterns: dict[str, list[dict[str, str | int]]] = {
        "stencil": [{"op": "stencil", "dims": 3, "bytes": volume // 6}],
        "lattice": [{"op": "stencil", "dims": 4, "bytes": volume // 8}, {"op": "allreduce", "bytes": 8}],
        "allreduce": [{"op": "allreduce", "bytes": volume // 2}],
        "shift": [{"op": "shift", "distance": dice.randrange(1, nodes), "bytes": volume}],
        "random": [{"op": "random", "bytes": volume}],
    }
    compute = {"op": "compute", "time": f"{(1 - share) * period_s * 1e9:.0f}ns"}
    return {"iteration": [compute, *patterns[dice.choice(PATTERNS)]]}


def write_scenario(folder: Path, seed: int) -> list[str]:
    """Job 0 runs throughout. Beside it, in each of two lanes, jobs of half to eight times its period come and go."""
    dice = random.Random(seed)
    period_s = dice.uniform(10e-6, 25e-6)
    nodes = dice.choice((128, 256))
    apps = [draw_app(dice, nodes, period_s)]
    jobs = [(0.0, nodes, ITERATIONS)]
    for _ in range(2):
        submit = dice.uniform(0, 10) * period_s
        while submit < ITERATIONS * period_s:
            own_period_s = period_s * 2 ** dice.uniform(-1, 3)
            life_s = dice.uniform(25, 70) * period_s
            nodes = dice.choice((256, 320, 384))
            apps.append(draw_app(dice, nodes, own_period_s))
            jobs.append((submit, nodes, round(life_s / own_period_s)))
            submit += life_s + dice.uniform(0, 20) * period_s
    rows = [f"{n},{submit:.9f},{nodes},app{n},{count},600\n" for n, (submit, nodes, count) in enumerate(jobs)]
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "trace.csv").write_text("job_id,submit,nodes,app,iterations,walltime\n" + "".join(rows))
    (folder / "apps.json").write_text(json.dumps({f"app{n}": app for n, app in enumerate(apps)}))
    return ["--router", ROUTERS[seed % 3], "--placement", PLACEMENTS[seed // 3 % 3], "--seed", str(seed)]


def command_for(cache: Path, seed: int) -> list[str | Path]:
    folder = cache / str(seed)
    options = write_scenario(folder, seed)
    return [PROGRAM, "run", "dragonfly-1056", folder / "trace.csv", "--apps", folder / "apps.json", *options]


def read_runs(cache: Path, part: str) -> smart.Iterations:
    kept = cache / f"{part}.pt"
    if not kept.exists():
        folders = [cache / str(seed) / "export" for seed in SEEDS[part]]
        for seed, folder in zip(SEEDS[part], folders, strict=True):
            if not (folder / "export.json").exists():
                measure([*command_for(cache, seed), "--network", "packet", "--export-iterations", folder], repeats=1)
        torch.save(smart.read_exports(folders), kept)
    return cast(smart.Iterations, torch.load(kept, weights_only=False, mmap=True))


def autoregression(taught: Inputs, asked: Inputs) -> torch.Tensor:
    """Linear in the logarithms of the last 16 times. Reweighting makes it fit the absolute error, which is scored."""
    rows = taught.targets[:, 0].isfinite()
    inputs, targets = torch.cat([taught.ratios, taught.known], 1)[rows].double(), taught.targets[rows, 0].double()
    weighted = inputs.T
    for _ in range(30):
        weights = torch.linalg.solve(weighted @ inputs + torch.eye(inputs.shape[1]), weighted @ targets)
        weighted = inputs.T / (inputs @ weights - targets).abs().clamp(min=0.01)
    ratios = torch.cat([asked.ratios, asked.known], 1).double() @ weights
    return torch.exp(asked.base[:, 0] + ratios / smart.network.RATIO_SCALE)


def recent_median(data: smart.Iterations, count: int) -> torch.Tensor:
    windows, known = data.windows()
    return data.time[windows].masked_fill(~known, torch.nan)[:, :count].nanquantile(0.5, dim=1)


def pooled_counters(data: smart.Iterations) -> torch.Tensor:
    pairs = zip(data.places, data.counters, strict=True)
    return torch.stack([(place.pools @ counters.float()).flatten() for place, counters in pairs])


def score_next_iteration(cache: Path) -> None:
    """Follows `smart.train`, but so that all variants share the first stage."""
    parts = [read_runs(cache, part) for part in SEEDS]
    test = parts[-1]
    print(f"Iterations: {dict(zip(SEEDS, map(len, parts), strict=True))}\n")
    print("| Predictor | Error %: job 0 | its median run | all jobs |\n|---|--:|--:|--:|")

    def print_row(label: str, predictions: torch.Tensor) -> None:
        first = test.job == 0
        runs = [training.error_percent(predictions, test, first & (test.run == run)) for run in set(test.run.tolist())]
        whole = [training.error_percent(predictions, test, rows) for rows in (first, test.job >= 0)]
        print(f"| {label} | {whole[0]:.2f} | {torch.tensor(runs).quantile(0.5):.2f} | {whole[1]:.2f} |", flush=True)

    def fit(label: str, inputs: list[Inputs], reader: Reader | None = None) -> smart.Model:
        torch.manual_seed(1)
        temporal = training.train_temporal(inputs[0], inputs[1], training.STEPS)
        model = smart.Model(spatial, temporal, reader, test.graph.counts)
        model.stiffness = training.choose_stiffness(temporal, inputs[1])
        print_row(label, training.predict_next(temporal, inputs[2], model.stiffness))
        return model

    blind = [Inputs(part, torch.zeros(len(part), 1)) for part in parts]
    print_row("The last value", test.time)
    print_row("The mean so far", training.running_mean(test))
    print_row("The median of the last 8 times", recent_median(test, 8))
    print_row("Linear autoregression", autoregression(blind[0], blind[2]))
    torch.manual_seed(1)
    spatial = training.train_spatial(parts[0], training.GRAPH_STEPS)
    whole = [training.inputs_of(spatial, None, part) for part in parts]
    model = fit("SMART", whole)
    model.save(cache / "smart.json")
    print_row("SMART without online tuning", training.predict_next(model.temporal, whole[2], stiffness=1e12))
    fit("SMART without port counters", blind)
    fit("SMART with mean counters for the graph", [Inputs(part, pooled_counters(part)) for part in parts])
    reader = Reader(LANGUAGE_MODEL)
    for inputs in whole:
        inputs.words = reader(inputs.ratios)
    fit("SMART with GPT-2", whole, reader).save(cache / "smart-gpt2.json")


class Timed(smart.SmartPredictor):
    calls = 0
    cpu_s = 0.0

    def predict(self, query: clustersim.Query) -> float:
        began = time.process_time()
        prediction: float = super().predict(query)
        self.calls += 1
        self.cpu_s += time.process_time() - began
        return prediction


def run_in_python(folder: Path, options: list[str], predictor: Timed, network: str) -> hybrid_accuracy.Outcome:
    platform = folder / "platform.xml" if (folder / "platform.xml").exists() else "dragonfly-1056"
    chosen = {key.removeprefix("--"): value for key, value in zip(options[::2], options[1::2], strict=True)}
    out, began = folder / "python", time.process_time()
    clustersim.simulate(
        platform,
        folder / "trace.csv",
        apps=folder / "apps.json",
        network=network,
        predictor=predictor,
        out=out,
        **chosen,
    )
    (out / "cpu_s").write_text(str(time.process_time() - began))
    return hybrid_accuracy.run(folder, options, out.name, reuse=True)


def score_hybrid(cache: Path) -> None:
    """On the two large mixes of hybrid_accuracy.py, which are unlike the training runs."""
    native = f"hybrid:predictor=smart,model={cache / 'smart.json'}"
    networks = {"mean": "hybrid", "smart": native, "smart,answer=next": native + ",answer=next"}
    with_words = Timed(cache / "smart-gpt2.json")
    pairs: dict[str, list[tuple[hybrid_accuracy.Outcome, hybrid_accuracy.Outcome]]] = {}
    for seed in (5, 6):
        folder = cache / f"1056-{seed}-0.125"
        folder.mkdir(exist_ok=True)
        options = hybrid_accuracy.write_mix(folder, 1056, seed, 0.125)
        truth = hybrid_accuracy.run(folder, options, "packet", reuse=True)
        for label, network in networks.items():
            pairs.setdefault(label, []).append((hybrid_accuracy.run(folder, options, network), truth))
        pairs.setdefault("SMART with GPT-2", []).append((run_in_python(folder, options, with_words, "hybrid"), truth))
    print("\n| Predictor | Speed-up: total | median | least | Runtime error: mean | worst | estimated | Energy error |")
    print("|---" * 8 + "|")
    for label, found in pairs.items():
        hybrid_accuracy.print_row(label, found)

    # With no tolerance nothing is skipped, so every predictor is asked the same.
    seed, plain = SEEDS["test"][0], Timed(cache / "smart.json")
    run_in_python(cache / str(seed), write_scenario(cache / str(seed), seed), plain, "hybrid:tolerance=0")
    specs = (f"{native},tolerance=0", "hybrid:tolerance=0")
    slow, fast = (measure([*command_for(cache, seed), "--network", spec], repeats=2).cpu_s for spec in specs)
    print(
        f"\nCPU ms for a prediction: {1e3 * (slow - fast) / plain.calls:.1f} natively, with reading the ports; "
        f"{1e3 * plain.cpu_s / plain.calls:.1f} in PyTorch; {1e3 * with_words.cpu_s / with_words.calls:.1f} with GPT-2"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cache", type=Path, help="a folder that keeps the runs and the models between calls")
    parser.add_argument("--only", choices=("next-iteration", "hybrid"), help="hybrid takes the models from the cache")
    options = parser.parse_args()
    torch.set_num_threads(1)
    if options.only != "hybrid":
        score_next_iteration(options.cache.resolve())
    if options.only != "next-iteration":
        score_hybrid(options.cache.resolve())


if __name__ == "__main__":
    main()
