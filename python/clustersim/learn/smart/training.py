"""Training, in two stages: the graph layers with a first temporal model, and then a new one on the frozen graph."""

import copy
from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import Tensor

from clustersim import InputError

from .data import Iterations, refuse_repeats
from .model import Model, Tuner
from .network import RATIO_SCALE, Reader, Spatial, Temporal, ratios_of

GRAPH_STEPS, STEPS = 1500, 2000
PIECES, PIECE = 8, 4  # A step of the first stage takes so many pieces of so many consecutive iterations.
BATCH = 128
CHECKS = 20
STIFFNESSES = (3.0, 10.0, 30.0, 100.0, 300.0, 1000.0)


@dataclass
class Inputs:
    """What the temporal model is given for each iteration: only what is known when that iteration ends."""

    data: Iterations
    ports: Tensor
    words: Tensor | None = None

    def __post_init__(self) -> None:
        self.windows, self.known = self.data.windows()
        self.ratios, self.base = ratios_of(self.data.time[self.windows], self.known)
        self.slowdown = (self.base - self.data.ideal.log()[:, None]).float()
        self.targets = (RATIO_SCALE * (self.data.outcomes().log() - self.base)).float()

    def features(self, temporal: Temporal, rows: Tensor) -> Tensor:
        words = None if self.words is None else self.words[rows]
        ports = self.ports[self.windows[rows]]
        return temporal.forward(self.ratios[rows], self.known[rows], self.slowdown[rows], ports, words)

    def loss(self, temporal: Temporal, rows: Tensor) -> Tensor:
        """The mean relative error, with half the weight on the longer horizon."""
        targets = self.targets[rows]
        excess = (temporal.head(self.features(temporal, rows)) - targets.nan_to_num()) / RATIO_SCALE
        misses = RATIO_SCALE * excess.expm1().abs() * targets.isfinite()
        return torch.mean(misses @ torch.tensor([1, 0.5]))


def _embed_rows(spatial: Spatial, data: Iterations, rows: Tensor) -> Tensor:
    parts = [part.tolist() for part in rows.chunk(max(1, len(rows) // PIECE))]  # Small ones stay in the cache.
    return torch.cat([spatial([data.counters[n] for n in p], [data.places[n] for n in p], data.graph) for p in parts])


@torch.no_grad()
def embed(spatial: Spatial, data: Iterations) -> Tensor:
    return _embed_rows(spatial, data, torch.arange(len(data)))


def _optimiser(module: torch.nn.Module, steps: int) -> Callable[[Tensor], None]:
    optimiser = torch.optim.AdamW(module.parameters(), lr=4e-3, weight_decay=0.1, fused=True)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, steps)

    def step(loss: Tensor) -> None:
        optimiser.zero_grad()
        torch.autograd.backward(loss)
        optimiser.step()
        schedule.step()

    return step


def train_spatial(data: Iterations, steps: int) -> Spatial:
    """A step convolves only its own iterations. For those before them it takes what earlier steps found."""
    spatial, temporal = Spatial(), Temporal()
    inputs = Inputs(data, embed(spatial, data))
    temporal.ports.fit(inputs.ports)
    step = _optimiser(torch.nn.ModuleList([spatial, temporal]), steps)
    for _ in range(steps):
        rows = ((torch.randint(len(data), (PIECES, 1)) + torch.arange(PIECE)) % len(data)).unique()
        inputs.ports = inputs.ports.detach().index_put((rows,), _embed_rows(spatial, data, rows))
        step(inputs.loss(temporal, rows))
    return spatial


def train_temporal(training: Inputs, validation: Inputs, steps: int) -> Temporal:
    """Keeps the state that did best on the validation runs."""
    temporal = Temporal(training.ports.shape[1], 0 if training.words is None else training.words.shape[1])
    temporal.ports.fit(training.ports)
    if temporal.words is not None and training.words is not None:
        temporal.words.fit(training.words)
    step = _optimiser(temporal, steps)
    best, least = temporal, torch.inf
    for left in reversed(range(steps)):
        step(training.loss(temporal, torch.randint(len(training.data), (BATCH,))))
        if left % max(1, steps // CHECKS) == 0:
            with torch.no_grad():
                loss = float(validation.loss(temporal.eval(), torch.arange(len(validation.data))))
            if loss < least:
                best, least = copy.deepcopy(temporal), loss
            temporal.train()
    return best.eval()


@torch.no_grad()
def predict_next(temporal: Temporal, inputs: Inputs, stiffness: float) -> Tensor:
    """After each iteration, the time of the next, with the tuning that a predictor does as it goes."""
    data = inputs.data
    features = torch.cat([inputs.features(temporal, rows) for rows in torch.arange(len(data)).split(4096)]).numpy()
    predictions = []
    for row, (seen, time, base) in enumerate(zip(data.seen.tolist(), data.time.tolist(), inputs.base, strict=True)):
        if seen == 1:
            tuner = Tuner(temporal, 0, stiffness)
        predictions.append(tuner.predict(time, features[row], float(base)))
    return torch.tensor(predictions, dtype=torch.double)


def error_percent(predictions: Tensor, data: Iterations, rows: Tensor | None = None) -> float:
    """The mean of |predicted / actual - 1| over the `rows` that have a next iteration."""
    errors = (predictions / data.outcomes()[:, 0] - 1).abs()
    return round(100 * float((errors if rows is None else errors[rows]).nanmean()), 2)


def running_mean(data: Iterations) -> Tensor:
    total = torch.cat([data.time.new_zeros(1), data.time.cumsum(0)])
    return (total[1:] - total[torch.arange(1, len(total)) - data.seen]) / data.seen


def choose_stiffness(temporal: Temporal, validation: Inputs) -> float:
    return min(STIFFNESSES, key=lambda one: error_percent(predict_next(temporal, validation, one), validation.data))


def inputs_of(spatial: Spatial, reader: Reader | None, data: Iterations) -> Inputs:
    inputs = Inputs(data, embed(spatial, data))
    inputs.words = reader(inputs.ratios) if reader else None
    return inputs


def _scores(model: Model, inputs: Inputs) -> dict[str, float]:
    data = inputs.data
    smart = predict_next(model.temporal, inputs, model.stiffness)
    predictions = {"smart": smart, "last": data.time, "mean": running_mean(data)}
    return {name: error_percent(values, data) for name, values in predictions.items()}


def evaluate(model: Model, data: Iterations) -> dict[str, float]:
    """The mean error in the next iteration's time, in percent, of `smart`, the `last` value and the `mean` so far."""
    model.check_ports(data.graph.counts)
    return _scores(model, inputs_of(model.spatial, model.reader, data))


def train(
    training: Iterations,
    validation: Iterations,
    *,
    language_model: str | None = None,
    graph_steps: int = GRAPH_STEPS,
    steps: int = STEPS,
    seed: int = 1,
) -> Model:
    """The validation runs choose when to stop, and the stiffness of online tuning."""
    if min(graph_steps, steps) < 1:
        raise InputError("the numbers of steps must be at least 1")
    if training.graph.ports != validation.graph.ports:
        raise InputError("the validation runs had another network than the training runs")
    if not (training.left.any() and validation.left.any()):
        raise InputError("both the training and the validation runs need a job of at least two iterations")
    parts = {"training": training, "validation": validation}
    refuse_repeats(
        parts.values(), (f"{name} run {int(n) + 1}" for name, part in parts.items() for n in part.run.unique())
    )
    with torch.random.fork_rng():
        torch.manual_seed(seed)
        reader = Reader(language_model) if language_model else None
        spatial = train_spatial(training, graph_steps)
        checks = inputs_of(spatial, reader, validation)
        temporal = train_temporal(inputs_of(spatial, reader, training), checks, steps)
    model = Model(spatial, temporal, reader, training.graph.counts)
    model.stiffness = choose_stiffness(temporal, checks)
    model.trained_on |= {"runs": int(training.run[-1]) + 1, "iterations": len(training), "seed": seed}
    model.held_out = {"validation_runs": int(validation.run[-1]) + 1, "error_percent": _scores(model, checks)}
    return model
