import bpy
import pytest
from scenes import muster


@pytest.fixture(autouse=True)
def scene(capfd):
    """An empty scene. Blender only prints what a handler raises, so that must fail the test."""
    bpy.ops.wm.read_homefile(use_empty=True)
    yield bpy.context.scene
    muster("host.stored.scripts").forget(only_missing=False)
    output = "".join(capfd.readouterr())
    assert "Traceback" not in output, output
    assert "Dependency cycle" not in output, output
