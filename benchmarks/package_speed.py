"""Times a packaged program beside the build: package_speed.py PROGRAM...

The two take turns, so that both meet the same machine. The table gives the median of the ratios of their CPU times.
"""

import statistics
import sys
import tempfile
from pathlib import Path

from measure import PROGRAM, clustersim, measure

ROUNDS = 11


def main() -> None:
    programs = [PROGRAM, *map(Path, sys.argv[1:])]
    with tempfile.TemporaryDirectory() as scratch:
        trace, few, out = Path(scratch, "jobs.swf"), Path(scratch, "few.csv"), Path(scratch, "out")
        clustersim("generate", "--jobs", "200000", "--platform", "theta", "--out", trace)
        few.write_text("submit,nodes,iterations,app\n0,32,5,milc\n0,32,5,lammps\n")
        cases: dict[str, list[str | Path]] = {
            "The demo": ["theta", "theta-like", "--apps", "mix"],
            "200,000 jobs under `easy`": ["theta", trace],
            "20,000 jobs under `slurm`": ["theta", trace, "--first", "20000", "--scheduler", "slurm"],
            "The packet network": ["dragonfly-72", few, "--apps", "proxies", "--network", "packet"],
            "SimGrid's network": ["dragonfly-72", few, "--apps", "proxies", "--network", "simgrid"],
        }
        print("| Run | The build's CPU s | " + " | ".join(sys.argv[1:]) + " |")
        for name, arguments in cases.items():
            rounds = [
                [measure([program, "run", *arguments, "--out", out], repeats=1).cpu_s for program in programs]
                for _ in range(ROUNDS)
            ]
            build, *packages = zip(*rounds, strict=True)
            ratios = [statistics.median(a / b for a, b in zip(times, build, strict=True)) for times in packages]
            print(f"| {name} | {statistics.median(build):.2f} | " + " | ".join(f"{r:.2f}" for r in ratios) + " |")


if __name__ == "__main__":
    main()
