"""Text in other scripts and fonts, with depth, and on a grid."""

import subprocess
from pathlib import Path

import bpy
import numpy as np
import pytest
from measures import close, nearest_distances
from scenes import key, muster, new
from sweeps import seeds

FONTS = Path(bpy.utils.system_resource("DATAFILES", path="fonts"))


def drawn(text, font=None):
    with muster("host.blender.probe").session():
        return muster("host.blender.typeface").BlenderFont(font).draw(text, "left", 1, 1)


def order_of_letters(text):
    ink = drawn(text)
    row, column = np.nonzero(ink.shown)
    letter = ink.letters[ink.colors[row, column, 1], 0]
    return sorted(set(letter.tolist()), key=lambda at: column[letter == at].mean())


def pieces(text):
    return muster("core.sampling.pixels").pieces(drawn(text).shown).max() + 1


def points_of(count=400, **settings):
    return new("A", "text", count=count, **settings).sample([1]).positions[0]


@pytest.mark.parametrize(
    ("text", "order"),
    [
        ("שלום", [3, 2, 1, 0]),
        ("של 12!", [4, 2, 3, 1, 0]),
        ("ab של cd", [0, 1, 3, 2, 4, 5]),
        ("של ab (c)", [2, 3, 4, 5, 6, 1, 0]),
        ("دار של", [4, 3, 2, 1, 0]),
    ],
)
def test_letters_stand_in_the_order_of_their_script(text, order):
    assert order_of_letters(text) == order


def test_arabic_joins_unless_it_is_told_not_to():
    assert (pieces("سلم"), pieces("س\u200cل\u200cم")) == (1, 3)


@pytest.mark.parametrize("before", ["", "ab\u0bae "])
def test_a_short_i_stands_before_its_consonant(before):
    def hook_and_body(text):
        shown = drawn(before + text).shown
        row, column = np.nonzero(shown)
        return column[row > row.max() - 20].mean() / column.max()

    # The short vowel's hook is at the left of its letter, and the long one's at the right.
    assert hook_and_body("कि") < hook_and_body("की") - 0.02


def test_the_default_font_keeps_its_look_beside_other_letters():
    plain = muster("core.model.sources").lines_of(drawn("Mug"))
    outline = np.concatenate([line.points[:, :2] for line in plain])
    ink = drawn("Mug\u200b")
    row, column = np.nonzero(ink.shown)
    scale = np.ptp(column) / np.ptp(outline[:, 0])
    places = ((outline - outline.min(0)) * scale + (column.min(), row.min())).astype(int)
    grown = muster("core.sampling.pixels").grown
    assert (grown(ink.shown, 4) & grown(~ink.shown, 4))[places[:, 1], places[:, 0]].all()


@pytest.mark.parametrize("flavor", [None, "woff", "woff2"])
def test_contours_that_overlap_are_one_shape(tmp_path, flavor):
    from fontTools.ttLib import TTFont

    bar = np.array([(0, 0.4), (0, 0.6), (1, 0.6), (1, 0.4)])
    face = muster("host.blender.fonts").face_from(
        dict.fromkeys("+abc", ([bar, bar[::-1, ::-1]], 1)), "Cross"
    )
    (path := tmp_path / "cross.ttf").write_bytes(face.data)
    font = TTFont(path)
    font.flavor = flavor
    font.save(path := path.with_suffix(f".{flavor or 'ttf'}"))
    x, y, _ = np.abs(points_of(text="+", font=path, size=1)).T
    assert np.minimum(x, y).max() < 0.105
    close((np.maximum(x, y) < 0.1).mean(), 1 / 9, 0.03)


@pytest.mark.parametrize("seed", seeds(6))
def test_depth_is_even_and_a_grid_is_square(seed):
    random = np.random.default_rng(seed)
    count, depth = int(random.integers(150, 1500)), random.uniform(0.5, 8)
    text = ("Hi 8", "Жук")[seed % 2]
    points = points_of(count, text=text, depth=depth, filled=seed % 3 > 0, grid=seed % 3 > 1)
    assert len(points) == count and nearest_distances(points).min() > 0
    close((np.ptp(points[:, 0]), np.ptp(points[:, 2])), (20, depth), 1e-3)
    points = points_of(count, text=text, grid=True)
    steps = (points - points[0]) / nearest_distances(points).min()
    assert len(points) == count
    close(steps, steps.round(), 0.01)


@pytest.mark.parametrize("depth", [0.01, 0.1, 0.4, 0.8, 1.5])
def test_a_small_depth_crowds_nobody(depth):
    deep, flat = (nearest_distances(points_of(100, text="HELLO", depth=d)) for d in (depth, 0))
    assert deep.min() > 0.8 * flat.min()


def test_a_deep_text_only_grows_when_its_size_has_keys():
    formation = new("A", "text", count=200, depth=4)
    key(formation.cue_list[0].text, "size", (1, 20), (11, 5))
    first, last = formation.sample([1, 11]).positions
    close(last, first / 4, 1e-4)


def test_text_is_shaped_after_a_run_with_factory_settings():
    quiet = {"capture_output": True, "check": True}
    subprocess.run([bpy.app.binary_path, "--background", "--factory-startup"], **quiet)
    assert len(points_of(30, text="ש", font=FONTS / "DejaVuSansMono.woff2")) == 30
