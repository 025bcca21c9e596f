"""SMART inside the hybrid network."""

from collections import deque
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

import numpy as np
import torch
from torch import Tensor

from clustersim import InputError, Predictor, Query

from .data import HISTORY, HORIZONS, Graph, Place, scale_counters
from .model import Model, Tuner, load
from .network import ratios_of


@dataclass
class _Job:
    job: int
    place: Place
    tuner: Tuner
    embeddings: deque[Tensor] = field(default_factory=lambda: deque(maxlen=HISTORY))


class SmartPredictor(Predictor):
    """For `simulate(network="hybrid", predictor=...)`. `answer` is as for `hybrid:predictor=smart`."""

    watches_ports = True

    def __init__(self, model: Model | str | Path, answer: Literal["mean", "next"] = "mean") -> None:
        if answer not in ("mean", "next"):
            raise InputError(f"answer is {answer!r}; it must be 'mean' or 'next'")
        self.model = model if isinstance(model, Model) else load(model)
        self.answer = answer
        self._graph: Graph | None = None
        self._jobs: dict[int, _Job] = {}  # By their first node, so that those that have ended make way.

    def _meet(self, query: Query) -> _Job:
        ports = query.read_ports()
        links = list(zip(ports["kind"].tolist(), ports["from"].tolist(), ports["to"].tolist(), strict=True))
        if self._graph is None or self._graph.ports != links:
            self._graph = Graph(links)
        self.model.check_ports(self._graph.counts)
        tuner = Tuner(self.model.temporal, int(self.answer == "mean"), self.model.stiffness)
        return _Job(query.job, self._graph.place(query.nodes.tolist()), tuner)

    @torch.no_grad()
    def predict(self, query: Query) -> float:
        ends, first_node, model = query.iteration_ends, int(query.nodes[0]), self.model
        job = self._jobs.get(first_node)
        if job is None or job.job != query.job or len(ends) == 2:
            job = self._jobs[first_node] = self._meet(query)
        times = np.diff(ends[-len(job.embeddings) - 2 :])[::-1].clip(min=1e-12)
        ports = query.port_activity
        columns = [ports[name] for name in ("sent", "stalled", "mean_waiting", "mean_occupancy", "occupancy")]
        counters = torch.from_numpy(scale_counters(np.column_stack(columns), times[0]))
        job.embeddings.appendleft(model.spatial([counters], [job.place], self._graph)[0])

        known = torch.arange(HISTORY)[None] < len(job.embeddings)
        rows = torch.arange(HISTORY) * known
        ratios, base = ratios_of(torch.from_numpy(times)[rows], known)
        slowdown = (base - np.log(query.ideal_iteration)).float()
        words = model.reader(ratios) if model.reader else None
        features = model.temporal(ratios, known, slowdown, torch.stack(list(job.embeddings))[rows], words)
        foreseen = job.tuner.predict(times[0], features[0].numpy(), float(base))
        if self.answer == "next":
            return foreseen
        settled = len(ends) - 1 - (len(ends) - 1) // 4
        return float(ends[-1] - ends[-1 - settled] + HORIZONS[1] * foreseen) / (settled + HORIZONS[1])
