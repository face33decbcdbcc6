import itertools

import bpy
import numpy as np
import pytest
from measures import close
from scenes import muster, new, select

FRAMES = np.arange(1, 460, 17)
VARIED = {"seed": 5, "spacing": (1, 2), "turn": 1, "advance": (0, -9, 0), "colors": True}


def test_asking_for_more_continues_the_sequence_and_changes_nothing_that_is_there():
    whole, in_parts = new("Whole", count=40), new("Parts", count=40)
    whole.generate(6, **VARIED)
    first = in_parts.generate(2, **VARIED)
    so_far = np.arange(1, first[-1].start + first[-1].duration, 9)
    before = in_parts.sample(so_far).positions
    in_parts.generate(4)
    close(in_parts.sample(so_far).positions, before)
    for name in ("positions", "colors"):
        close(getattr(in_parts.sample(FRAMES), name), getattr(whole.sample(FRAMES), name), 1e-4)


def test_it_keeps_to_the_allowed_layouts_ranges_and_pace():
    sequences = []
    for seed in (1, 2):
        cues = new("A").generate(
            30, seed=seed, layouts=["ring", "star", "cube"], spacing=(2, 3), pace=20, duration=15
        )
        layouts = [cue.layout for cue in cues]
        assert set(layouts) == {"ring", "star", "cube"}
        assert all(a != b for a, b in itertools.pairwise(layouts))
        assert all(2 <= cue.spacing <= 3 and cue.duration == 15 for cue in cues)
        close(np.diff([cue.start for cue in cues]), 20)
        sequences.append(layouts)
    assert sequences[0] != sequences[1]


def test_on_markers(scene):
    for frame in (100, 10, 30, 170):
        scene.timeline_markers.new("Beat", frame=frame)
    formation = new("A")
    cues = [*formation.generate(1, on_markers=True), *formation.generate(2)]
    assert [(cue.start, cue.duration) for cue in cues] == [(10, 20), (30, 48), (100, 48)]
    with pytest.raises(ValueError, match="count is 2, but only 1"):
        formation.generate(2)
    assert len(formation.cues) == 4


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"layouts": []}, "at least one layout"),
        ({"layouts": ["text"]}, "Unknown layout 'text'"),
        ({"spacing": (3, 1)}, "spacing_max"),
        ({"count": 0}, "count must be"),
    ],
)
def test_a_wrong_call_changes_nothing(settings, words):
    formation, untouched = new("A"), new("B")
    with pytest.raises(ValueError, match=words):
        formation.generate(**settings)
    formation.generate(), untouched.generate()
    close(formation.sample(FRAMES).positions, untouched.sample(FRAMES).positions)


def test_the_button_makes_room_in_the_scene(scene):
    formation = new("A")
    select(formation.id_data)
    bpy.ops.muster.generate(count=7)
    assert len(formation.cues) == 8 and formation.check().findings == []


@pytest.mark.parametrize("marker", [30, 80, 140])
def test_add_cue_and_generate_both_go_after_a_marker_cue(scene, marker):
    scene.timeline_markers.new("Drop", frame=marker)
    clicked, generated, waiting = (new(name, count=4) for name in ("A", "B", "C"))
    for formation in (clicked, generated, waiting):
        formation.add_cue("ring", marker="Drop")
    editor = muster("api.editor")
    editor.add_cue(clicked, "line")
    assert clicked.cues[-1].start == generated.generate(1)[0].start == marker + 48 + 24
    # A cue that has no file yet does not hide those before it.
    editor.add_unfinished(waiting, "cue", layout="svg", start=2, duration=2)
    assert editor.next_morph(waiting)[0] == marker + 48 + 24
