"""Render a picture of every layout."""

import sys
from pathlib import Path
from typing import Any, cast

import bpy
import numpy as np

sys.path.append(str(Path(__file__).parent))
import studio
from bl_ext.user_default.muster.core.geometry.neighbors import typical_spacing

HEART = """<svg xmlns="http://www.w3.org/2000/svg"><path fill="#ff3366" d="M50 90C-30 35 25-15 50 25
C75-15 130 35 50 90zM50 68C22 48 38 34 50 46C62 34 78 48 50 68z"/></svg>"""
FEW = {
    **dict.fromkeys(("line", "column", "v_shape", "echelon"), 15),
    **dict.fromkeys(("ring", "arc", "box", "polygon"), 40),
}
SOLID = {"cloud", "wall", "sphere", "cube", "torus", "helix", "tunnel", "mesh"}


def examples(folder: Path) -> dict[str, dict[str, Any]]:
    """Sources for the layouts that need one."""
    turns = np.linspace(0, 2 * np.pi, 300, endpoint=False)
    knot = np.c_[np.sin(2 * turns), np.sin(3 * turns)] * 20
    (folder / "knot.csv").write_text("x,y\n" + "\n".join(f"{x},{y}" for x, y in knot))
    (folder / "heart.svg").write_text(HEART)
    x, y = np.meshgrid(*[np.linspace(-1, 1, 96)] * 2)
    moon = (np.hypot(x, y) < 0.95) & (np.hypot(x - 0.45, y - 0.2) > 0.75)
    picture: Any = bpy.data.images.new("Moon", 96, 96, alpha=True)
    picture.pixels.foreach_set(
        np.dstack((x * 0 + 1, 0.7 + y / 4, 0.3 + 0 * x, moon)).astype(np.float32).ravel()
    )
    bpy.ops.mesh.primitive_monkey_add(size=16)
    monkey = bpy.context.object
    bpy.ops.curve.primitive_bezier_curve_add(radius=40)
    monkey.hide_render = True
    title: Any = bpy.data.objects.new("Title", bpy.data.curves.new("Title", "FONT"))
    title.data.body, title.data.size = "Pie\nces", 9
    title.data.materials.append(cast(Any, bpy.context.scene).muster.color_material())
    return {
        "custom": {
            "points": np.c_[np.cos(turns), np.sin(turns)]
            * (20 * np.cos(4 * turns + 0.3) + 26)[:, None]
        },
        "table": {"path": folder / "knot.csv"},
        "text": {"text": "Mus\nter"},
        "qr": {"count": None},
        "pieces": {"source": title, "by": "letters", "count": None, "unit": None},
        "svg": {"path": folder / "heart.svg"},
        "image": {"image": picture},
        "mesh": {"source": monkey, "count": 1200},
        "path": {"source": bpy.context.object, "count": 50},
    }


def pictures(folder: Path, size: int = 220) -> dict[str, Any]:
    scene = studio.empty_scene(size, size, samples=6)
    sources, found = examples(folder), {}
    bpy.ops.mesh.primitive_ico_sphere_add(radius=0.34, subdivisions=2)
    ball = bpy.context.object
    ball.hide_render = True
    ball.data.materials.append(scene.muster.color_material())
    for name in scene.muster.kinds("layout"):
        values = {"count": FEW.get(name, 300), **sources.get(name, {})}
        if name not in ("svg", "image"):
            values |= {
                "color": (1, 0.45, 0.08),
                "color_end": (0.1, 0.55, 1),
                "gradient": "z" if name in SOLID else "index",
            }
        formation = scene.muster.new(name, name, **{"unit": ball} | values)
        points = formation.sample([1]).positions[0]
        if name == "pieces":
            points = 1.6 * points - 0.6 * points.mean(0)
        else:
            formation.set(unit_scale=typical_spacing(points) * (0.7 if name in SOLID else 1))
        studio.aim_camera(scene, points, (0.45, -1, 0.5) if name in SOLID else (0, -0.001, 1), 1.25)
        found[name] = studio.render(scene, 1)
        bpy.data.objects.remove(formation.id_data)
    return found
