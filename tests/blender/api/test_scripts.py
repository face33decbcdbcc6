"""Users' own layouts and behaviors."""

import bpy
import numpy as np
import pytest
from measures import close
from scenes import assert_live, go, muster, new, problems, select, shown


def forget():
    muster("host.stored.scripts").forget(only_missing=False)


def stairs(count, *, rise=0.5, run: float = 1, shift=(0, 0, 0), flip=False, flights=1):
    """Up some steps."""
    return np.outer(np.arange(count) * flights, (run, 0, -rise if flip else rise)) + shift


def bob(positions, seconds, *, height=1.0):
    positions[:, 2] += height * seconds
    return positions


def places(formation, frame=1):
    return formation.sample([frame]).positions[0]


def test_a_function_is_a_layout_with_settings(scene, tmp_path):
    assert scene.muster.register("layout", stairs) in scene.muster.kinds("layout")
    formation = new("Steps", "stairs", count=4, run=2.5, shift=(0, 1, 0))
    close(places(formation), stairs(4, run=2.5, shift=(0, 1, 0)))
    formation.cues[0].key(1, rise=0).key(11, rise=2)
    close(places(formation, 11)[3], (7.5, 1, 6))
    assert_live(formation, 6)
    with pytest.raises(ValueError, match="flights must be a whole number"):
        formation.cues[0].set(flights=1.5)
    select(formation.id_data)
    bpy.ops.muster.add_cue(kind="stairs")
    formation.cue_list[1].stairs.flip = True
    close(np.sort(places(formation, 200)[:, 2]), [-1.5, -1, -0.5, 0])
    formation.save_preset(tmp_path / "steps.json")
    assert scene.muster.from_preset(tmp_path / "steps.json").cues[1].flip


def test_a_function_is_a_behavior_with_weight_and_falloff(scene):
    scene.muster.register("behavior", bob)
    formation = new("Row", "line", count=4)
    formation.add_behavior("bob", height=3, weight=0.5, falloff_first=2)
    close(places(formation, 49)[:, 2], [0, 0, 3, 3])
    assert_live(formation, 30, 2)


def test_running_the_script_again_replaces_the_kind(scene):
    scene.muster.register("layout", stairs)
    formation = new("Steps", "stairs", count=3, rise=2)
    formation.bake(1, 2)

    def again(count, *, rise=0.5, run=4.0, depth=7.0):
        return np.outer(np.arange(count), (run, depth, rise))

    again.__name__ = "stairs"
    scene.muster.register("layout", again)
    assert "stale_bake" in [each.code for each in formation.check().findings]
    formation.clear_bake()
    close(shown(formation)[2, :3, 3], (8, 14, 4))
    scene.muster.register("layout", stairs)
    close(shown(formation)[2, :3, 3], (2, 0, 4))


@pytest.mark.parametrize(
    ("before", "value", "after", "wanted"),
    [(1, 3, 0.5, 3), (0.5, 2.0, 1, 2), (0.5, 0.4, (1.0, 0, 0), (1, 0, 0)), (0.5, 0.4, "up", "up")],
)
def test_a_setting_whose_type_changes_keeps_a_value_that_fits(scene, before, value, after, wanted):
    def register(default):
        def steps(count, *, rise=default):
            return stairs(count)

        scene.muster.register("layout", steps)

    register(before)
    cue = new("Steps", "steps", rise=value).cues[0]
    register(after)
    assert cue.rise == wanted


@pytest.mark.parametrize(
    ("result", "words"),
    [
        (lambda count: 1 / 0, "raised ZeroDivisionError on line"),
        (lambda count: np.zeros((count, 2)), r"shape \(5, 3\), not the shape \(5, 2\)"),
        (lambda count: None, "not a NoneType"),
        (lambda count: np.full((count, 3), np.nan), "not finite"),
    ],
)
def test_what_goes_wrong_is_a_message(scene, result, words):
    def shaky(count, *, broken=False):
        return result(count) if broken else stairs(count)

    def wobbly(positions, seconds):
        return result(len(positions)) if seconds > 1 else positions

    scene.muster.register("layout", shaky), scene.muster.register("behavior", wobbly)
    formation = new("Steps", "shaky", count=5)
    with pytest.raises(ValueError, match=words):
        formation.cues[0].set(broken=True)
    formation.cue_list[0].shaky.broken = True
    assert "shaky" in problems(formation)
    formation.cue_list[0].shaky.broken = False
    formation.add_behavior("wobbly")
    go(40)
    assert "Behavior Wobbly: wobbly" in problems(formation)
    assert not formation.check().ok
    go(2)
    assert not problems(formation)


def grid(count):
    return stairs(count)


def clashing(count, *, scale=1.0):
    return stairs(count)


def lacking(count, *, size):
    return stairs(count)


@pytest.mark.parametrize(
    ("of", "function", "words"),
    [
        ("route", stairs, "Allowed: layout, behavior"),
        ("layout", grid, "uses the name 'grid'"),
        ("layout", clashing, "uses the name 'scale'"),
        ("layout", lacking, "size needs a default"),
        ("layout", lambda count: 0, "plain letters"),
        ("layout", np.zeros, "written with def"),
        ("behavior", stairs, r"function\(positions, seconds"),
    ],
)
def test_a_function_that_does_not_fit_is_refused(scene, of, function, words):
    before = scene.muster.kinds("layout")
    with pytest.raises(ValueError, match=words):
        scene.muster.register(of, function)
    assert scene.muster.kinds("layout") == before


def test_a_file_plays_without_the_script_and_loses_nothing(scene, tmp_path):
    scene.muster.register("layout", stairs), scene.muster.register("behavior", bob)
    formation, path = new("Steps", "stairs", count=5, rise=3), str(tmp_path / "steps.blend")
    formation.add_cue("stairs", 10, 10, flip=True)
    plain = places(formation, 15)
    formation.add_behavior("bob").key(1, height=2).key(30, height=5)
    whole = places(formation, 15)
    bpy.ops.wm.save_as_mainfile(filepath=path, compress=False)
    assert b"np.outer" not in (tmp_path / "steps.blend").read_bytes()
    for _ in range(2):
        forget()
        bpy.ops.wm.open_mainfile(filepath=path)
        formation = bpy.data.objects["Steps"].muster
        go(15)
        close(shown(formation)[:, :3, 3], plain, 1e-5)
        assert [each.code for each in formation.check().findings] == ["unknown_kind"]
        assert "bob comes from a script" in problems(formation)
        assert (formation.cues[0].rise, formation.behaviors[0].kind) == (3, "bob")
        assert "stairs" not in bpy.context.scene.muster.kinds("layout")
        bpy.ops.wm.save_mainfile()
    bpy.context.scene.muster.register("behavior", bob)
    close(places(formation, 15), whole)
    with pytest.raises(ValueError, match="Run the script"):
        formation.cues[0].set(rise=1)
