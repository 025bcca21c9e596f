import subprocess
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def checkout():
    return Path(__file__).parents[2]


@pytest.fixture
def program(checkout, tmp_path):
    """Runs the `clustersim` that scripts/setup.sh builds, in the test's folder."""

    def run(*arguments):
        command = [checkout / "build/clustersim", *map(str, arguments)]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=60)

    return run
