"""What users saved with a released format opens whole. The poses are those that it had then."""

import json
import shutil

import bpy
import numpy as np
import pytest
from measures import PROJECT, close, matrices
from scenes import assert_live, go, in_fresh_blender, muster, problems, shown, tally, world
from schema import FIXTURES, assert_cues_as_stored, broken, schema
from sweeps import share_of

FORMATS = sorted(FIXTURES.glob("format-*"))
every_format = pytest.mark.parametrize("folder", FORMATS, ids=lambda folder: folder.name)


_ROUTES = "routes and orders make room only for the cues that have begun"
# The formations that meet a rule that the changelog names, with that rule.
MENDED = {
    "format-1": {
        "Behaviors": "A falloff scales the angle of `rotate`",
        "Flock": "Boids stay upright",
        "Portable": "spares of aircraft hover",
        "Squad": "Headings ignore small moves and corrections",
        "Escort": _ROUTES,
    },
    "format-2": dict.fromkeys(("Squad", "Escort"), _ROUTES)
    | dict.fromkeys(
        ("Blue", "Drones", "Flock", "Guard", "Portable", "Red"), "plans its detours anew"
    ),
    "format-3": {},
}


def opened(folder, tmp_path):
    """Away from the files that it was made from, and with nothing left of earlier tests."""
    cache = muster("core.base.cache")
    cache.SHAPES.clear(), cache.SOLUTIONS.clear()
    bpy.ops.wm.open_mainfile(filepath=shutil.copy(folder / "show.blend", tmp_path))
    return {obj.name: obj.muster for obj in muster("api.checking").formations_in(bpy.context.scene)}


def assert_plays_as_stored(formation, name, folder):
    stored = np.load(folder / "poses.npz")
    sample = formation.sample(stored["frames"])
    if rule := MENDED[folder.name].get(name):
        assert rule in (PROJECT / "CHANGELOG.md").read_text()
        return
    for array in ("positions", "rotations", "scales", "colors", "visible", "phases"):
        if array != "phases" or f"{name}.phases" in stored:
            # The color of its word's hold now blends anew in the morphs on both sides.
            is_mended = (folder.name, name, array) == ("format-2", "Effects", "colors")
            rows = ~((np.digitize(stored["frames"], (20, 35, 45, 65)) % 2 == 1) & is_mended)
            found, expected = getattr(sample, array)[rows], stored[f"{name}.{array}"][rows]
            np.testing.assert_allclose(found, expected, atol=2e-4, err_msg=name)


def test_no_stored_name_number_or_default_has_changed():
    stored, now = json.loads((FIXTURES / "schema.json").read_text()), schema()
    assert broken(stored, now) == {}
    assert now.keys() == stored.keys(), "run: python3 tools/fixtures.py schema"


def test_every_earlier_format_has_its_fixtures_and_a_way_to_the_next():
    earlier = range(1, muster("host.stored.properties").FORMAT_VERSION)
    assert {folder.name for folder in FORMATS} >= {f"format-{version}" for version in earlier}
    assert list(muster("host.migrations").MIGRATIONS) == [version + 1 for version in earlier]


@every_format
def test_the_file_gives_the_same_poses_slots_and_frames_and_matches_nothing(folder, tmp_path):
    before, stored = tally(), np.load(folder / "poses.npz")
    formations = opened(folder, tmp_path)
    assert set(formations) == {name.split(".")[0] for name in stored} - {"frames"}
    for name, formation in formations.items():
        assert_plays_as_stored(formation, name, folder)
        assert not problems(formation)
    assert_live(formations["Layouts"], 50, 140.5)
    assert_live(formations["Flock"], 70)
    # Format 1's spares are matched to where they now hover.
    assert tally()["assignment"] - before["assignment"] == (folder.name == "format-1")
    for name, formation in share_of(formations.items(), 1 + len(formations) // 8):
        assert formation.unit_names == list(stored[f"{name}.names"])
        assert_cues_as_stored(formation, name, folder)


@every_format
def test_its_bakes_are_up_to_date_play_without_muster_and_its_objects_come_back(folder, tmp_path):
    formations = opened(folder, tmp_path)
    keyed, cached, ships = (formations[name] for name in ("Keyed", "Cached", "Ships"))
    for formation in (keyed, cached):
        findings = formation.check(1, 2, require_baked=True).findings
        assert {each.code for each in findings} <= {"overlap", "new_rules"}
    name = cached.bake_collection.objects[0].name
    program = f"go(12); result = [each[1] for each in instances(bpy.data.objects[{name!r}])]"
    seen = in_fresh_blender(bpy.data.filepath, program, with_muster=False)
    close(np.sort(seen, 0), np.sort(matrices(cached.sample([12])), 0), 1e-4)
    go(12)
    units = sorted(keyed.bake_collection.objects, key=lambda obj: obj.name)
    close(world(units), matrices(keyed.sample([12])), 1e-4)
    keyed.clear_bake(), cached.clear_bake()
    assert len(shown(keyed)) == len(shown(cached)) == 4
    ships.release()
    close(world([bpy.data.objects[f"Ship {n}"] for n in range(3)])[:, 0, 3], (0, 2, 4))


@every_format
def test_the_preset_gives_the_same_poses(folder, scene):
    scene.frame_end = 150
    formation = scene.muster.from_preset(str(folder / "preset.json"))
    assert_plays_as_stored(formation, "Portable", folder)
    assert_cues_as_stored(formation, "Portable", folder)
