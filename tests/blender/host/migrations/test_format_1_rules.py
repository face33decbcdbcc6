"""Formations of format 1. Release 0.2.0 opened that fixture, baked it, and saved it again."""

import json
import shutil

import bpy
import numpy as np
import pytest
from measures import close
from scenes import muster, new, save
from schema import FIXTURES, assert_cues_as_stored, cues_of
from sweeps import long_ones

FOLDER = FIXTURES / "format-1"
FILES = (FOLDER / "show.blend", FIXTURES / "format-2/from-format-1.blend")


@pytest.fixture(params=long_ones(FILES, FILES[1]), ids=lambda path: path.parent.name)
def formations(request, tmp_path):
    bpy.ops.wm.open_mainfile(filepath=shutil.copy(request.param, tmp_path))
    return {obj.name: obj.muster for obj in muster("api.checking").formations_in(bpy.context.scene)}


def found(formation, code):
    return [each for each in formation.check(1, 2).findings if each.code == code]


def test_cues_and_bakes_are_kept_through_another_save(formations, tmp_path):
    # It was edited after its bake.
    edited = {"Behaviors"} if formations["Behaviors"].bake_collection else set()
    bpy.ops.wm.open_mainfile(filepath=save(tmp_path))
    for name in formations:
        formation = bpy.data.objects[name].muster
        assert "old_motion" not in formation
        assert bool(formation.bake_collection and found(formation, "stale_bake")) == (
            name in edited
        )
        if name not in edited:
            assert_cues_as_stored(formation, name, FOLDER)
    (keyed := bpy.data.objects["Keyed"].muster).cues[1].lift = 1
    assert found(keyed, "stale_bake")


def test_each_has_one_warning_until_it_is_dismissed(formations, tmp_path):
    (warning,) = found(formations["Ships"], "new_rules")
    formations["Ships"].fix(warning)
    bpy.context.view_layer.objects.active = formations["Keyed"].id_data
    bpy.ops.muster.dismiss()
    bpy.ops.wm.open_mainfile(filepath=save(tmp_path))
    warned = [
        len(found(bpy.data.objects[n].muster, "new_rules")) for n in ("Ships", "Keyed", "Cached")
    ]
    assert warned == [0, 0, 1] and not found(new("New"), "new_rules")


def test_one_on_a_ground_can_fly(formations):
    squad = formations["Squad"].set(movement="fly", obstacles=None)
    squad.set_steering(False), squad.set_route(None)
    squad.id_data.location.z = 9
    assert squad.sample([1]).positions[..., 2].min() > 8.9


def test_a_stored_seating_gives_way_to_an_edit_of_its_shape(formations):
    portable = formations["Portable"]
    portable.cues[1].set(layout="line", stagger=0)
    portable.cues[1].clear_pins()
    portable.copy_to([copy := new("Copy")])
    close(*(cues_of(each, "")[".1.seats"] for each in (portable, copy)))


def test_old_art_can_be_edited_and_has_its_letters(formations):
    cues = {cue.layout: cue for cue in formations["Layouts"].cues}
    art, word = cues["svg"].set(count=300), cues["text"]
    sample = formations["Layouts"].sample([art.start + art.duration])
    places, colors = sample.positions[0], sample.colors[0]
    is_red, is_blue = colors[:, 0] > 0.9, colors[:, 2] > 0.9
    # A red frame round a hole, over a blue line.
    assert (is_red | is_blue).all() and places[is_blue, 1].max() < places[is_red, 1].min()
    assert np.linalg.norm(places - places[is_red].mean(0), axis=1).min() > 0.6
    word.set(stagger=2, stagger_order="letter")
    with muster("host.blender.probe").session():
        cue = muster("host.read.reading").player_of(word.id_data).plan.timeline.listed[word.index]
        letters, x = cue.slots.letters.numbers[:, 0], cue.slots_at_rest.positions[:, 0]
    assert x[letters == 0].max() < x[letters == 1].min()


@pytest.mark.parametrize("own", [{}, {"jitter": 0.2, "scale": 2}, {"min_spacing": 1.5}])
@pytest.mark.parametrize("layout", ["star", "sphere", "spiral", "poisson"])
def test_an_uneven_layout_of_a_preset_keeps_its_size(scene, tmp_path, layout, own):
    cue = {"kind": layout, "settings": {"count": 40, **own}}
    preset = {"format": "muster-preset", "version": 1, "type": "formation"}
    (path := tmp_path / "old.json").write_text(json.dumps(preset | {"formation": {"cues": [cue]}}))
    slots = muster("core.schema.registry").LAYOUTS[layout].function(40)
    arrangement = muster("core.plan.cues.arrangement")
    slots = arrangement.jittered(slots, own.get("jitter", 0), 0)
    scale = max(own.get("scale", 1), arrangement.scale_for(slots, own.get("min_spacing", 0)))
    close(scene.muster.from_preset(path).sample([1]).positions[0], slots.positions * scale, 1e-4)


def test_a_bake_of_format_1_keeps_its_objects_and_edits_when_it_is_baked_again(formations):
    units = sorted(formations["Keyed"].bake_collection.objects, key=lambda obj: obj.name)
    units[1].modifiers.new("Mine", "BEVEL")
    assert formations["Keyed"].bake(1, 40) == units and units[1].modifiers.keys() == ["Mine"]
