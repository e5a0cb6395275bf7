"""How a scene is rendered, and on what."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Literal, TypedDict

from ludus import _native
from ludus.arrays import FilePath, indices
from ludus.cameras import Camera
from ludus.errors import SettingsError

Settings = Mapping[str, bool | float | str]


def as_text(settings: Settings | None) -> list[tuple[str, str]]:
    return [(name, str(it).lower() if isinstance(it, bool) else str(it)) for name, it in (settings or {}).items()]


@dataclass(frozen=True)
class Graph:
    """A render graph in one of its configurations. `settings` are those of `--set`."""

    _native: _native.Graph

    @staticmethod
    def template(name: str, configuration: str | None = None, settings: Settings | None = None) -> Graph:
        return Graph(_native.Graph.template(name, configuration, as_text(settings)))

    @staticmethod
    def open(path: FilePath, configuration: str | None = None, settings: Settings | None = None) -> Graph:
        """From its file, its folder, a build or a `.lurgrt`."""
        return Graph(_native.Graph.open(path, configuration, as_text(settings)))

    @staticmethod
    def from_bytes(package: bytes) -> Graph:
        return Graph(_native.Graph.decode(package))

    @property
    def exports(self) -> list[str]:
        return self._native.exports()

    def __reduce__(self) -> tuple[Callable[[bytes], Graph], tuple[bytes]]:
        return Graph.from_bytes, (self._native.encode(),)


class Choices(TypedDict, total=False):
    """The keywords of a render. One that is left out is the scene's own, or else the library's default."""

    size: tuple[int, int]
    spp: int
    # Stops each region at this relative error. `spp` is then the most samples.
    noise: float
    first_sample: int
    depth: int
    seed: int
    filter: Literal["box", "tent", "gaussian", "center"]
    sampler: Literal["sobol", "philox"]
    light_sampling: str
    guiding: Literal["auto", "on", "off"]
    caustics: bool
    camera: Camera | str
    renderer: Literal["path", "forward", "clustered", "deferred"]
    graph: Graph
    export: str
    transparent: bool
    aov_center: bool
    # The AOVs that a `Render` will be asked for, since it keeps light passes only if it is told.
    passes: Sequence[str]


@dataclass(frozen=True)
class Options:
    size: tuple[int, int] | None = None
    spp: int | None = None
    noise: float | None = None
    first_sample: int = 0
    depth: int | None = None
    seed: int | None = None
    filter: str | None = None
    sampler: str = "sobol"
    light_sampling: str = "tree"
    guiding: str = "auto"
    caustics: bool = True
    camera: Camera | str | None = None
    renderer: str = "path"
    graph: Graph | None = None
    export: str | None = None
    transparent: bool | None = None
    aov_center: bool | None = None
    passes: Sequence[str] = ()

    def __post_init__(self) -> None:
        for name, shape in {"size": (2,), "spp": (), "first_sample": (), "depth": ()}.items():
            if getattr(self, name) is not None:
                indices(name, getattr(self, name), shape)
        if not isinstance(self.camera, Camera | str | None):
            raise SettingsError('camera must be a ludus.Camera, the name of one of the scene\'s, or "frame"')
        if self.graph is not None and (not isinstance(self.graph, Graph) or self.renderer != "path"):
            raise SettingsError("graph must come from ludus.Graph.template or ludus.Graph.open, with no renderer")

    def open(self, device: str, threads: int = 0) -> _native.Renderer:
        """As on the command line, raster and graphs take a software adapter where there is no other."""
        needs_adapter = self.graph is not None or self.renderer != "path"
        return open_device({"auto": "gpu", "cpu": "software"}.get(device, device) if needs_adapter else device, threads)


@cache
def open_device(device: str, threads: int) -> _native.Renderer:
    return _native.Renderer(device, threads)


def adapters() -> list[str]:
    """The GPUs' names, best first."""
    return _native.Renderer.adapters()
