"""Follow each tutorial from Blender's default scene. The quick run has only the first."""

import os

import bpy
from clicking import effort
from driving import draw_cheaply, drive
from lessons import LESSONS, default_scene


def steps():
    bpy.context.preferences.view.show_tooltips = False
    for lesson in LESSONS[: None if os.environ.get("MUSTER_ALL") else 1]:
        yield from default_scene()
        draw_cheaply()
        yield from (step for step in lesson() if not isinstance(step, str))
        print(lesson.__name__, dict(effort), flush=True)


drive(steps())
