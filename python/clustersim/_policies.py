from abc import ABC, abstractmethod

from ._core import PowerView, Query, SchedulerView


class Scheduler(ABC):
    """Decides when jobs start."""

    @abstractmethod
    def schedule(self, view: SchedulerView) -> None:
        """Called at each instant at which jobs ended or were submitted, and at the times asked for with `wake_at`."""


class PowerPolicy(ABC):
    """Shares the machine's power out among the running jobs."""

    guarantees_cap: bool = True
    """If true, jobs are held back so that the lowest caps fit, and `control` must leave `granted` within `budget`."""

    @abstractmethod
    def control(self, view: PowerView) -> None:
        """Called when the running jobs, their phases or the budget changed, and at the time given to `wake_at`."""


class Predictor(ABC):
    """Tells `network="hybrid"` how long the iterations take that it skips. One object serves all jobs of a run."""

    watches_ports: bool = False
    """Whether it needs `Query.port_activity`, for which all ports are read several times in each iteration."""

    @abstractmethod
    def predict(self, query: Query) -> float:
        """The mean time of the job's iterations to come, in seconds."""
