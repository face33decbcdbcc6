"""A real character with 76 clips: its first frame, a live frame, and what it adds to the file."""

import tempfile
from pathlib import Path

import bpy
import live_scenes
import report

KNIGHT = Path(__file__).resolve().parents[3] / "shared" / "data" / "kaykit_knight.glb"


def action(name):
    return bpy.data.actions.get(name) or bpy.data.actions[f"{name}_Rig"]


def marching(rig, count):
    scene = bpy.data.scenes.new("Marching")
    formation = scene.muster.new("Knights", count=count, spacing=2, unit=rig)
    formation.set(facing="travel", keep_apart="off")
    formation.set_route("waypoints", points=[(0, 0), (0, -90)], speed=1.4)
    return scene, formation


def walking(rig, count):
    scene, formation = marching(rig, count)
    formation.set(walk_action=action("Walking_A"), idle_action=action("Idle"), in_step=False)
    scene.frame_set(2)
    return scene, formation


def main():
    bpy.ops.wm.read_homefile(use_empty=True)
    importing = report.timed(lambda: bpy.ops.import_scene.gltf(filepath=str(KNIGHT)))[0]
    rig = bpy.data.objects["Rig"]
    first, (_, formation) = report.timed(lambda: walking(rig, 100))
    report.costs(
        "First frame of a character that walks and idles", first, "importing it", importing, 3
    )
    bpy.data.objects.remove(formation.id_data)
    for count in (180, 10_000):
        objects = len(bpy.data.objects)
        scene, formation = walking(rig, count)
        formation.set(run_action=action("Running_A"))
        for at, name in enumerate(("Cheer", "Block")):
            formation.add_clip(action(name), 4 + 10 * at, 30 + 10 * at, loop=True, delay=20)
        scene.frame_set(3)
        if count == 180:
            added, size = len(bpy.data.objects) - objects, saved_megabytes()
            report.row("Objects that 180 add", added, "", "", "under 50", added < 50)
            report.row("Their file", report.megabytes(size), "", "", "under 25 MB", size < 25)
        players = live_scenes.players(scene, marching(rig, count)[0])
        acting, still = report.interleaved(players, range(4, 68))
        work = f"Live frame of {count:,} with a walk, an idle, a run and two clips"
        report.costs(work, acting, "still models", still, 2)


def saved_megabytes():
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "knights.blend")
        bpy.ops.wm.save_as_mainfile(filepath=str(path), copy=True, compress=True)
        return path.stat().st_size / 2**20


if KNIGHT.exists():
    main()
else:
    print(f"The rows on characters need {KNIGHT.name}")
