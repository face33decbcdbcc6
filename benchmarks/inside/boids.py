"""A flock of 10,000, beside Blender's boid particles."""

import bpy
import live_scenes
import report
import shapes

COUNT, FRAMES = 10_000, range(4, 44)


def particles():
    """With the default Separate and Flock rules, from a grid at 1.2 m."""
    scene = bpy.data.scenes.new("Particles")
    mesh = bpy.data.meshes.new("Emitter")
    mesh.from_pydata((1.2 * shapes.grid(COUNT)).tolist(), [], [])
    obj = bpy.data.objects.new("Emitter", mesh)
    scene.collection.objects.link(obj)
    settings = obj.modifiers.new("Boids", "PARTICLE_SYSTEM").particle_system.settings
    settings.count, settings.frame_end, settings.lifetime = COUNT, 1, 999
    settings.emit_from, settings.use_emit_random, settings.physics_type = "VERT", False, "BOIDS"
    scene.frame_set(1)
    return scene


def ours():
    scene = bpy.data.scenes.new("Muster")
    formation = scene.muster.new("Crowd", count=COUNT, spacing=1.2)
    formation.set(unit_radius=0.4)
    formation.add_behavior("boids")
    return scene


bpy.ops.wm.read_homefile(use_empty=True)
flocking, theirs = report.interleaved(live_scenes.players(ours(), particles()), FRAMES)
report.faster("Live frame of 10,000 boids", flocking, "boid particles", theirs)
