"""Runs the demo and one Gymnasium episode with an installed package."""

import clustersim
import clustersim.env
import gymnasium

clustersim.simulate("theta", "theta-like", apps="mix", out="python")

env = gymnasium.make("clustersim/Scheduling-v0", platform="theta", trace="theta-like", episode_jobs=200)
_, info = env.reset(seed=1)
ended = False
while not ended:
    _, _, ended, _, info = env.step(env.action_space.sample(info["action_mask"]))
assert len(env.unwrapped.results().jobs["waiting_time"]) == 200
