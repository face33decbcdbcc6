import numpy as np
import pytest
from measures import close
from scenes import linked, new

BLENDS = {
    "multiply": np.multiply,
    "add": np.add,
    "subtract": np.subtract,
    "min": np.minimum,
    "max": np.maximum,
}


@pytest.mark.parametrize("blend", BLENDS)
def test_further_falloffs_join_and_go_where_their_behavior_goes(scene, tmp_path, blend):
    row = new("A", "line", count=21, spacing=0.2)
    row.add_role("Few", count=5)
    row.add_behavior("wave", mute=True)
    lift = row.add_behavior("transform", falloff="noise", falloff_size=1)
    first, ball = row.sample([9]).positions[0, :, 2], linked("Ball", scale=(2, 2, 2))
    x = row.sample([9]).positions[0, :, 0]
    more = lift.add_falloff("linear", blend=blend, object=ball)
    close(row.sample([9]).positions[0, :, 2], BLENDS[blend](first, (x / 2 + 1) / 2).clip(0, 1))
    more.set(kind="index").key(1, last=0).key(9, falloff_last=12)
    lift.add_falloff("role", "subtract", role="Few").move(0)
    row.behaviors[0].remove(), row.roles[0].set(name="Some")
    inside = BLENDS[blend]((first - (np.arange(21) < 5)).clip(0), np.arange(21) <= 12).clip(0, 1)
    close(row.sample([9]).positions[0, :, 2], inside)
    (
        row.id_data.animation_data_clear(),
        more.set(last=12),
        row.save_preset(path := tmp_path / "a.json"),
    )
    close(scene.muster.from_preset(path).sample([9]).positions[0, :, 2], inside)
    with pytest.raises(ValueError, match="Nobody"):
        lift.add_falloff("role", role="Nobody")
    assert len(lift.falloffs) == 2


@pytest.mark.parametrize("fps", [24, 60])
def test_a_spring_swings_size_and_turn_as_it_does_the_place(scene, fps):
    scene.render.fps = fps
    unit = new("A", count=1)
    move = unit.add_behavior("transform", offset=(0, 0, 2), rotation=(0, 0, 2), scale=3)
    move.key(fps, weight=0).key(1.25 * fps, weight=1)
    spring = unit.add_behavior("spring", frequency=2)
    now = unit.sample(frames := np.arange(1, 4 * fps, 0.7))
    heights, turns = now.positions[:, 0, 2], now.rotations[:, 0]
    assert heights.max() > 2.3
    is_late = frames > 1.25 * fps
    close(now.scales[is_late, 0].T, 1 + heights[is_late])
    close(2 * np.arctan2(turns[:, 3], turns[:, 0]), heights)
    move.scale = 0.1
    assert 0.04 <= unit.sample(frames).scales.min() < 0.05
    spring.set(size=False, turn=False)
    assert unit.sample(frames).scales.min() >= 0.1 - 1e-6


@pytest.mark.parametrize("on_cue", [True, False])
@pytest.mark.parametrize("kind", ["wipe", "tint"])
def test_a_hold_color_lasts_into_the_next_morph(on_cue, kind):
    group = new("A", count=30)
    word = group.add_cue("text", 5, 10, text="HI")
    (word if on_cue else group).add_behavior(kind, color=(0, 0, 1), during="hold")
    ring = group.add_cue("ring", 60, 20, color=(0, 0, 1), stagger=6)
    close(group.sample(np.arange(60, 80, 0.5)).colors, (0, 0, 1, 1), 1e-3)
    ring.set(color=(1, 0, 0), stagger=0, easing="linear")
    close(group.sample([65]).colors, (0.25, 0, 0.75, 1), 1e-3)
