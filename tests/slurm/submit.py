"""Submits the workload of record.sh in real time. Usage: submit.py KIND SEED GAP"""

import random
import subprocess
import sys
import time

JOBS = 160
MIXED_SUBMISSIONS = 120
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


def short_job(rng: random.Random, kind: str) -> tuple[str, list[str], int]:
    """The user, the options of sbatch and the runtime in seconds."""
    user = pick(rng, USERS)
    qos = pick(rng, {"normal": 70, "high": 12, "low": 18})
    request = whole_nodes(rng) if kind == "nodes" else shared_nodes(rng)
    runtime = round(10 * 6 ** rng.random())
    if runtime < 40 and rng.random() < 0.4:
        request[-1] = "--time=1"
    return user, [f"--qos={qos}", *request], runtime


def mixed_job(rng: random.Random, elapsed_s: float) -> tuple[str, list[str], int]:
    """As `short_job`, for the mixed centres."""
    user = pick(rng, USERS)
    qos = pick(rng, {"normal": 55, "high": 20, "low": 25})
    sort = pick(rng, {"serial": 24, "array": 6, "wide": 18, "bigmem": 5, "either": 7, "gpu": 26, "spare": 14})
    nodes, cores = 1, rng.choice([1, 2, 4, 8, 12])
    request = [f"--partition={sort if sort in ('gpu', 'spare') else 'cpu'}"]
    if user == "news" and 300 < elapsed_s < 800 and sort in ("serial", "wide", "either", "spare"):
        request = ["--partition=cpu", "--reservation=course"]
    elif sort == "array":
        cores = rng.choice([1, 2, 4])
        request.append(f"--array=1-{rng.randint(4, 10)}")
    elif sort == "wide":
        nodes, cores = rng.choice([2, 2, 3, 4]), rng.choice([2, 4, 8, 16])
    elif sort == "bigmem":
        request.append("--constraint=bigmem")
    elif sort == "either":
        request = ["--partition=cpu,spare"]
    elif sort == "gpu":
        nodes, cores = rng.choice([1, 1, 1, 1, 2]), rng.choice([2, 4, 8])
        request.append("--gres=" + rng.choice(["gpu:1", "gpu:2", "gpu:t4:1", "gpu:a100:1", "gpu:a100:2", "gpu:a100:4"]))
    megabytes = cores * (12000 if "--constraint=bigmem" in request else rng.choice([1000, 2000, 4000]))
    runtime = round(120 * 5 ** rng.random())
    minutes = runtime // 60 + 2 + round(runtime / 60 * 1.5 * rng.random())
    size = [f"--nodes={nodes}", f"--ntasks-per-node={cores}", f"--mem={megabytes}"]
    return user, [f"--qos={qos}", *request, *size, f"--time={minutes}"], runtime


def main(kind: str, seed: str, mean_gap_s: str) -> None:
    rng = random.Random(int(seed))
    is_mixed = kind.startswith("mixed")
    start = time.monotonic()
    elapsed_s = 0.0
    for _ in range(MIXED_SUBMISSIONS if is_mixed else JOBS):
        elapsed_s += rng.expovariate(1 / float(mean_gap_s))
        user, request, runtime = mixed_job(rng, elapsed_s) if is_mixed else short_job(rng, kind)
        time.sleep(max(0, start + elapsed_s - time.monotonic()))
        command = ["sbatch", "--quiet", "--chdir=/", "--output=/dev/null", *request]
        subprocess.run([*command, f"--wrap=sleep {runtime}"], check=True, user=user, group=user, cwd="/")


if __name__ == "__main__":
    main(*sys.argv[1:])
