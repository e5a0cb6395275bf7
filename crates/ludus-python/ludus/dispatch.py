"""Hands a cluster its parts as each worker becomes free.

Dask would give a worker a task for each of its threads. But one part takes all of a worker's threads, or its GPU, so a
slow worker would sit on many parts while a fast one had none.
"""

from __future__ import annotations

import threading
import time
from collections import Counter, deque
from collections.abc import Callable, Generator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from queue import Empty, SimpleQueue
from typing import Generic, TypeVar

from distributed import Client, Future

Part = TypeVar("Part")
Result = TypeVar("Result")

# How often the scheduler is asked which workers there are, and what they hold.
POLL_SECONDS = 0.1
# A worker whose parts are shorter holds a second one, so that it does not idle while the messages travel.
SHORT_PART_SECONDS = 1.0
# A part is overdue for a worker that could have done it this many times by now.
OVERDUE_FACTOR = 1.5
# A part may be slow on every worker, and must not then take up all of them.
MOST_ATTEMPTS = 3


def run_part(task: Callable[[Part], Result], part: Part) -> Result:
    """A panic in the native module is no `Exception`. Dask would never report its part as ended."""
    try:
        return task(part)
    except (Exception, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as panic:
        raise RuntimeError(f"a worker failed, which is a fault in Ludus; please report it: {panic}") from None


@dataclass
class Attempt:
    number: int
    # The address of the worker that holds it, as far as is known.
    worker: str | None
    start: float


class Dispatcher(Generic[Part, Result]):
    """It has a thread of its own, so that the workers go on while the caller fetches or saves a result."""

    def __init__(self, client: Client, task: Callable[[Part], Result], parts: Sequence[Part]) -> None:
        self.client, self.task, self.parts = client, task, parts
        self.waiting = deque(range(len(parts)))
        self.running: dict[Future, Attempt] = {}
        # When each attempt at a part began, for the parts that have been handed out and have no result yet.
        self.starts: dict[int, list[float]] = {}
        # The addresses of the workers that take tasks, and of those from which Dask has moved one to another worker.
        self.workers: list[str] = []
        self.robbed: set[str | None] = set()
        # How long each worker's last part took.
        self.seconds: dict[str | None, float] = {}
        self.ended: SimpleQueue[Future | None] = SimpleQueue()
        self.ready: SimpleQueue[tuple[int, Future] | BaseException] = SimpleQueue()

    def results(self) -> Generator[tuple[int, Result]]:
        """Each result as it arrives, with the number of its part."""
        thread = threading.Thread(target=self.run, name="ludus-dispatcher", daemon=True)
        thread.start()
        try:
            for _ in self.parts:
                if isinstance(outcome := self.ready.get(), BaseException):
                    raise outcome
                yield outcome[0], outcome[1].result()
        finally:
            self.ended.put(None)
            thread.join()
            self.client.cancel(list(self.running))

    def run(self) -> None:
        next_poll = 0.0
        try:
            while self.waiting or self.starts:
                if time.monotonic() >= next_poll:
                    self.poll()
                    next_poll = time.monotonic() + POLL_SECONDS
                self.hand_out()
                with suppress(Empty):
                    if (future := self.ended.get(timeout=POLL_SECONDS)) is None:
                        return
                    self.take_in(future)
        except BaseException as error:
            self.ready.put(error)

    def poll(self) -> None:
        """Dask moves a task if its worker dies or pauses, or if it waits while another worker has free threads."""
        tasks = self.client.processing()
        holders = {key: worker for worker, keys in tasks.items() for key in keys}
        moved = [(it, holders[future.key]) for future, it in self.running.items() if future.key in holders]
        moved = [(attempt, holder) for attempt, holder in moved if holder != attempt.worker]
        for attempt, holder in moved:
            self.robbed.add(attempt.worker)
            attempt.worker = holder
        # This answer is large, so it is asked for only when something has changed.
        if moved or tasks.keys() != set(self.workers):
            workers = self.client.scheduler_info(n_workers=-1)["workers"]
            self.workers = [address for address, it in workers.items() if it["status"] == "running"]

    def take_in(self, future: Future) -> None:
        attempt = self.running.pop(future)
        self.seconds[attempt.worker] = time.monotonic() - attempt.start
        if self.starts.pop(attempt.number, None):
            self.ready.put((attempt.number, future))

    def hand_out(self) -> None:
        if not self.workers and not self.running:
            # A cluster that scales itself starts its first worker only once there is a task.
            self.submit(self.waiting.popleft(), None)
        held = Counter(it.worker for it in self.running.values())
        if held[None]:
            return
        # A worker that has finished nothing yet counts as the slowest so far.
        slowest = max(self.seconds.values(), default=float("inf"))
        fastest_first = sorted(self.workers, key=lambda it: self.seconds.get(it, slowest))
        short = [it for it in fastest_first if self.seconds.get(it, float("inf")) < SHORT_PART_SECONDS]
        for room, candidates in ((1, fastest_first), (2, [it for it in short if it not in self.robbed])):
            for worker in (it for it in candidates if held[it] < room):
                if (number := self.next_part(self.seconds.get(worker, slowest))) is None:
                    break
                self.submit(number, worker)
                held[worker] += 1

    def next_part(self, seconds: float) -> int | None:
        """Once every part is out, a worker repeats one that another is slow with, and the first result counts.

        These are the backup tasks of Dean and Ghemawat 2004, "MapReduce: Simplified Data Processing on Large Clusters".
        """
        if self.waiting:
            return self.waiting.popleft()
        due = time.monotonic() - OVERDUE_FACTOR * seconds
        return next((number for number, it in self.starts.items() if it[-1] < due and len(it) < MOST_ATTEMPTS), None)

    def submit(self, number: int, worker: str | None) -> None:
        place = {"workers": [worker], "allow_other_workers": True} if worker else {}
        future = self.client.submit(run_part, self.task, self.parts[number], pure=False, **place)
        self.running[future] = Attempt(number, worker, time.monotonic())
        self.starts.setdefault(number, []).append(time.monotonic())
        future.add_done_callback(self.ended.put)
