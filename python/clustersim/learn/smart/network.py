"""The layers. src/predict/smart.cpp computes the same, but for the language model."""

from functools import cache
from typing import Any

import torch
from torch import Tensor, nn

from clustersim import InputError

from .data import COUNTERS, HISTORY, HORIZONS, MARKS, POOLS, Graph, Place

GRAPH_WIDTH = 8
EMBEDDING = POOLS * GRAPH_WIDTH
WIDTH = 32
HEADS = 4
HIDDEN = 128
DROPOUT = 0.5  # Of what the ports and the language model add, by which runs are easily told apart.
RATIO_SCALE = 8  # Iteration times vary by about an eighth.
RANKED = (5, 15)  # The last so many times are also given in rising order, which shows their medians.
PATCHES, PATCH = 2, 4


class Convolution(nn.Module):
    """Mixes each port with the mean of its router's ports, and with the opposite direction of its link."""

    def __init__(self, inputs: int) -> None:
        super().__init__()
        self.own = nn.Linear(inputs, GRAPH_WIDTH)
        self.router = nn.Linear(inputs, GRAPH_WIDTH)
        self.link = nn.Linear(inputs, GRAPH_WIDTH)

    def forward(self, ports: Tensor, graph: Graph) -> Tensor:
        """`ports` is by port, iteration and feature."""
        sums = ports.new_zeros(len(graph.router_ports), *ports.shape[1:]).index_add(0, graph.router, ports)
        routers = self.router(sums / graph.router_ports[:, None, None]).index_select(0, graph.router)
        return torch.relu(self.own(ports) + routers + self.link(ports).index_select(0, graph.opposite))


class Spatial(nn.Module):
    """Sums up what all ports did in an iteration, as seen from one job."""

    def __init__(self) -> None:
        super().__init__()
        self.first = Convolution(COUNTERS + MARKS)
        self.second = Convolution(GRAPH_WIDTH)

    def forward(self, counters: list[Tensor], places: list[Place], graph: Graph) -> Tensor:
        marks = torch.stack([place.marks for place in places], 1)
        ports = self.second(self.first(torch.cat([torch.stack(counters, 1).float(), marks], 2), graph), graph)
        return torch.bmm(torch.stack([place.pools for place in places]), ports.transpose(0, 1)).flatten(1)


class Standardise(nn.Module):
    mean: Tensor
    scale: Tensor

    def __init__(self, size: int) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(size))
        self.register_buffer("scale", torch.ones(size))

    def fit(self, rows: Tensor) -> None:
        spread = rows.std(0)
        self.mean, self.scale = rows.mean(0), 1 / (spread + 0.1 * spread.mean() + 1e-6)

    def forward(self, rows: Tensor) -> Tensor:
        return (rows - self.mean) * self.scale


def ratios_of(times: Tensor, known: Tensor) -> tuple[Tensor, Tensor]:
    """The scaled logarithms of windows of times over their geometric mean, and the logarithm of that mean."""
    base = (times.log() * known).sum(1, keepdim=True) / known.sum(1, keepdim=True)
    return (RATIO_SCALE * (times.log() - base) * known).float(), base


class Temporal(nn.Module):
    """The latest iteration attends to those before it, and two dense layers join the result with the times."""

    def __init__(self, embedding: int = EMBEDDING, language: int = 0) -> None:
        super().__init__()
        self.ports = Standardise(embedding)
        self.token = nn.Linear(2 + embedding, WIDTH)
        self.position = nn.Parameter(0.1 * torch.randn(HISTORY, WIDTH))
        self.query = nn.Linear(WIDTH, WIDTH)
        self.key = nn.Linear(WIDTH, WIDTH)
        self.value = nn.Linear(WIDTH, WIDTH)
        self.join = nn.Linear(2 * WIDTH + 2 * HISTORY + sum(RANKED), HIDDEN)
        self.words = Standardise(language) if language else None
        self.language = nn.Sequential(nn.Linear(language, 16), nn.Linear(16, HIDDEN)) if language else None
        self.last = nn.Linear(HIDDEN, WIDTH)
        self.head = nn.Linear(WIDTH, len(HORIZONS))

    def forward(self, ratios: Tensor, known: Tensor, slowdown: Tensor, ports: Tensor, words: Tensor | None) -> Tensor:
        """What `head` turns into ratios. `slowdown` is the logarithm of the window's mean over the ideal time."""
        ports = self.ports(ports) * nn.functional.dropout(torch.ones_like(ports[:, :1]), DROPOUT, self.training)
        inputs = torch.cat([ratios[..., None], slowdown[:, None].expand(-1, HISTORY, 1), ports], 2)
        tokens = torch.relu(self.token(inputs) + self.position)
        split = (len(tokens), -1, HEADS, WIDTH // HEADS)
        scores = (self.query(tokens[:, :1]).view(split) * self.key(tokens).view(split)).sum(3) / (WIDTH / HEADS) ** 0.5
        weights = scores.masked_fill(~known[..., None], -torch.inf).softmax(1)
        attended = (weights[..., None] * self.value(tokens).view(split)).sum(1).flatten(1)
        ranked = [torch.where(known, ratios, ratios[:, :1])[:, :count].sort(1).values for count in RANKED]
        hidden = self.join(torch.cat([attended, tokens[:, 0], ratios, known, *ranked], 1))
        if self.language is not None and self.words is not None:
            hidden = hidden + self.language(nn.functional.dropout(self.words(words), DROPOUT, self.training))
        return torch.relu(self.last(torch.relu(hidden)))


@cache
def _pretrained(name: str) -> Any:
    try:
        from transformers import AutoModel
    except ImportError:
        raise InputError("a language model needs transformers: pip install 'clustersim[llm]'") from None
    try:
        return AutoModel.from_pretrained(name, use_safetensors=True, trust_remote_code=False).eval()
    except (OSError, ValueError) as error:
        raise InputError(f"the language model '{name}' cannot be loaded: {str(error).splitlines()[0]}") from None


class Reader(nn.Module):
    """A frozen language model reads patches of the last times. Their embedding is fixed, so each is read only once."""

    patch: Tensor

    def __init__(self, name: str) -> None:
        super().__init__()
        self.name = name
        table = _pretrained(name).get_input_embeddings().weight.detach()
        self.size: int = table.shape[1]
        self.register_buffer("patch", torch.randn(PATCH, self.size) * table[:1000].std() / PATCH**0.5)

    @torch.no_grad()
    def forward(self, ratios: Tensor) -> Tensor:
        patches = ratios[:, : PATCHES * PATCH].flip(1).reshape(-1, PATCHES, PATCH) @ self.patch
        model = _pretrained(self.name)
        parts = (model(inputs_embeds=part, use_cache=False).last_hidden_state[:, -1] for part in patches.split(256))
        return torch.cat(list(parts))
