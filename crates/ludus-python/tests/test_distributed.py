import json
import os
import shutil
import signal
from pathlib import Path

import numpy as np
import psutil
import pytest
from distributed import Client, LocalCluster

import ludus
import ludus.distributed

SMALL = {"size": (32, 32), "spp": 64, "camera": ludus.Camera([0.3, 0.3, 2], [0.3, 0.3, 0])}


@pytest.fixture(scope="module")
def client():
    own = {"n_workers": 2, "threads_per_worker": 1, "env": {"LUDUS_DEVICE": "cpu"}}
    with LocalCluster(host="127.0.0.1", dashboard_address=None, **own) as cluster, Client(cluster) as client:
        yield client


@pytest.fixture
def model(tmp_path, monkeypatch):
    """Its path means nothing to the workers, which started in another folder."""
    (tmp_path / "own").mkdir()
    monkeypatch.chdir(tmp_path / "own")
    (tmp_path / "own/a.mtl").write_text("newmtl lamp\nKe 1 2 3\nnewmtl wall\nKd 0.5 0.6 0.7")
    corners = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\n"
    (tmp_path / "own/a.obj").write_text(f"mtllib a.mtl\n{corners}usemtl wall\nf 1 2 3\nusemtl lamp\nf 1 4 2")
    return "a.obj"


@pytest.mark.long
def test_a_cluster_gives_the_whole_image_though_a_worker_dies_and_the_files_are_gone(client, model, tmp_path):
    whole, victims = ludus.render(ludus.load(model), device="cpu", **SMALL), list(client.run(os.getpid).values())[:1]

    def kill_one(share):
        if victims:
            shutil.rmtree(tmp_path / "own")
            os.kill(victims.pop(), signal.SIGKILL)

    merged = ludus.distributed.render(client, model, parts=32, progress=kill_one, **SMALL)
    assert np.asarray(whole).mean() > 0.01 and np.allclose(merged, whole, rtol=1e-5, atol=0) and not victims


def test_frames_come_with_their_numbers_and_errors_keep_their_type(client, model):
    cameras, scene = [ludus.Camera([it, 1, 2], [0, 0, 0]) for it in range(3)], ludus.load(model)
    frames = dict(ludus.distributed.render_frames(client, model, cameras, size=(8, 8), spp=4))
    for number, camera in enumerate(cameras):
        assert np.array_equal(frames[number], ludus.render(scene, device="cpu", camera=camera, size=(8, 8), spp=4))
    by_seed = ludus.distributed.render(client, model, split="seeds", parts=2, **SMALL)
    halves = [np.asarray(ludus.render(scene, device="cpu", seed=it, **SMALL | {"spp": 32})) for it in range(2)]
    assert np.allclose(by_seed, np.mean(halves, 0))
    with pytest.raises(ludus.SettingsError, match="no camera"):
        ludus.distributed.render(client, model, spp=2)


def test_an_unlit_model_is_noted_and_takes_an_environment_from_the_clients_file(client, model, tmp_path):
    (tmp_path / "own/a.mtl").write_text("newmtl lamp\nnewmtl wall")
    ludus.Image.from_array(np.full((2, 4, 3), 2)).save("sky.exr")
    dark, lit = (ludus.distributed.render(client, model, environment=it, **SMALL) for it in (None, "sky.exr"))
    assert "no light" in dark.notes[-1] and np.isclose(np.max(lit), 2) and "no light" not in str(lit.notes)


def test_a_strangers_scene_is_guarded_before_it_is_sent(client, model, tmp_path):
    (tmp_path / "own/a.mtl").rename(tmp_path / "a.mtl")
    (tmp_path / "own/a.obj").write_text((tmp_path / "own/a.obj").read_text().replace("a.mtl", "../a.mtl"))
    free, confined = (ludus.distributed.render(client, model, confine=it, **SMALL) for it in ("..", "."))
    assert np.max(free) > 0 and np.max(confined) == 0 and "a.mtl" in str(confined.notes)
    with pytest.raises(ludus.LudusError, match="confined"):
        ludus.distributed.render(client, model, confine=".", strict=True, **SMALL)
    with pytest.raises(ludus.CapacityError, match="triangles"):
        next(ludus.distributed.render_frames(client, model, [SMALL["camera"]], limits={"triangles": 1}))


def assert_as_local(client, path, limits=None, **keywords):
    local = ludus.render(scene := ludus.load(path, limits=limits), device="cpu", **SMALL)
    sent = ludus.distributed.render(client, path, parts=1, limits=limits, **keywords, **SMALL)
    assert np.max(local) > 0 and np.allclose(sent, local, rtol=1e-6, atol=0)
    assert set(scene.notes) <= set(sent.notes) <= set(scene.notes + local.notes)


@pytest.mark.parametrize("name", ["../own-too/a.mtl", "ABSOLUTE", "a.mtl", "linked/a.mtl"])
def test_a_file_outside_the_scenes_folder_is_sent_only_when_told(client, model, tmp_path, monkeypatch, name):
    outside = tmp_path.resolve() / "own-too/a.mtl"
    outside.parent.mkdir()
    Path("a.mtl").rename(outside)
    Path("a.mtl").symlink_to(outside)
    Path("linked").symlink_to(outside.parent)
    Path(model).write_text(Path(model).read_text().replace("a.mtl", name.replace("ABSOLUTE", str(outside))))
    with monkeypatch.context() as patch:
        patch.setattr(client, "register_plugin", lambda *_, **__: pytest.fail("the files were sent"))
        with pytest.raises(ludus.FileError) as raised:
            ludus.distributed.render(client, model, send_outside=[tmp_path / "other"], **SMALL)
        with pytest.raises(ludus.FileError, match="send_outside"):
            next(ludus.distributed.render_frames(client, model, [SMALL["camera"]]))
        with pytest.raises(ludus.SettingsError, match="send_outside"):
            ludus.distributed.render(client, model, send_outside=1, **SMALL)
    assert f'"{outside}"' in str(raised.value) and f"send_outside=['{outside.parent}']" in raised.value.help
    for consent in (True, "../own-too", [outside]):
        assert_as_local(client, model, send_outside=consent)


def test_a_worlds_assets_are_outside_too_but_what_the_caller_names_is_not(client, model, tmp_path, command):
    (tmp_path / "worlds").mkdir()
    command("import own/a.obj -o worlds/a.world.json")
    with pytest.raises(ludus.FileError, match=r"a\.mtl.*a\.obj"):
        ludus.distributed.render(client, "../worlds/a.world.json", **SMALL)
    assert_as_local(client, "../worlds/a.world.json", send_outside=".")
    Path(model).rename("../elsewhere.obj")
    Path(model).symlink_to("../elsewhere.obj")
    (tmp_path / "linked").symlink_to(tmp_path / "own")
    ludus.Image.from_array(np.ones((2, 4, 3))).save("../sky.exr")
    assert np.min(ludus.distributed.render(client, "../linked/a.obj", environment="../sky.exr", **SMALL)) > 0


@pytest.mark.parametrize("name", ["PARTS/A.MTL", "C:\\Users\\me\\parts\\a.mtl", '"parts/a.mtl"'])
def test_a_worker_finds_the_file_that_the_client_found(client, model, name):
    Path("parts").mkdir()
    Path("a.mtl").rename("parts/a.mtl")
    Path("parts/private.txt").touch()
    Path(model).write_text(Path(model).read_text().replace("a.mtl", name))
    assert_as_local(client, model)
    sender = ludus.sending.Sender(ludus.scene.Reading(model, None, None, None, False, None, {}), False)
    assert "private" not in str(sender.record()[1])


def test_a_worker_takes_no_other_file_for_one_that_the_client_refused(client, model):
    ludus.Image.from_array(np.full((2, 2, 3), 0.1)).save("wood.png")
    Path("Wood.png").write_text("version https://git-lfs.github.com/spec/v1")
    Path("a.mtl").write_text("newmtl lamp\nKe 1 2 3\nmap_Kd wood.png\nnewmtl wall\nKd 1 1 1\nmap_Kd Wood.png")
    assert "Git LFS" in str(ludus.load(model).notes)
    assert_as_local(client, model)


def test_a_texture_that_only_a_later_frame_shows_is_sent_too(client, model):
    arrays = [[[-9, -9, 0], [9, -9, 0], [0, 9, 0]], [[0, 0]] * 3, [0, 1], [[0, 0, 0], [1, 1, 1]]]
    arrays = [np.array(it, "<f4") for it in arrays]
    Path("a.bin").write_bytes(b"".join(it.tobytes() for it in arrays))
    starts = np.cumsum([0] + [it.nbytes for it in arrays]).tolist()
    shapes = zip(arrays, starts, ["VEC3", "VEC2", "SCALAR", "VEC3"], strict=False)
    document = {
        "asset": {"version": "2.0"},
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "TEXCOORD_0": 1}, "material": 0}]}],
        "materials": [{"emissiveFactor": [1, 1, 1], "emissiveTexture": {"index": 0}}],
        "textures": [{"source": 0}],
        "images": [{"uri": "red.png"}],
        "animations": [
            {
                "samplers": [{"input": 2, "output": 3}],
                "channels": [{"sampler": 0, "target": {"node": 0, "path": "scale"}}],
            }
        ],
        "accessors": [
            {"bufferView": 0, "byteOffset": start, "componentType": 5126, "count": len(array), "type": kind}
            for array, start, kind in shapes
        ],
        "bufferViews": [{"buffer": 0, "byteLength": starts[-1]}],
        "buffers": [{"uri": "a.bin", "byteLength": starts[-1]}],
    }
    Path("grows.gltf").write_text(json.dumps(document))
    ludus.Image.from_array(np.full((2, 2, 3), [0.5, 0, 0])).save("red.png")
    frames = dict(ludus.distributed.render_frames(client, "grows.gltf", [0, 1], **SMALL))
    red, green, _ = np.mean(frames[1], (0, 1))
    assert np.max(frames[0]) == 0 and red > 4 * green
    assert np.array_equal(frames[1], ludus.render(ludus.load("grows.gltf", time=1), device="cpu", **SMALL))


@pytest.mark.long
def test_a_raised_limit_holds_on_the_workers(client, tmp_path):
    for number in range(70):
        (tmp_path / f"{number}.pbrt").write_text(f'Include "{number + 1}.pbrt"')
    (tmp_path / "70.pbrt").write_text('WorldBegin LightSource "infinite"')
    with pytest.raises(ludus.CapacityError, match="nesting"):
        ludus.distributed.render(client, tmp_path / "0.pbrt", **SMALL)
    assert np.allclose(ludus.distributed.render(client, tmp_path / "0.pbrt", limits={"nesting": 80}, **SMALL), 1)


@pytest.mark.long
def test_a_cluster_of_its_own_listens_only_on_the_loopback_address():
    def listening():
        return {it.laddr for it in psutil.Process().net_connections() if it.status == psutil.CONN_LISTEN}

    before, during = listening(), set()
    ludus.distributed.render(None, "builtin:cornell-box", progress=lambda _: during.update(listening()), **SMALL)
    assert {it.ip for it in during - before} == {"127.0.0.1"}
