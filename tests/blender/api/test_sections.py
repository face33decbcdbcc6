"""Selections and falloffs that stay with the art, whoever stands in it."""

import bpy
import numpy as np
import pytest
from scenes import muster, new, select

RED = {"color": (1, 0, 0)}


def logo(text="HELLO"):
    show = new("Logo", "poisson", count=300)
    return show, show.add_cue("text", 10, 20, text=text, size=10, tracking=1.6)


def letters_of(show):
    """Each unit's letter, counted from 1 by the gaps along X, and whether it is red."""
    sample = show.sample([40])
    x = sample.positions[0, :, 0]
    rising = np.sort(x)
    gaps = np.diff(rising)
    cuts = np.sort(rising[np.argsort(gaps)[1 - len(show.cues[1].text.replace(" ", "")) :]])
    return np.searchsorted(cuts, x) + 1, sample.colors[0, :, 1] < 0.5


def red_letters(show):
    letters, red = letters_of(show)
    assert not np.isin(letters[~red], letters[red]).any()
    return np.unique(letters[red]).tolist()


def test_a_picked_letter_keeps_its_color_through_other_clouds_and_words(scene, tmp_path):
    show, word = logo()
    select(show.id_data)
    scene.frame_set(40)
    muster("overlays.highlights").pick(show.id_data, np.flatnonzero(letters_of(show)[0] == 5))
    assert bpy.ops.muster.color_units() == {"FINISHED"} and red_letters(show) == [5]
    show.cues[0].set(layout="ring", count=340)
    assert red_letters(show) == [5]
    word.text = "WORLDS"
    show.save_preset(tmp_path / "logo.json")
    (copy := scene.muster.from_preset(tmp_path / "logo.json")).cues[0].layout = "grid"
    assert red_letters(show) == red_letters(copy) == [5]
    units = show.selections["Color 1"]
    word.remove()
    assert show.selections["Color 1"] == units


def test_slots_pick_for_a_role_a_later_cue_and_casualties():
    show = new(count=16).set(keep_apart="off")
    line = show.add_cue("line", 5, 10)
    left = lambda: np.sort(np.argsort(show.sample([18]).positions[0, :, 0])[:4]).tolist()  # noqa: E731
    show.add_selection("Left", first := left(), cue=line)
    show.add_role("Wing", selection="Left", color=(1, 0, 0))
    show.add_cue("ring", 20, 10, selection="Left", offset=(0, 0, 5))
    lot = show.add_casualties(50, selection="Left")
    show.cues[0].set(layout="ring")
    sample = show.sample([40])
    assert first != left() == show.selections["Left"] == lot.units
    assert np.flatnonzero(sample.positions[0, :, 2] > 4).tolist() == left()
    assert np.flatnonzero(sample.colors[0, :, 1] == 0).tolist() == left()


def test_named_units_are_picked_as_themselves():
    show, word = logo()
    show.rename_unit(3, "Ana")
    muster("api.selections").add_picked(show.id_data, "Some", [3, 4], word)
    show.cues[0].layout = "ring"
    assert show.selections["Some"] == [3, 4]


@pytest.mark.parametrize("on_cue", [False, True])
@pytest.mark.parametrize(
    ("falloff", "wanted"),
    [
        ({"falloff_letters": "2, 5-7"}, [2, 5, 6, 7]),
        ({"falloff_letters": "3;9 40"}, [3]),
        ({"falloff_words": "2"}, [3, 4, 5]),
        ({"falloff_words": "1, 3", "falloff_invert": True}, [3, 4, 5]),
    ],
)
def test_letters_and_words_count_from_one_without_blanks(on_cue, falloff, wanted):
    show, word = logo("HO OHO HO")
    (word if on_cue else show).add_behavior("tint", **RED, **falloff)
    assert red_letters(show) == wanted


@pytest.mark.parametrize("text", ["", "0", "a", "2-", "1.5"])
def test_other_lists_of_letters_are_refused(text):
    with pytest.raises(ValueError, match="falloff_letters must be numbers from 1"):
        logo()[0].add_behavior("tint", falloff_letters=text)


@pytest.mark.parametrize(
    ("color", "sides"), [((1, 0, 0), {-1}), ((0, 0, 1), {1}), ((0, 1, 0), set())]
)
def test_a_color_picks_the_slots_of_the_arts_nearest(tmp_path, color, sides):
    (path := tmp_path / "flag.svg").write_text(
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 9 4"><rect width="4" height="4" '
        'fill="#e53935"/><rect x="5" width="4" height="4" fill="#1e28e5"/></svg>'
    )
    show = new(count=60)
    show.add_cue("svg", 5, 10, path=path, color=(1, 1, 1))
    show.add_behavior("transform", offset=(0, 0, 1), falloff_color=color)
    start, places = show.sample([1, 30]).positions
    assert not start[:, 2].any()
    assert np.array_equal(places[:, 2] > 0.5, np.isin(np.sign(places[:, 0]), list(sides)))
