import sys
import warnings


class Error(Exception):
    """Base of everything that the simulator raises."""


class InputError(Error, ValueError):
    """A file, option or value that cannot be used."""


class PolicyError(Error):
    """A policy stalled, or made a decision that cannot be applied."""


class SimulationWarning(UserWarning):
    """What `clustersim run` would print as a warning."""


def warn(text: str) -> None:
    """Warns at the nearest line outside this package."""
    frame, level = sys._getframe(), 1
    while frame.f_back is not None and frame.f_globals.get("__name__", "").startswith("clustersim."):
        frame, level = frame.f_back, level + 1
    warnings.warn(text, SimulationWarning, stacklevel=level)
