"""What a cluster is sent of the client's disk.

A scene may come from a stranger, and may name any file of the machine. So only its own folder goes out unasked.
"""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from ludus import _native
from ludus.arrays import FilePath
from ludus.errors import SettingsError, make_error
from ludus.scene import Reading, Scene

# Files and folders outside the scene's that may be sent, or whether any may.
Consent = bool | FilePath | Iterable[FilePath]

MOST_NAMED = 20


def real(path: FilePath) -> Path:
    """Where a path leads once its links are followed."""
    return Path(os.path.realpath(path))


class Sender:
    def __init__(self, reading: Reading, send_outside: Consent) -> None:
        if isinstance(reading.path, Scene):
            raise SettingsError("a cluster renders a scene's file: give its path")
        self.reading, self.sends_all = reading, send_outside is True
        given: list[Any] = []
        if isinstance(send_outside, Iterable) and not isinstance(send_outside, str):
            given = list(send_outside)
        elif not isinstance(send_outside, bool):
            given = [send_outside]
        if not all(isinstance(it, str | os.PathLike) for it in given):
            raise SettingsError(f"send_outside must be True, a path or a list of paths, and is {send_outside!r}")
        # The caller has also chosen the scene's own file, and the folder that it may read.
        confine = [] if reading.confine is None else [reading.confine]
        self.allowed = {real(it) for it in (reading.path, Path(reading.path).parent, *confine, *given)}

    def record(self, later_times: Sequence[float | None] = ()) -> tuple[Scene, _native.Recording]:
        """The scene, and what a worker needs to load it at its own time and at the later ones."""
        scene = Scene()
        scene._native, recording = _native.Scene.record(self.reading, later_times)
        files = {real(it) for it in recording["files"]}
        outside = sorted(it for it in files if self.allowed.isdisjoint((it, *it.parents)))
        if outside and not self.sends_all:
            raise self.refusal(outside)
        return scene, recording

    def refusal(self, outside: list[Path]) -> Exception:
        source, names = os.fspath(self.reading.path), ", ".join(f'"{it}"' for it in outside[:MOST_NAMED])
        if len(outside) > MOST_NAMED:
            names += f" and {len(outside) - MOST_NAMED} more"
        folders = sorted({str(it.parent) for it in outside})
        repair = f"if the cluster may see them, give send_outside={folders}; or copy them into the scene's folder"
        text = f"{source}: files outside the scene's folder are not sent to a cluster: {names}\n  help: {repair}"
        return make_error("Io", text, repair, (source, None, None))
