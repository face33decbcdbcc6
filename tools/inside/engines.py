"""Make the cases of tools/engines.py, and judge what the engines have made of them."""

import json
import math
import sys
import time
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from mathutils import Vector

HERE = Path(__file__).resolve().parent
sys.path += [str(HERE), str(HERE.parents[1] / "tests")]
import characters  # noqa: E402
import studio  # noqa: E402
from scenes import box, read_picture, rigged_walker  # noqa: E402

SIZE, FOV, SUN = (640, 400), 30, (0.3, -0.7, 0.65)
# The most metres that a place is off, the least share of pixels that both pictures cover, and the
# most that their colors differ there in the mean.
PLACES, COVER, COLORS = 0.02, 0.9, 0.06
# The last is that of the pictures.
FRAMES = (1, 17.5, 40.25, 96.75, 150, 61)


def _y_up(points: Any) -> Any:
    return (np.asarray(points)[..., [0, 2, 1]] * (1, 1, -1)).tolist()


def _walkers(scene: Any) -> tuple[Any, float]:
    walker = rigged_walker()
    group = scene.muster.new("Squad", count=16, unit=walker.rig, spacing=1.5, color=(1, 0.1, 0))
    group.add_role("Crates", count=3, unit=box("Crate", (0.6, 0.4, 1)))
    group.set(walk_action=walker.walk, idle_action=walker.idle, vary_scale=0.2, in_step=False)
    group.add_cue("ring", 20, 90, count=13, radius=4, color=(0, 0.3, 1))
    group.add_clip(characters.jump(walker.rig), 50, 70, count=4)
    group.set_route("waypoints", points=[(0, 0, 0), (0, -4, 0), (5, -5, 0)], speed=1.2)
    return group, 15


def _bullets(scene: Any) -> tuple[Any, float]:
    return scene.muster.new("Bullets", template="emitter").set(loop=48, unit_scale=2), 32


def _army(scene: Any, model: str) -> tuple[Any, float]:
    bpy.ops.import_scene.gltf(filepath=model)
    rig = next(each for each in scene.objects if each.type == "ARMATURE")
    army = scene.muster.new("Army", template="army", unit=rig, count=2000)
    army.set_route("destination", goal=(0, -14, 0), speed=1.3)
    return army, 14


def _export(folder: Path, scene: Any, formation: Any, distance: float) -> None:
    folder.mkdir(exist_ok=True)
    scene.frame_end, began = 241, time.perf_counter()
    formation.export_instanced(folder / "export")
    seconds, size = (
        time.perf_counter() - began,
        sum(e.stat().st_size for e in folder.glob("export/*")),
    )
    print(f"{folder.name}: {formation.count:,} units in {seconds:.1f} s and {size / 1e6:.1f} MB")
    for obj in scene.objects:
        obj.hide_render = obj not in (formation.id_data, scene.objects["Sun"])
    played = formation.sample(FRAMES)
    middle = played.positions[-1].mean(0)
    if formation.count > 1000:
        middle[1] = played.positions[-1, :, 1].min() + 3
    eye = Vector(middle) + distance * Vector((0.3, -0.8, 0.52))
    studio.aim_camera(scene, played.positions[-1])
    camera, sun = scene.camera, scene.objects["Sun"]
    camera.location, camera.data.sensor_fit = eye, "VERTICAL"
    camera.data.angle_y, camera.data.shift_x, camera.data.shift_y = math.radians(FOV), 0, 0
    camera.rotation_euler = (Vector(middle) - eye).to_track_quat("-Z", "Y").to_euler()
    sun.rotation_euler = Vector(SUN).to_track_quat("Z", "Y").to_euler()
    sun.data.energy, sun.data.use_shadow, scene.world = math.pi, False, None
    scene.render.film_transparent, scene.cycles.max_bounces, scene.cycles.filter_width = (
        True,
        0,
        0.01,
    )
    np.save(folder / "blender.npy", studio.render(scene, FRAMES[-1]))
    view = {
        "size": SIZE,
        "fov": FOV,
        "eye": _y_up(eye),
        "target": _y_up(middle),
        "sun": _y_up(SUN),
        "times": [(each - 1) / 24 for each in FRAMES],
        "places": _y_up(played.positions),
        "visible": played.visible.tolist(),
    }
    (folder / "view.json").write_text(json.dumps(view))


def export(out: Path, *models: str) -> None:
    cases: dict[str, Any] = {"walkers": _walkers, "bullets": _bullets}
    cases |= {"army": lambda scene: _army(scene, models[0])} if models else {}
    for name, make in cases.items():
        scene = studio.empty_scene(*SIZE, samples=1)
        _export(out / name, scene, *make(scene))


def compare(out: Path) -> None:
    sheet, is_right = [], True
    for folder in sorted(each.parent for each in out.glob("*/view.json")):
        view, own = json.loads((folder / "view.json").read_text()), np.load(folder / "blender.npy")
        models = json.loads((folder / "export" / "formation.json").read_text())["models"]
        sheet.append(own)
        for engine in ("godot", "three"):
            found = json.loads((folder / f"{engine}.json").read_text())
            sheet.append(picture := read_picture(folder / f"{engine}.png").astype(np.float32))
            gaps = np.linalg.norm(np.subtract(found["places"], view["places"]), axis=2)
            covers = (own[..., 3] > 0.5, picture[..., 3] > 0.5)
            both, off = np.all(covers, axis=0), gaps[np.array(view["visible"])].max()
            cover, colors = (
                both.sum() / np.any(covers, axis=0).sum(),
                np.abs(own - picture)[both, :3].mean(),
            )
            print(
                f"{folder.name} in {engine}: {found['draw_calls']} draw calls, places within "
                f"{1000 * off:.1f} mm, {cover:.1%} of the pixels in common, "
                f"colors {colors:.3f} apart"
            )
            is_right &= (
                off < PLACES and cover > COVER and colors < COLORS and found["played"] == 0.25
            )
            is_right &= found["draw_calls"] == sum(len(each["surfaces"]) for each in models)
    backed = [np.dstack((e[..., :3] + 0.25 * (1 - e[..., 3:]), 1 + 0 * e[..., 3])) for e in sheet]
    studio.save_sheet(backed, out / "compared.png", 3)
    print(f"Blender, Godot and three.js are side by side in {out / 'compared.png'}")
    if not is_right:
        raise ValueError("An engine differs from Blender")


if __name__ == "__main__":
    job, folder, *more = studio.arguments()
    export(Path(folder), *more) if job == "export" else compare(Path(folder))
