"""Live frames with trails, links and pieces."""

import bpy
import live_scenes
import numpy as np
import report


def swarm():
    scene = bpy.data.scenes.new("Swarm")
    formation = scene.muster.new("Swarm", "cloud", count=10_000)
    formation.add_behavior("noise")
    return formation


def shattered():
    mesh, scene = bpy.data.meshes.new("Shards"), bpy.data.scenes.new("Shards")
    corners = np.random.default_rng(0).random((5000, 1, 3)) * 30 + np.eye(3)
    mesh.from_pydata(corners.reshape(-1, 3), [], np.arange(15_000).reshape(-1, 3).tolist())
    scene.collection.objects.link(obj := bpy.data.objects.new("Shards", mesh))
    return scene.muster.split(obj).assemble(duration=90)


bpy.ops.wm.read_homefile(use_empty=True)
made = (swarm(), swarm().set_trails(12), swarm().set_links(1.5), shattered())
scenes = [each.id_data.users_scene[0] for each in made]
plain, trails, links, pieces = report.interleaved(live_scenes.players(*scenes), range(4, 60))
report.costs("Live frame of 10,000 with noise and trails", trails, "without lines", plain, 5)
report.costs("The same with links", links, "without lines", plain, 5)
report.costs("Live frame of 5,000 pieces", pieces, "those 10,000", plain)
