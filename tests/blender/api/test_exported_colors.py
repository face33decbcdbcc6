"""Bright colors and glow units, as other programs read them from each kind of file."""

import zipfile

import bpy
import numpy as np
import pytest
from measures import close
from scenes import census, new

BRIGHT, ORANGE = (4, 1, 0.2), np.array((1, 0.25, 0.05))


def imported_shaders(path):
    bpy.ops.wm.read_homefile(use_empty=True)
    read = bpy.ops.import_scene.fbx if path.suffix == ".fbx" else bpy.ops.import_scene.gltf
    read(filepath=str(path))
    return [obj.active_material.node_tree.nodes["Principled BSDF"] for obj in bpy.data.objects]


def test_a_bright_orange_is_orange_in_every_file(scene, tmp_path):
    formation, scene.frame_end = new("A", count=2, color=BRIGHT), 7
    formation.cues[0].export(tmp_path / "a.csv")
    for ending in ("zip", "skyc"):
        formation.export_trajectories(tmp_path / f"a.{ending}")
    for ending in ("glb", "fbx"):
        formation.export(tmp_path / f"a.{ending}")
    rows = zipfile.ZipFile(tmp_path / "a.zip").read("A 0.csv").decode()
    for text in (rows, (tmp_path / "a.csv").read_text()):
        assert text.splitlines()[-1].endswith(",255,64,13")
    show = scene.muster.import_trajectories(tmp_path / "a.skyc")
    close(show.sample([4]).colors[..., :3], ORANGE, 0.003)
    for ending in ("glb", "fbx"):
        shader = imported_shaders(tmp_path / f"a.{ending}")[0]
        close(shader.inputs["Base Color"].default_value[:3], ORANGE, 1e-3)


@pytest.mark.parametrize("baked", [False, True])
@pytest.mark.parametrize("ending", ["glb", "fbx"])
def test_glow_units_are_small_balls_that_emit(scene, tmp_path, ending, baked):
    formation, scene.frame_end = new("A", count=3, unit="glow", color=BRIGHT), 2
    units = formation.bake() if baked else []
    before = census(), [(unit.data, unit.active_material) for unit in units]
    formation.export(path := tmp_path / f"a.{ending}")
    assert (census(), [(unit.data, unit.active_material) for unit in units]) == before
    for inputs in (shader.inputs for shader in imported_shaders(path)):
        strength = inputs["Emission Strength"].default_value
        close(np.multiply(inputs["Emission Color"].default_value[:3], strength), ORANGE, 1e-3)
    close([obj.dimensions[:] for obj in bpy.data.objects], np.full((3, 3), 0.35), 0.01)
