"""Plain values that policies are given. They may be kept."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray


class Window(NamedTuple):
    """Announced maintenance."""

    begin: float
    end: float
    nodes: NDArray[np.int32]


class DeviceWatts(NamedTuple):
    """Caps or draw, for the CPUs of one node and for one GPU."""

    cpu: float
    gpu: float


class JobDevices(NamedTuple):
    """The nodes' worth of CPUs and the GPUs that a running job keeps busy, and the range of their caps."""

    cpus: float
    gpus: float
    lowest: DeviceWatts
    highest: DeviceWatts


class CapEffect(NamedTuple):
    """How a job computes under some caps. `speed` is a share of that under the highest caps."""

    speed: float
    draw: DeviceWatts
