"""Give orders, from the console or the sidebar."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ..core.base.arrays import FORWARD
from ..core.base.errors import MusterError
from ..core.geometry import quaternions
from ..core.schema.registry import ORDERS
from ..host.blender.scenes import metres_of, play_at_least_to, scene_of
from ..host.read.reading import read
from ..host.stored import store
from .handles import add_item


def add(edit: store.Edit, kind: str, settings: Mapping[str, Any]) -> None:
    formation = edit.obj.muster
    label = f"Order {len(formation.order_list) + 1} ({kind})"
    try:
        add_item(edit, formation, "order", {"kind": kind, **settings})
    except MusterError as error:
        raise error.about(label) from None
    if formation.route_settings.kind != "orders":
        edit.put(formation.route_settings, "kind", "orders")


def usual_speed(obj: Any, kind: str) -> dict[str, Any]:
    """For the sidebar: an order's default speed, taken as metres a second in any scene."""
    param = ORDERS[kind].params.get("speed")
    return {"speed": param.default / metres_of(scene_of(obj))} if param else {}


def add_ahead(obj: Any, kind: str) -> None:
    """Add an order that does something as it is, from where the last one ends."""
    settings, player = usual_speed(obj, kind), read(obj).partial_player
    if player and kind in ("move", "face", "scatter"):
        snapshot, view = player.snapshot, player.view
        last = (
            min(view.rests_from, scene_of(obj).frame_end * 10)
            if snapshot.orders
            else snapshot.clock.origin
        )
        anchor, reach = view.anchor(last), max(3 * view.cues[0].slots_at_rest.radius, 5)
        way = FORWARD if kind != "face" else np.array([[1.0, 0, 0]])
        ahead = quaternions.rotate(anchor.rotation, way)[0] * (
            -reach if view.is_reversed(last) else reach
        )
        settings[{"move": "to", "face": "toward", "scatter": "away_from"}[kind]] = (
            anchor.position + ahead
        )
    with store.editing(obj) as edit:
        add(edit, kind, settings)
    play_to_the_end(obj)


def play_to_the_end(obj: Any) -> None:
    """Make the scene long enough for a formation's orders."""
    if player := read(obj).partial_player:
        ends = (player.view.rests_from, player.view.arrival_by(player.snapshot.clock.origin) or 0)
        play_at_least_to(scene_of(obj), max((end for end in ends if end < np.inf), default=0))
