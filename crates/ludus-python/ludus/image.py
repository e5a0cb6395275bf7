"""Images as arrays, as files and in a notebook."""

from __future__ import annotations

import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Unpack

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from ludus import _native
from ludus.arrays import FilePath, floats
from ludus.cameras import Calibration, calibration
from ludus.delivery import Grading, Look
from ludus.errors import SettingsError


@dataclass(frozen=True, repr=False)
class Image:
    """Linear RGB. `np.asarray(image)` has the shape (height, width, 3), with the top row first.

    If it has alpha, the colours are premultiplied by that.
    """

    _native: _native.Image
    # What the renderer approximated or left out.
    notes: list[str] = field(default_factory=list)
    aovs: dict[str, Image] = field(default_factory=dict)

    @staticmethod
    def open(path: FilePath) -> Image:
        """Integer formats are decoded from sRGB."""
        return Image(_native.Image.open(path))

    @staticmethod
    def from_array(pixels: ArrayLike) -> Image:
        array = floats("pixels", pixels, ("height", "width", 3))
        header = f"PF\n{array.shape[1]} {array.shape[0]}\n-1.0\n".encode()
        return Image(_native.Image.decode("pixels.pfm", header + array[::-1].astype("<f4").tobytes()))

    @property
    def size(self) -> tuple[int, int]:
        """The width and the height."""
        return self._native.size()

    @property
    def is_partial(self) -> bool:
        """Whether it has fewer samples than were asked for. An EXR, a PNG and a `.luhdr` file keep this."""
        return self._native.is_partial()

    @property
    def alpha(self) -> NDArray[np.float32] | None:
        """Of the shape (height, width), for a transparent render or a file that is not opaque."""
        data = self._native.alpha()
        return None if data is None else np.frombuffer(data, np.float32).reshape(self.size[::-1]).copy()

    @property
    def camera(self) -> Calibration | None:
        """The pose and the intrinsics, if it is a render."""
        text = self._native.camera()
        return None if text is None else calibration(json.loads(text))

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[np.float32]:
        return np.array(np.frombuffer(self._native.pixels(), np.float32).reshape(*self.size[::-1], 3), dtype)

    def to_srgb(self, exposure: float | None = None, **grading: Unpack[Grading]) -> NDArray[np.uint8]:
        """As a screen shows it: tone-mapped, in bytes. A transparent image lies on white."""
        data = self._native.with_look(Look(exposure, **grading)).srgb()
        return np.frombuffer(data, np.uint8).reshape(*self.size[::-1], 3).copy()

    def to_srgba(self, exposure: float | None = None, **grading: Unpack[Grading]) -> NDArray[np.uint8]:
        """Like `to_srgb`, with alpha. The colours are not premultiplied."""
        data = self._native.with_look(Look(exposure, **grading)).srgba()
        return np.frombuffer(data, np.uint8).reshape(*self.size[::-1], 4).copy()

    def denoised(self, denoiser: FilePath = "builtin") -> Image:
        """Filters it on the CPU. `denoiser` is "builtin", "oidn", or a folder of `.tza` weights."""
        soft = "note: the image has no guides, so textures and edges come out softer; render it with guides=True"
        notes = self.notes if self._native.has_guides() else [*self.notes, soft]
        return Image(self._native.denoised(denoiser), notes, self.aovs)

    def auto_exposure(self) -> float:
        """The stops to `save` it with: zero, unless the picture would be mostly white or mostly black."""
        return self._native.auto_exposure() or 0.0

    def save(self, path: FilePath, exposure: float | None = None, **grading: Unpack[Grading]) -> None:
        """`.exr`, `.pfm` and `.luhdr` hold the raw pixels. `.png`, `.jpg` and `.webp` are exposed and tone-mapped."""
        self._native.with_look(Look(exposure, **grading)).save(path)

    def _repr_png_(self) -> bytes:
        return self._native.encode("png")

    def __repr__(self) -> str:
        return "<ludus.Image of {} x {}>".format(*self.size)


def compare(image: Image | ArrayLike, reference: Image | ArrayLike) -> dict[str, float]:
    """`mean_ratio`, `rmse`, `relative_mse`, `mape` and `flip`, as `ludus compare` gives them."""
    own, other = (it if isinstance(it, Image) else Image.from_array(it) for it in (image, reference))
    return own._native.compare(other._native)


def merge(parts: Iterable[Image]) -> Image:
    """The mean of renders that differ only in their samples or their seed. Its notes name any gaps."""
    total, notes = _native.Merge(), list[str]()
    for part in parts:
        if not isinstance(part, Image):
            raise SettingsError(f"a part must come from a render or ludus.Image.open, and is a {type(part).__name__}")
        total.add(part._native)
        notes += [note for note in part.notes if note not in notes]
    return Image(total.image(), notes + total.gaps())
