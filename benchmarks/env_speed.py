#!/usr/bin/env python3
"""Steps a CPU second of the Gymnasium environment with a random agent, resets included."""

import argparse
import random
import time
from collections.abc import Callable
from typing import Any

import gymnasium

STEPS = 100_000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("platform")
    parser.add_argument("trace")
    options = parser.parse_args()

    env = gymnasium.make("clustersim.env:clustersim/Scheduling-v0", **vars(options))
    draw = random.Random(1)
    env.action_space.seed(1)
    agents: dict[str, Callable[[Any], Any]] = {
        "random.randrange": lambda mask: draw.randrange(mask.tobytes().count(1)),
        "action_space.sample(mask)": env.action_space.sample,
    }
    for name, agent in agents.items():
        before = time.process_time()
        _, info = env.reset(seed=1)
        for _ in range(STEPS):
            _, _, ended, _, info = env.step(agent(info["action_mask"]))
            if ended:
                _, info = env.reset()
        print(f"{name}: {STEPS / (time.process_time() - before):,.0f} steps a CPU second")


if __name__ == "__main__":
    main()
