"""The scene that a formation was saved in, which for a linked one is in another file."""

from contextlib import suppress
from typing import Any, NamedTuple

import bpy

from ..read.timing import Timing, timing_in
from ..stored.references import own_bake


class Home(NamedTuple):
    """A scene's own first and last frame, and a formation's timing in it."""

    first: int
    last: int
    timing: Timing


def home_of(obj: Any, scene: Any) -> Home:
    """As the formation's own file has it, or else as `scene` does."""
    if obj.library and own_bake(obj):
        # A library that cannot be read leaves this scene as the best guess.
        temporary: Any = bpy.data.temp_data()
        with suppress(OSError), temporary as data:
            with data.libraries.load(bpy.path.abspath(obj.library.filepath), link=True) as (
                offered,
                wanted,
            ):
                wanted.scenes = list(offered.scenes)
            for other in filter(None, wanted.scenes):
                if obj.name in other.objects:
                    return Home(other.frame_start, other.frame_end, timing_in(obj, other))
    return Home(scene.frame_start, scene.frame_end, timing_in(obj, scene))
