"""The graph of ports, and the iterations that `--export-iterations` wrote."""

import csv
import hashlib
import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from clustersim import InputError

KINDS = ("injection", "local", "global", "ejection")
INJECTION, EJECTION = 0, 3
COUNTERS = 9
COUNTER_HEADER = (
    "job,iteration,port_id,sent_bytes,stalled_time,mean_waiting,mean_occupancy,"
    "min_occupancy,q1_occupancy,median_occupancy,q3_occupancy,max_occupancy"
)
MARKS = len(KINDS) + 2
POOLS = 4
HISTORY = 16
HORIZONS = (1, 8)


def scale_counters(counters: NDArray[np.float64], time: float | NDArray[np.float64]) -> NDArray[np.float64]:
    """Brings rows of a port's counters, in the export's order, to about 0 to 1. `time` is the iteration's."""
    scaled = np.log1p(counters / 1024) / 4
    scaled[:, 0] = np.log1p(counters[:, 0] / time / 1e9) / 3
    scaled[:, 1] = counters[:, 1] / time
    return scaled


@dataclass(frozen=True)
class Place:
    """Where a job is in the graph."""

    marks: Tensor
    """For each port: its kind, whether its node is the job's, and the job's share of its router's nodes."""
    pools: Tensor
    """Weights for the means over the job's node links, other node links, its routers' links, and all routers' links."""


class Graph:
    """A vertex for each direction of a link, joined to those of its router and to the opposite direction."""

    def __init__(self, ports: Sequence[tuple[int, int, int]]) -> None:
        """A port is (kind, from, to)."""
        self.ports = list(ports)
        kind, source, target = torch.tensor(ports).T
        self.counts: list[int] = torch.bincount(kind, minlength=len(KINDS)).tolist()
        self.kind = kind
        self.router = torch.where(kind == INJECTION, target, source)
        self.node = torch.where(kind == INJECTION, source, torch.where(kind == EJECTION, target, -1))
        self.router_ports = torch.bincount(self.router).clamp(min=1).float()
        parallel = defaultdict(list)
        for number, port in enumerate(ports):
            parallel[port].append(number)
        self.opposite = torch.empty_like(kind)
        for (one, start, end), numbers in parallel.items():
            other = {INJECTION: EJECTION, EJECTION: INJECTION}.get(one, one)
            if len(parallel.get((other, end, start), ())) != len(numbers):
                raise ValueError(f"port {numbers[0]} has no opposite")
            self.opposite[numbers] = torch.tensor(parallel[other, end, start])

    def place(self, nodes: Iterable[int]) -> Place:
        at_node = (self.node >= 0).float()
        own = torch.isin(self.node, torch.tensor(list(nodes))).float()
        share = (torch.bincount(self.router, own) / torch.bincount(self.router, at_node).clamp(min=1))[self.router]
        pools = torch.stack([own, at_node - own, share * (1 - at_node), 1 - at_node])
        marks = torch.cat([torch.eye(len(KINDS))[self.kind], own[:, None], share[:, None]], 1)
        return Place(marks, pools / pools.sum(1, keepdim=True).clamp(min=1))


@dataclass
class Iterations:
    """A row for each iteration. Those of one job are together, and in order."""

    graph: Graph
    counters: list[Tensor]
    """Scaled, by port, in half precision."""
    places: list[Place]
    time: Tensor
    ideal: Tensor
    run: Tensor
    job: Tensor
    seen: Tensor
    """The job's iterations up to this one, which is included."""
    left: Tensor
    """And those after it."""

    def __len__(self) -> int:
        return len(self.counters)

    def digests(self) -> list[str]:
        """For each run, one of its iterations' times. A copy or an exact repetition of the run has the same."""
        return [hashlib.sha256(self.time[self.run == run].numpy().tobytes()).hexdigest() for run in self.run.unique()]

    def windows(self) -> tuple[Tensor, Tensor]:
        """For each row: those of its job's last iterations, the latest first, and which of them there were."""
        back = torch.arange(HISTORY)
        known = back < self.seen[:, None]
        return torch.arange(len(self))[:, None] - back * known, known

    def outcomes(self) -> Tensor:
        """For each row and horizon, the mean time of so many further iterations; NaN if the job ended before."""
        total = self.time.cumsum(0)
        rows = torch.arange(len(self))
        means = [(total[(rows + ahead).clamp(max=len(self) - 1)] - total) / ahead for ahead in HORIZONS]
        return torch.stack(means, 1).masked_fill(self.left[:, None] < torch.tensor(HORIZONS), torch.nan)


def _rows(file: Path) -> list[dict[str, str]]:
    with file.open(encoding="utf-8", newline="") as table:
        return list(csv.DictReader(table, restval=""))


def _nodes(text: str) -> list[int]:
    ranges = (part.split("-") for part in text.split())
    return [node for ends in ranges for node in range(int(ends[0]), int(ends[-1]) + 1)]


def _read_counters(file: Path, rows: list[dict[str, str]], ports: int) -> Tensor:
    with file.open(encoding="utf-8") as text:
        if text.readline().strip() != COUNTER_HEADER:
            raise ValueError(f"its columns must be {COUNTER_HEADER}")
    table = np.loadtxt(file, delimiter=",", skiprows=1, ndmin=2)
    if table.shape[1] != 3 + COUNTERS or not (np.isfinite(table) & (table >= 0)).all():
        raise ValueError(f"a row must have {3 + COUNTERS} numbers from 0")
    job, iteration, port = table[:, :3].astype(np.int64).T
    keys = np.array([int(row["job"]) << 32 | int(row["iteration"]) for row in rows])
    found = np.searchsorted(keys, job << 32 | iteration).clip(max=len(rows) - 1)
    if (keys[found] != job << 32 | iteration).any() or port.max() >= ports:
        raise ValueError("it names an iteration or a port that the other files lack")
    counters = torch.zeros(len(rows), ports, COUNTERS, dtype=torch.half)
    times = np.array([float(row["time"]) for row in rows])
    counters[found, port] = torch.from_numpy(scale_counters(table[:, 3:], times[found])).float().half()
    return counters


def refuse_repeats(parts: Iterable[Iterations], names: Iterable[object]) -> None:
    """`names` has one for each run of the parts."""
    first: dict[str, object] = {}
    for digest, name in zip((digest for part in parts for digest in part.digests()), names, strict=True):
        if digest in first:
            raise InputError(f"{name} has the same iteration times as {first[digest]}; give runs that differ")
        first[digest] = name


def read_exports(folders: str | Path | Iterable[str | Path]) -> Iterations:
    """Each folder is one run of `--network packet --export-iterations FOLDER`, all on one platform."""
    folders = [folders] if isinstance(folders, str | Path) else list(folders)
    graph = None
    counters: list[Tensor] = []
    places: list[Place] = []
    facts: list[tuple[Any, ...]] = []
    for run, folder in enumerate(map(Path, folders)):
        try:
            file = folder / "export.json"
            if json.loads(file.read_bytes())["format_version"] != 1:
                raise ValueError("only format_version 1 can be read")
            file = folder / "ports.csv"
            ports = [(KINDS.index(row["kind"]), int(row["from"]), int(row["to"])) for row in _rows(file)]
            graph = graph or Graph(ports)
            if ports != graph.ports:
                raise ValueError("this run had another network than the first")
            file = folder / "iterations.csv"
            rows = sorted(_rows(file), key=lambda row: (int(row["job"]), int(row["iteration"])))
            if not rows or not all(0 < float(row[key]) < np.inf for row in rows for key in ("time", "ideal_time")):
                raise ValueError("it must have iterations, with times above 0")
            by_job = defaultdict(list)
            for row in rows:
                by_job[int(row["job"])].append((float(row["time"]), float(row["ideal_time"])))
            for job, times in by_job.items():
                facts += [(*pair, run, job, seen, len(times) - seen) for seen, pair in enumerate(times, 1)]
            place_of = {nodes: graph.place(_nodes(nodes)) for nodes in {row["nodes"] for row in rows}}
            places += [place_of[row["nodes"]] for row in rows]
            file = folder / "counters.csv"
            counters += _read_counters(file, rows, len(ports))
        except OSError as error:
            raise InputError(f"{file}: {error.strerror}; name folders that --export-iterations wrote") from None
        except KeyError as error:
            raise InputError(f"{file}: {error} is missing") from None
        except (ValueError, TypeError, csv.Error) as error:
            raise InputError(f"{file}: {error}") from None
    if graph is None:
        raise InputError("no exported run was given")
    time, ideal, *whole = torch.tensor(facts, dtype=torch.double).T
    return Iterations(graph, counters, places, time, ideal, *(column.long() for column in whole))
