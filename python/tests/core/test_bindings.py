"""What the extension takes and gives, beyond the defaults of its binding library."""

import gc
import os
import pickle
import weakref
from fractions import Fraction
from types import SimpleNamespace as Policy

import clustersim
import numpy as np
import pytest
from clustersim import _core, simulate

pytestmark = pytest.mark.filterwarnings("ignore::clustersim.SimulationWarning")

JOB = [{"submit": 0, "nodes": 2, "runtime": 100, "walltime": 200, "colour": "red"}]
TREE = '{"levels": [{"if": "nodes", "at_most": 2, "then": 1, "else": 0}, 0]}'


def run(decide, at=0):
    def schedule(view):
        if view.now == at:
            decide(view)
        elif view.now < at:
            view.wake_at(at)
        view.delegate("fcfs")

    return simulate("dragonfly-72", JOB, scheduler=Policy(schedule=schedule))


@pytest.mark.parametrize(
    "nodes",
    [
        {4, 5},
        {4: 0, 5: 0}.keys(),
        {0: 4, 1: 5}.values(),
        (node for node in (4, 5)),
        map(int, "45"),
        np.array([4, 5], np.uint8),
        np.array([4, 5], np.float32),
    ],
)
def test_nodes_come_in_any_collection(nodes):
    assert run(lambda view: view.start(0, nodes)).jobs["allocated_resources"][0] == "4-5"


@pytest.mark.parametrize("job", [np.int64(0), np.float32(0), np.False_, Fraction(0)])
def test_a_job_is_any_number_but_a_float(job):
    assert run(lambda view: view.reject(job, "no")).jobs["reason"][0] == "no"


@pytest.mark.parametrize(
    "decide",
    [
        *(lambda view, job=job: view.start(job) for job in (0.0, "0", None, -1, 2**32)),
        *(lambda view, nodes=nodes: view.start(0, nodes) for nodes in ("45", b"45", 4, {4: 0, 5: 0}, [4.0, 5.0])),
        lambda view: view.warn("\udce9"),
        lambda view: view.preempt(0, keep_progress="no"),
    ],
)
def test_refuses_other_types(decide):
    with pytest.raises(TypeError, match="incompatible function arguments"):
        run(decide)


@pytest.mark.parametrize("error", [ZeroDivisionError, KeyboardInterrupt])
def test_what_a_generator_of_nodes_raises_comes_out(error):
    def nodes():
        yield 4
        raise error

    with pytest.raises(error):
        run(lambda view: view.start(0, nodes()))


@pytest.mark.parametrize(("flag", "finish"), [(np.True_, 100), (1, 100), (np.False_, 140), (None, 140)])
def test_a_flag_need_not_be_a_bool(flag, finish):
    assert run(lambda view: view.preempt(0, keep_progress=flag), at=40).jobs["finish_time"][0] == finish


def test_text_may_be_bytes():
    def decide(view):
        assert view.job(0).field(bytearray(b"colour")) == "red"
        view.reject(0, b"Jos\xe9")

    assert run(decide).jobs["reason"][0] == "Jos\ufffd"


def test_a_file_name_need_not_be_utf8(tmp_path):
    file = tmp_path / os.fsdecode(b"\xe9.csv")
    file.write_text("submit,runtime,nodes\n0,1,1\n")
    assert len(clustersim.load_trace(file)) == 1


def test_arrays_are_copies_that_own_their_memory():
    kept = []
    run(lambda view: kept.extend([view.free_nodes, view.down_nodes]))
    assert [array.tolist() for array in kept] == [list(range(72)), []]
    assert all(array.flags.owndata and array.flags.writeable and array.dtype == np.int32 for array in kept)


def test_ports_are_records():
    kept = []

    def predict(query):
        kept.extend([query.read_ports(), query.port_activity])
        return np.float32(0.01)

    jobs = [{"submit": 0, "nodes": 8, "app": "milc", "iterations": 40}]
    predictor = Policy(predict=predict, watches_ports=True)
    simulate("dragonfly-72", jobs, apps="proxies", network="hybrid", predictor=predictor)
    ports, activity = kept[:2]
    assert ports.dtype == [(name, "i4") for name in ("kind", "from", "port", "to")] + [
        (name, "f8") for name in ("sent", "waiting", "occupancy", "stalled")
    ]
    means = [(name, "f8") for name in ("sent", "stalled", "mean_waiting", "mean_occupancy")]
    assert activity.dtype == [*means, ("occupancy", "f8", (5,))]
    assert len(activity) == len(ports) and activity["sent"].any()


@pytest.mark.filterwarnings("error::DeprecationWarning")
def test_a_scorer_takes_lists_and_any_layout():
    scorer = _core.JobScorer(TREE, "tree")
    rows = np.zeros((2, len(_core.FEATURE_UNITS)), order="F")
    rows[:, 0] = 3, 1
    assert scorer.scores(rows, [2], [1], 4).tolist() == scorer.scores(rows.tolist(), [2], [1], 4).tolist() == [0, 1]
    with pytest.raises(IndexError):
        scorer.scores(rows, [1, 1], [1], 4)
    with pytest.raises(TypeError):
        scorer.scores("rows", [2], [1], 4)


def test_objects_have_weak_references_and_no_pickles():
    kept = [clustersim.load_platform("dragonfly-72"), clustersim.load_trace(JOB), _core.JobScorer(TREE, "tree")]
    kept.append(_core.Episodes(*kept[:2], {}, None))
    run(lambda view: kept.extend([view, view.job(0), view.status(0)]))
    references = list(map(weakref.ref, kept))
    for protocol in range(pickle.HIGHEST_PROTOCOL + 1):
        for reference in references:
            with pytest.raises(TypeError):
                pickle.dumps(reference(), protocol)
    assert [reference() for reference in references] == kept
    kept.clear()
    gc.collect()
    assert [reference() for reference in references] == [None] * 7


def test_help_shows_no_misleading_types():
    assert clustersim.SchedulerView.now.__doc__ == clustersim.Platform.name.__doc__ == ""
    assert clustersim.SchedulerView.start.__doc__.count("| None") == 1
