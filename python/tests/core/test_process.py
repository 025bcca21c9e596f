"""Signals, threads and the interpreter's exit."""

import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace as Policy

import clustersim
import pytest

JOB = [{"submit": 0, "nodes": 1, "runtime": 5, "walltime": 5}]

# The run would take days. Its warning of the missing walltime shows that it is under way.
ENDLESS = """
import clustersim, threading, warnings
under_way = threading.Event()
warnings.showwarning = lambda *_: under_way.set()
def endless(network):
    jobs = [{"submit": 0, "nodes": 64, "app": "milc", "iterations": 10**6}]
    clustersim.simulate("dragonfly-72", jobs, apps="proxies", network=network)
"""


@pytest.mark.parametrize("network", ["packet", "simgrid"])
def test_ctrl_c_stops_a_run_without_callbacks(network):
    script = f"""{ENDLESS}
import signal, time
signal.signal(signal.SIGINT, signal.default_int_handler)
threading.Thread(target=lambda: (under_way.wait(), time.sleep(0.2), print("now", flush=True))).start()
try:
    endless({network!r})
except KeyboardInterrupt:
    print(clustersim.simulate("dragonfly-72", {JOB}).summary["makespan_s"])
"""
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE, text=True) as child:
        try:
            assert "now\n" in child.stdout  # Another thread runs meanwhile.
            child.send_signal(signal.SIGINT)
            assert child.wait(timeout=60) == 0
            assert child.stdout.read() == "5\n"
        finally:
            child.kill()


def test_exit_while_a_daemon_thread_simulates():
    script = ENDLESS + "threading.Thread(target=endless, args=['packet'], daemon=True).start(); under_way.wait()"
    child = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=60)
    assert (child.returncode, child.stderr) == (0, "")


@pytest.mark.parametrize(
    "work",
    [
        "spin(clustersim.load_platform('theta'))",
        "clustersim.simulate('theta', map(spin, [0]))",
        "clustersim.simulate('theta', 'small', scheduler=types.SimpleNamespace(schedule=spin))",
    ],
)
def test_exit_while_a_daemon_thread_is_in_python_code(work):
    script = f"""
import clustersim, sys, threading, time, types, warnings
warnings.simplefilter("ignore")
under_way = threading.Event()
def spin(_):
    under_way.set()
    while True:
        time.sleep(0.001)
class SlowExit:  # Lets the thread wake while the interpreter is taken down.
    def __del__(self, sleep=time.sleep):
        sleep(0.2)
sys.modules["slow_exit"] = SlowExit()
threading.Thread(target=lambda: {work}, daemon=True).start()
under_way.wait()
"""
    child = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=60)
    assert (child.returncode, child.stderr) == (0, "")


def test_simulations_run_while_another_is_paused(tmp_path):
    def run(name, **options):
        jobs = [{"submit": 0, "nodes": 8, "app": "milc", "iterations": 2, "walltime": 9}]
        clustersim.simulate("dragonfly-72", jobs, apps="proxies", network="simgrid", out=tmp_path / name, **options)
        return (tmp_path / name / "jobs.csv").read_bytes()

    def schedule(view):
        assert run("nested") == alone
        assert pool.submit(run, "beside").result() == alone
        view.delegate("easy")

    alone = run("alone")
    with ThreadPoolExecutor() as pool:
        assert pool.submit(run, "outer", scheduler=Policy(schedule=schedule)).result() == alone


def test_the_helper_program_ends_with_a_killed_parent():
    script = f"""{ENDLESS}
def report():
    under_way.wait()
    print(open(f"/proc/self/task/{{threading.main_thread().native_id}}/children").read(), flush=True)
threading.Thread(target=report).start()
endless("simgrid")
"""
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE, text=True) as child:
        try:
            helper = int(child.stdout.readline())
        finally:
            child.kill()

    def has_ended():
        try:
            return "State:\tZ" in Path(f"/proc/{helper}/status").read_text()
        except (FileNotFoundError, ProcessLookupError):
            return True

    deadline = time.monotonic() + 60
    while not has_ended() and time.monotonic() < deadline:
        time.sleep(0.05)
    assert has_ended()
