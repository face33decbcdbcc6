"""The selected waypoint as properties of its own, and edits to the list of them."""

from typing import Any

import numpy as np
from bpy import props

from ...core.base.arrays import FORWARD, Array, lengths
from ...core.base.errors import MusterError
from . import store


def lists_of(route: Any) -> dict[str, Array]:
    """The (p, 3) points, and the (p,) frames and waits, by their settings' names."""
    holder = route.waypoints
    points, frames, waits = (
        store.read(holder, holder.PARAMS[name]) for name in ("points", "frames", "waits")
    )
    if len(frames) != len(points):
        frames = holder.start + 48.0 * np.arange(len(points))
    return {
        "points": points,
        "frames": frames,
        "waits": np.r_[waits, np.zeros(len(points))][: len(points)],
    }


def write(route: Any, lists: dict[str, Array]) -> None:
    with store.editing(route.id_data) as edit:
        edit.set(route, {**lists, "timing": route.waypoints.timing})


def points(route: Any) -> Array:
    """The route's (p, 3) waypoints, in the world."""
    return store.read(route.waypoints, route.waypoints.PARAMS["points"])


def change(route: Any, name: str, index: int, value: Any) -> None:
    lists = lists_of(route)
    if index < len(lists[name]):
        lists[name][index] = value
        write(route, lists)


def insert(route: Any, index: int, point: Any) -> None:
    lists = lists_of(route)
    frames = lists["frames"]
    around = np.r_[frames[:1] - 96, frames, frames[-1:] + lists["waits"][-1:] + 96][
        index : index + 2
    ]
    new = {
        "points": point,
        "frames": around.mean() if len(frames) else route.waypoints.start,
        "waits": 0,
    }
    write(
        route, {name: np.insert(values, index, new[name], axis=0) for name, values in lists.items()}
    )
    route.active_waypoint = index


def remove(route: Any, index: int) -> None:
    write(
        route, {name: np.delete(values, index, axis=0) for name, values in lists_of(route).items()}
    )
    route.active_waypoint = max(index - 1, 0)


def insert_after_selected(route: Any) -> None:
    """Add a waypoint halfway to the next, ahead of the last, or with none at the formation."""
    known = points(route)
    if not len(known):
        insert(route, 0, np.array(route.id_data.location))
        return
    line = np.r_[known, known[-1:] + 10 * FORWARD]
    at = min(route.active_waypoint, len(known) - 1)
    insert(route, at + 1, line[at : at + 2].mean(0))


def remove_selected(route: Any) -> None:
    if route.active_waypoint >= len(points(route)):
        raise MusterError("No waypoint is selected")
    remove(route, route.active_waypoint)


def nearest_leg(route: Any, point: Array) -> int:
    """The index at which a new point lengthens the way least."""
    line = points(route)
    detours = (
        lengths(line[:-1] - point) + lengths(line[1:] - point) - lengths(np.diff(line, axis=0))
    )
    return int(detours.argmin()) + 1 if len(detours) else len(line)


def fields() -> dict[str, Any]:
    def access(name: str, empty: Any) -> dict[str, Any]:
        def get(route: Any) -> Any:
            values = lists_of(route)[name]
            return (
                values[route.active_waypoint].tolist()
                if route.active_waypoint < len(values)
                else empty
            )

        return {
            "get": get,
            "set": lambda route, value: change(route, name, route.active_waypoint, value),
            "options": set(),
        }

    def keep_in_range(route: Any, _context: Any) -> None:
        if route.active_waypoint > (last := max(len(points(route)) - 1, 0)):
            route.active_waypoint = last

    return {
        "active_waypoint": props.IntProperty(
            name="Waypoint",
            description="The waypoint to edit, from 0",
            min=0,
            options=set(),
            update=keep_in_range,
        ),
        "waypoint_position": props.FloatVectorProperty(
            name="Position",
            description="Where it is",
            subtype="TRANSLATION",
            **access("points", (0, 0, 0)),
        ),
        "waypoint_frame": props.FloatProperty(
            name="Frame",
            description="Frame on which the group gets there",
            step=100,
            precision=1,
            **access("frames", 0),
        ),
        "waypoint_wait": props.FloatProperty(
            name="Wait",
            description="Frames that the group waits there",
            min=0,
            step=100,
            precision=1,
            **access("waits", 0),
        ),
    }
