"""SMART predicts a job's next iterations from its last ones and the ports' counters; docs/smart.md gives the method."""

from .data import Iterations, read_exports
from .model import Model, load
from .predictor import SmartPredictor
from .training import evaluate, train

__all__ = ["Iterations", "Model", "SmartPredictor", "evaluate", "load", "read_exports", "train"]
