from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

from numpy.typing import NDArray

from ._errors import InputError

if TYPE_CHECKING:
    import pandas


@dataclass(frozen=True, eq=False, repr=False)
class Results:
    """The content of a result folder. A table is a dict of NumPy columns, in which a missing number is NaN."""

    summary: dict[str, Any]
    """As in summary.json: numbers, and None for a figure that no job contributes to."""
    jobs: dict[str, NDArray[Any]]
    power: dict[str, NDArray[Any]]
    groups: dict[str, NDArray[Any]]
    warnings: list[str]
    _text: str

    def to_pandas(self, table: Literal["jobs", "power", "groups"] = "jobs") -> "pandas.DataFrame":
        """A copy of one table. Needs pandas."""
        tables = {"jobs": self.jobs, "power": self.power, "groups": self.groups}
        if table not in tables:
            raise InputError(f"unknown table {table!r}; choose from {', '.join(tables)}")
        import pandas

        return pandas.DataFrame(tables[table])

    def __repr__(self) -> str:
        """The lines that `clustersim run` prints."""
        return self._text.rstrip()
