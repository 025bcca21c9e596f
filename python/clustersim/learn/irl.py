"""Distils a DRAS model into decision trees (after IRL; Li, Lan and Papka) for `--scheduler tree:model=FILE`."""

from __future__ import annotations

import argparse
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from sklearn.tree import DecisionTreeRegressor

from clustersim import InputError, _core
from clustersim.env import FEATURES, JOB_FEATURES
from clustersim.learn import rollouts
from clustersim.learn.rollouts import Choices, Floats, Model, Task

Branch = float | dict[str, Any]

DEEPEST = 32  # Model files nest 64 levels at most.
STATES_PER_ROUND = 10_000


def _examples(choices: Choices, teacher: _core.JobScorer, nodes: int) -> tuple[Floats, Floats]:
    """The target and the weight of each row.

    Only differences within a state decide, so a target is the teacher's score less that of a median job in the same
    state. That saves the splits that would go to the state's own level. The teacher's favourites weigh most.
    """
    scores = teacher.scores(choices.rows, choices.counts, choices.levels, nodes)
    medians = choices.rows[choices.first_rows]
    medians[:, : len(JOB_FEATURES)] = np.median(choices.rows[:, : len(JOB_FEATURES)], axis=0)
    bases = teacher.scores(medians, np.ones_like(choices.counts), choices.levels, nodes)
    states = np.repeat(np.arange(len(choices)), choices.counts)
    ranks = np.argsort(np.lexsort((-scores, states))) - choices.first_rows[states]
    return scores - bases[states], 1 / (1 + ranks) ** 2


def _fit(choices: Choices, teacher: _core.JobScorer, nodes: int, depth: int, leaves: int, seed: int) -> Branch:
    if len(choices) == 0:
        return 0.0
    targets, weights = _examples(choices, teacher, nodes)
    regressor = DecisionTreeRegressor(max_depth=depth, max_leaf_nodes=leaves, random_state=seed)
    tree = regressor.fit(choices.rows, targets, weights).tree_
    is_whole = (choices.rows == np.floor(choices.rows)).all(axis=0)

    def branch(node: int) -> Branch:
        if tree.children_left[node] < 0:
            return float(f"{tree.value[node, 0, 0]:.4g}")
        feature, threshold = tree.feature[node], tree.threshold[node]
        return {
            "if": FEATURES[feature],
            "at_most": int(np.floor(threshold)) if is_whole[feature] else float(f"{threshold:.6g}"),
            "then": branch(tree.children_left[node]),
            "else": branch(tree.children_right[node]),
        }

    return branch(0)


def distil(
    task: Task,
    teacher: Model,
    *,
    rounds: int = 5,
    depth: int = 12,
    leaves: int = 4096,
    critical: int = 3,
    seed: int = 1,
    log: Callable[[str], object] = lambda _: None,
) -> Model:
    """DAgger: the teacher scores the states that it, and then each tree in turn, runs into on the training jobs.

    Only states with more than `critical` jobs waiting are kept. The result is the round that does best on those jobs.
    """
    rollouts.require_positive(rounds=rounds)
    if not (1 <= depth <= DEEPEST and leaves >= 2):
        raise InputError(f"depth is {depth} and leaves {leaves}; a tree needs a depth of 1 to {DEEPEST}, and 2 leaves")
    if (trained := teacher.trained_on.get("nodes", task.nodes)) != task.nodes:
        log(f"warning: the teacher was trained on a machine of {trained:,} nodes, and this one has {task.nodes:,}")
    random = np.random.default_rng(seed % 2**64)
    scorer = teacher.scorer()
    played = task.play(scorer, record=True)
    goal = task.cost(played.figures)
    seen: list[Choices] = []
    results = []
    for number in range(1, rounds + 1):
        waiting = played.choices.rows[played.choices.first_rows, FEATURES.index("waiting_jobs")]
        seen.append(played.choices.take(random.permutation(np.flatnonzero(waiting > critical))[:STATES_PER_ROUND]))
        states = Choices.join(seen)
        if len(states) == 0:
            raise InputError(f"there is nothing to learn: no choice is made with more than {critical} jobs waiting")
        by_level = (states.take(np.flatnonzero(states.levels == level)) for level in (1, 2))
        trees = {"levels": [_fit(part, scorer, task.nodes, depth, leaves, seed % 2**32) for part in by_level]}
        played = task.play(rollouts.scorer_of("tree", trees), record=True)
        results.append((task.cost(played.figures), number, trees))
        log(f"round {number}: mean {task.objective} {results[-1][0]:,.1f}, against {goal:,.1f} for the teacher")
    settings = {"rounds": rounds, "depth": depth, "leaves": leaves, "critical": critical, "seed": seed}
    return task.model("tree", min(results)[2], settings, teacher=teacher)


def _duration(seconds: float) -> str:
    parts = []
    for unit, length in (("d", 86400), ("h", 3600), ("min", 60)):
        if seconds >= length:
            count, seconds = divmod(seconds, length)
            parts.append(f"{count:.0f} {unit}")
    return " ".join(parts if parts and not seconds else [*parts, f"{seconds:g} s"])


def _lines(branch: Branch, indent: str, keyword: str = "if") -> Iterator[str]:
    if not isinstance(branch, dict):
        yield f"{indent}score {branch:g}"
        return
    name, limit, sides = branch["if"], branch["at_most"], [branch["then"], branch["else"]]
    unit = _core.FEATURE_UNITS[name]
    if unit == "flag" and 0 <= limit < 1:
        test, sides = f"the job {name}", sides[::-1]
    else:
        test = f"{name} <= {_duration(limit) if unit == 'seconds' else format(limit, ',')}"
    for head, side in zip((f"{keyword} {test}:", "else:"), sides, strict=True):
        if not isinstance(side, dict):
            yield f"{indent}{head} score {side:g}"
        elif head == "else:":
            yield from _lines(side, indent, "elif")
        else:
            yield indent + head
            yield from _lines(side, indent + "  ")


def rules(tree: Model) -> str:
    """The trees as text, in nodes and units of time."""
    titles = ("Level 1: start or reserve", "Level 2: backfill")
    return "\n".join(
        "\n".join([f"{title} the job with the highest score, and of those the oldest", *_lines(root, "  ")])
        for title, root in zip(titles, tree.parameters["levels"], strict=True)
    )


def main() -> None:
    parser = argparse.ArgumentParser("python -m clustersim.learn.irl", description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("rules", help="print a tree").add_argument("tree")
    fit = commands.add_parser("distil", help="make a tree from a DRAS model")
    fit.add_argument("teacher")
    rollouts.add_task_arguments(fit)
    fit.add_argument("--rounds", type=int, help="of DAgger")
    fit.add_argument("--depth", type=int, help="of each tree, at most")
    fit.add_argument("--leaves", type=int, help="of each tree, at most")
    fit.add_argument("--critical", type=int, help="learn from states with more jobs waiting than this")
    arguments = parser.parse_args()
    if arguments.command == "rules":
        print(rules(Model.load(arguments.tree, "tree")))
        return
    teacher = Model.load(arguments.teacher, "dras")
    given = {name: value for name, value in vars(arguments).items() if value is not None}
    settings = {name: given[name] for name in distil.__kwdefaults__ or () if name in given}
    tree = distil(rollouts.task_of(arguments, teacher.trained_on), teacher, log=print, **settings)
    tree.save(arguments.out)
    rollouts.print_held_out(tree)


if __name__ == "__main__":
    rollouts.run_command(main)
