"""Linear least squares with a few unknowns, for the other scripts in this folder."""

from collections.abc import Sequence


def least_squares(rows: Sequence[Sequence[float]], targets: Sequence[float]) -> list[float]:
    """Solves the normal equations by elimination. The columns must be independent."""
    size = len(rows[0])
    columns = [*zip(*rows, strict=True), targets]
    system = [[sum(a * b for a, b in zip(one, other, strict=True)) for other in columns] for one in columns[:size]]
    for pivot in range(size):
        system[pivot] = [value / system[pivot][pivot] for value in system[pivot]]
        for row in range(size):
            if row != pivot:
                system[row] = [a - system[row][pivot] * b for a, b in zip(system[row], system[pivot], strict=True)]
    return [row[-1] for row in system]
