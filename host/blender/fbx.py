"""What Blender's FBX exporter has no setting for."""

import importlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from unittest.mock import patch


@contextmanager
def from_zero_and_relative() -> Iterator[None]:
    """For the block, the scene's clip starts at time 0, and textures have relative paths alone."""
    module: Any = importlib.import_module("io_scene_fbx.export_fbx_bin")
    take, paths = module.fbx_animations_do, module._gen_vid_path

    def take_from_zero(data: Any, name: Any, first: int, last: int, _: bool, **more: Any) -> Any:
        return take(data, name, first, last, True, **more)

    def relative(*image: Any) -> tuple[str, str]:
        return (paths(*image)[1],) * 2

    with patch.multiple(module, fbx_animations_do=take_from_zero, _gen_vid_path=relative):
        yield
