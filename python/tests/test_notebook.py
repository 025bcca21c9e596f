"""The example notebook, with its cells run in order as Jupyter would."""

import json
from pathlib import Path
from typing import Any

import pytest


@pytest.fixture
def cells(checkout: Path) -> list[dict[str, Any]]:
    notebook = json.loads((checkout / "examples/trace_to_plot.ipynb").read_text(encoding="utf-8"))
    return [cell for cell in notebook["cells"] if cell["cell_type"] == "code"]


def run(cells: list[dict[str, Any]], trace: str = "theta-like") -> tuple[dict[str, Any], list[Any]]:
    """The notebook's variables, and the axes of each figure that it shows."""
    pytest.importorskip("pandas")
    pyplot = pytest.importorskip("matplotlib.pyplot")
    pyplot.switch_backend("agg")
    names: dict[str, Any] = {}
    shown = []

    def show() -> None:
        pyplot.gcf().canvas.draw()
        shown.append(pyplot.gca())
        pyplot.close()

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(pyplot, "show", show)
        for cell in cells:
            exec("".join(cell["source"]).replace('"theta-like"', repr(trace)), names)
    return names, shown


def test_it_is_stored_without_outputs(cells: list[dict[str, Any]]) -> None:
    assert all(cell["outputs"] == [] and cell["execution_count"] is None for cell in cells)


def test_the_figures_show_the_runs_and_bear_out_the_text(cells: list[dict[str, Any]]) -> None:
    names, (waits, sizes) = run(cells)
    summary = names["summary"]
    assert list(summary.jobs_completed) == [1500] * 3
    assert summary.mean_wait_s["FCFS"] > summary.mean_wait_s["EASY"] > summary.mean_wait_s["EASY, shortest first"]
    assert summary.max_wait_s.idxmax() == "EASY, shortest first"

    ends = {line.get_label(): tuple(line.get_xydata()[-1]) for line in waits.lines}
    assert ends == {label: pytest.approx((longest / 3600, 100)) for label, longest in summary.max_wait_s.items()}
    assert waits.lines[1].get_xydata()[0, 0] == 0 and waits.lines[1].get_xydata()[0, 1] > 50
    easy = sizes.containers[1].datavalues
    assert easy[-1] > 5 * easy[0]


@pytest.mark.filterwarnings("ignore::clustersim.SimulationWarning")
def test_it_takes_another_trace_with_a_rejected_job(cells: list[dict[str, Any]], tmp_path: Path) -> None:
    trace = tmp_path / "jobs.csv"
    trace.write_text("submit,nodes,runtime,walltime\n0,4360,7200,7200\n0,4,60,7200\n0,9999,60,60\n")
    names, (_, sizes) = run(cells, str(trace))
    assert list(names["summary"].jobs_rejected) == [1] * 3
    assert [list(bars.datavalues) for bars in sizes.containers] == [[2, 0]] * 3
