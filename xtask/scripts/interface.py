"""Times four jobs through the Python package: `interface.py SCENE DEVICE SIDE SAMPLES`."""

import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from time import perf_counter

seconds: dict[str, float] = {}


@contextmanager
def job(name: str) -> Iterator[None]:
    start = perf_counter()
    yield
    seconds[name] = perf_counter() - start


def main(path: str, device: str, side: str, samples: str) -> None:
    size = (int(side), int(side))
    with job("first"):
        # A user waits for the imports too.
        import ludus
        import numpy as np

        scene = ludus.load(path)
        render = ludus.Render(scene, device=device, size=size, spp=1)
        np.asarray(render.finish(progress=False).image())
    with job("warm"):
        render.update(scene, size=size, spp=1 + int(samples))
        render.finish(progress=False)
    with job("read"):
        np.asarray(render.image())
    with job("edit"):
        for material in scene.materials.values():
            scene.set_material(material, ludus.Material(0.3))
        render.update(scene, size=size, spp=1)
        np.asarray(render.finish(progress=False).image())
    print(json.dumps(seconds))


if __name__ == "__main__":
    main(*sys.argv[1:])
