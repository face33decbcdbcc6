"""How bakes, export and live frames grow with ten times the units or frames."""

import tempfile
from functools import partial
from pathlib import Path

import bpy
import report

FOLDER = tempfile.TemporaryDirectory()


def fresh():
    bpy.ops.wm.read_homefile(use_empty=True)


def made(count, frames):
    """Matched by index: the assignment has rows of its own."""
    scene = bpy.context.scene
    scene.frame_end = frames
    formation = scene.muster.new("Army", count=count)
    formation.add_cue("circle", 1, frames, assignment="index")
    formation.add_behavior("wave")
    return formation


def play(count, frames):
    made(count, frames)
    for frame in range(1, frames + 1):
        bpy.context.scene.frame_set(frame)


JOBS = {
    "Keyframe bake": (lambda *size: made(*size).bake(), 300, 100),
    "Cache bake": (lambda *size: made(*size).bake(mode="cache"), 5000, 100),
    "Trajectory export": (
        lambda *size: made(*size).export_trajectories(Path(FOLDER.name, "show.zip")),
        200,
        600,
    ),
    "Playback": (play, 10_000, 40),
}
for name, (job, count, frames) in JOBS.items():
    for what, size in (("units", (10 * count, frames)), ("frames", (count, 10 * frames))):
        report.growth(
            f"{name}, ten times the {what}", partial(job, *size), partial(job, count, frames), fresh
        )
