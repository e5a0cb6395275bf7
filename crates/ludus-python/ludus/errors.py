"""What Ludus raises."""

from __future__ import annotations

Location = tuple[str, int | None, int | None]


class LudusError(Exception):
    """Its text has the place, the cause and the repair."""

    # As the command line's `--json` gives them. A location is a file, a line and a column.
    code: str = ""
    help: str = ""
    location: Location | None = None


class FileError(LudusError, OSError):
    """A file cannot be read or written."""


class SceneError(LudusError, ValueError):
    """A scene or a file is malformed, out of range, or needs what Ludus lacks."""

    code = "InvalidScene"


class SettingsError(LudusError, ValueError):
    """An option is out of range, or has no such name."""

    code = "InvalidSettings"


class ArrayError(LudusError, ValueError, TypeError):
    """An array has the wrong shape or type."""

    code = "InvalidSettings"


class DeviceError(LudusError, RuntimeError):
    """There is no fitting device or denoiser, or it failed."""


class CapacityError(LudusError, RuntimeError):
    """The work is too large for the device, or a file asks for more than a limit allows."""


class GraphError(LudusError, ValueError):
    """A render graph has a mistake, or cannot draw the scene."""


KINDS: dict[str, type[LudusError]] = {
    "Io": FileError,
    "Capacity": CapacityError,
    "InvalidSettings": SettingsError,
    **dict.fromkeys(["NoAdapter", "Device", "Denoiser"], DeviceError),
}


def make_error(code: str, text: str, repair: str, location: Location | None) -> LudusError:
    error = (GraphError if code.startswith("RenderGraph") else KINDS.get(code, SceneError))(text)
    error.code, error.help, error.location = code, repair, location
    return error
