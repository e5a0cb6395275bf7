"""The workers run in this process, so a test decides when each one's parts end."""

import threading
import time
from collections import Counter

import pytest
from distributed import Client, LocalCluster, Status, get_worker

from ludus.dispatch import Dispatcher

LOOPBACK = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "worker_dashboard_address": "127.0.0.1:0"}


class Board:
    """A task is pickled, so it reaches the test through its worker."""

    def __init__(self, *stuck):
        self.stuck, self.release, self.begun = stuck, threading.Event(), []


def square(part):
    worker = get_worker()
    worker.board.begun.append(worker.name)
    if worker.name in worker.board.stuck:
        worker.board.release.wait(60)
    return part * part


@pytest.fixture
def cluster_of(monkeypatch):
    def start(workers, board):
        monkeypatch.setattr("distributed.Worker.board", board, raising=False)
        started.append(board)
        cluster.scale(workers)
        if workers:
            client.wait_for_workers(workers)
        return cluster, client

    started = []
    own = {"n_workers": 0, "threads_per_worker": 16, "processes": False, "protocol": "tcp://"}
    with LocalCluster(**own, **LOOPBACK) as cluster, Client(cluster) as client:
        yield start
        for board in started:
            board.release.set()


def test_a_slow_worker_with_many_threads_holds_one_part_and_nobody_waits_for_it(cluster_of):
    _, client = cluster_of(2, board := Board(0))
    start = time.monotonic()
    assert sorted(Dispatcher(client, square, range(16)).results()) == [(it, it * it) for it in range(16)]
    assert Counter(board.begun)[0] == 1 and time.monotonic() - start < 50


def test_a_panic_in_a_worker_reaches_the_client(cluster_of):
    def panic(part):
        raise type("PanicException", (BaseException,), {"__module__": "pyo3_runtime"})(f"index {part} is out of bounds")

    _, client = cluster_of(1, Board())
    with pytest.raises(RuntimeError, match="index 7 is out of bounds"):
        list(Dispatcher(client, panic, [7]).results())


def test_workers_that_join_late_get_parts(cluster_of):
    cluster, client = cluster_of(0, board := Board(0))

    def grow():
        cluster.scale(1)
        while not board.begun:
            time.sleep(0.01)
        cluster.scale(2)

    threading.Timer(0.3, grow).start()
    assert dict(Dispatcher(client, square, range(4)).results()) == {0: 0, 1: 1, 2: 4, 3: 9}
    assert Counter(board.begun)[0] == 1


def test_a_paused_worker_passes_no_parts_on_to_another(cluster_of):
    cluster, client = cluster_of(2, board := Board(0))
    paused = cluster.workers[1]
    paused.memory_manager.memory_pause_fraction = False
    paused.loop.add_callback(setattr, paused, "status", Status.paused)
    while cluster.scheduler.workers[paused.address].status != Status.paused:
        time.sleep(0.01)
    threading.Timer(0.5, paused.loop.add_callback, (setattr, paused, "status", Status.running)).start()
    assert len(dict(Dispatcher(client, square, range(8)).results())) == 8
    assert Counter(board.begun)[0] == 1


def test_the_workers_go_on_while_the_caller_is_busy(cluster_of):
    _, client = cluster_of(1, board := Board())
    results, deadline = Dispatcher(client, square, range(8)).results(), time.monotonic() + 50
    next(results)
    while len(board.begun) < 8 and time.monotonic() < deadline:
        time.sleep(0.01)
    assert len(board.begun) >= 8 and len(list(results)) == 7
