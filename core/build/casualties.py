"""Decide who falls, from planned places alone. One lot of casualties is decided after another."""

from dataclasses import replace

import numpy as np

from ..base import seeded
from ..base.arrays import UP, Array, spread
from ..base.errors import MusterError
from ..base.streams import Stream
from ..frame.fallen import STUMBLE
from ..frame.footing import on_ground
from ..frame.targets import Targets
from ..geometry.triangles import OFF_EDGE, TriangleGrid
from ..model.poses import SOLID
from ..plan.casualties.falls import Falls
from ..plan.plan import Plan
from ..plan.seating.roles import role_indices, selected
from ..schema.settings import CasualtySettings
from .pacing import paced

# Each moment of a hit costs a look at the whole formation, so units share them past this many.
_MOST_MOMENTS = 200


def _exposed(plan: Plan, own: CasualtySettings) -> Array:
    """(n,): who may be hit."""
    snapshot, targets = plan.snapshot, Targets(plan)
    if not (own.count or own.roles.strip() or own.selection or own.inside):
        raise MusterError(
            "say who falls, with a count, roles, a selection or an object to be inside"
        )
    if own.count > plan.count:
        raise MusterError(f"count is {own.count}, but the formation has {plan.count} units")
    placed = targets.at(own.start)
    exposed = plan.timeline.members.among(role_indices(snapshot.roles, own.roles))
    exposed = exposed & (spread(placed.poses.presence, plan.count) > SOLID)
    if own.selection:
        exposed &= selected(snapshot.selections, own.selection, plan.count)
    if own.inside:
        mesh, feet = own.inside(own.start), placed.poses.positions
        feet = (
            on_ground(targets, feet, placed, own.start)
            if plan.surroundings.follows_ground
            else feet
        )
        solid = TriangleGrid(mesh.vertices[mesh.triangles])
        heights = np.array([0.01, 0.5, 0.9])[: 1 if plan.flies else 3] * plan.bodies.tallest
        exposed &= np.any(
            [solid.winds_round(feet + OFF_EDGE + UP * each) for each in heights], axis=0
        )
    return exposed


def _with_more(falls: Falls, plan: Plan, event: int) -> Falls:
    own = plan.snapshot.casualties[event].settings
    units = np.flatnonzero(_exposed(plan, own) & (falls.event < 0))
    # With one seed, every lot would take the next of the same units.
    seed = own.seed + 7919 * int((falls.event >= 0).sum())
    units = units[np.argsort(seeded.hashed(seed, units, Stream.CASUALTY))][: own.count or None]
    stumble = min(STUMBLE * plan.snapshot.fps, own.duration)
    shares = np.floor(seeded.hashed(seed, units, Stream.MOMENT) * _MOST_MOMENTS) / _MOST_MOMENTS
    hit, down, events, closes = (
        each.copy() for each in (falls.hit, falls.down, falls.event, falls.closes)
    )
    hit[units] = own.start + shares * (own.duration - stumble)
    down[units], events[units], closes[units] = hit[units] + stumble, event, own.close_ranks
    return Falls(hit, down, events, closes)


def with_casualties(plan: Plan) -> Plan:
    """The plan in which its snapshot's casualties fall."""
    lots, falls = plan.snapshot.casualties, Falls.none(plan.count)
    for event in sorted(
        range(len(lots) * bool(plan.count)), key=lambda at: lots[at].settings.start
    ):
        try:
            falls = _with_more(falls, plan, event)
        except MusterError as error:
            raise (error if error.subject else error.about(lots[event].label)) from None
        earlier = {**plan.earlier_matches, **dict(plan.timeline.matches())}
        plan = paced(replace(plan, falls=falls, earlier_matches=earlier))
    return plan
