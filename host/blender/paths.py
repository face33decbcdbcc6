"""Paths as users give them, and the folder of their own presets."""

import os
from pathlib import Path
from typing import Any

import bpy

from ...core.formats.trajectories import member_names
from ...core.schema import validation

_EXTENSION = __package__.rsplit(".", 2)[0]


def as_path(path: Any) -> Path:
    """An absolute path, from one that may be relative to the .blend file or the home folder."""
    if not isinstance(path, str | os.PathLike) or not os.fspath(path):
        raise validation.wrong("path", path, "a file path")
    return Path(bpy.path.abspath(os.fspath(path))).expanduser().absolute()


def user_path(type: str, name: str) -> Path:
    """Where one of the user's own presets is kept. Its name cannot lead out of that folder."""
    folder = bpy.utils.extension_path_user(_EXTENSION, path=f"presets/{type}", create=True)
    return Path(folder, member_names([name])[0]).with_suffix(".json")


def user_presets(type: str) -> list[Path]:
    """The user's own preset files of one type."""
    # Installed with pip, Muster has no extension folder.
    return (
        sorted(user_path(type, "any").parent.glob("*.json"))
        if _EXTENSION.startswith("bl_ext.")
        else []
    )


def shipped_presets(type: str) -> list[Path]:
    """The preset files of one type that come with Muster."""
    return sorted((Path(__file__).parents[2] / "gallery" / "presets" / type).glob("*.json"))
