"""Renders. The interpreter is free during each batch, and sees Ctrl-C between two."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from time import monotonic
from typing import Unpack

from ludus.arrays import FilePath
from ludus.delivery import Delivery, Denoise, Grading, Look, checked_aovs, denoiser_of
from ludus.image import Image
from ludus.options import Choices, Options
from ludus.scene import Scene, native

# A bar on a terminal or in a notebook, nothing, or a function that is given the share that is done.
Progress = bool | Callable[[float], object]

BAR_DELAY_SECONDS = 0.5


@contextmanager
def reporter(progress: Progress) -> Iterator[Callable[[float], object]]:
    start, bar = monotonic(), None

    def draw(share: float) -> None:
        nonlocal bar
        if bar is None and progress and monotonic() - start > BAR_DELAY_SECONDS:
            # This import takes longer than a small render, so it waits until there is a bar to draw.
            from tqdm.auto import tqdm

            style = "{percentage:3.0f}% {bar} {remaining} left"
            bar = stack.enter_context(tqdm(total=1.0, initial=share, disable=None, leave=False, bar_format=style))
        if bar is not None:
            bar.update(share - bar.n)

    with ExitStack() as stack:
        yield progress if callable(progress) else draw


class Render:
    """A prepared scene with its samples so far. They outlast Ctrl-C, and `finish` goes on from them.

    `device` is `auto`, `cpu`, `gpu`, or a part of an adapter's name. With no `threads`, the CPU uses every core.
    """

    def __init__(self, scene: Scene, *, device: str = "auto", threads: int = 0, **choices: Unpack[Choices]) -> None:
        options = Options(**choices)
        self._native = options.open(device, threads).start(native(scene), options)
        self._notes = scene._light_notes()

    def update(self, scene: Scene, **choices: Unpack[Choices]) -> None:
        """Keeps whatever is still prepared. The image starts over, unless only `spp` differs. A failure keeps it."""
        self._native.update(native(scene), Options(**choices))
        self._notes = scene._light_notes()

    def keep_guides(self) -> None:
        """Until it starts over, its images carry guides, so that they and their merge can be `denoised`."""
        self._native.keep_guides()

    def finish(self, progress: Progress = True) -> Render:
        with reporter(progress) as report:
            while (share := self._native.advance()) < 1:
                report(share)
            report(1.0)
        return self

    def image(self, aovs: Sequence[str] = (), denoise: Denoise = False) -> Image:
        """The mean so far."""
        # A name that stands for one AOV is kept as it was spelled.
        each = [(name, checked_aovs([name])) for name in aovs]
        names = [it for name, whole in each for it in (whole if len(whole) > 1 else [name])]
        others = {name: Image(it) for name, it in self._native.aovs(names)}
        return Image(self._native.image(denoiser_of(denoise)), self._native.notes() + self._notes, others)

    def save(
        self,
        path: FilePath,
        *,
        aovs: Sequence[str] | None = None,
        aov_format: str | None = None,
        denoise: Denoise = False,
        exposure: float | None = None,
        **grading: Unpack[Grading],
    ) -> list[Path]:
        """Writes the mean so far, and returns its files. An EXR holds the AOVs as layers."""
        return self._native.save(Delivery(path, aovs, aov_format, denoiser_of(denoise), Look(exposure, **grading)))


def render(
    scene: Scene,
    *,
    device: str = "auto",
    threads: int = 0,
    aovs: Sequence[str] = (),
    denoise: Denoise = False,
    guides: bool = False,
    progress: Progress = True,
    **choices: Unpack[Choices],
) -> Image:
    """A whole image, with the AOVs that are named in its `aovs`. With `guides`, it can be `denoised` later."""
    checked_aovs(aovs)
    choices.setdefault("passes", aovs)
    job = Render(scene, device=device, threads=threads, **choices)
    job._native.reserve_memory(aovs, denoiser_of(denoise))
    if guides:
        job.keep_guides()
    return job.finish(progress).image(aovs, denoise)
