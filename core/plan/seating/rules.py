"""From a cue and those before it to its seating."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import TypeAlias

import numpy as np

from ...assignment.matcher import Matcher
from ...base.arrays import Array
from ...base.cache import memoized
from ...base.digest import digest
from ...base.work import Work
from ...model.keys import stored_key
from ...model.slots import Slots
from ..cues import swing
from ..cues.morph_ways import given_turn, turn_into
from ..cues.planned_cue import PlannedCue
from .seater import PartRules, Seating, SeatingRules, seat

# Gives a cue's places as its own behaviors have turned them by a frame.
Turned: TypeAlias = Callable[[PlannedCue, Slots, float], Slots]


@memoized()
def _swung(places: Slots, turn: Array) -> Slots:
    return Slots(swing.turned(places.positions, turn))


def rules_of(cue: PlannedCue) -> SeatingRules:
    """What a cue's own settings say about who stands where."""
    spec, own, snapshot = cue.spec, cue.settings, cue.snapshot
    # The user's own objects start where they stand, whatever their roles prefer.
    is_first = not cue.number and (snapshot.models.adopts or snapshot.models.pieces > 0)
    stays = spec.kind.cuts or (spec.kind.lists_points and (own.own_places or is_first))
    assignment = (
        "follow" if own.way == "follow" and cue.number and not spec.parts else own.assignment
    )
    places = () if stays else tuple(role.settings.place for role in snapshot.roles)
    return SeatingRules(
        assignment="index" if stays else assignment,
        keep_within=0 if stays else own.keep_within,
        seed=own.cue_seed,
        pins=spec.pins,
        swaps=spec.swaps,
        chosen=cue.chosen,
        places=places,
        is_reversed=cue.is_reversed,
        # Spares that hover or leave are matched with all the rest, or their ways would cross.
        thins=not stays and cue.spare not in ("hover", "leave"),
        parts=tuple(_parts_of(cue)) if spec.parts else (),
        sorts_sections=own.sort_sections and "section" in places and cue.number > 0,
    )


def _parts_of(cue: PlannedCue) -> Iterator[PartRules]:
    shapes, parts = cue.spec.shapes, cue.slots_at_rest.parts
    assert parts is not None
    bounds = np.searchsorted(parts, np.arange(len(shapes) + 1)).tolist()
    for at, named in enumerate((None, *cue.named)):
        way = shapes[at].settings.way if cue.number else "straight"
        turn = given_turn(cue, at) if way == "turn" else None
        yield PartRules(bounds[at], bounds[at + 1], named, way, turn)


def _climb_weight(cue: PlannedCue) -> float:
    own = cue.settings
    is_plain = own.assignment == "optimal" and own.way == "straight" and not own.keep_within
    return own.climb_weight if is_plain and cue.number else 1


@memoized()
def _taller(places: Slots, factor: float) -> Slots:
    return replace(places, positions=places.positions * (1, 1, factor))


def seating_keys(cues: Sequence[PlannedCue]) -> list[str]:
    """For each cue in time order, the key of a stored seating. It holds while the shapes do."""
    keys, before = [], ""
    for cue in cues:
        rules = rules_of(cue)
        asked: tuple[object, ...] = (
            rules.assignment,
            rules.keep_within,
            rules.seed,
            rules.pins,
            rules.places,
        )
        asked += (cue.settings.climb_weight,) * (_climb_weight(cue) != 1)
        asked += ("sorted",) * rules.sorts_sections + tuple(each[:4] for each in rules.parts)
        shape = cue.slots_at_rest.shape.key if cue.count else ""
        members = cue.members.role_of.astype(np.int32), cue.moves
        keys.append(stored_key("seating", (before, asked, shape, cue.spare, members)))
        before = digest(keys[-1], rules.swaps)
    return keys


def seating_of(
    cue: PlannedCue, rules: SeatingRules, matcher: Matcher, turned: Turned | None
) -> Work[Seating]:
    """The cues before it must be seated."""
    slot_count, held = cue.slot_count(), cue.held()
    has_places = slot_count or (cue.spare != "hide" and cue.moves.any())
    places = cue.places(cue.rest_frame) if has_places else None
    if held and places and turned:
        # Both go on turning all through the morph, so its middle is the nearest to all of it.
        frame = (cue.departure + cue.rest_frame) / 2
        places = turned(cue, places, frame)
        held = [e._replace(places=turned(cue.cues[e.number], e.places, frame)) for e in held]
    if held and cue.settings.way == "turn" and not cue.spec.parts:
        turn = turn_into(cue)
        held = [each._replace(places=_swung(each.places, turn)) for each in held]
    if places and (weight := _climb_weight(cue)) != 1:
        places = _taller(places, weight)
        held = [each._replace(places=_taller(each.places, weight)) for each in held]
    return (yield from seat(rules, places, slot_count, cue.members, held, matcher))
