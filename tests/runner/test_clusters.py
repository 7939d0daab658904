"""Sweeps on a real Dask scheduler, with workers in processes of their own, on loopback."""

import os
import pickle
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import psutil
import pytest
from distributed import Client, LocalCluster
from opgain_analysis.tables import read_table
from support.runner import (
    DATA,
    command,
    experiment,
    puppet,
    stored_entries,
    timings,
    wait_until,
    write_long_experiment,
)

import opgain
from opgain.execution import cluster as cluster_pool

pytestmark = pytest.mark.usefixtures("fresh_store")


def start_scheduler():
    return LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address="127.0.0.1:0")


def start_worker(address, home):
    """With no compiler, and with a home and cache of its own, as on another computer."""
    return subprocess.Popen(
        [
            *(sys.executable, "-m", "distributed.cli.dask_worker", address),
            *("--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0"),
            *("--nthreads", "1", "--no-nanny", "--no-dashboard"),
        ],
        cwd=home,
        env={
            **os.environ,
            **dict.fromkeys(("PATH", "HOME", "XDG_CACHE_HOME"), str(home)),
            "OPGAIN_CACHE": str(home / "cache"),
        },
        stderr=subprocess.DEVNULL,
    )


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    home = tmp_path_factory.mktemp("worker")
    with start_scheduler() as scheduler, Client(scheduler, set_as_default=False) as client:
        worker = start_worker(scheduler.scheduler_address, home)
        try:
            client.wait_for_workers(1, timeout=120)
            yield client
        finally:
            worker.kill()
            worker.wait()
    assert not (home / "cache" / "results").exists()


def test_the_results_equal_a_local_run_s(client, tmp_path, capsys):
    file = tmp_path / "trial.toml"
    file.write_text(
        'workload = "field-mul"\nseeds = 2\nbaseline.accel = "none"\n'
        'params.accel = ["none", "mulgf"]\nset.core.width = [1, 2]'
    )
    address = client.scheduler.address
    ended = command(capsys, "sweep", file, "-o", tmp_path, "--scheduler", address, "--no-report")
    assert "8 simulated" in ended.out
    assert len(stored_entries()) == 8
    opgain.prune_cache(max_size=0)
    remote = read_table(tmp_path, "results")
    pd.testing.assert_frame_equal(timings(remote), timings(opgain.sweep(file)))


def test_a_worker_with_no_tools_measures_energy(client):
    keys = {"energy.measure": True, "energy.core_picojoules": 100}
    trial = {"workload": "field-mul", "params": {"accel": "mulgf"}, "set": keys}
    remote = opgain.sweep(opgain.parse_experiment(trial), scheduler=client)
    assert remote.design_nanojoules[0] > 0
    opgain.prune_cache(max_size=0)
    local = opgain.sweep(opgain.parse_experiment(trial))
    pd.testing.assert_frame_equal(timings(remote), timings(local))


def test_a_worker_killed_mid_sweep_loses_nothing(client, tmp_path):
    file = write_long_experiment(tmp_path, seeds=16)
    survivor = set(client.nthreads())
    victim = start_worker(client.scheduler.address, tmp_path)
    try:
        client.wait_for_workers(2, timeout=120)
        (address,) = set(client.nthreads()) - survivor
        with ThreadPoolExecutor(1) as thread:
            sweep = thread.submit(opgain.sweep, file, scheduler=client)
            wait_until(lambda: sweep.done() or (stored_entries() and client.processing()[address]))
            assert not sweep.done()
            victim.kill()
            remote = sweep.result(timeout=120)
    finally:
        victim.kill()
        victim.wait()
    assert opgain.prune_cache(max_size=0).files == 16
    pd.testing.assert_frame_equal(timings(remote), timings(opgain.sweep(file)))


def test_a_crashing_extension_does_not_take_the_worker_with_it(client):
    trial = experiment(
        program={"product": puppet("product", "{seed}")},
        extensions=[str(DATA / "treacherous")],
        seeds=[2, 1],
    )
    workers = set(client.nthreads())
    assert list(opgain.sweep(trial, scheduler=client)["status"] == "ok") == [False, True]
    assert set(client.nthreads()) == workers


@pytest.mark.parametrize("joins_late", [False, True])
def test_a_worker_with_another_version_is_refused(client, monkeypatch, joins_late):
    def claim(version):
        import opgain

        opgain.__version__ = version

    if joins_late:
        monkeypatch.setattr(cluster_pool.ClusterPool, "_count_threads", lambda _: 0)
    client.run(claim, "0.9")
    try:
        with pytest.raises(opgain.InputError, match=r"has opgain 0\.9; install version"):
            opgain.sweep(experiment(), scheduler=client)
    finally:
        client.run(claim, opgain.__version__)
    assert not stored_entries()


def test_a_worker_with_another_simulator_is_refused(client, monkeypatch):
    monkeypatch.setattr("opgain.backends.builtin.BuiltinBackend.identity", lambda _: "edited")
    with pytest.raises(opgain.InputError, match="another build of the back end"):
        opgain.sweep(experiment(), scheduler=client)


def test_a_scheduler_that_is_lost_ends_the_sweep_with_a_sentence(caplog):
    with start_scheduler() as scheduler, ThreadPoolExecutor(1) as thread:
        sweep = thread.submit(opgain.sweep, experiment(), scheduler=scheduler.scheduler_address)
        wait_until(lambda: scheduler.scheduler.tasks or sweep.done())
        scheduler.close()
        with pytest.raises(opgain.RunError, match="The cluster failed"):
            sweep.result(timeout=120)
    assert "no workers yet" in caplog.text


def test_a_worker_with_another_python_is_refused_and_gets_no_bytecode(client, monkeypatch):
    monkeypatch.setattr(cluster_pool, "PYTHON", "3.2")
    monkeypatch.setattr("cloudpickle.dumps", None)
    with pytest.raises(opgain.InputError, match=r"has Python 3\.\d+; run it with Python 3\.2"):
        opgain.sweep(experiment(), scheduler=client)


def test_a_large_input_reaches_the_cluster_once(client, tmp_path, monkeypatch):
    (tmp_path / "input").write_bytes(b"A" * 2_000_000)
    program = puppet("echo", "{seed}", stdin_file=str(tmp_path / "input"))
    sent, submit = [], client.submit

    def weigh(function, argument, **options):
        sent.append(len(pickle.dumps((function, argument))))
        return submit(function, argument, **options)

    monkeypatch.setattr(client, "submit", weigh)
    results = opgain.sweep(experiment(program={"echo": program}, seeds=12), scheduler=client)
    assert list(results["status"]) == ["ok"] * 12
    assert len(sent) > 3
    assert sum(sent) < 4_000_000


def start_endless_sweep(address, folder):
    (folder / "endless.c").write_text("int main(void) { for (volatile int i = 0;; i = 1) {} }")
    file = folder / "endless.toml"
    file.write_text("instruction_limit = 10e12\n[program.endless]\nsources = ['endless.c']")
    return subprocess.Popen(
        [sys.executable, "-m", "opgain", "sweep", file, "--scheduler", address],
        cwd=folder,
        stderr=subprocess.PIPE,
        text=True,
        # A shell's background job would otherwise inherit an ignored SIGINT.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )


def test_ctrl_c_stops_the_simulations_on_the_workers(client, tmp_path):
    (pid,) = client.run(os.getpid).values()

    def simulations():
        children = psutil.Process(pid).children()
        return [child for child in children if child.status() == psutil.STATUS_RUNNING]

    sweep = start_endless_sweep(client.scheduler.address, tmp_path)
    wait_until(lambda: any(client.processing().values()) and simulations())
    busy = simulations()
    sweep.send_signal(signal.SIGINT)
    assert "Traceback" not in sweep.communicate(timeout=120)[1]
    assert not psutil.wait_procs(busy, timeout=20)[1]


def test_a_scheduler_that_is_killed_prints_no_traceback(tmp_path):
    code = (
        "from distributed import LocalCluster; import time\n"
        "c = LocalCluster(n_workers=0, host='127.0.0.1', dashboard_address='127.0.0.1:0')\n"
        "print(c.scheduler_address, flush=True)\n"
        "while not c.scheduler.tasks: time.sleep(0.05)"
        "\nimport os; os.kill(os.getpid(), 9)"
    )
    with subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE, text=True) as host:
        sweep = start_endless_sweep(host.stdout.readline().strip(), tmp_path)
        said = sweep.communicate(timeout=120)[1]
        host.kill()
    assert sweep.returncode == 1
    assert "The cluster failed" in said
    assert "Traceback" not in said


def test_an_address_without_a_scheduler_is_bad_input(monkeypatch):
    monkeypatch.setattr(cluster_pool, "CONNECT_SECONDS", 0.2)
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{reserved.getsockname()[1]}"
        with pytest.raises(opgain.InputError, match="No Dask scheduler answers"):
            opgain.sweep(experiment(), scheduler=address)
