"""Starts the wheel's program. It stands outside `clustersim`, whose import takes longer than a small run."""

import os
import signal
import sys
from pathlib import Path


def main() -> None:
    program = Path(__file__).parents[1] / "clustersim" / "bin" / "clustersim"
    # Python ignores this signal, and a program inherits that.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    os.execv(program, [str(program), *sys.argv[1:]])
