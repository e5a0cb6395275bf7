"""Renders on a Dask cluster. Retries after a worker's death are Dask's own."""

from __future__ import annotations

import os
import threading
import uuid
from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import CancelledError
from contextlib import ExitStack, closing
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import Literal, Unpack

from distributed import Client, Worker, WorkerPlugin, get_worker
from numpy.typing import ArrayLike

from ludus import _native
from ludus.arrays import FilePath
from ludus.dispatch import Dispatcher
from ludus.errors import SettingsError
from ludus.image import Image, merge
from ludus.options import Camera, Choices, Options
from ludus.rendering import Progress, reporter
from ludus.scene import Reading, Scene, opened

__all__ = ["render", "render_frames"]

# So that a slow worker holds up little, and a dead one loses little.
PARTS_FOR_EACH_WORKER = 8
LOOPBACK = "127.0.0.1:0"

# What one task changes: the time, and members of the options.
Part = tuple[float | None, dict[str, object]]


class Job(WorkerPlugin):
    """A scene's files. The scheduler gives them once to each worker, and to any that joins, which keeps it prepared."""

    def __init__(self, reading: Reading, options: Options, environment: ArrayLike | FilePath | None) -> None:
        if isinstance(reading.path, Scene):
            raise SettingsError("a cluster renders a scene's file: give its path")
        self.environment = None if environment is None else opened(environment)
        self.name, self.options = f"ludus-{uuid.uuid4()}", options
        self.files = _native.Scene.files_of(reading)
        self.reading = replace(reading, path=os.fspath(reading.path), confine=None)

    def load(self, time: float | None) -> Scene:
        scene = Scene()
        scene._native = _native.Scene.load(replace(self.reading, time=time), self.files)
        if self.environment is not None:
            scene.set_environment(self.environment)
        return scene

    def setup(self, worker: Worker) -> None:
        # A worker has one device, and one render at a time takes all of its threads.
        self.lock, self.threads = threading.Lock(), worker.state.nthreads
        self.scene: tuple[float | None, Scene] | None = None
        self.render: _native.Render | None = None
        self.is_over = False

    def teardown(self, worker: Worker) -> None:
        self.is_over = True

    def run(self, part: Part) -> tuple[bytes, list[str]]:
        time, options = part[0], Options(**vars(self.options) | part[1])
        with self.lock:
            if self.scene is None or self.scene[0] != time:
                self.scene = (time, self.load(time))
            scene = self.scene[1]
            if self.render is None:
                self.render = options.open(os.environ.get("LUDUS_DEVICE", "auto"), self.threads).start(
                    scene._native, options
                )
            else:
                self.render.update(scene._native, options)
            while self.render.advance() < 1:
                # Dask cannot stop a task. Nobody waits for this one now, and the next job needs the device.
                if self.is_over:
                    raise CancelledError
            return self.render.image(False).encode("luhdr"), scene.notes + self.render.notes() + scene._light_notes()


def run_part(name: str, part: Part) -> tuple[bytes, list[str]]:
    job = get_worker().plugins[name]
    assert isinstance(job, Job)
    return job.run(part)


def connect(client: Client | None, stack: ExitStack) -> Client:
    """One local worker is enough, since a render uses every core, or the one best GPU."""
    if isinstance(client, str):
        raise SettingsError(f'client must be a Dask client, as Client("{client}"), or None')
    # Without these, Dask serves HTTP on every interface, even with no dashboard.
    private = {"dashboard_address": LOOPBACK, "worker_dashboard_address": LOOPBACK}
    return client or stack.enter_context(Client(n_workers=1, processes=False, **private))


def run_parts(client: Client, job: Job, parts: Sequence[Part], progress: Progress) -> Generator[tuple[int, Image]]:
    """Each image as it arrives, with the number of its part."""
    client.register_plugin(job, name=job.name)
    try:
        dispatcher = Dispatcher(client, partial(run_part, job.name), parts)
        with reporter(progress) as report, closing(dispatcher.results()) as results:
            for done, (number, (capture, notes)) in enumerate(results, 1):
                report(done / len(parts))
                yield number, Image(_native.Image.decode("part.luhdr", capture), notes)
    finally:
        client.unregister_worker_plugin(job.name)


def render(
    client: Client | None,
    scene: FilePath,
    *,
    parts: int | None = None,
    split: Literal["samples", "seeds"] = "samples",
    time: float | None = None,
    animation: str | None = None,
    variant: str | None = None,
    strict: bool = False,
    confine: FilePath | None = None,
    limits: Mapping[str, int] | None = None,
    environment: ArrayLike | FilePath | None = None,
    progress: Progress = True,
    **choices: Unpack[Choices],
) -> Image:
    """One image of a scene file, as `ludus.render` would give it. A graph with history is split by `seeds`."""
    if split not in ("samples", "seeds") or (parts is not None and parts < 1) or choices.get("spp", 1) < 1:
        raise SettingsError('split must be "samples" or "seeds", and parts and spp at least 1')
    reading = Reading(scene, time, animation, variant, strict, confine, dict(limits or {}))
    job = Job(reading, Options(**choices), environment)
    own = job.load(time).info
    own.update(choices)
    with ExitStack() as stack:
        client = connect(client, stack)
        count = min(own["spp"], parts or PARTS_FOR_EACH_WORKER * max(1, len(client.nthreads())))
        pieces: list[Part] = []
        for number, (start, end) in enumerate(pairwise(own["spp"] * it // count for it in range(count + 1))):
            apart = (
                {"seed": own["seed"] + number}
                if split == "seeds"
                else {"first_sample": job.options.first_sample + start}
            )
            pieces.append((time, {"spp": end - start, **apart}))
        return merge(image for _, image in stack.enter_context(closing(run_parts(client, job, pieces, progress))))


def render_frames(
    client: Client | None,
    scene: FilePath,
    frames: Iterable[float | Camera | tuple[float, Camera]],
    *,
    animation: str | None = None,
    variant: str | None = None,
    strict: bool = False,
    confine: FilePath | None = None,
    limits: Mapping[str, int] | None = None,
    environment: ArrayLike | FilePath | None = None,
    progress: Progress = True,
    **choices: Unpack[Choices],
) -> Iterator[tuple[int, Image]]:
    """A whole image for each time, camera, or pair of both. They come as they are done, each with its number."""
    pairs = (it if isinstance(it, tuple) else (None, it) if isinstance(it, Camera) else (it, None) for it in frames)
    parts: list[Part] = [(time, {"camera": camera} if camera else {}) for time, camera in pairs]
    reading = Reading(scene, parts[0][0] if parts else None, animation, variant, strict, confine, dict(limits or {}))
    job = Job(reading, Options(**choices), environment)
    with ExitStack() as stack:
        yield from run_parts(connect(client, stack), job, parts, progress)
