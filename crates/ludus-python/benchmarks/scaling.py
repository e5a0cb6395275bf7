"""How a Dask cluster's speed grows with its workers, even unequal ones, and what a part costs.

`scaling.py SCENE [SECONDS]`
"""

import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from distributed import Client, LocalCluster, Nanny, Scheduler, SpecCluster

import ludus
import ludus.distributed

SIZE, LARGE = (256, 256), (1920, 1080)


def timed(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


@contextmanager
def throttled(process_id: int) -> Iterator[None]:
    """Lets a process run for 5 ms in every 100, which on two cores is a tenth of one."""
    is_over = threading.Event()

    def throttle() -> None:
        while not is_over.wait(0.005):
            os.kill(process_id, signal.SIGSTOP)
            time.sleep(0.095)
            os.kill(process_id, signal.SIGCONT)

    thread = threading.Thread(target=throttle)
    thread.start()
    try:
        yield
    finally:
        is_over.set()
        thread.join()


def on_cluster(path: str, workers: int, spp: int) -> float:
    own = {"LUDUS_DEVICE": "cpu"}
    cluster = LocalCluster(host="127.0.0.1", dashboard_address=None, n_workers=workers, threads_per_worker=1, env=own)
    with cluster, Client(cluster) as client:
        seconds = timed(lambda: ludus.distributed.render(client, path, size=SIZE, spp=spp))
        if workers == 1:
            start = timed(lambda: ludus.distributed.render(client, path, size=(8, 8), spp=1))
            print(f"sending and preparing the scene: {start:.2f} s")
            # What a worker returns is 16 bytes a pixel.
            parts = client.map(lambda _: bytes(16 * LARGE[0] * LARGE[1]), range(8))
            client.gather(client.submit(len, parts))
            print(f"fetching a part of {LARGE}: {timed(lambda: [len(it.result()) for it in parts]) / 8:.3f} s")
    return seconds


def with_a_slow_worker(path: str, spp: int) -> float:
    """The fast worker has a core to itself. The slow one has 16 threads, and a tenth of another core."""
    private = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    workers = {
        name: {"cls": Nanny, "options": {"nthreads": threads, "env": {"LUDUS_DEVICE": "cpu"}, **private}}
        for name, threads in (("fast", 1), ("slow", 16))
    }
    with SpecCluster(workers, {"cls": Scheduler, "options": private}) as cluster, Client(cluster) as client:
        client.wait_for_workers(2)
        slow = next(address for address, threads in client.nthreads().items() if threads > 1)
        with throttled(client.run(os.getpid)[slow]):
            return timed(lambda: ludus.distributed.render(client, path, size=SIZE, spp=spp))


def main(path: str, seconds: str = "60") -> None:
    scene = ludus.load(path)
    render = ludus.Render(scene, device="cpu", threads=1, size=SIZE, spp=16)
    spp = round(16 * float(seconds) / timed(render.finish))
    one, two = (on_cluster(path, workers, spp) for workers in (1, 2))
    print(f"{spp} samples: {one:.1f} s on one worker, and {two:.1f} s on two, which is {one / two:.2f} times as fast")
    print(f"with one fast worker and a slow one of many threads: {with_a_slow_worker(path, spp):.1f} s")
    alone = [timed(ludus.Render(scene, device="cpu", threads=it, size=SIZE, spp=spp // 4).finish) for it in (1, 2)]
    print(f"with no cluster, two threads are {alone[0] / alone[1]:.2f} times as fast as one")

    captures = [
        ludus.render(scene, device="cpu", size=LARGE, spp=1, depth=0, seed=it)._native.encode("luhdr")
        for it in range(8)
    ]
    images = (ludus.Image(ludus._native.Image.decode("part.luhdr", it)) for it in captures)
    print(f"reading and merging a part of {LARGE}: {timed(lambda: ludus.merge(images)) / 8:.3f} s")


if __name__ == "__main__":
    main(*sys.argv[1:])
