import re
import subprocess
import sys

import bpy
import pytest
from measures import PROJECT
from scenes import muster
from sweeps import long_ones

RUNS_FIRST = True


@pytest.mark.parametrize(
    "script", long_ones(["tour", "editing", "undoing", "tutorials"], "editing", "tutorials")
)
def test_every_panel_overlay_and_drag_in_the_real_window(script):
    folder = PROJECT / "tests" / "window"
    setup = f"import sys; sys.path += {[str(folder), *sys.path]!r}"
    size = ("1600", "1000") if script == "tutorials" else ("1000", "700")
    window = ["--enable-event-simulate", "--window-geometry", "0", "0", *size]
    command = [
        bpy.app.binary_path,
        *window,
        "--python-exit-code",
        "1",
        "--python-expr",
        setup,
        "--python",
        folder / f"{script}.py",
    ]
    done = subprocess.run(command, capture_output=True, text=True, timeout=600, check=False)
    output = [
        line for line in (done.stdout + done.stderr).splitlines() if not line.startswith("Fra:")
    ]
    complaints = ("Traceback", "not found", "unknown operator", "Error", "rna_ui")
    assert done.returncode == 0, "\n".join(output)
    assert [line for line in output if any(word in line for word in complaints)] == []


def test_every_control_has_a_tooltip():
    operators = [getattr(bpy.ops.muster, name).get_rna_type() for name in dir(bpy.ops.muster)]
    groups = [cls.bl_rna for cls in muster("host.stored.properties")._classes]
    controls = [
        (owner.identifier, prop)
        for owner in operators + groups
        for prop in owner.properties
        if prop.is_runtime and not prop.is_hidden
        if not getattr(prop, "fixed_type", bpy.types.ID.bl_rna).identifier.startswith("MUSTER")
    ]
    assert len(operators) > 40 and len(controls) > 300
    assert [each.identifier for each in operators if "undocumented" in each.description] == []
    assert [each.identifier for each in operators if not each.description] == []
    assert [(owner, prop.identifier) for owner, prop in controls if not prop.description] == []


def test_every_button_that_edits_makes_one_undo_step():
    """The fields are clicked in `window/undoing.py`. Blender 5 makes no step for a search field."""
    leave_the_file_alone = {
        *("check", "status", "resume", "watch", "help", "pin_panel", "open_timeline", "go_to_cue"),
        *("edit_units", "pick_all", "pick_units", "save_preset", "delete_preset", "save_report"),
        *("export", "export_cue", "export_sheet", "export_trajectories", "show_change"),
        *("export_charts", "export_flight_plan"),
    }
    panels = "".join(path.read_text() for path in (PROJECT / "panels").glob("*.py"))
    names = set(re.findall(r'"muster\.(\w+)"', panels))
    assert len(names) > 30 and "prop_search" not in panels
    assert {
        n for n in names if "UNDO" not in getattr(bpy.ops.muster, n).bl_options
    } <= leave_the_file_alone
