"""After any edit, what Blender shows equals `sample`, and equals a run from nothing."""

import json
import random
from collections import OrderedDict
from contextlib import suppress

import bpy
import numpy as np
import pytest
from measures import close, matrices
from random_edits import Editor, formations
from scenes import go, muster, shown, world
from sweeps import seeds

STEPS = 40
TOLERANCE = 2e-3
# Muster's own ValueError. One of numpy's is a fault.
REFUSAL = muster("core.base.errors").MusterError


def cold_sample(formation, *frames):
    """With no cache and no saved result. The warm ones are put back, to go on ageing."""
    cache, vault = muster("core.base.cache"), muster("host.stored.vault")
    with pytest.MonkeyPatch.context() as patch:
        for store in (cache.SHAPES, cache.SOLUTIONS):
            patch.setattr(store, "_entries", OrderedDict())
            patch.setattr(store, "nbytes", 0)
        load = vault.load
        # What was signed off is no cache.
        patch.setattr(
            vault, "load", lambda obj, *part: load(obj, *part) if part else vault.NOTHING_SAVED
        )
        return formation.sample(frames)


def displayed(formation, frame):
    """The matrices on screen, and whether they are those of hidden units too."""
    obj, records = formation.id_data, muster("host.baking.records")
    own = muster("host.read.adoption").members_of(obj)
    # A piece's instance also has its place in the whole.
    if any(cue.is_property_set("pieces") and cue.pieces.source for cue in formation.cue_list):
        return None, False
    if bake := records.bake_of(obj):
        first, last = bake.muster.frames
        with muster("host.blender.probe").session():
            reading = muster("host.read.reading").read(obj)
            is_fresh = reading.player and records.is_fresh(bake, reading)
        is_whole = json.loads(bake.muster.arguments)[2::2] == [1, 0] and not records.posed_by_hand(
            obj
        )
        if not (is_fresh and is_whole and first <= frame <= last and frame % 1 == 0):
            return None, False
        if bake.muster.mode == "cache" and not own:
            return shown(records.objects_of(bake)[0].muster), False
        if not own:
            return world(records.objects_of(bake)), True
    if own:
        return (world(own) if len(own) == formation.count else None), True
    return shown(formation), False


def compare_judged(formation):
    """Check and the exports take the places that a bake has on screen, whatever was done to it."""
    frame, host = bpy.context.scene.frame_current_final, muster("host.baking.shown")
    with suppress(REFUSAL), muster("host.blender.probe").session():
        judged = host.Shown(muster("host.read.reading").read(formation.id_data))
        objects = host.shown_objects(formation.id_data)
        if judged.bake and judged.motion.is_keyed:
            poses = judged.motion.frame_at(frame)
            if judged.bake.muster.mode == "cache":
                seen = shown(objects[-1].muster)[:, :3, 3]
                assert np.allclose(seen, poses.positions[poses.scales.any(1)], atol=TOLERANCE)
            else:
                close(world(objects.values())[:, :3, 3], poses.positions, TOLERANCE)


def compare_later(formation):
    """What was saved goes on, past where it was solved, as a run from nothing does."""
    with suppress(REFUSAL):
        frames = (5, 31, 290, 420)
        close(formation.sample(frames).positions, cold_sample(formation, *frames).positions, 1e-6)


def compare(formation):
    """Whether there was anything to compare."""
    frame = bpy.context.scene.frame_current_final
    # Before `sample`, which must not be what brings the viewport up to date.
    with suppress(REFUSAL):
        seen, has_hidden = displayed(formation, frame)
        warm = formation.sample([frame])
        cold = cold_sample(formation, frame)
        for name in ("positions", "scales", "colors"):
            np.testing.assert_allclose(getattr(warm, name), getattr(cold, name), atol=1e-6)
        if seen is not None and warm.visible.any():
            seen = seen[warm.visible[0]] if has_hidden else seen
            assert len(seen) == warm.visible.sum()
            close(seen[:, :3, 3], warm.positions[0][warm.visible[0]], TOLERANCE)
            if not formation.member_list:
                close(seen, matrices(cold)[warm.visible[0]], TOLERANCE)
            return True
    return False


@pytest.fixture(autouse=True)
def short_waits(monkeypatch):
    """Triggers that never fire would take most of the time."""
    monkeypatch.setattr(muster("core.base.signals"), "PATIENCE", 10)


@pytest.mark.parametrize("seed", seeds(2))
def test_random_edits(scene, tmp_path, seed):
    scene.frame_end = 30
    editor, dice, compared = Editor(seed, tmp_path), random.Random(seed), 0
    runtime = muster("host.live.runtime")
    for _ in range(STEPS):
        step = editor.next_step()
        print(step.__name__, end=" ")
        with suppress(REFUSAL):
            step()
        # A script updates in either way.
        if dice.random() < 0.5:
            bpy.context.view_layer.update()
        else:
            go(dice.randint(0, 35))
        if any(each.watch and each.watch.reader.has_unkeyed_edit for each in runtime.previews()):
            # As in all of Blender, only the viewport shows an edit of a keyed value, for now.
            go(bpy.context.scene.frame_current_final)
        print(f"@{bpy.context.scene.frame_current_final:g}", end=", ")
        compared += sum(map(compare, formations()))
        for formation in formations():
            compare_judged(formation)
            if step.__name__ == "save_half_solved":
                compare_later(formation)
    assert compared
