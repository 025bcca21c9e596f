"""A made-up centre of 2,000 shared nodes in 5 partitions, and seeded workloads for it."""

import json
import math
import random
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

USERS = 2000
ACCOUNTS = 200
HEADER = "job_id,submit,runtime,walltime,nodes,cores,gpus,memory,partition,user,account,gpu_type\n"
# Count, cores, GiB, GPUs and their type.
KINDS = [
    (1200, 64, 256, 0, ""),
    (400, 128, 512, 0, ""),
    (100, 64, 2048, 0, ""),
    (200, 64, 512, 4, "a100"),
    (100, 32, 256, 2, "t4"),
]
PARTITIONS = {"cpu": "0-1599", "debug": "0-31", "long": "800-1599", "bigmem": "1600-1699", "gpu": "1700-1999"}
PRIORITIES = {"PriorityWeightAge": 1000, "PriorityWeightFairshare": 10000, "PriorityWeightJobSize": 1000}
# Gives the CPU nodes an offered load of about 90%, and the GPU nodes about as much.
JOBS_PER_SECOND = 0.3


@dataclass(frozen=True)
class Request:
    partition: str
    nodes: int
    cores: int  # These three on each node.
    gpus: int
    memory_gib: int
    gpu_type: str = ""


def write_centre(folder: Path) -> None:
    """Writes platform.xml and site.json."""
    clusters = []
    for number, (count, cores, memory_gib, gpus, gpu_type) in enumerate(KINDS):
        props = {"memory": f"{memory_gib}GiB"} | ({"gpus": str(gpus), "gpu_types": gpu_type} if gpus else {})
        clusters.append(
            f'<cluster id="c{number}" prefix="c{number}-" suffix="" radical="1-{count}" core="{cores}" speed="1Gf" '
            'bw="25GBps" lat="1us">' + "".join(f'<prop id="{k}" value="{v}"/>' for k, v in props.items()) + "</cluster>"
        )
    (folder / "platform.xml").write_text(f'<platform version="4.1">{"".join(clusters)}</platform>')
    site = {
        "share_nodes": True,
        "partitions": {name: {"nodes": nodes} for name, nodes in PARTITIONS.items()},
        "limits": [{"per": "user", "running_jobs": 1000}],
        "slurm": PRIORITIES,
    }
    (folder / "site.json").write_text(json.dumps(site))


def any_request(draw: random.Random, is_array: bool) -> Request:
    partition = draw.choices(list(PARTITIONS), [72, 5, 2, 8, 13])[0]
    nodes = 1 if is_array or partition == "debug" else draw.choices([1, 2, 4, 8, 16, 64], [60, 16, 12, 7, 4, 1])[0]
    if partition == "gpu":
        gpus, gpu_type = draw.choice([(1, ""), (1, ""), (2, ""), (1, "t4"), (1, "a100"), (2, "a100"), (4, "a100")])
        return Request(partition, min(nodes, 8), 8 * gpus, gpus, gpus * draw.choice([16, 32, 64]), gpu_type)
    cores = draw.choice([1, 1, 2, 4, 8, 16, 32] if nodes == 1 else [8, 16, 32, 64, 64, 64])
    if partition == "bigmem":
        return Request(partition, 1, cores, 0, draw.randint(64, 800))
    return Request(partition, nodes, cores, 0, max(round(cores * draw.uniform(0.5, 4)), 1))


def rows(jobs: int, pace: float) -> Iterator[str]:
    """Users submit single jobs and series of alike ones, a few users most of them, and more by day than by night."""
    draw = random.Random(1)
    time, number = 0.0, 0
    while number < jobs:
        count = min(1 if draw.random() < 0.95 else int(100 ** draw.random()) + 1, jobs - number)
        time += draw.expovariate(pace * JOBS_PER_SECOND * (1 + 0.5 * math.sin(time / 86400 * math.tau)) / count)
        user = int(USERS * draw.random() ** 3)
        job = any_request(draw, count > 1)
        shortest, longest = {"debug": (30, 900), "long": (3600, 172800)}.get(job.partition, (60, 57600))
        usual = shortest * (longest / shortest) ** draw.random()
        walltime = 900 * math.ceil(usual * draw.uniform(1.3, 3) / 900)
        size = f"{job.nodes},{job.nodes * job.cores},{job.nodes * job.gpus},{job.nodes * job.memory_gib}GiB"
        for _ in range(count):
            number += 1
            yield (
                f"{number},{time:.0f},{usual * draw.uniform(0.7, 1.3):.0f},{walltime},{size},{job.partition},"
                f"u{user},a{user % ACCOUNTS},{job.gpu_type}\n"
            )


def write_trace(trace: Path, jobs: int, pace: float = 1) -> None:
    with trace.open("w") as file:
        file.write(HEADER)
        file.writelines(rows(jobs, pace))
