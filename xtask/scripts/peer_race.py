"""Renders a scene with Mitsuba, and weighs its images against two of Ludus's that differ only in their seeds.

`peer_race.py VARIANT SAMPLES DEPTH FIRST_IMAGE SECOND_IMAGE SCENE`
"""

import json
import sys
from pathlib import Path
from time import perf_counter
from typing import Any

import mitsuba as mi
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from peer_scene import Translation

Pixels = NDArray[np.float64]

# Mitsuba is credited with the better of these for each figure.
SAMPLERS = ("independent", "ldsampler")
# A few very bright paths would otherwise decide the variance, and differently for each pair of seeds.
KEPT_QUANTILE = 0.999
# This keeps the darkest pixels from dominating a relative error.
BLACK_LEVEL = 0.1
WINDOW_PIXELS = 9


def timed_pair(scene: object, sensor: dict[str, Any], samples: int) -> tuple[float, Pixels]:
    """The least seconds of a render, and the images of two seeds. A render before them compiles the kernel."""
    loaded, times, images = mi.load_dict(sensor), [], []
    for seed in range(3):
        start = perf_counter()
        images.append(mi.render(scene, sensor=loaded, spp=samples, seed=seed).numpy())
        times.append(perf_counter() - start)
    return min(times[1:]), np.array(images[1:], dtype=np.float64)


def smoothed(image: Pixels) -> Pixels:
    margin = WINDOW_PIXELS // 2
    padded = np.pad(image, [(margin, margin), (margin, margin), (0, 0)], mode="edge")
    return sliding_window_view(padded, (WINDOW_PIXELS, WINDOW_PIXELS), axis=(0, 1)).mean(axis=(-2, -1))


def relative_variance(pair: Pixels, level: Pixels) -> float:
    of_pixels = np.mean(pair.var(axis=0, ddof=1) / (level**2 + BLACK_LEVEL**2), axis=-1)
    return float(of_pixels[of_pixels <= np.quantile(of_pixels, KEPT_QUANTILE)].mean())


def main(variant: str, samples: str, depth: str, first: str, second: str, path: str) -> None:
    mi.set_variant(variant)
    ours = np.array([np.array(mi.Bitmap(name)) for name in (first, second)], dtype=np.float64)
    translation = Translation(Path(path))
    # Mitsuba counts a path's segments, and Ludus its scattering events.
    integrator = {"type": "path", "max_depth": int(depth) + 1}
    scene = mi.load_dict({"type": "scene", "integrator": integrator, **translation.parts})
    film = {"type": "hdrfilm", "height": ours.shape[1], "width": ours.shape[2], "filter": {"type": "box"}}
    sensors = [{**translation.camera, "film": film, "sampler": {"type": sampler}} for sampler in SAMPLERS]
    results = [timed_pair(scene, sensor, int(samples)) for sensor in sensors]

    our_mean, peer_mean = ours.mean(axis=0), np.concatenate([pair for _, pair in results]).mean(axis=0)
    level = smoothed((our_mean + peer_mean) / 2)
    report = {
        "mean_ratio": our_mean.mean() / peer_mean.mean(),
        "our_variance": relative_variance(ours, level),
        "peer_seconds": min(seconds for seconds, _ in results),
        "peer_seconds_times_variance": min(seconds * relative_variance(pair, level) for seconds, pair in results),
    }
    print(json.dumps(report, allow_nan=False))


if __name__ == "__main__":
    main(*sys.argv[1:])
