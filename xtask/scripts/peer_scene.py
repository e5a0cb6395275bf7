"""Translates a pbrt-v4 scene for Mitsuba. It knows only what the benchmark's scenes use, and refuses other statements.

A World cannot serve as the source, because it leaves meshes and materials in the files that it names.
"""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import mitsuba as mi
import numpy as np
from numpy.typing import NDArray

Plugin = dict[str, Any]
Parameters = dict[str, list[Any]]

PARAMETER = re.compile(r'"\w+ (\w+)"\s*(\[[^\]]*\]|"[^"]*"|\S+)')
# pbrt treats a surface with a smaller GGX width as a mirror.
LEAST_ROUGH_WIDTH = 1e-3


def values(text: str) -> list[Any]:
    words = re.findall(r'"[^"]*"|[^\s\[\]]+', text)
    return [json.loads(word) if word[0] in '"tf' else float(word) for word in words]


def statements(path: Path) -> Iterator[tuple[list[Any], Parameters]]:
    """Each statement's name with its arguments, and its parameters. A statement must start its line."""
    text = re.sub(r'("[^"\n]*")|#.*', r"\1", path.read_text())
    pieces = re.split(r"^\s*([A-Z]\w+)", text, flags=re.MULTILINE)
    for name, body in zip(pieces[1::2], pieces[2::2], strict=True):
        yield [name, *values(PARAMETER.sub("", body))], {key: values(it) for key, it in PARAMETER.findall(body)}


def rgb(value: list[float], factor: float = 1.0) -> Plugin:
    return {"type": "rgb", "value": [factor * channel for channel in value]}


def emission(given: Parameters) -> Plugin:
    return rgb(given.get("L", [1, 1, 1]), *given.get("scale", []))


def write_ply(path: Path, given: Parameters) -> None:
    """Writes a `trianglemesh` as a file, so that every mesh takes the same way into Mitsuba."""
    columns = {key: names for key, names in {"P": "x y z", "N": "nx ny nz", "uv": "u v"}.items() if key in given}
    vertices = np.hstack([np.reshape(given[key], (len(given["P"]) // 3, -1)) for key in columns])
    faces = np.insert(np.reshape(given.get("indices", [0, 1, 2]), (-1, 3)), 0, 3, axis=1)
    header = ["ply", "format binary_little_endian 1.0", f"element vertex {len(vertices)}"]
    header += [f"property float {name}" for name in " ".join(columns.values()).split()]
    header += [f"element face {len(faces)}", "property list int int vertex_indices", "end_header\n"]
    path.write_bytes("\n".join(header).encode() + vertices.astype("<f4").tobytes() + faces.astype("<i4").tobytes())


@dataclass
class Attributes:
    matrix: NDArray[np.float64] = field(default_factory=lambda: np.eye(4))
    bsdf: object = None
    radiance: Plugin | None = None


class Translation:
    """`parts` holds the shapes and lights, and `camera` a sensor without its film."""

    def __init__(self, path: Path) -> None:
        self.folder = path.parent
        self.parts: dict[str, Plugin] = {}
        self.camera: Plugin = {}
        self.textures: dict[str, object] = {}
        self.bsdfs: dict[str, object] = {}
        self.scopes = [Attributes()]
        for words, given in statements(path):
            self.apply(words, given, self.scopes[-1])

    def apply(self, words: list[Any], given: Parameters, scope: Attributes) -> None:
        match words:
            case ["Film" | "Integrator" | "PixelFilter" | "Sampler", _]:
                pass  # The benchmark sets these for both renderers.
            case ["WorldBegin"]:
                self.scopes = [Attributes()]
            case ["AttributeBegin"]:
                self.scopes.append(replace(scope))
            case ["AttributeEnd"]:
                self.scopes.pop()
            case ["Transform" | "ConcatTransform" as name, *columns]:
                before = np.eye(4) if name == "Transform" else scope.matrix
                scope.matrix = before @ np.reshape(columns, (4, 4), order="F")
            case ["Rotate", degrees, *axis]:
                turn = mi.ScalarTransform4f().rotate(np.divide(axis, np.linalg.norm(axis)).tolist(), degrees)
                scope.matrix = scope.matrix @ np.array(turn.matrix)
            case ["Camera", "perspective"]:
                # The two renderers' images run along opposite directions of the camera's X axis.
                pose = mi.ScalarTransform4f(np.linalg.inv(scope.matrix).tolist()).scale([-1, 1, 1])
                self.camera = {"type": "perspective", "to_world": pose, "fov": given["fov"][0], "fov_axis": "smaller"}
            case ["Texture", name, "spectrum", "imagemap"]:
                self.textures[name] = mi.load_dict({"type": "bitmap", "filename": str(self.file(given))})
            case ["MakeNamedMaterial", name]:
                self.bsdfs[name] = mi.load_dict(self.bsdf(given["type"][0], given))
            case ["NamedMaterial", name]:
                scope.bsdf = self.bsdfs[name]
            case ["Material", kind]:
                scope.bsdf = mi.load_dict(self.bsdf(kind, given))
            case ["AreaLightSource", "diffuse"]:
                scope.radiance = emission(given)
            case ["LightSource", "infinite"] if "filename" not in given:
                self.add({"type": "constant", "radiance": emission(given)})
            case ["LightSource", "distant"]:
                direction = scope.matrix[:3, :3] @ np.subtract(given["to"], given["from"])
                self.add({"type": "directional", "direction": direction.tolist(), "irradiance": emission(given)})
            case ["Shape", "disk" | "plymesh" | "trianglemesh" as kind]:
                lamp = {"emitter": {"type": "area", "radiance": scope.radiance}} if scope.radiance else {}
                self.add({**self.shape(kind, given, scope.matrix), "bsdf": scope.bsdf, **lamp})
            case _:
                raise SystemExit(f"{words[:2]} has no translation for Mitsuba; a plain.pbrt can leave it out")

    def add(self, part: Plugin) -> None:
        self.parts[f"part{len(self.parts)}"] = part

    def file(self, given: Parameters) -> Path:
        return self.folder / given["filename"][0]

    def bsdf(self, kind: str, given: Parameters) -> Plugin:
        width = given.get("uroughness", given.get("roughness", [0]))[0]
        width **= 0.5 if given.get("remaproughness", [True])[0] else 1
        rough = {"type": f"rough{kind}", "distribution": "ggx", "alpha": width}
        surface = rough if width >= LEAST_ROUGH_WIDTH else {"type": kind}
        match kind, given.get("reflectance", [0.5, 0.5, 0.5]):
            case "dielectric", _:
                return {**surface, "int_ior": given.get("eta", [1.5])[0], "ext_ior": 1.0}
            case "conductor", _:
                front = {**surface, "eta": rgb(given["eta"]), "k": rgb(given["k"])}
            case "diffuse", [str(texture)]:
                front = {**surface, "reflectance": self.textures[texture]}
            case "diffuse", color:
                front = {**surface, "reflectance": rgb(color)}
            case _:
                raise SystemExit(f"a {kind} material has no translation for Mitsuba; a plain.pbrt can replace it")
        return {"type": "twosided", "front": front}

    def shape(self, kind: str, given: Parameters, matrix: NDArray[np.float64]) -> Plugin:
        to_world = mi.ScalarTransform4f(matrix.tolist())
        if kind == "disk":
            return {"type": "disk", "to_world": to_world.scale(given.get("radius", [1])[0])}
        path = self.file(given) if kind == "plymesh" else Path(f"part{len(self.parts)}.ply")
        if kind == "trianglemesh":
            write_ply(path, given)
        # Mitsuba would smooth a mesh that has no normals, and its textures start at the top where pbrt's end.
        is_flat = b" nx" not in path.read_bytes().split(b"end_header", 1)[0]
        flags = {"face_normals": is_flat, "flip_tex_coords": True}
        return {"type": "ply", "filename": str(path), "to_world": to_world, **flags}
