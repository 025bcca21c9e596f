#!/usr/bin/env python3
"""Times a clustersim command beside the commands of other simulators that do the same work.

clustersim runs again and again for as long as a peer does, so that both meet the same machine.
"""

import argparse
import shlex
import statistics

from measure import PROGRAM, measure_beside


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("arguments", help="those of clustersim, as one word: 'run theta trace.swf --out results'")
    parser.add_argument("peers", nargs="+", help="each peer's whole command, as one word")
    options = parser.parse_args()

    for peer in options.peers:
        theirs, runs = measure_beside(shlex.split(peer), [PROGRAM, *shlex.split(options.arguments)])
        mean_s = statistics.mean(run.cpu_s for run in runs)
        print(f"clustersim: {mean_s:.3f} CPU s (mean of {len(runs)}), {max(run.peak_mb for run in runs):.0f} MB")
        print(f"{peer}: {theirs.cpu_s:.1f} CPU s, {theirs.peak_mb:.0f} MB, {theirs.cpu_s / mean_s:.1f} times as long")


if __name__ == "__main__":
    main()
