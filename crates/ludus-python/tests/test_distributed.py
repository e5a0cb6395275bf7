import os
import shutil
import signal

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
    free, confined = (ludus.distributed.render(client, model, confine=it, **SMALL) for it in (None, "."))
    assert np.max(free) > 0 and np.max(confined) == 0 and "a.mtl" in str(confined.notes)
    with pytest.raises(ludus.LudusError, match="confined"):
        ludus.distributed.render(client, model, confine=".", strict=True, **SMALL)
    with pytest.raises(ludus.CapacityError, match="triangles"):
        next(ludus.distributed.render_frames(client, model, [SMALL["camera"]], limits={"triangles": 1}))


def test_a_raised_limit_holds_on_the_workers(client, tmp_path):
    for number in range(70):
        (tmp_path / f"{number}.pbrt").write_text(f'Include "{number + 1}.pbrt"')
    (tmp_path / "70.pbrt").write_text('WorldBegin LightSource "infinite"')
    with pytest.raises(ludus.CapacityError, match="nesting"):
        ludus.distributed.render(client, tmp_path / "0.pbrt", **SMALL)
    assert np.allclose(ludus.distributed.render(client, tmp_path / "0.pbrt", limits={"nesting": 80}, **SMALL), 1)


def test_a_cluster_of_its_own_listens_only_on_the_loopback_address():
    def listening():
        return {it.laddr for it in psutil.Process().net_connections() if it.status == psutil.CONN_LISTEN}

    before, during = listening(), set()
    ludus.distributed.render(None, "builtin:cornell-box", progress=lambda _: during.update(listening()), **SMALL)
    assert {it.ip for it in during - before} == {"127.0.0.1"}
