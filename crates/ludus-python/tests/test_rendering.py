import pickle
import re
import signal
import sys
import threading
from pathlib import Path

import numpy as np
import pytest

import ludus

SQUARE = np.array([[-1, -1, 0], [1, -1, 0], [1, 1, 0], [-1, 1, 0]])
TRIANGLES = [[0, 1, 2], [0, 2, 3]]
ABOVE = {"camera": ludus.Camera([0, 0, 5], [0, 0, 0], 10), "size": (4, 2), "spp": 16, "filter": "center"}


def card(color=0.5):
    scene = ludus.Scene()
    mesh = scene.add_mesh(SQUARE, TRIANGLES, scene.add_material(ludus.Material(color)), uvs=(SQUARE[:, :2] + 1) / 2)
    scene.add_instance(mesh)
    scene.add_light(np.pi, direction=[0, 0, -1])
    return scene


def test_the_cpu_gives_the_command_lines_image_bit_for_bit(command, tmp_path):
    command("render builtin:plates --device cpu --size 24x16 --spp 8 --seed 3 -o own.pfm")
    image = ludus.render(ludus.load("builtin:plates"), device="cpu", size=(24, 16), spp=8, seed=3)
    assert np.asarray(image).tobytes() == np.asarray(ludus.Image.open(tmp_path / "own.pfm")).tobytes()
    assert np.asarray(image).shape == (16, 24, 3) and image._repr_png_().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    "how", [{"device": "cpu"}, {"device": "gpu"}, {"renderer": "forward"}, {"graph": "path-tracer"}]
)
def test_a_scene_from_arrays_has_its_albedo_under_a_sun(how):
    how = {name: ludus.Graph.template(it) if name == "graph" else it for name, it in how.items()}
    image = ludus.render(card(np.full((2, 2, 3), [0.5, 0.25, 0.125])), aovs=["depth"], **ABOVE, **how)
    assert np.allclose(image, [0.5, 0.25, 0.125], rtol=0.01) and np.allclose(image.aovs["depth"], 5)


def test_a_scene_changes_and_a_refused_change_leaves_it():
    scene, moved = card(), np.eye(4)
    render = ludus.Render(scene, device="cpu", **ABOVE).finish()
    moved[2, 3] = 2
    scene.set_transform(0, moved)
    scene.set_material(0, ludus.Material(0.25))
    with pytest.raises(ludus.SceneError, match="not finite"):
        scene.set_vertices(0, SQUARE * np.nan)
    assert np.allclose(render.image(), 0.5) and (scene.transform_of(0) == moved).all()
    render.update(scene, **ABOVE)
    assert np.allclose(render.finish().image(), 0.25)
    queries = ludus.RayQueries(scene, device="cpu")
    hits = queries.closest_hits([[0.5, 0, 5], [9, 0, 5]], [0, 0, -2])
    assert (
        hits["t"].tolist() == [1.5, np.inf]
        and hits["instance"].tolist() == [0, -1]
        and np.allclose(hits["uv"][0], [0.75, 0.5])
    )
    assert queries.any_hits([0, 0, 5], [0, 0, -1], t_max=[2, 4]).tolist() == [False, True]


@pytest.mark.parametrize(
    ("call", "kind", "words"),
    [
        (
            lambda it: it.add_mesh(SQUARE[:, :2], TRIANGLES, 0),
            ludus.ArrayError,
            "positions must have the shape (vertices, 3), not (4, 2)",
        ),
        (
            lambda it: it.add_mesh(SQUARE, np.zeros((1, 3)), 0),
            ludus.ArrayError,
            "triangles must hold integers, not float64",
        ),
        (lambda it: it.add_mesh(SQUARE, [[0, 1, 9]], 0), ludus.SceneError, "9"),
        (
            lambda it: it.add_material(ludus.Material(np.zeros((2, 2, 3), np.uint8))),
            ludus.ArrayError,
            "floats, not uint8",
        ),
        (lambda it: it.add_material(ludus.Material([255, 200, 80])), ludus.SceneError, "from 0 to 1"),
        (lambda it: it.add_mesh(SQUARE, TRIANGLES, ludus.Material()), ludus.SceneError, "add_material"),
        (lambda it: it.add_instance(0, np.tri(4)), ludus.SceneError, "last column"),
        (lambda it: ludus.render("scene.pbrt", device="cpu"), ludus.SceneError, "ludus.load"),
        (lambda it: ludus.merge(["a.luhdr"]), ludus.SettingsError, "Image.open"),
        (lambda it: ludus.render(it, size=64), ludus.ArrayError, "size must have the shape (2,)"),
        (lambda it: ludus.render(it, spp=-1), ludus.ArrayError, "spp must count from 0"),
        (lambda it: ludus.render(it, camera=0), ludus.SettingsError, "ludus.Camera"),
        (lambda it: ludus.render(it, aovs="depth"), ludus.SettingsError, '["depth"]'),
        (lambda it: it.remove_instance(7), ludus.SceneError, "no instance 7"),
        (lambda it: ludus.render(it, device="cpu"), ludus.SettingsError, "no camera"),
        (lambda it: ludus.render(it, aovs=["shine"]), ludus.SettingsError, "albedo"),
        (
            lambda it: ludus.render(it, device="cpu", camera="frame", size=(1 << 20, 1 << 20)),
            ludus.LudusError,
            "1048576",
        ),
        (lambda it: ludus.render(it, device="no such card"), ludus.DeviceError, "no such card"),
        (lambda it: ludus.load("/a.glb", confine="."), ludus.FileError, "lies outside"),
        (lambda it: ludus.load(__file__, limits={"file_bytes": 9}), ludus.CapacityError, "the limit is 9"),
        (lambda it: ludus.load(__file__, confine="gone"), ludus.FileError, "folder that does not exist"),
        (lambda it: ludus.load("a.glb", limits={"triangle": 9}), ludus.SettingsError, "triangles"),
        (lambda it: ludus.load("a.glb", limits={"triangles": 1e6}), ludus.SettingsError, "whole number"),
        (lambda it: ludus.load("gone.glb"), ludus.FileError, "gone.glb"),
        (lambda it: ludus.Graph.template("path-tracer", "Gone"), ludus.GraphError, "Gone"),
    ],
)
def test_bad_input_raises_a_typed_error_that_names_it(call, kind, words):
    with pytest.raises(kind, match=re.escape(words)) as caught:
        call(card())
    assert pickle.loads(pickle.dumps(caught.value)).code == caught.value.code


def test_ctrl_c_from_another_thread_stops_a_render_and_keeps_its_samples():
    render, begun = ludus.Render(card(), device="cpu", **ABOVE | {"spp": 2**31}), threading.Event()
    threading.Thread(target=lambda: begun.wait() and signal.raise_signal(signal.SIGINT)).start()
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        render.finish(lambda share: begun.set())
    signal.signal(signal.SIGINT, previous)
    assert np.allclose(render.image(), 0.5, rtol=0.01)


def test_a_graph_is_checked_and_estimators_are_studied(tmp_path):
    scene = ludus.load("builtin:cornell-box")
    assert ludus.check(scene, graph=ludus.Graph.template("path-tracer"), size=(16, 16)).passes
    report = ludus.study(
        scene, ["path", "path:uniform-area"], output=tmp_path, size=(8, 8), seeds=2, reference_spp=64, device="cpu"
    )
    assert [it["name"] for it in report["entries"]] == ["path", "path:uniform-area"]
    assert ludus.compare(np.full((8, 8, 3), 2), np.ones((8, 8, 3)))["mean_ratio"] == 2


def test_the_manuals_example_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    page = (Path(__file__).parents[3] / "docs" / "python.md").read_text()
    exec("\n".join(re.findall("```python\n(.*?)```", page, re.DOTALL)), {})
    assert np.asarray(ludus.Image.open("waves.png")).mean() > 0.01


def test_an_unfinished_image_says_so_in_its_files(tmp_path: Path) -> None:
    render = ludus.Render(card(), device="cpu", **ABOVE)
    for is_partial in (True, False):
        for name in ("a.exr", "a.png", "a.luhdr"):
            render.image().save(tmp_path / name, exposure=1)
            assert ludus.Image.open(tmp_path / name).is_partial == is_partial
        render.finish(progress=False)


def test_samples_that_overflow_are_black_and_noted() -> None:
    scene = card()
    scene.add_light(1e38, position=[0, 0, 0.01])
    image = ludus.render(scene, device="cpu", **ABOVE | {"size": (1, 1)})
    # Half of the samples choose the card's own light, and keep it.
    assert np.allclose(image, 0.5) and "8 samples are not finite" in image.notes[0]


@pytest.mark.parametrize(("delay", "progress", "is_drawn"), [(-1, True, True), (-1, False, False), (1e9, True, False)])
def test_only_a_long_render_draws_a_bar(monkeypatch, capsys, delay, progress, is_drawn) -> None:
    monkeypatch.setattr(ludus.rendering, "BAR_DELAY_SECONDS", delay)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    ludus.render(card(), device="cpu", progress=progress, **ABOVE)
    assert ("100%" in capsys.readouterr().err) == is_drawn


def test_a_merge_of_guided_parts_is_denoised_as_the_whole_render_is():
    scene, how = ludus.load("builtin:cornell-box"), {"size": (32, 32), "device": "cpu"}
    parts = [ludus.render(scene, spp=2, first_sample=first, guides=not first, **how) for first in (0, 2)]
    merged, whole = ludus.merge(parts).denoised(), ludus.render(scene, spp=4, denoise="builtin", **how)
    assert np.allclose(merged, whole, rtol=1e-3) and not merged.notes and "no guides" in parts[1].denoised().notes[0]
    with pytest.raises(ludus.DeviceError, match="no such denoiser"):
        ludus.render(scene, denoise="absent", **how)


def test_samples_adapt_unless_their_number_is_given():
    how = {"camera": ABOVE["camera"], "size": (8, 8), "device": "cpu", "aovs": ["samples"]}
    for choices, expected in [({}, 32), ({"spp": 70}, 70), ({"noise": 0.5, "spp": 20}, 20)]:
        assert np.all(np.asarray(ludus.render(card(), **how, **choices).aovs["samples"]) == expected)


def test_guiding_changes_the_noise_and_caustics_light_a_pool():
    how = {"size": (16, 16), "spp": 32, "device": "cpu"}
    guided, plain = (
        np.asarray(ludus.render(ludus.load("builtin:cornell-box"), guiding=it, **how)) for it in ("on", "off")
    )
    assert not np.array_equal(guided, plain) and guided.mean() == pytest.approx(plain.mean(), rel=0.05)
    lit, dark = (np.asarray(ludus.render(ludus.load("builtin:pool"), caustics=it, **how)) for it in (True, False))
    assert lit.mean() > 2 * dark.mean()
