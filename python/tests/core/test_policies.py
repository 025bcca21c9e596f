"""Policies written in Python."""

import math
import traceback
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace as Policy

import clustersim
import numpy as np
import pytest
from clustersim import InputError, PolicyError, simulate

pytestmark = pytest.mark.filterwarnings("ignore::clustersim.SimulationWarning")

JOBS = [
    {"job_id": "a", "submit": 0, "nodes": 70, "runtime": 100, "walltime": 200, "user": "ann", "colour": "red"},
    {"job_id": "b", "submit": 10, "nodes": 4, "runtime": 50},
]
MILC = [{"submit": 0, "nodes": 8, "app": "milc", "iterations": 40}]


def run_scheduler(schedule, **options):
    return simulate("dragonfly-72", JOBS, scheduler=Policy(schedule=schedule), **options)


def run_power_policy(control, **traits):
    return simulate("theta", "theta-like", first=30, power_cap="50%", power_policy=Policy(control=control, **traits))


def run_predictor(predict, **traits):
    return simulate("dragonfly-72", MILC, apps="proxies", network="hybrid", predictor=Policy(predict=predict, **traits))


def backfill(view):
    has_reserved = False
    for job in view.queue:
        if view.fits(job):
            view.start(job)
        elif not has_reserved:
            has_reserved = view.reserve(job) > view.now


@pytest.mark.parametrize(
    ("schedule", "peer"),
    [
        (backfill, "easy"),
        (lambda view: view.delegate("conservative"), "conservative"),
        (lambda view: view.delegate("easy:estimate=exact"), "easy:estimate=exact"),
    ],
)
def test_schedules_as_a_built_in_scheduler(schedule, peer):
    ours = simulate("theta", "theta-like", scheduler=Policy(schedule=schedule), reveal_runtimes=True)
    np.testing.assert_equal(ours.jobs, simulate("theta", "theta-like", scheduler=peer).jobs)


def test_a_scheduler_sees_and_decides(tmp_path):
    calls = []

    def schedule(view):
        calls.append((view.now, view.submitted, view.ended, view.queue, view.running, view.free_node_count))
        if view.now == 0:
            job, status = view.job(0), view.status(0)
            assert (job.id, job.nodes, job.walltime, job.user, job.field("colour")) == ("a", 70, 200, "ann", "red")
            assert (status.state, status.start, view.estimate(0), view.node_count) == ("waiting", math.inf, 200, 72)
            view.start(0, view.free_nodes[2:])
            assert (status.state, list(status.allocation)) == ("running", list(range(2, 72)))
        elif view.now == 10:
            assert not view.fits(1) and view.reserve(1) == 200
            view.wake_at(20)
        elif view.now == 20:
            view.reject(1, "late")
            view.warn("one was late")

    results = run_scheduler(schedule, out=tmp_path)
    assert calls[:3] == [(0, [0], [], [0], [], 72), (10, [1], [], [1], [0], 2), (20, [], [], [1], [0], 2)]
    assert calls[3:] == [(100, [], [0], [], [], 72)]
    assert (list(results.jobs["allocated_resources"]), list(results.jobs["reason"])) == (["2-71", ""], ["", "late"])
    assert "one was late" in results.warnings
    assert not (tmp_path / "config.json").exists()  # It would name the default scheduler.


def test_a_scheduler_meets_a_sites_partition_and_limit(tmp_path):
    site = tmp_path / "site.json"
    site.write_text('{"partitions": {"batch": {"nodes": "8-71", "per": "user", "running_jobs": 1}}}')
    jobs = [{"submit": 0, "nodes": 4, "runtime": 100, "user": user} for user in ("ann", "ann", "bo")]
    passed_over = []

    def schedule(view):
        for job in view.queue:
            if view.is_at_limit(job):
                passed_over.append((view.now, job))
            else:
                assert not view.start_within(job, range(11))  # Only three of these are the partition's.
                assert view.start_within(job, np.arange(60, 72))

    ran = simulate("dragonfly-72", jobs, site=site, scheduler=Policy(schedule=schedule)).jobs
    assert passed_over == [(0, 1)]
    assert list(ran["starting_time"]) == [0, 100, 0]
    assert list(ran["allocated_resources"]) == ["60-63", "60-63", "64-67"]
    assert set(ran["partition"]) == {"batch"}


def test_a_power_policy_sets_caps():
    def lowest(view):
        for job in view.running:
            caps = view.devices(job).lowest
            view.set_caps(job, caps)
            assert view.caps(job) == caps and 0 < view.effect(job, caps).speed < 1
        assert view.granted == pytest.approx(view.lowest_total)

    def highest(view):
        for job in view.running:
            view.set_caps(job, view.devices(job).highest)

    summary = run_power_policy(lowest).summary
    assert summary["time_above_cap_s"] == 0 and summary["mean_runtime_slowdown"] > 1
    with pytest.raises(PolicyError, match="SimpleNamespace"):
        run_power_policy(highest)
    assert run_power_policy(highest, guarantees_cap=False).summary["time_above_cap_s"] > 0


def test_a_predictor_equals_the_built_in_one():
    ours = run_predictor(lambda query: np.diff(query.iteration_ends)[-1])
    theirs = simulate("dragonfly-72", MILC, apps="proxies", network="hybrid:predictor=last")
    assert ours.summary == theirs.summary and ours.summary["simulated_share"] < 1


def test_a_predictor_reads_ports():
    readings = []

    def predict(query):
        readings.append(query.read_ports())
        assert len(query.port_activity) == 0
        return np.diff(query.iteration_ends).mean()

    run_predictor(predict)
    injection = readings[0][readings[0]["kind"] == 0]
    assert list(injection["from"]) == list(range(72))
    assert list(injection["sent"] > 0) == [True] * 8 + [False] * 64


@pytest.mark.parametrize("run", [run_scheduler, run_power_policy, run_predictor])
@pytest.mark.parametrize("error", [ZeroDivisionError("mine"), KeyboardInterrupt(), InputError("mine")])
def test_an_exception_comes_out_as_itself(run, error):
    def faulty(_):
        raise error

    with pytest.raises(type(error)) as caught:
        run(faulty)
    assert caught.value is error
    assert traceback.extract_tb(error.__traceback__)[-1].name == "faulty"
    assert simulate("dragonfly-72", JOBS).summary["makespan_s"] == 150


@pytest.mark.parametrize(
    ("run", "keep", "use"),
    [
        (run_scheduler, lambda view: view, lambda view: view.start(0)),
        (run_scheduler, lambda view: view, lambda view: view.delegate("easy")),
        (run_scheduler, lambda view: view.job(0), lambda job: job.nodes),
        (run_scheduler, lambda view: view.status(0), lambda status: status.state),
        (run_power_policy, lambda view: view, lambda view: view.budget),
        (run_predictor, lambda query: query, lambda query: query.read_ports()),
    ],
)
def test_what_is_kept_past_its_call_raises(run, keep, use):
    kept = []

    def hoard(given):
        if kept:
            use(kept[0])
        kept.append(keep(given))
        with ThreadPoolExecutor() as pool, pytest.raises(PolicyError, match="another thread"):
            pool.submit(use, kept[0]).result()
        return 1.0 if run is run_predictor else None

    with pytest.raises(PolicyError, match="after the call"):
        run(hoard)
    with pytest.raises(PolicyError, match="after the call"):
        use(kept[0])


@pytest.mark.parametrize(
    ("run", "policy", "message"),
    [
        (run_scheduler, lambda view: None, "scheduler 'SimpleNamespace' left 2 jobs waiting"),
        (run_scheduler, lambda view: view.start(1), "no such job"),
        (run_scheduler, lambda view: view.start(0, [1, 2]), "SimpleNamespace"),
        (run_scheduler, lambda view: view.exact_runtime(0), "reveal_runtimes"),
        (run_scheduler, lambda view: view.queue, "returns nothing"),
        (run_predictor, lambda query: None, "not a number"),
        (run_predictor, lambda query: math.nan, "predicted an iteration of nan"),
    ],
)
def test_wrong_decisions(run, policy, message):
    with pytest.raises(PolicyError, match=message):
        run(policy)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"scheduler": clustersim.Scheduler}, r"write Scheduler\(\)"),
        ({"power_policy": backfill}, "no method 'control'"),
        ({"predictor": "mean"}, "hybrid:predictor="),
        ({"scheduler": Policy(schedule=lambda view: view.delegate("esay"))}, "esay.*easy"),
    ],
)
def test_refuses_what_is_no_policy(options, message):
    with pytest.raises(InputError, match=message):
        simulate("dragonfly-72", JOBS, **options)


def test_a_scheduler_sees_outages_and_takes_nodes_from_jobs(tmp_path):
    (tmp_path / "events.csv").write_text("time,event,nodes,duration\n5,fail,71,\n1000,maintenance,0-1,50\n")
    seen = []

    def schedule(view):
        if view.now == 10:
            seen.extend([view.down_nodes.tolist(), view.maintenance[0].end, view.resize(0, 35)])
        if view.now == 60:
            view.preempt(0, keep_progress=True)
        backfill(view)

    results = run_scheduler(schedule, events=tmp_path / "events.csv", resize_cost=5, restart_cost=3)
    assert seen == [[71], 1050, True]
    assert results.attempts["ended_by"].tolist() == ["resize", "preemption"]
    # 90 s of work take 180 s on half the nodes.
    assert results.jobs["finish_time"][0] == 10 + 5 + 180 + 3
