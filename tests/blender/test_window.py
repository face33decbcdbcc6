import subprocess
import sys

import bpy
from measures import PROJECT


def test_every_panel_overlay_and_modal_operator_in_the_real_window():
    folder = PROJECT / "tests" / "window"
    setup = f"import sys; sys.path += {[str(folder), *sys.path]!r}"
    window = ["--enable-event-simulate", "--window-geometry", "0", "0", "1000", "700"]
    command = [
        bpy.app.binary_path,
        *window,
        "--python-exit-code",
        "1",
        "--python-expr",
        setup,
        "--python",
        folder / "tour.py",
    ]
    done = subprocess.run(command, capture_output=True, text=True, timeout=600, check=False)
    output = [
        line for line in (done.stdout + done.stderr).splitlines() if not line.startswith("Fra:")
    ]
    complaints = ("Traceback", "not found", "unknown operator", "Error", "rna_ui")
    assert done.returncode == 0, "\n".join(output)
    assert [line for line in output if any(word in line for word in complaints)] == []
