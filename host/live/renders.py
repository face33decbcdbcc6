"""A render of a broken formation says so. One from the command line stops."""

import os
import sys
from typing import Any

from ...core.base.errors import MusterError
from ..baking.shown import showings_in
from ..blender import probe
from ..read.reading import read
from . import runtime
from .preview import Preview

_stops = False
# The session_uids of the formations that this render has looked over, and what it has printed.
_verified: set[int] = set()
_told: set[str] = set()


def begin(stops: bool) -> None:
    """A render that `stops` ends Blender at the first fault, before it writes that frame."""
    global _stops
    _stops = stops
    _verified.clear()
    _told.clear()


def _faults(preview: Preview, scene: Any) -> list[MusterError]:
    problems = preview.problems
    if preview.obj.session_uid not in _verified:
        # A later cue's fault would waste all the frames up to it.
        _verified.add(preview.obj.session_uid)
        with probe.session():
            problems = problems or read(preview.obj, scene, alone=True).verified().problems
    return [problem.error for problem in problems]


def _is_rendered(preview: Preview, scene: Any, depsgraph: Any) -> bool:
    obj = preview.obj
    evaluated = obj.evaluated_get(depsgraph)
    is_on = obj.muster.member_list or (evaluated.is_evaluated and not evaluated.hide_render)
    return bool(is_on and not preview.baked)


def tell_of_faults(scene: Any, depsgraph: Any) -> None:
    """Call this once the previews show a frame of a render."""
    faults = {
        preview.obj: found
        for preview in runtime.previews()
        if _is_rendered(preview, scene, depsgraph) and (found := _faults(preview, scene))
    }
    shown = (
        [obj for obj, ways in showings_in(scene, list(faults)).items() if ways] if faults else []
    )
    for line in (f"Muster error: {obj.name}: {error}" for obj in shown for error in faults[obj]):
        if line not in _told:
            _told.add(line)
            print(line, file=sys.stderr, flush=True)
    if shown and _stops:
        print(f"Muster stopped the render on frame {scene.frame_current}", file=sys.stderr)
        sys.stdout.flush()
        sys.stderr.flush()
        # A handler can neither cancel a render nor leave Blender in another way.
        os._exit(1)
