"""A regression tree with a linear formula in each leaf, fitted to the differences of scores within each state."""

from __future__ import annotations

import itertools
from dataclasses import dataclass
from typing import Any

import numpy as np

from clustersim import _core
from clustersim.env import FEATURES, JOB_FEATURES
from clustersim.learn.rollouts import Choices, Floats, Integers

Branch = float | dict[str, Any]

THRESHOLDS = 15  # Tried for each feature in each leaf.
RIDGE = 1e-7  # Against weights that sum to 1.
LEAST_EFFECT = 0.01  # A term is dropped if it moves its leaf's scores by less than this share of their usual spread.


def _terms(rows: Floats) -> Floats:
    """What a leaf's numbers multiply: 1, and then each feature of the job as the scheduler `tree` takes it."""
    units = np.array([_core.FEATURE_UNITS[name] for name in JOB_FEATURES])
    values = rows[:, : len(units)].astype(np.float64).clip(min=0)
    logs = np.log1p(values / np.where(units == "seconds", 60, 1))
    return np.column_stack([np.ones(len(rows)), np.where(units == "flag", values, logs)])


def _rounded(value: float, digits: int) -> float:
    return float(f"{value:.{digits}g}")


def _plain(value: float, feature: int) -> float:
    """A threshold near `value` that is easy to read."""
    unit = _core.FEATURE_UNITS[FEATURES[feature]]
    if unit != "seconds":
        return int(value) if value == int(value) else _rounded(value, 3)
    step = next(step for least, step in ((36000, 3600), (6000, 600), (300, 60), (-np.inf, 10)) if value >= least)
    return int(np.ceil(value / step)) * step


@dataclass
class _Leaf:
    rows: Integers
    entry: dict[str, Any]  # Its place in the tree, filled in when it is split or the tree is done.


class _Fit:
    def __init__(self, choices: Choices, scores: Floats, weights: Floats) -> None:
        self.features, self.weights = choices.rows, weights / weights.sum()
        self.states = np.repeat(np.arange(len(choices)), choices.counts)
        self.state_weights = np.bincount(self.states, self.weights)
        self.scores = self.centred(scores)
        self.terms = _terms(choices.rows)
        for first, second in itertools.combinations(range(self.terms.shape[1]), 2):
            # As walltime and usual_runtime are in a trace without users.
            if np.array_equal(self.terms[:, first], self.terms[:, second]):
                self.terms[:, second] = 0
        self.means = np.concatenate([[0], self.weights @ self.terms[:, 1:]])
        self.terms -= self.means

    def centred(self, values: Floats) -> Floats:
        means: Floats = np.bincount(self.states, self.weights * values) / self.state_weights
        return values - means[self.states]

    def solve(self, leaves: list[_Leaf], kept: Any = True) -> tuple[Floats, Floats]:
        """Least squares for all leaves at once, with a free offset for each state. Also gives the residuals."""
        width = self.terms.shape[1]
        gram, moments = np.zeros((len(leaves) * width,) * 2), []
        sums = np.zeros((len(gram), len(self.state_weights)))
        for number, leaf in enumerate(leaves):
            terms, own = self.terms[leaf.rows], slice(number * width, (number + 1) * width)
            weighted = terms.T * self.weights[leaf.rows]
            gram[own, own] = weighted @ terms
            moments.append(weighted @ self.scores[leaf.rows])
            sums[own] = [np.bincount(self.states[leaf.rows], row, sums.shape[1]) for row in weighted]
        gram -= sums / self.state_weights @ sums.T
        mask = np.broadcast_to(kept, (len(leaves), width)).ravel()
        ridged = gram * np.outer(mask, mask) + RIDGE * np.eye(len(gram))
        formulas = np.linalg.solve(ridged, np.concatenate(moments) * mask).reshape(-1, width)
        residuals = self.scores.copy()
        for leaf, formula in zip(leaves, formulas, strict=True):
            residuals[leaf.rows] -= self.terms[leaf.rows] @ formula
        return formulas, self.centred(residuals)

    def best_split(self, leaf: _Leaf, residuals: Floats) -> tuple[float, int, float]:
        """The gain, feature and threshold with which a formula on each side explains most of the residuals."""
        table = np.column_stack([self.terms[leaf.rows], residuals[leaf.rows]]) * self.weights[leaf.rows, None] ** 0.5
        ridge = RIDGE * np.eye(self.terms.shape[1])
        best = (0.0, 0, 0.0)
        for feature in range(self.features.shape[1]):
            values = self.features[leaf.rows, feature]
            order = np.argsort(values)
            values, shares = values[order], np.cumsum(self.weights[leaf.rows][order])
            places = np.searchsorted(shares, np.linspace(0, shares[-1], THRESHOLDS + 2)[1:-1])
            limits = sorted({_plain(float(value), feature) for value in values[places]})
            if not (limits := [limit for limit in limits if values[0] <= limit < values[-1]]):
                continue
            parts = np.split(table[order], np.searchsorted(values, limits, side="right"))
            below = np.cumsum([part.T @ part for part in parts], axis=0)
            sides = np.stack([below[:-1], below[-1] - below[:-1]])
            moments = sides[..., :-1, -1:]
            gains = (moments * np.linalg.solve(sides[..., :-1, :-1] + ridge, moments)).sum((0, 2, 3))
            if gains.max() > best[0]:
                best = (float(gains.max()), feature, limits[gains.argmax()])
        return best

    def write_formulas(self, leaves: list[_Leaf]) -> None:
        spreads = [np.cov(self.terms[leaf.rows].T, aweights=self.weights[leaf.rows], ddof=0) for leaf in leaves]
        effects = np.abs(self.solve(leaves)[0]) * np.diagonal(spreads, axis1=1, axis2=2) ** 0.5
        kept = effects > LEAST_EFFECT * (self.weights @ self.scores**2) ** 0.5
        kept[:, 0] = True
        formulas = self.solve(leaves, kept)[0]
        for number, leaf in enumerate(leaves):
            formula = formulas[number]
            weights = {name: _rounded(one, 3) for name, one in zip(JOB_FEATURES, formula[1:], strict=True) if one}
            leaf.entry.update(score=_rounded(formula[0] - formula @ self.means, 4), weights=weights)


def fit(choices: Choices, scores: Floats, weights: Floats, most_leaves: int) -> Branch:
    """A level of a model file of the kind `tree`. `scores` and `weights` have a number for each row of `choices`."""
    if len(choices) == 0:
        return 0.0
    problem = _Fit(choices, scores, weights)
    root: dict[str, Any] = {}
    leaves = [_Leaf(np.arange(len(scores)), root)]
    least_gain = 1e-6 * (problem.weights @ problem.scores**2)
    while len(leaves) < most_leaves:
        residuals = problem.solve(leaves)[1]
        (gain, feature, limit), number = max((problem.best_split(leaf, residuals), n) for n, leaf in enumerate(leaves))
        if gain <= least_gain:
            break
        leaf = leaves.pop(number)
        is_below = choices.rows[leaf.rows, feature] <= np.float64(limit)
        leaves += [_Leaf(leaf.rows[is_below], {}), _Leaf(leaf.rows[~is_below], {})]
        leaf.entry.update(
            {"if": FEATURES[feature], "at_most": limit, "then": leaves[-2].entry, "else": leaves[-1].entry}
        )
    problem.write_formulas(leaves)
    return root
