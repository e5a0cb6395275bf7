"""Mitsuba's first picture of a mesh under a white sky: `peer_mesh.py VARIANT MESH SIDE DEPTH EX,EY,EZ`.

The whole process is timed, so it imports nothing that Mitsuba does not need.
"""

import sys

import mitsuba as mi


def main(variant: str, mesh: str, side: str, depth: str, eye: str) -> None:
    mi.set_variant(variant)
    pose = mi.ScalarTransform4f().look_at([float(it) for it in eye.split(",")], [0, 0, 0], [0, 1, 0])
    film = {"type": "hdrfilm", "width": int(side), "height": int(side), "filter": {"type": "box"}}
    scene = {
        "type": "scene",
        # Mitsuba counts a path's segments, and Ludus its scattering events.
        "integrator": {"type": "path", "max_depth": int(depth) + 1},
        "camera": {"type": "perspective", "fov": 40, "to_world": pose, "film": film},
        "sky": {"type": "constant"},
        "mesh": {"type": mesh.rpartition(".")[2], "filename": mesh, "face_normals": True},
    }
    mi.Bitmap(mi.render(mi.load_dict(scene), spp=1)).write("peer.pfm")
    print("{}")


if __name__ == "__main__":
    main(*sys.argv[1:])
