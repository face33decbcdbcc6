"""Saved results are found again in every later release, and only while they fit."""

import copy
import dataclasses
from dataclasses import replace

import numpy as np
import pytest
from building import (
    SOURCES,
    behavior,
    block,
    cue,
    keyed,
    positions,
    role,
    route,
    show,
    steering,
)
from measures import close, descendants
from sweeps import first_case

from muster.core.base.cache import SHAPES, SOLUTIONS, TALLY
from muster.core.base.digest import digest
from muster.core.base.signals import Signal
from muster.core.base.work import finish
from muster.core.model.keys import Describer
from muster.core.model.saved import SavedResults, flattened
from muster.core.motion.player import Player
from muster.core.schema import params as p
from muster.core.schema.params import Affects
from muster.core.schema.registry import REGISTRIES
from muster.core.schema.values import Settings


def busy(weight=1.0, color=(1, 0, 0, 1), behaviors=(), **values):
    return show(
        cue("text", count=9, size=5.5, **SOURCES["text"]),
        cue("poisson", 2, 10, seed=3, behaviors=[behavior("noise")]),
        roles=(role("Few", count=2, color=color),),
        behaviors=(behavior("wave", weight=weight, axis="x"), *behaviors),
        route=route("waypoints", points=np.array([(0, 0, 0), (0, -9, 0.0)])),
        steering=steering(max_speed=5),
        obstacles=[block((9, 9), (10, 10))],
        **values,
    )


def all_keys(player):
    results = finish(player.results(30))
    return {*flattened(results), *(player.plan.key(affects, 30) for affects in Affects)}


UNUSED = [
    p.toggle(False, ""),
    p.number(0.1, ""),
    p.vector((0.1, 0.0, 2.0), ""),
    p.choice("b", "", {"a": "", "b": ""}),
    p.reference("object", "", optional=True),
    p.numbers(""),
]


def _ignoring_unused(function):
    def layout(*arguments, a_new_setting, **values):
        return function(*arguments, **values)

    layout.__qualname__ = layout.__name__
    return layout


@pytest.mark.parametrize("param", UNUSED, ids=lambda param: param.type)
def test_an_unused_setting_everywhere_changes_no_key(param, monkeypatch):
    before, unused = all_keys(busy()), {"a_new_setting": param.named("a_new_setting")}
    assert {key.split("-")[1] for key in before if "-" in key} == {
        "slots",
        "matches",
        "steering",
        "detours",
    }
    for declared in descendants(Settings):
        monkeypatch.setattr(declared, "PARAMS", unused | declared.PARAMS)
    for registry in REGISTRIES.values():
        kinds = {
            name: replace(
                kind, params=unused | kind.params, function=_ignoring_unused(kind.function)
            )
            for name, kind in registry.items()
        }
        monkeypatch.setattr(registry, "_kinds", kinds)
    assert "a_new_setting" in busy().snapshot.cues[0].params
    assert all_keys(busy()) == before


def test_a_new_field_of_the_snapshot_and_the_order_of_fields_change_no_key():
    snapshot = busy().snapshot
    fields = [(each.name, each.type, copy.copy(each)) for each in dataclasses.fields(snapshot)]
    for _, _, each in fields:
        each.kw_only = True
    later = dataclasses.make_dataclass(
        "Later", [("banners", tuple, ()), *fields[::-1]], kw_only=True
    )
    twin = later(**{name: getattr(snapshot, name) for name, *_ in fields})
    describe = Describer(np.arange(3), Affects.LOOK)
    assert digest(describe(twin)) == digest(describe(snapshot))


def test_a_number_has_one_key_in_single_and_double_precision():
    keys = {busy(unit_radius=r).plan.key(Affects.PLACES, 1) for r in (0.3, float(np.float32(0.3)))}
    assert len(keys) == 1


def steps_to_play(player, frame):
    before = TALLY["steering step"]
    positions(player, frame)
    return TALLY["steering step"] - before


@pytest.mark.parametrize(
    "change",
    [
        {"unit_scale": keyed((0, 1), (9, 2))},
        {"color": (0, 1, 0, 1)},
        {"behaviors": [behavior("tint", falloff="random")]},
        {"facing": "outward", "vary_turn": 1, "forward": "x"},
    ],
    ids=lambda change: ",".join(change),
)
def test_a_simulation_is_not_run_again_for_what_it_does_not_read(change):
    saved = SavedResults(flattened(finish(busy().results(30))))
    assert steps_to_play(busy(**change), 30) == 0
    SHAPES.clear(), SOLUTIONS.clear()
    assert steps_to_play(Player(busy(**change).snapshot, saved), 30) == 0


def test_a_color_behavior_that_is_solo_does_change_the_simulation():
    positions(busy(), 30)
    assert steps_to_play(busy(behaviors=[behavior("tint", solo=True)]), 30) >= 30


def probed(late):
    """Known only by its values, as a driver is. It differs from others after frame 400."""

    def weight(frame):
        return late if frame > 400 else 0.5

    return Signal(weight, lambda frames: np.where(frames > 400, late, 0.5))


@pytest.mark.parametrize("from_file", [False, True])
@first_case
def test_a_run_is_not_taken_past_the_frames_on_which_its_inputs_agree(from_file):
    other = busy(weight=probed(0.0))
    saved = SavedResults(flattened(finish(other.results(430))) if from_file else {})
    positions(Player(other.snapshot, saved), 1 if from_file else 430)
    player = Player(busy(weight=probed(1.0)).snapshot, saved)
    positions(player, 5)
    warm = positions(player, 430)
    SHAPES.clear(), SOLUTIONS.clear()
    close(warm, positions(busy(weight=probed(1.0)), 430), 0)
