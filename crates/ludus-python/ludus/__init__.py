"""A path tracer and a raster renderer, for any GPU or none. `ludus.distributed` renders on a Dask cluster."""

from ludus._native import version as __version__
from ludus.errors import (
    ArrayError,
    CapacityError,
    DeviceError,
    FileError,
    GraphError,
    LudusError,
    SceneError,
    SettingsError,
)
from ludus.image import Image, compare, merge
from ludus.judging import Check, check, study
from ludus.options import Camera, Graph, adapters
from ludus.queries import RayQueries
from ludus.rendering import Render, render
from ludus.scene import Material, Scene, load

__all__ = [
    "ArrayError",
    "Camera",
    "CapacityError",
    "Check",
    "DeviceError",
    "FileError",
    "Graph",
    "GraphError",
    "Image",
    "LudusError",
    "Material",
    "RayQueries",
    "Render",
    "Scene",
    "SceneError",
    "SettingsError",
    "__version__",
    "adapters",
    "check",
    "compare",
    "load",
    "merge",
    "render",
    "study",
]
