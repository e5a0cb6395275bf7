"""Renders on a Dask cluster. Retries after a worker's death are Dask's own."""

from __future__ import annotations

import os
import threading
import uuid
from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import Any, Literal, Unpack

from distributed import Client, Reschedule, Worker, WorkerPlugin, get_worker
from numpy.typing import ArrayLike

from ludus import _native
from ludus.arrays import FilePath
from ludus.cameras import Camera
from ludus.dispatch import Dispatcher
from ludus.errors import FileError, SettingsError
from ludus.image import Image, merge
from ludus.options import Choices, Options
from ludus.rendering import Progress, reporter
from ludus.scene import Reading, Scene, opened
from ludus.sending import Consent, Sender

__all__ = ["render", "render_frames"]

# So that a slow worker holds up little, and a dead one loses little.
PARTS_FOR_EACH_WORKER = 8
LOOPBACK = "127.0.0.1:0"

# What one task changes: the time, and members of the options.
Part = tuple[float | None, dict[str, object]]
# A `.luhdr` and its notes, or nothing if the part needs files that were not sent.
Capture = tuple[bytes, list[str]] | None


class Job(WorkerPlugin):
    """A scene's files. The scheduler gives them once to each worker, and to any that joins, which keeps it prepared."""

    def __init__(
        self, reading: Reading, recording: _native.Recording, options: Options, environment: ArrayLike | None
    ) -> None:
        self.name, self.recording = f"ludus-{uuid.uuid4()}", recording
        self.reading = replace(reading, path=os.fspath(reading.path), confine=None)
        self.options, self.environment = options, environment

    def load(self, time: float | None) -> Scene | None:
        """Gives nothing if the scene needs other files at this time than those that were sent."""
        if (loaded := _native.Scene.replay(replace(self.reading, time=time), self.recording)) is None:
            return None
        scene = Scene()
        scene._native = loaded
        if self.environment is not None:
            scene.set_environment(self.environment)
        return scene

    def setup(self, worker: Worker) -> None:
        # A worker has one device, and one render at a time takes all of its threads.
        self.lock, self.threads = threading.Lock(), worker.state.nthreads
        self.scene: tuple[float | None, Scene | None] | None = None
        self.render: _native.Render | None = None
        self.is_over = False

    def teardown(self, worker: Worker) -> None:
        self.is_over = True

    def run(self, part: Part) -> Capture:
        time, options = part[0], Options(**vars(self.options) | part[1])
        with self.lock:
            if self.scene is None or self.scene[0] != time:
                self.scene = (time, self.load(time))
            if (scene := self.scene[1]) is None:
                return None
            if self.render is None:
                self.render = options.open(os.environ.get("LUDUS_DEVICE", "auto"), self.threads).start(
                    scene._native, options
                )
            else:
                self.render.update(scene._native, options)
            while self.render.advance() < 1:
                # Dask cannot stop a task. Either nobody waits for this one, or its worker is closing.
                if self.is_over:
                    raise Reschedule
            return self.render.image(None).encode("luhdr"), scene.notes + self.render.notes() + scene._light_notes()


def run_part(name: str, part: Part) -> Capture:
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


def run_job(client: Client, job: Job, parts: Sequence[Part]) -> Generator[tuple[int, Capture]]:
    client.register_plugin(job, name=job.name)
    try:
        yield from Dispatcher(client, partial(run_part, job.name), parts).results()
    finally:
        client.unregister_worker_plugin(job.name)


def run_parts(
    client: Client, sender: Sender, job: Job, parts: Sequence[Part], progress: Progress
) -> Generator[tuple[int, Image]]:
    """Each image as it arrives, with the number of its part."""
    left = dict(enumerate(parts))
    with reporter(progress) as report:
        for is_retry in (False, True):
            if is_retry:
                # What is hidden in the first frame may appear in a later one, with textures that were not sent.
                _, recording = sender.record(list({time for time, _ in left.values()}))
                job = Job(job.reading, recording, job.options, job.environment)
            numbers = list(left)
            with closing(run_job(client, job, list(left.values()))) as captures:
                for place, capture in captures:
                    if capture is not None:
                        del left[numbers[place]]
                        report(1 - len(left) / len(parts))
                        yield numbers[place], Image(_native.Image.decode("part.luhdr", capture[0]), capture[1])
            if not left:
                return
    raise FileError("a worker asks for files that the client did not read\n  help: give both the same version of Ludus")


def prepare(sender: Sender, options: Options, environment: ArrayLike | FilePath | None) -> tuple[Job, dict[str, Any]]:
    """The job and its scene's `info`. A mistake in the scene or the environment is raised before anything is sent."""
    scene, recording = sender.record()
    if environment is not None:
        scene.set_environment(environment := opened(environment))
    return Job(sender.reading, recording, options, environment), scene.info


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
    send_outside: Consent = False,
    environment: ArrayLike | FilePath | None = None,
    progress: Progress = True,
    **choices: Unpack[Choices],
) -> Image:
    """One image of a scene file, as `ludus.render` would give it. A graph with history is split by `seeds`."""
    if split not in ("samples", "seeds") or (parts is not None and parts < 1) or choices.get("spp", 1) < 1:
        raise SettingsError('split must be "samples" or "seeds", and parts and spp at least 1')
    if "noise" in choices:
        raise SettingsError("a part cannot tell the noise of the whole image; give spp, or use render_frames")
    reading = Reading(scene, time, animation, variant, strict, confine, dict(limits or {}))
    sender = Sender(reading, send_outside)
    job, own = prepare(sender, Options(**choices), environment)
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
        images = stack.enter_context(closing(run_parts(client, sender, job, pieces, progress)))
        return merge(image for _, image in images)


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
    send_outside: Consent = False,
    environment: ArrayLike | FilePath | None = None,
    progress: Progress = True,
    **choices: Unpack[Choices],
) -> Iterator[tuple[int, Image]]:
    """A whole image for each time, camera, or pair of both. They come as they are done, each with its number."""
    pairs = (it if isinstance(it, tuple) else (None, it) if isinstance(it, Camera) else (it, None) for it in frames)
    parts: list[Part] = [(time, {"camera": camera} if camera else {}) for time, camera in pairs]
    reading = Reading(scene, parts[0][0] if parts else None, animation, variant, strict, confine, dict(limits or {}))
    sender = Sender(reading, send_outside)
    job, _ = prepare(sender, Options(**choices), environment)
    with ExitStack() as stack:
        yield from run_parts(connect(client, stack), sender, job, parts, progress)
