"""Format-1 results are carried over exactly where they still fit."""

import dataclasses
import shutil

import bpy
import pytest
from measures import descendants
from scenes import muster, problems, save, tally
from schema import FIXTURES, assert_cues_as_stored

FOLDER = FIXTURES / "format-1"


@pytest.fixture
def old_file(tmp_path):
    return shutil.copy(FOLDER / "show.blend", tmp_path)


def stale(name):
    findings = bpy.data.objects[name].muster.check(1, 2).findings
    return [each.code for each in findings if each.code.startswith("stale")]


def assert_all_carried(before, names=("Layouts", "Squad", "Flock", "Keyed", "Cached")):
    for name in names:
        formation = bpy.data.objects[name].muster
        assert_cues_as_stored(formation, name, FOLDER)
        assert not stale(name)
    # Portable's spares now hover.
    assert (tally() - before)["assignment"] <= 1


def opened_without_muster(path):
    muster("addon").unregister()
    try:
        bpy.ops.wm.open_mainfile(filepath=path)
    finally:
        muster("addon").register()


def test_a_release_with_a_new_setting_everywhere_carries_everything(old_file, monkeypatch):
    unused = {"unused": muster("core.schema.params").toggle(False, "Unused").named("unused")}
    layouts = muster("core.schema.registry").LAYOUTS
    text = layouts["text"]

    def with_unused(count, unused, **values):
        return text.function(count, **values)

    with_unused.__qualname__ = with_unused.__name__
    addon = muster("addon")
    with monkeypatch.context() as patch:
        addon.unregister()
        for declared in descendants(muster("core.schema.values").Settings):
            patch.setattr(declared, "PARAMS", declared.PARAMS | unused)
        later = dataclasses.replace(text, params=text.params | unused, function=with_unused)
        patch.setitem(layouts._kinds, "text", later)
        addon.register()
        try:
            before = tally()
            bpy.ops.wm.open_mainfile(filepath=old_file)
            assert bpy.data.objects["Keyed"].muster.cues[0].unused is False
            assert_all_carried(before)
            path = save(bpy.path.abspath("//"))
        finally:
            addon.unregister()
            patch.undo()
            addon.register()
    # What that release saves has the same keys as this one's.
    bpy.ops.wm.open_mainfile(filepath=path)
    assert_all_carried(before)


def test_muster_may_be_enabled_after_the_file_is_open(old_file):
    before = tally()
    opened_without_muster(old_file)
    assert_all_carried(before)


def test_a_bake_that_was_stale_stays_stale(old_file):
    opened_without_muster(old_file)
    bpy.data.objects["Keyed"].muster.cue_list[1].lift = 2
    assert (stale("Keyed"), stale("Cached")) == (["stale_bake"], [])


def test_the_results_of_a_broken_formation_wait_until_it_is_mended(old_file, tmp_path):
    before = tally()
    opened_without_muster(old_file)
    bpy.data.objects["Squad"].muster.steering_settings.enabled = False
    ground = bpy.data.objects["Ground"]
    bpy.context.scene.collection.objects.unlink(ground)
    bpy.ops.wm.open_mainfile(filepath=save(tmp_path))
    squad = bpy.data.objects["Squad"].muster
    assert "deleted" in problems(squad)
    squad.steering_settings.enabled = True
    bpy.context.scene.collection.objects.link(bpy.data.objects["Ground"])
    assert_all_carried(before, ["Squad"])


@pytest.mark.parametrize("link", [False, True])
def test_appended_and_linked_formations_are_carried_too(old_file, scene, link):
    before, scene.frame_end = tally(), 150
    with bpy.data.libraries.load(old_file, link=link) as (_, wanted):
        wanted.objects = ["Layouts", "Flock"]
    for obj in wanted.objects:
        scene.collection.objects.link(obj)
    assert_all_carried(before, ["Layouts", "Flock"])


def test_presets_go_through_each_later_step(scene, monkeypatch):
    def to_2(data):
        data["formation"]["settings"]["unit_scale"] = 3
        return data

    monkeypatch.setitem(muster("core.formats.preset_migrations").MIGRATIONS, 2, to_2)
    assert scene.muster.from_preset(str(FOLDER / "preset.json")).unit_scale == 3
