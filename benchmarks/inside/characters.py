"""A real character with 76 clips: its first frame, and a live frame of 10,000."""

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
    scene, formation = walking(rig, 10_000)
    for at, name in enumerate(("Cheer", "Block", "Interact")):
        formation.add_clip(action(name), 4 + 10 * at, 30 + 10 * at, loop=True, delay=20)
    players = live_scenes.players(scene, marching(rig, 10_000)[0])
    acting, still = report.interleaved(players, range(4, 68))
    report.costs("Live frame of 10,000 with three clips", acting, "still models", still, 2)


if KNIGHT.exists():
    main()
else:
    print(f"The rows on characters need {KNIGHT.name}")
