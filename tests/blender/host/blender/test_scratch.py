"""Nothing keeps a reference to Blender data across something that frees it."""

import bpy
import numpy as np
import pytest
from measures import PROJECT, close
from scenes import assert_live, box, census, key, linked, muster, new, select


def driven(formation):
    path = formation.cues[0].data_path("scale")
    formation.id_data.driver_add(path).driver.expression = "1+frame/50"


def constrained(formation):
    target = linked("Target")
    key(target, "location", (1, (0, 0, 0)), (50, (5, 0, 0)))
    formation.id_data.constraints.new("COPY_LOCATION").target = target


def subdivided(name):
    obj = box(name, (30, 30, 1))
    obj.modifiers.new("Smooth", "SUBSURF")
    return obj


def on_a_modified_ground(formation):
    formation.set(ground=subdivided("Ground"))


def on_a_modified_mesh(formation):
    formation.add_cue("mesh", 5, 10, source=subdivided("Statue"))


def formation_preset(source, receiver, path):
    source.save_preset(path)
    receiver.apply_preset(path)


def cue_preset(source, receiver, path):
    source.cues[0].save_preset(path)
    receiver.cues[0].apply_preset(path)


def behavior_preset(source, receiver, path):
    source.save_preset(path, behaviors_only=True)
    receiver.apply_preset(path)


def copy_to(source, receiver, _path):
    source.copy_to([receiver])


def copy_to_selected(source, receiver, _path):
    select(source.id_data, receiver.id_data)
    assert bpy.ops.muster.copy_to_selected() == {"FINISHED"}


@pytest.mark.parametrize(
    "verb", [formation_preset, cue_preset, behavior_preset, copy_to, copy_to_selected]
)
@pytest.mark.parametrize("rig", [driven, constrained, on_a_modified_ground, on_a_modified_mesh])
def test_settings_go_onto_a_formation_that_blender_must_evaluate(rig, verb, tmp_path):
    source, receiver = new("Source", "ring", count=8), new("Receiver", count=9)
    source.add_behavior("wave")
    rig(receiver)
    bpy.context.view_layer.update()
    before = census()
    verb(source, receiver, str(tmp_path / "preset.json"))
    assert receiver.behaviors or receiver.cues[0].layout == "ring"
    assert_live(receiver, 20)
    assert census() == before


def test_a_failed_creation_spares_the_helpers_of_an_open_probe():
    statue = subdivided("Statue")
    with muster("host.blender.probe").session():
        with pytest.raises(ValueError, match="vertices"):
            new("Many", "mesh", count=5000, source=statue, mode="vertices")
        assert new("Few", "mesh", count=5, source=statue).count == 5
    assert "Many" not in bpy.data.objects and len(bpy.data.scenes) == 1


def test_an_open_probe_sees_edits():
    formation = new("Row", "line", count=2)
    formation.add_cue("line", 100, 10, count=2)
    for cue, name in zip(formation.cues, ("scale", "lift"), strict=True):
        formation.id_data.driver_add(cue.data_path(name)).driver.expression = "2"
    with muster("host.blender.probe").session():
        formation.sample([1])
        formation.cues[1].move(0)
        close(np.ptp(formation.sample([0]).positions[0, :, 0]), 1)


def test_all_removal_goes_through_one_function():
    layers = ("api", "host", "operators", "overlays", "panels", "gallery")
    sources = [path for layer in layers for path in (PROJECT / layer).rglob("*.py")]
    assert [p.name for p in sources if "batch_remove" in p.read_text("utf-8")] == ["scratch.py"]
