"""Building each layout of 10,000 slots, beside matching a grid to it."""

import sys
import tempfile
from pathlib import Path

import bpy
import numpy as np
import report

sys.path.append(str(Path(__file__).resolve().parents[2] / "tools" / "inside"))
import layout_sheet

COUNT = 10_000


def measure(name, settings):
    """Seconds to build the layout, and to match to it."""
    formation = bpy.context.scene.muster.new(name, count=COUNT)
    building, _ = report.timed(lambda: formation.add_cue(name, 1, 5, **settings))
    matching, _ = report.timed(lambda: formation.sample([9]))
    bpy.data.objects.remove(formation.id_data)
    return building, matching


bpy.ops.wm.read_homefile(use_empty=True)
with tempfile.TemporaryDirectory() as folder:
    sources = layout_sheet.examples(Path(folder))
    cases = {
        name: (name, {**sources.get(name, {}), "count": COUNT})
        for name in bpy.context.scene.muster.kinds("layout")
        if name not in ("custom", "table")
    }
    cases["star, filled"] = ("star", {"filled": True})
    cases["mesh, volume"] = ("mesh", {"source": sources["mesh"]["source"], "mode": "volume"})
    results = {label: measure(*case) for label, case in cases.items()}
typical = np.median([matching for _, matching in results.values()])
for label in sorted(results, key=lambda label: -results[label][0])[:3]:
    report.costs(
        f"Build 10,000 slots, slowest layouts: {label}",
        results[label][0],
        "the median match",
        typical,
        1,
    )
