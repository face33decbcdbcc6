"""Follow the tutorials in the window, and wait wherever one has a picture taken."""

import sys
from collections.abc import Iterator
from pathlib import Path

import bpy

TESTS = Path(__file__).resolve().parents[2] / "tests"
sys.path += [str(TESTS), str(TESTS / "window")]
import driving  # noqa: E402
import lessons  # noqa: E402

FOLDER = Path(sys.argv[-1])
# Has the name of the picture when the window is ready. Whoever takes the picture deletes it.
READY = FOLDER / "ready"


def steps() -> Iterator[float]:
    bpy.context.preferences.view.show_tooltips = False
    for lesson in lessons.LESSONS:
        yield from lessons.default_scene()
        driving.viewport().spaces.active.overlay.show_floor = False
        for step in lesson():
            if isinstance(step, str):
                yield 0.5
                driving.redraw()
                READY.with_suffix(".new").write_text(step)
                READY.with_suffix(".new").rename(READY)
                yield from driving.wait_until(lambda: not READY.exists())
            else:
                yield step
        bpy.ops.wm.save_as_mainfile(filepath=str(FOLDER / f"{lesson.__name__}.blend"), copy=True)


driving.drive(steps())
