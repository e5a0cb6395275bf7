"""Many pictures of one scene: an animation, a turntable, or the views of a data set."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Unpack

from numpy.typing import ArrayLike

from ludus.arrays import FilePath, indices
from ludus.cameras import Calibration, calibration, precise
from ludus.delivery import Delivery, Denoise, Look, denoiser_of
from ludus.errors import SettingsError
from ludus.options import Choices, Options
from ludus.rendering import Progress, reporter
from ludus.scene import Scene, native


@dataclass(frozen=True)
class Frame:
    number: int
    # In seconds, if the scene's animation plays.
    time: float | None
    camera: Calibration
    # A frame of a finished movie has none.
    files: list[Path]
    # Whether its files were there already, from the same scene and settings.
    was_skipped: bool


@dataclass(frozen=True)
class SequenceReport:
    frames: list[Frame]
    # Those of its frames or its movie, and then that of its cameras.
    files: list[Path]
    notes: list[str]


@dataclass(frozen=True)
class Shots:
    plays: bool
    frames: tuple[int, int] | None
    fps: float | None
    animation: str | None
    orbit: int | None
    views: int | None
    cameras: FilePath | None
    pivot: list[float] | None

    def __post_init__(self) -> None:
        if sum(it is not None for it in (self.orbit, self.views, self.cameras)) > 1:
            raise SettingsError("give only one of orbit, views and cameras; save_cameras writes a file of cameras")
        for name, shape in {"frames": (2,), "orbit": (), "views": ()}.items():
            if getattr(self, name) is not None:
                indices(name, getattr(self, name), shape)


def render_sequence(
    scene: Scene,
    path: FilePath,
    *,
    frames: range | Literal["all"] | None = None,
    fps: float | None = None,
    animation: str | None = None,
    orbit: int | None = None,
    views: int | None = None,
    cameras: FilePath | None = None,
    pivot: ArrayLike | None = None,
    save_cameras: FilePath | None = None,
    aovs: Sequence[str] | None = None,
    aov_format: str | None = None,
    denoise: Denoise = False,
    exposure: float | None = None,
    tone_map: FilePath | None = None,
    white_balance: float | None = None,
    tint: float | None = None,
    bit_depth: Literal[8, 16, 32] | None = None,
    device: str = "auto",
    threads: int = 0,
    progress: Progress = True,
    **choices: Unpack[Choices],
) -> SequenceReport:
    """Writes numbered files, such as `frame-####.png`, or an `.apng` or `.mp4` movie. Finished frames are skipped.

    `frames` plays the scene's animation. The camera circles it in `orbit` frames, sees it from some `views` above, or
    follows the `cameras` of a `transforms.json`. With no `exposure`, all the frames get one that suits them.
    """
    if frames not in (None, "all") and not (isinstance(frames, range) and frames.step == 1):
        raise SettingsError('frames must be "all", or a range with a step of 1')
    span = (frames.start, frames.stop) if isinstance(frames, range) else None
    shots = Shots(frames is not None, span, fps, animation, orbit, views, cameras, precise("pivot", pivot, (3,)))
    options, look = Options(**choices), Look(exposure, tone_map, white_balance, tint, bit_depth)
    plan = (options, shots, Delivery(path, aovs, aov_format, denoiser_of(denoise), look, save_cameras))
    with reporter(progress) as report:
        done = json.loads(options.open(device, threads).sequence(native(scene), plan, report))
    for it in done["frames"]:
        it.update(camera=calibration(it["camera"]), files=list(map(Path, it["files"])))
    notes = done["notes"] + scene._light_notes()
    return SequenceReport([Frame(**it) for it in done["frames"]], list(map(Path, done["files"])), notes)
