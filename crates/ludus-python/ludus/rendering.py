"""Renders. The interpreter is free during each batch, and sees Ctrl-C between two."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Unpack

from tqdm.auto import tqdm

from ludus import _native
from ludus.errors import SettingsError
from ludus.image import Image
from ludus.options import Choices, Options
from ludus.scene import Scene, native

# A bar on a terminal or in a notebook, nothing, or a function that is given the share that is done.
Progress = bool | Callable[[float], object]


@contextmanager
def reporter(progress: Progress) -> Iterator[Callable[[float], object]]:
    style = "{percentage:3.0f}% {bar} {remaining} left"
    with tqdm(total=1.0, disable=None if progress is True else True, leave=False, delay=0.5, bar_format=style) as bar:
        yield progress if callable(progress) else lambda share: bar.update(share - bar.n)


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

    def finish(self, progress: Progress = True) -> Render:
        with reporter(progress) as report:
            while (share := self._native.advance()) < 1:
                report(share)
            report(1.0)
        return self

    def image(self, aovs: Sequence[str] = (), denoise: bool = False) -> Image:
        """The mean so far."""
        others = dict(zip(aovs, map(Image, self._native.aovs(aovs)), strict=True))
        return Image(self._native.image(denoise), self._native.notes() + self._notes, others)


def render(
    scene: Scene,
    *,
    device: str = "auto",
    threads: int = 0,
    aovs: Sequence[str] = (),
    denoise: bool = False,
    progress: Progress = True,
    **choices: Unpack[Choices],
) -> Image:
    """A whole image, with the AOVs that are named in its `aovs`."""
    if isinstance(aovs, str):
        raise SettingsError(f'aovs must be a list, as ["{aovs}"]')
    for name in aovs:
        _native.Render.check_aov(name)
    if denoise:
        _native.Renderer.load_denoiser()
    job = Render(scene, device=device, threads=threads, **choices)
    job._native.reserve_memory(aovs, denoise)
    return job.finish(progress).image(aovs, denoise)
