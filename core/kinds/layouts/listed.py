"""Layouts whose points the user gives."""

from collections.abc import Mapping

import numpy as np

from ...base.arrays import Array
from ...base.cache import memoized
from ...base.errors import MusterError
from ...formats.points import folded
from ...geometry.partition import even_subset
from ...geometry.tracks import Tracks
from ...model.excerpts import Excerpt
from ...model.slots import Slots
from ...schema import params as p
from ...schema.registry import LAYOUTS
from ...schema.validation import as_points, unknown

_GROUP = "Your Own"


def thinned(slots: Slots, count: int | None, source: str) -> Slots:
    """`count` of the slots, spread evenly. None takes them all."""
    if not len(slots):
        raise MusterError(f"{source} has no points")
    if count is None or count == len(slots):
        return slots
    if count > len(slots):
        raise MusterError(f"count is {count}, but {source} has only {len(slots)} points")
    return slots.subset(even_subset(slots.positions, count)[0])


@LAYOUTS(7, group=_GROUP, counts_itself=True, lists_points=True)
def custom(
    count: int | None,
    *,
    points: Array = p.points("The slots, as they are"),
    colors: Array = p.points("An (r, g, b) color for each point", affects=p.Affects.LOOK),
    names: str = p.text(
        "", "A name for each point, one to a line", hidden=True, affects=p.Affects.LOOK
    ),
    directions: Array = p.points("A direction for each point, which Slot facing follows"),
) -> Slots:
    """Points that you place yourself."""
    points, colors = as_points("points", points), as_points("colors", colors)
    slots = Slots(
        points,
        np.c_[colors, np.ones(len(colors))] if len(colors) == len(points) else None,
        as_points("directions", directions) if len(directions) == len(points) > 0 else None,
        names=np.array((names.split("\n") + [""] * len(points))[: len(points)]) if names else None,
    )
    if len(colors) not in (0, len(points)):
        raise MusterError(f"there are {len(colors)} colors for {len(points)} points")
    return thinned(slots, count, "the list of points")


def group_names(content: Mapping[str, Array]) -> list[str]:
    """A table's shapes, in the order of the file."""
    return list(dict.fromkeys(content["groups"].tolist())) if "groups" in content else []


@LAYOUTS(8, group=_GROUP, counts_itself=True)
def table(
    count: int | None,
    *,
    path: Mapping[str, Array] = p.file("table", "A CSV or TSV file of points", label="File"),
    group: str = p.text("", "The shape to use, where the file holds several", groups_of="path"),
    keep_names: bool = p.toggle(
        True, "Send each unit to the row with the name that it had in an earlier shape of this file"
    ),
) -> Slots:
    """Points from a CSV or TSV file, which are stored in the .blend."""
    if not path:
        raise MusterError("choose a CSV or TSV file as the path")
    slots = Slots(path["positions"], path.get("colors"), names=path.get("names"))
    groups = group_names(path)
    if not group and len(groups) > 1:
        raise MusterError(
            f"the file holds several shapes. Set group to one of: {', '.join(groups)}"
        )
    if group:
        column = path.get("groups", path.get("tags", np.empty(0)))
        known = {folded(name): name for name in dict.fromkeys(column.tolist())}
        if folded(group) not in known:
            raise unknown("group", group, known.values())
        slots = slots.subset(np.flatnonzero(column == known[folded(group)]))
    return thinned(slots, count, "the table")


@memoized()
def _tracks(content: Mapping[str, Array], is_straight: bool) -> Tracks:
    return Tracks(content, is_straight)


@LAYOUTS(33, group=_GROUP, counts_itself=True, plays=True)
def recording(
    count: int | None,
    seconds: float = 0.0,
    *,
    path: Mapping[str, Array] = p.file(
        "trajectories",
        "A .skyc file, a Skybrush ZIP, or a table of units, times and positions",
        label="File",
    ),
    pace: float = p.number(1, "How fast it plays", low=0.001, time="speed", keyable=False),
    in_point: float = p.number(
        0,
        "The second of the show from which it plays, once its cue is complete. With 0 it plays "
        "from the time origin",
        low=0,
        keyable=False,
        label="In (s)",
    ),
    out_point: float = p.number(
        0, "The second on which it halts. 0 is its end", low=0, keyable=False, label="Out (s)"
    ),
    ease: float = p.number(
        4,
        "Seconds in which it sets off and halts at those",
        low=0,
        time="length",
        keyable=False,
        label="Ease (s)",
    ),
    straight: bool = p.toggle(False, "Go straight and evenly from row to row, with no curves"),
) -> Slots:
    """An imported show, or a part of it."""
    if not path:
        raise MusterError("choose a .skyc file, a ZIP or a table of trajectories as the path")
    if count is not None and count > len(path["names"]):
        raise MusterError(f"count is {count}, but the file has only {len(path['names'])} units")
    if 0 < out_point <= in_point:
        raise MusterError(f"its out point, {out_point:g} s, is not after its in point")
    if in_point and in_point >= (length := path["times"].max()):
        raise MusterError(f"its in point, {in_point:g} s, is past the show's end at {length:.4g} s")
    excerpt = Excerpt(in_point, out_point, ease, pace)
    positions, colors = _tracks(path, straight).at(excerpt.at(seconds))
    return Slots(positions[:count], colors[:count], names=path["names"][:count])
