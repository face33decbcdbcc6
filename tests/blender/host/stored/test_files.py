"""Undo, duplicates, saving, appending, and switching the extension off."""

import os
import zipfile

import addon_utils
import bpy
import numpy as np
import pytest
from measures import close, matrices
from scenes import (
    MODULE,
    assert_live,
    box,
    census,
    curve,
    go,
    in_fresh_blender,
    muster,
    new,
    problems,
    rigged_walker,
    save,
    select,
    shown,
)


def busy(name="A"):
    formation = new(name, count=30, unit=box(f"{name} Unit"))
    formation.add_cue("ring", 5, 30).key(1, radius=3).key(40, radius=8)
    formation.add_behavior("noise", seed=2147483647)
    formation.set_route(
        "path", curve=curve([(0, 0), (9, 3), (12, 12)], "BEZIER"), end=60, turn="snake"
    )
    formation.set(facing="travel")
    return formation


def test_undo_and_redo_show_the_restored_frame():
    busy()
    bpy.ops.ed.undo_push(message="Made")
    bpy.data.objects["A"].muster.cues[0].set(count=12)
    go(20)
    bpy.ops.ed.undo_push(message="Fewer")
    go(60)
    for step, count in ((bpy.ops.ed.undo, 30), (bpy.ops.ed.redo, 12)):
        step()
        assert len(shown(bpy.data.objects["A"].muster)) == count
        assert_live(bpy.data.objects["A"].muster)


@pytest.mark.parametrize("linked", [False, True])
def test_a_duplicate_is_independent(linked):
    original = busy()
    go(20)
    before = shown(original)
    select(original.id_data)
    bpy.ops.object.duplicate(linked=linked)
    twin = bpy.context.object.muster
    twin.id_data.name = "Renamed"
    close(shown(twin), before, 1e-4)
    # Or the two would be solved on one grid of frames.
    twin.set(unit=None, keep_apart="off")
    twin.cues[0].set(count=7)
    twin.cues[1].key(20, radius=30)
    assert_live(twin, 20)
    close(shown(original), before, 1e-4)
    twin.bake(1, 3)
    bpy.data.objects.remove(twin.id_data)
    assert_live(original, 33, 20)
    close(shown(original), before, 1e-4)


def test_a_fresh_process_shows_the_same_frame_and_solves_nothing(tmp_path):
    formation = busy()
    go(2)
    expected = matrices(formation.sample([22]))
    program = """
        go(22)
        result = shown(bpy.data.objects["A"].muster), tally()["assignment"]
    """
    seen, solved = in_fresh_blender(save(tmp_path), program)
    close(seen, expected, 1e-4)
    assert solved == 0


def test_the_saved_match_wins_over_a_fresh_one(tmp_path):
    formation = new("A", "line", count=4)
    formation.add_cue("ring", 1, 5)
    fresh = formation.sample([9]).positions[0]
    save(tmp_path)
    vault = muster("host.stored.vault")
    key = muster("core.model.saved").MATCHES
    matches = vault.load(formation.id_data).find(key)
    vault.save(formation.id_data, {key: {name: match[::-1] for name, match in matches.items()}})
    close(formation.sample([9]).positions[0], fresh[::-1])


@pytest.mark.parametrize("link", [False, True])
def test_appending_and_linking(tmp_path, link):
    expected = matrices(busy().sample([22]))
    path = save(tmp_path)
    bpy.ops.wm.read_homefile(use_empty=True)
    new("A")
    with bpy.data.libraries.load(path, link=link) as (_, wanted):
        wanted.objects = ["A"]
    bpy.context.scene.collection.objects.link(wanted.objects[0])
    formation = wanted.objects[0].muster
    go(22)
    assert problems(formation) == ""
    close(matrices(formation.sample([22])), expected, 1e-4)
    if link:
        with pytest.raises(ValueError, match="linked"):
            formation.bake()
    else:
        close(shown(formation), expected, 1e-4)


def test_appending_brings_no_helpers_into_the_scene(tmp_path):
    formation, walker = new("A", count=8), rigged_walker()
    formation.add_role("Walkers", count=2, unit=walker.rig, walk_action=walker.walk)
    formation.add_cue("ring", 1, 9)
    expected, path = len(shown(formation)), save(tmp_path)
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.wm.append(directory=f"{path}/Object", filename="A")
    scene = bpy.context.scene
    names = [each.name for each in (*scene.objects, *scene.collection.children_recursive)]
    assert [name for name in names if "Muster" in name] == []
    go(5)
    assert len(shown(bpy.data.objects["A"].muster)) == expected > 7


def test_a_file_from_a_newer_version_is_kept_and_says_so():
    formation = new("A")
    formation.version = 99
    formation.id_data.update_tag()
    assert "newer version" in problems(formation)


def test_enable_disable_enable_leaves_nothing_behind():
    def traces():
        handlers = [
            h
            for name in dir(bpy.app.handlers)
            if isinstance(each := getattr(bpy.app.handlers, name), list)
            for h in each
        ]
        menus = [
            f
            for name in dir(bpy.types)
            if "_MT_" in name
            for f in getattr(getattr(getattr(bpy.types, name), "draw", None), "_draw_funcs", ())
        ]
        return [
            *(f for f in handlers + menus if f.__module__.startswith(MODULE)),
            *(name for name in dir(bpy.types) if name.startswith("MUSTER")),
            *(
                owner
                for owner in (bpy.types.Object, bpy.types.Scene, bpy.types.Collection)
                if "muster" in owner.bl_rna.properties
            ),
        ]

    expected, before, data = matrices(busy().sample([9])), len(traces()), census()
    addon_utils.disable(MODULE)
    try:
        assert traces() == []
    finally:
        addon_utils.enable(MODULE)
    assert (len(traces()), census()) == (before, data)
    go(9)
    close(shown(bpy.data.objects["A"].muster), expected, 1e-4)


def test_the_zip_holds_only_what_runs_and_its_manual():
    names = zipfile.ZipFile(os.environ["MUSTER_ZIP"]).namelist()
    tops = {name.split("/")[0] for name in names}
    assert tops <= {
        "__init__.py",
        "addon.py",
        "blender_manifest.toml",
        "LICENSE",
        "api",
        "core",
        "gallery",
        "host",
        "manual",
        "wheels",
        "operators",
        "overlays",
        "panels",
    }
    assert not np.any([name.endswith((".pyc", ".md")) for name in names])
