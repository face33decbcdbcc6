"""Color behaviors, their blend modes and ties, and cues that fly dark."""

import colorsys
import random

import numpy as np
import pytest
from building import (
    behavior,
    block,
    cue,
    moving,
    picture,
    placed,
    positions,
    route,
    sample,
    show,
    steering,
)
from measures import close
from sweeps import seeds

from muster.core.base.arrays import smoothstep
from muster.core.base.cache import TALLY
from muster.core.model.limits import Limits
from muster.core.model.sources import Picture
from muster.core.schema.registry import BEHAVIORS

PAINTS = [name for name, kind in BEHAVIORS.items() if kind.paints]
BLACK, RED, GREEN, WHITE = (0, 0, 0, 1), (1, 0, 0, 1), (0, 1, 0, 1), (1, 1, 1, 1)
GRAYS = ((0, BLACK), (1, WHITE))


@pytest.fixture(params=seeds(3))
def dice(request):
    return random.Random(request.param)


def colors(formation, frames):
    return sample(formation, frames).colors[..., :3]


def lit(kind, layout="line", count=11, formation=(), **values):
    first = cue(layout, count=count, coloring="color", color=BLACK)
    return show(first, behaviors=(behavior(kind, **values),), **dict(formation))


def test_a_ramp_has_any_number_of_stops(dice):
    stops = [
        (dice.random(), (*(dice.random() for _ in "rgb"), 1)) for _ in range(dice.randint(1, 40))
    ]
    places, shades = zip(*sorted(stops), strict=True)
    wanted = [np.interp(np.linspace(0, 1, 11), places, each) for each in np.array(shades).T[:3]]
    close(colors(lit("ramp", stops=tuple(stops)), 9)[0], np.transpose(wanted))


def test_a_ramp_goes_by_distance_order_speed_and_time():
    def gray(frames=0, **values):
        return colors(lit("ramp", stops=GRAYS, **values), frames)[..., 0]

    away = np.abs(np.arange(-5, 6) - 2)
    close(gray(along="distance", center=placed((2, 0, 0)), length=4)[0], (away / 4).clip(0, 1))
    close(gray(along="index", layout="spiral")[0], np.linspace(0, 1, 11))
    walk = {"anchor": moving((0, (0, 0)), (24, (3, 0)))}
    close(gray([9, 40], along="speed", top_speed=6, formation=walk)[:, 0], [0.5, 0])
    close(gray([0, 24, 96, 120], along="time")[:, 0], [0, 0.25, 1, 0.75])
    close(gray(24, scroll=0.2)[0, 2:], gray()[0, :-2])
    close(gray(24, scroll=0.25, mirror=False)[0, 0], 0.75)


@pytest.mark.parametrize("layout", ["line", "column", "sphere"])
def test_a_rainbow_runs_the_hue_across_any_layout(layout):
    shades = colors(lit("rainbow", layout, 30, turns=0.8), 0)[0]
    hues = [colorsys.rgb_to_hsv(*each) for each in shades]
    close([np.min(hues, 0), np.max(hues, 0)], [(0, 1, 1), (0.8, 1, 1)], 1e-5)


@pytest.mark.parametrize("shape", ["plane", "sphere", "clock"])
def test_a_wipe_covers_what_is_behind_its_front(dice, shape):
    done = dice.uniform(0.1, 0.9)
    formation = lit(
        "wipe", "grid", 100, color=RED, shape=shape, softness=0, timing="keyed", progress=done
    )
    x, y, _ = positions(formation, 0).T
    along = {
        "plane": (x + 4.5) / 9,
        "sphere": np.hypot(x, y) / np.hypot(4.5, 4.5),
        "clock": np.arctan2(x, y) / (2 * np.pi) % 1,
    }
    close(colors(formation, 5)[0, :, 0], along[shape] < done)


def test_a_wipe_plays_once_through_its_range_and_else_repeats_without_a_jump():
    ranged = {"use_range": True, "start": 10, "end": 50, "fade_in": 0, "fade_out": 0}
    close(colors(lit("wipe", color=RED, **ranged), [10, 30, 50])[..., 0].mean(1), [0, 0.5, 1], 0.01)
    for width in (0, 0.3):
        reds = colors(lit("wipe", color=RED, width=width), np.arange(0, 200, 0.25))[..., 0]
        assert np.abs(np.diff(reds, axis=0)).max() < 0.12 and reds.max(0).min() == 1


def test_a_share_of_the_units_sparkles_and_all_get_a_turn(dice):
    share = dice.uniform(0.1, 0.6)
    reds = colors(lit("sparkle", "grid", 2000, color=RED, share=share), np.arange(0.1, 900, 7))[
        ..., 0
    ]
    close((reds > 0).mean(1), share, 0.05)
    assert (reds.max(0) > 0).mean() > 0.995 and reds.max() > 0.99


@pytest.mark.parametrize("fps", [24, 30, 50])
def test_a_strobe_flashes_at_its_rate_or_on_markers(fps):
    on = colors(lit("strobe", blend="add", frequency=3, formation={"fps": fps}), range(4 * fps))[
        :, 0, 0
    ]
    assert np.diff(on, prepend=0).clip(0).sum() == 12 and on.mean() == pytest.approx(0.35, abs=0.06)
    marked = {"flashes": (("Beat 1", 10), ("Beat 2", 31), ("Other", 20))}
    flashes = lit("strobe", blend="add", on="markers", prefix="Beat", duration=2, formation=marked)
    assert np.flatnonzero(colors(flashes, range(50))[:, 0, 0]).tolist() == [10, 11, 31, 32]


def test_an_image_is_thrown_upright_and_only_where_it_falls():
    image = picture([RED, GREEN], [WHITE, (0, 0, 1, 0)])
    corners = np.array([(-1, 1, 0), (1, 1, 0), (-1, -1, 0), (1, -1, 0), (5, 0, 0.0)])

    def seen(points, **values):
        first = cue("custom", points=points, coloring="color", color=(0.5, 0.5, 0.5, 1))
        return colors(show(first, behaviors=(behavior("project", image=image, **values),)), 0)[0]

    wanted = [RED[:3], GREEN[:3], WHITE[:3], *[(0.5, 0.5, 0.5)] * 2]
    close(seen(corners, source=np.linalg.inv(placed((0, 0, 3), 2))), wanted)
    close(seen(corners[:4] * 7), wanted[:4])
    close(seen(corners[:4, [0, 2, 1]]), wanted[:4])


@pytest.mark.parametrize("axes", [(0, 2), (1, 2), (0, 1)])
@pytest.mark.parametrize("sizing", [None, "fit", "crop"])
@pytest.mark.parametrize("width", [0.05, 0.4, 1, 3, 20])
def test_a_picture_stands_upright_on_a_figure_of_any_proportions(axes, sizing, width):
    # Its red says how far right a pixel is, and its green how far up.
    up, right = np.meshgrid(np.linspace(0, 1, 200), np.linspace(0, 1, 300), indexing="ij")
    image = Picture(np.stack([right, up, 0 * up, 0 * up + 1], axis=2))
    flat = np.random.default_rng(0).uniform(-1, 1, (200, 2))
    flat = np.r_[flat, [(-1, -1), (1, 1)]] * (width, 1)
    points = np.zeros((len(flat), 3))
    points[:, axes] = flat
    thrown = behavior("project", image=image, **({"sizing": sizing} if sizing else {}))
    first = cue("custom", points=points + 5, coloring="color", color=(0, 0, 1, 1))
    seen = colors(show(first, behaviors=(thrown,)), 0)[0]
    height = {"fit": min, "crop": max}.get(sizing, min)(width / 1.5, 1)
    wanted = flat / ((1.5 * height, height) if sizing else (width, 1))
    inside = np.abs(wanted).max(1) <= 1 + 1e-9
    close(seen[inside, :2], (wanted[inside] + 1) / 2, 0.01)
    close(seen[:, 2], ~inside)


@pytest.mark.parametrize(
    ("blend", "combine"),
    {
        "mix": lambda a, b: b,
        "add": lambda a, b: a + b,
        "multiply": lambda a, b: a * b,
        "screen": lambda a, b: 1 - (1 - a) * (1 - b),
        "lighten": np.maximum,
        "darken": np.minimum,
    }.items(),
)
def test_blend_modes(dice, blend, combine):
    (a, b), weight = np.random.default_rng(dice.getrandbits(9)).random((2, 3)), dice.random()
    layers = (
        behavior("tint", color=(*a, 1)),
        behavior("tint", color=(*b, 1), blend=blend, weight=weight),
    )
    result = sample(show(cue("line", count=1), behaviors=layers), 0).colors[0, 0]
    close(result, (*(a + (combine(a, b) - a) * weight), 1))


def test_colors_go_by_the_final_places():
    layers = (
        behavior(
            "tint",
            color=RED,
            falloff="box",
            falloff_object=placed((0, 0, 5), 1.5),
            falloff_softness=0,
        ),
        behavior("transform", offset=(0, 0, 5)),
    )
    assert (colors(show(cue("line", count=7), behaviors=layers), 0)[0, :, 1] == 0).sum() == 3


def staged(own=(), everywhere=(), **values):
    return show(
        cue("line", count=5, coloring="color", color=GREEN),
        cue("ring", 20, 40, coloring="color", color=GREEN, behaviors=own, **values),
        cue("line", 100, 40, coloring="color", color=GREEN),
        behaviors=everywhere,
    )


@pytest.mark.parametrize(
    ("during", "on_cue", "wanted"),
    [
        ("morph", True, [0, 0, 1, 1, 0, 0, 0, 0]),
        ("hold", True, [0, 0, 0, 0, 1, 1, 1 - smoothstep(0.15), 0]),
        ("morph", False, [0, 0, 1, 1, 0, 0, 1, 0]),
        (
            "hold",
            False,
            [1, 1, *1 - smoothstep(np.array([0.15, 0.85])), 1, 1, 1 - smoothstep(0.15), 1],
        ),
    ],
)
def test_a_color_is_tied_to_a_morph_or_a_hold(during, on_cue, wanted):
    layers = (behavior("tint", color=RED, during=during),)
    formation = staged(layers) if on_cue else staged((), layers)
    close(colors(formation, [5, 20, 26, 54, 60, 100, 106, 140])[:, 2, 0], wanted)
    assert np.abs(np.diff(colors(formation, np.arange(0, 150, 0.5)), axis=0)).max() < 0.13


@pytest.mark.parametrize("kind", ["wipe", "ramp"])
@pytest.mark.parametrize("stagger", [0, 20])
def test_what_plays_through_each_hold_does_not_flash_between_them(kind, stagger):
    own = {"along": "time"} if kind == "ramp" else {}
    formation = staged((), (behavior(kind, during="hold", **own),), stagger=stagger)
    assert np.abs(np.diff(colors(formation, np.arange(30, 200, 0.1)), axis=0)).max() < 0.06


@pytest.mark.parametrize("along", ["auto", "x"])
def test_colors_do_not_flip_on_a_flat_figure_that_spins(along):
    layers = (behavior("rotate"), behavior("ramp", along=along))
    formation = show(cue("line", count=20), behaviors=layers)
    assert np.abs(np.diff(colors(formation, range(200)), axis=0)).max() < 0.05


def test_a_morph_blends_the_colors_of_two_cues_and_nothing_below_shows():
    red, green = ([behavior("tint"), behavior("tint", color=each)] for each in (RED, GREEN))
    formation = show(cue("line", behaviors=red), cue("ring", behaviors=green, easing="linear"))
    close(colors(formation, [0, 4, 10])[:, 0], [(1, 0, 0), (0.6, 0.4, 0), (0, 1, 0)])


def test_each_unit_is_dark_while_it_flies():
    formation = staged((), (behavior("tint", color=RED),), dark=True, stagger=20)
    result = sample(formation, np.arange(0, 150))
    flies = np.linalg.norm(np.diff(result.positions, axis=0), axis=2)[:99] > 1e-9
    for unit in np.flatnonzero(flies.any(0)):
        first, last = np.flatnonzero(flies[:, unit])[[0, -1]]
        reds = result.colors[:, unit, 0]
        assert reds[first + 7 : last - 5].max() == 0
        close(np.r_[reds[: first + 1], reds[last + 1 :]], 1)


@pytest.mark.parametrize("kind", PAINTS)
def test_spares_stay_dark(kind):
    cues = (cue("grid", count=9), cue("line", count=4, offset=(0, 0, 9)))
    layers = (behavior(kind, blend="add"),)
    formation = show(*cues, behaviors=layers, limits=Limits(aircraft=True))
    assert (colors(formation, range(10, 60)).max((0, 2)) == 0).sum() == 5


@pytest.mark.parametrize("kind", PAINTS)
def test_a_color_solves_nothing_again(kind):
    def played(*layers, **more):
        formation = show(
            cue("grid", count=9, behaviors=layers),
            cue("ring", 2, dark=bool(layers)),
            behaviors=layers,
            route=route("waypoints", points=np.array([(0, 0, 0), (0, -9, 0.0)])),
            steering=steering(),
            obstacles=[block((1, -4), (2, -3))],
            **more,
        )
        return positions(formation, 40), {n: c for n, c in TALLY.items() if n != "layout"}

    before, work = played()
    chosen = {"color_selections": {"Some": np.arange(3)}, "flashes": (("Beat", 3),)}
    after, more_work = played(
        behavior(kind, falloff="selection", falloff_selection="Some"), **chosen
    )
    assert np.array_equal(before, after) and more_work == work
