"""Follow what a start or an end is linked to, as far as the plan must take over.

That is at a cue, an order or a route of the same formation. All else comes to a frame here.
"""

import math
from collections.abc import Callable, Iterator, Set
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

from ...core.base.errors import MusterError
from ...core.model.lists import LISTS
from ...core.model.when import EDGE_SETTINGS, EDGES, NOT_AT_ALL, Time, Waits, When, waited
from ...core.schema.params import Param
from ..blender.scenes import fps_of, scene_of
from ..stored import links, store
from .problems import Problem
from .reader import Reader
from .timing import Timing, timing_of

_PLANNED = ("cue", "order", "route")
_SETTING_OF = dict(zip(EDGES, EDGE_SETTINGS, strict=True))
# Reads another formation, and gives what tells the frames of its times.
FramesOf = Callable[[Any, Reader], Callable[[Time], float]]
# Markers and other formations go without a word, and a reading may not write.
_last_frames: dict[tuple[int, str, str], float] = {}


class StoredEdge(NamedTuple):
    """Where one item of a formation begins or ends."""

    obj: Any
    noun: str
    uid: int
    event: str


# What an edge hangs on, and how long after that it is. None is for the plan to say.
_Step = tuple[StoredEdge | float | None, Waits]


def edge_of(item: Any, event: str) -> StoredEdge:
    return StoredEdge(item.id_data, *links.named(item), event)


def _name_of(holder: Any, name: str) -> tuple[int, str, str]:
    return holder.id_data.session_uid, holder.path_from_id(name), getattr(holder, f"{name}_follows")


def last_frame(holder: Any, name: str) -> float:
    """Where a start or an end fell when it was last read, or else its stored frame."""
    return _last_frames.get(_name_of(holder, name), getattr(holder, name))


def label_of(item: Any) -> str:
    """An item's name in a message or a menu."""
    cue = links.cue_of(item)
    if item.NOUN == "route":
        return f"{label_of(cue)}, route" if cue else "Route"
    name = store.display_name(item)
    if item.NOUN in ("behavior", "part"):
        return f"{label_of(cue)}, {name}" if cue else name
    label = LISTS[item.NOUN].label
    number = int(item.path_from_id().rpartition("[")[2][:-1]) + 1
    return f"{label} {number}" + f" ({name})" * (name != label)


def _length_of(item: Any) -> tuple[float, float]:
    """The beats and frames that an item lasts if it has no end of its own."""
    if item.NOUN == "clip" and item.action and not item.loop:
        first, last = item.action.frame_range
        return 0.0, float(last - first + item.delay)
    if item.NOUN == "pyro":
        return 0.0, float(item.delay + item.burn_time * fps_of(scene_of(item.id_data)))
    if beats := getattr(item, "duration_beats", 0):
        return beats, 0.0
    return 0.0, float(item.duration) if "duration" in item.PARAMS else math.inf


class Moments:
    """One reading's links. What is broken falls back on its stored frame, and is in `problems`."""

    def __init__(
        self, reader: Reader, frames_of: FramesOf, skipped: Set[int] = frozenset()
    ) -> None:
        """`skipped` has the uids of the cues that the reading leaves out."""
        self._reader, self._frames_of, self._skipped = reader, frames_of, skipped
        self.problems: list[Problem] = []
        self._items: dict[Any, dict[tuple[str, int], Any]] = {}
        self._timings: dict[Any, Timing] = {}
        self._sound: set[StoredEdge] = set()

    def read(self, item: Any, holder: Any, param: Param) -> Time | None:
        """What a setting comes to, or None if it is its stored frame."""
        path = holder.path_from_id(param.name)
        try:
            if links.is_on_marker_moment(item):
                frame = self._marker(item.id_data, item.marker) - item.lead
                _last_frames[_name_of(holder, param.name)] = frame
            if not links.link_of(holder, param):
                return None
            time = self.time_of(edge_of(item, EDGES[param.name == "end"]), self._own(holder, param))
        except MusterError as error:
            reason = f"its {param.name} follows {error.reason}"
            self.problems.append(
                Problem.of("lost_moment", label_of(item), reason, "keep_frame", path)
            )
            return None
        if time is not None:
            self._reader.times[item.id_data, path] = time
        if isinstance(time, float):
            _last_frames[_name_of(holder, param.name)] = time
        return time

    def time_of(self, asker: StoredEdge, step: _Step | None = None) -> Time | None:
        """An edge as a time of its own formation. With a `step`, where that leads from it."""
        self._refuse_circle(asker)
        on, waits = step or (asker, ())
        while isinstance(on, StoredEdge) and on.noun not in _PLANNED:
            on, more = self._before(on)
            waits = more + waits
        if isinstance(on, StoredEdge):
            when = When(on.event, noun=on.noun, uid=on.uid)
            if on.obj == asker.obj:
                return None if on.uid in self._skipped else replace(when, then=waits)
            on = self._in_other(on, when, asker)
        assert on is not None
        frame = waited(self._timing(asker.obj).tempo, on, waits)
        return frame if math.isfinite(frame) else NOT_AT_ALL

    def is_on_beat(self, cue: Any) -> bool:
        """Whether a cue's start, or one of the links that lead to it, goes by beats."""
        with suppress(MusterError):
            self._refuse_circle(begins := edge_of(cue, "begins"))
            for edge in self._chain(begins):
                item, name = self._item(edge), _SETTING_OF[edge.event]
                link = (own := links.holder_of(item, name)) and links.link_of(own, own.PARAMS[name])
                if (link and link.when.is_in_beats) or (name == "end" and _length_of(item)[0]):
                    return True
        return False

    def _timing(self, obj: Any) -> Timing:
        if obj not in self._timings:
            self._timings[obj] = timing_of(obj, self._reader.scene)
        return self._timings[obj]

    def _item(self, edge: StoredEdge) -> Any:
        if edge.obj not in self._items:
            self._reader.watch(edge.obj)
            self._items[edge.obj] = {links.named(e): e for e in links.items_in(edge.obj.muster)}
        item = self._items[edge.obj].get((edge.noun, edge.uid))
        if item is None or (edge.noun == "route" and item.kind == "none"):
            what = (
                "casualties that have"
                if edge.noun == "casualty"
                else f"one of the {edge.noun}s, which has"
            )
            raise MusterError(f"{what} been removed. Pick another, or give it a frame")
        return item

    def _marker(self, obj: Any, name: str) -> float:
        self._reader.reads_markers = True
        if name not in (markers := self._timing(obj).markers):
            raise MusterError(f"the marker {name!r}, which has been removed or renamed")
        return markers[name]

    def _own(self, holder: Any, param: Param) -> _Step:
        """What one setting says."""
        if (link := links.link_of(holder, param)) is None:
            return float(getattr(holder, param.name)), ()
        when, obj = link.when, holder.id_data
        if when.event == "marker":
            return self._marker(obj, when.marker), when.waits
        if when.event == "beat":
            return self._timing(obj).tempo.first, when.waits
        if name := links.lost_formation(holder, param.name):
            raise MusterError(f"an item of {name}, which has been deleted")
        uid = links.cue_of(holder).uid if link.is_to_own_cue else when.uid
        self._item(edge := StoredEdge(link.formation or obj, when.noun, uid, when.event))
        return edge, when.waits

    def _before(self, edge: StoredEdge) -> _Step:
        item, formation = self._item(edge), edge.obj.muster
        name, orders = _SETTING_OF[edge.event], formation.order_list
        if edge.noun == "cue" and (item == formation.cue_list[0] or item.trigger != "moment"):
            return (
                edge._replace(event="begins") if edge.event == "ends" else self._trigger(item)
            ), ()
        holder = links.holder_of(item, name)
        if holder and holder.PARAMS[name].applies(lambda other: getattr(holder, other)):
            try:
                return self._own(holder, holder.PARAMS[name])
            except MusterError:
                # That is its own problem, and not one of those that follow it.
                return last_frame(holder, name), ()
        if edge.noun == "route" and item.kind == "orders" and orders:
            return edge_of(orders[-1 if edge.event == "ends" else 0], edge.event), ()
        if edge.event == "ends":
            return edge._replace(event="begins"), (_length_of(item),)
        if edge.noun == "order" and (at := orders[:].index(item)):
            return edge_of(orders[at - 1], "ends"), ()
        return edge_of(cue, "begins") if (cue := links.cue_of(item)) else formation.time_origin, ()

    def _trigger(self, cue: Any) -> StoredEdge | None:
        formation = cue.id_data.muster
        if cue == formation.cue_list[0]:
            return None
        if cue.trigger in ("order", "order_end") and 0 <= cue.order < len(formation.order_list):
            return edge_of(formation.order_list[cue.order], EDGES[cue.trigger == "order_end"])
        if cue.trigger in ("waypoint", "arrival") and formation.route_settings.kind != "none":
            return edge_of(formation.route_settings, EDGES[cue.trigger == "arrival"])
        return None

    def _chain(self, edge: StoredEdge) -> Iterator[StoredEdge]:
        on: Any = edge
        while isinstance(on, StoredEdge):
            yield on
            on = self._before(on)[0]

    def _refuse_circle(self, edge: StoredEdge) -> None:
        passed: dict[StoredEdge, None] = {}
        for each in self._chain(edge):
            if each in self._sound:
                break
            if each in passed:
                ring = list(passed)[list(passed).index(each) :]
                names = dict.fromkeys(
                    label_of(self._item(one)) + f" of {one.obj.name}" * (one.obj != edge.obj)
                    for one in ring
                )
                raise MusterError(f"a circle of moments, through {' and '.join(names)}")
            passed[each] = None
        self._sound.update(passed)

    def _in_other(self, edge: StoredEdge, when: When, asker: StoredEdge) -> float:
        reader, known = self._reader, self._reader.frames_of_others
        if not reader.waiting.isdisjoint((asker, *self._chain(edge))):
            # It comes after what this reading is for, and so has no part in that.
            reader.has_waited = True
            return math.inf
        if edge not in known:
            known[edge] = (known.get(edge.obj) or self._read_other(edge.obj, asker))(when)
        return float(known[edge])

    def _read_other(self, obj: Any, asker: StoredEdge) -> Callable[[Time], float]:
        reader, other = self._reader, self._reader.sibling()
        other.waiting, other.frames_of_others = reader.waiting | {asker}, reader.frames_of_others
        try:
            frame_of = self._frames_of(obj, other)
        except MusterError as error:
            raise MusterError(f"an item of {obj.name}, which is broken. {error}") from None
        finally:
            reader.take_in(other)
        reader.has_waited |= other.has_waited
        if not other.has_waited:
            reader.frames_of_others[obj] = frame_of
        return frame_of
