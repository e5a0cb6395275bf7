"""A user's script, with every name and keyword that the package promises. Add to it, and change nothing."""

import numpy as np
import pytest
from distributed import Client

import ludus
import ludus.distributed

POSITIONS = np.array([[-9, -9, 0], [9, -9, 0], [0, 9, 0]])
CAMERA = ludus.Camera(eye=[0, 0, 5], target=[0, 0, 0], fov=10)
SMALL = {"size": (8, 8), "spp": 4}


@pytest.fixture
def scene():
    scene = ludus.Scene()
    glass = scene.add_material(material=ludus.Material(ior=1.5))
    grey = scene.add_material(ludus.Material(color=1, roughness=0.5, metallic=1, emission=1))
    scene.set_material(number=grey, material=ludus.Material(0.5))
    arrays = {"normals": [[0, 0, 1]] * 3, "uvs": np.zeros((3, 2)), "colors": np.ones((3, 3)), "slots": [0]}
    mesh = scene.add_mesh(positions=POSITIONS * 0.01, triangles=[[0, 1, 2]], material=[glass], **arrays)
    scene.set_vertices(mesh=mesh, positions=POSITIONS, normals=arrays["normals"])
    wall = scene.add_instance(mesh=mesh, transform=np.eye(4))
    scene.set_transform(instance=wall, transform=scene.transform_of(instance=wall))
    scene.set_override(instance=wall, material=grey, slot=0)
    scene.remove_instance(instance=scene.add_instance(mesh))
    scene.remove_light(light=scene.add_light(strength=1, position=[0, 0, 1], direction=[0, 0, -1], cone=(10, 20)))
    scene.add_light(np.pi, direction=[0, 0, -1])
    scene.set_environment(radiance=0, rotation=90)
    return scene


def test_rendering(scene, tmp_path):
    choices = {"depth": 1, "seed": 1, "filter": "box", "sampler": "philox", "light_sampling": "tree", **SMALL}
    how = {"device": "cpu", "threads": 1, "renderer": "path", "camera": CAMERA, **choices}
    first = ludus.render(scene=scene, aovs=["depth"], denoise=False, progress=False, **how)
    render = ludus.Render(scene=scene, **how)
    render.update(scene=scene, first_sample=4, camera=CAMERA, **choices)
    whole = ludus.merge(parts=[first, render.finish(progress=lambda share: None).image(aovs=(), denoise=False)])
    whole.save(path=tmp_path / "whole.exr", exposure=0)
    grey = ludus.Image.from_array(pixels=np.full((8, 8, 3), 0.5))
    found = ludus.compare(image=ludus.Image.open(path=tmp_path / "whole.exr"), reference=grey)
    assert found.keys() >= {"mean_ratio", "rmse", "relative_mse", "mape", "flip"} and found["rmse"] < 1e-4
    assert (whole.size, whole.notes, whole.to_srgb().shape, list(first.aovs)) == ((8, 8), [], (8, 8, 3), ["depth"])
    assert whole.is_partial is False and whole.auto_exposure() == 0 and scene.add_default_light() is False


def test_scenes_and_rays(scene):
    box = ludus.load(path="builtin:cornell-box", time=None, animation=None, variant=None, strict=True)
    assert ludus.load("builtin:cornell-box", confine=".", limits={"triangles": 99}).info == box.info
    assert box.info.keys() >= {"triangles", "instances", "materials", "lights", "bounds"}
    assert box.info.keys() >= {"size", "spp", "depth", "seed"} and "red" in box.materials and box.instances
    assert box.notes == [] and isinstance(ludus.__version__, str) and ludus.adapters()
    queries, rays = ludus.RayQueries(scene=scene, device="cpu"), {"origins": [0, 0, 5], "directions": [0, 0, -1]}
    hits = queries.closest_hits(**rays, t_min=0, t_max=9)
    names = "t instance primitive material barycentric position geometric_normal shading_normal uv"
    assert set(hits.dtype.names) >= set(names.split()) and not queries.any_hits(**rays, t_min=0, t_max=1)[0]
    with pytest.raises(ludus.FileError) as raised:
        ludus.load("absent.pbrt")
    assert raised.value.code == "Io" and raised.value.help and raised.value.location[0] == "absent.pbrt"
    for kind in ("Array", "Capacity", "Device", "Graph", "Scene", "Settings"):
        assert issubclass(getattr(ludus, f"{kind}Error"), ludus.LudusError)


def test_graphs(scene, command, tmp_path):
    command("render-graph new mine --template path-tracer")
    template = ludus.Graph.template(name="path-tracer", configuration=None, settings={"ROULETTE_DEPTH": 2})
    graph = ludus.Graph.open(path=tmp_path / "mine", configuration=None, settings=None)
    found = ludus.check(scene=scene, device="auto", graph=graph, export=template.exports[0], camera=CAMERA, **SMALL)
    assert found.passes and found.verdict == "Agrees" and abs(found.mean_ratio - 1) < 1e-3 and found.picture.size
    assert abs(found.bias) < 1e-3 and found.standard_error < 1e-3
    how = {"output": tmp_path / "study", "seeds": 2, "seconds": None, "reference_spp": 4, "device": "cpu"}
    assert ludus.study(scene=ludus.load("builtin:cornell-box"), entries=["path"], **how, **SMALL)


def test_clusters():
    how = {"scene": "builtin:cornell-box", "animation": None, "variant": None, "progress": False, **SMALL}
    how |= {"environment": 1, "strict": True, "confine": ".", "limits": {"triangles": 99}}
    with Client(n_workers=1, processes=False, dashboard_address=None) as client:
        image = ludus.distributed.render(client=client, parts=2, split="samples", time=None, **how)
        frames = dict(ludus.distributed.render_frames(client=client, frames=[CAMERA], **how))
        ludus.distributed.render(client=client, send_outside=["."], **how)
        list(ludus.distributed.render_frames(client=client, frames=[CAMERA], send_outside=True, **how))
    assert image.size == frames[0].size == (8, 8)
