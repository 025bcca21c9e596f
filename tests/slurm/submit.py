"""Submits the workload of record.sh in real time. Usage: submit.py nodes|cores SEED GAP"""

import random
import subprocess
import sys
import time

JOBS = 160
USERS = {"daemon": 5, "bin": 2, "sys": 1, "lp": 4, "mail": 2, "news": 3}


def pick(rng: random.Random, weights: dict[str, int]) -> str:
    return rng.choices(list(weights), list(weights.values()))[0]


def whole_nodes(rng: random.Random) -> list[str]:
    partition = pick(rng, {"batch": 75, "wide": 8, "debug": 17})
    nodes = rng.choice({"batch": [1, 1, 1, 2, 2, 3, 4], "wide": [5, 6, 8], "debug": [1, 1, 2]}[partition])
    minutes = rng.randint(2, 2 if partition == "debug" else 5)
    return [f"--partition={partition}", f"--nodes={nodes}", f"--time={minutes}"]


def shared_nodes(rng: random.Random) -> list[str]:
    partition = pick(rng, {"batch": 75, "short": 25})
    cores = rng.choice([1, 2, 4, 4, 8, 8, 12, 16])
    megabytes = cores * rng.choice([500, 1000, 2000, 3500])
    minutes = rng.randint(2, 2 if partition == "short" else 5)
    size = ["--nodes=1", f"--cpus-per-task={cores}", f"--mem={megabytes}"]
    return [f"--partition={partition}", *size, f"--time={minutes}"]


def main(kind: str, seed: str, mean_gap_s: str) -> None:
    rng = random.Random(int(seed))
    due = time.monotonic()
    for _ in range(JOBS):
        due += rng.expovariate(1 / float(mean_gap_s))
        user = pick(rng, USERS)
        qos = pick(rng, {"normal": 70, "high": 12, "low": 18})
        request = whole_nodes(rng) if kind == "nodes" else shared_nodes(rng)
        runtime = round(10 * 6 ** rng.random())
        if runtime < 40 and rng.random() < 0.4:
            request[-1] = "--time=1"
        time.sleep(max(0, due - time.monotonic()))
        command = ["sbatch", "--quiet", "--chdir=/", "--output=/dev/null", f"--qos={qos}", *request]
        subprocess.run([*command, f"--wrap=sleep {runtime}"], check=True, user=user, group=user, cwd="/")


if __name__ == "__main__":
    main(*sys.argv[1:])
