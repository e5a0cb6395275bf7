"""How a picture looks on a screen, and which files it is written to."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike
from typing import Literal, TypedDict

from ludus import _native
from ludus.arrays import FilePath
from ludus.errors import SettingsError

# Whether to denoise. In place of `True`, it may name the denoiser: "builtin", "oidn", or a folder of `.tza` weights.
Denoise = bool | FilePath


def denoiser_of(denoise: Denoise) -> FilePath | None:
    return denoise if isinstance(denoise, str | PathLike) else "builtin" if denoise else None


class Grading(TypedDict, total=False):
    """The keywords of a look. One that is left out is the World's own, or else the default."""

    # `pbr-neutral`, `agx`, `aces`, `linear`, or the path of a `.cube` file.
    tone_map: FilePath
    # The temperature in kelvin of the light that shows as white, and a tint from green to magenta.
    white_balance: float
    tint: float
    # 16 for a PNG of 16 bits, or for an EXR of half floats.
    bit_depth: Literal[8, 16, 32]


@dataclass(frozen=True)
class Look:
    exposure: float | None = None
    tone_map: FilePath | None = None
    white_balance: float | None = None
    tint: float | None = None
    bit_depth: int | None = None


def checked_aovs(aovs: Sequence[str]) -> list[str]:
    """The name of each AOV, with `all` and `cryptomatte` written out."""
    if isinstance(aovs, str):
        raise SettingsError(f'aovs must be a list, as ["{aovs}"]')
    return _native.Render.expand_aovs(aovs)


@dataclass(frozen=True)
class Delivery:
    path: FilePath
    aovs: Sequence[str] | None
    aov_format: str | None
    denoiser: FilePath | None
    look: Look
    save_cameras: FilePath | None = None

    def __post_init__(self) -> None:
        checked_aovs(self.aovs or [])
