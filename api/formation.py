"""The verbs of `obj.muster`."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from ..core import validation
from ..core.errors import MusterError
from ..core.limits import MAX_FRAME
from ..core.show import Sample
from ..core.work import finish
from ..host import lists, probe, runtime, store
from ..host.baking import records
from . import baking, slots
from .changes import change
from .cue import Cue
from .handles import Behavior, Role, Route, add_item, handles, key_values, set_values


class FormationVerbs:
    """A formation. `id_data` is its object."""

    id_data: Any

    @property
    def cues(self) -> list[Cue]:
        """The cues, in list order."""
        return handles(Cue, self.id_data, self, "cue")

    @property
    def behaviors(self) -> list[Behavior]:
        """The behaviors that act on the whole formation, in the order that they act."""
        return handles(Behavior, self.id_data, self, "behavior")

    @property
    def roles(self) -> list[Role]:
        """The roles, in the order that they take units."""
        return handles(Role, self.id_data, self, "role")

    @property
    def route(self) -> Route | None:
        """The route, or None."""
        return (
            None if self.id_data.muster.route_settings.kind == "none" else Route(self.id_data, ())
        )

    @property
    def count(self) -> int:
        """The number of units: the largest cue's count."""
        with probe.session():
            return runtime.read(self.id_data).show.count

    @property
    def unit_names(self) -> list[str]:
        """Each unit's name, in unit order."""
        with probe.session():
            return runtime.read(self.id_data).show.unit_names(self.id_data.name)

    def set(self, **settings: Any) -> Any:
        """Change the formation's settings. A wrong one raises, and nothing changes."""
        with change(self.id_data) as edit:
            set_values(edit, self, settings)
        return self

    def key(self, frame: float, **settings: Any) -> Any:
        """Set number settings, and keyframe them on `frame`."""
        key_values(self.id_data, lambda: self, frame, settings)
        return self

    def add_cue(
        self, layout: str, start: float | None = None, duration: float = 48, **settings: Any
    ) -> Cue:
        """Morph into a layout, from frame `start` over `duration` frames.

        The layout "home" returns every unit to its own slot of the first cue. Leave `start` out
        for a cue that has a trigger.
        """
        obj = self.id_data
        values: dict[str, Any] = {"reuse": "home"} if layout == "home" else {"layout": layout}
        values |= {"duration": duration, **settings, **({} if start is None else {"start": start})}
        with change(obj) as edit:
            item = add_item(edit, self, "cue", values)
            if start is None and item.trigger == "frame":
                raise validation.wrong("start", start, "a frame, unless the cue has a trigger")
        cues = obj.muster.cue_list
        last = len(cues) - 1
        later = (
            at
            for at in range(1, last)
            if cues[at].trigger == "frame" and cues[at].start > cues[last].start
        )
        index = next(later, last) if cues[last].trigger == "frame" else last
        lists.move(self, "cue", last, index)
        return self.cues[index]

    def add_cue_from(
        self, sources: Any, start: float, duration: float = 48, **settings: Any
    ) -> Cue:
        """Add a custom cue whose slots are at these objects, or these points in the world."""
        arrival = start + duration if all(map(validation.is_number, (start, duration))) else 0
        points = slots.local_points(self.id_data, sources, arrival)
        return self.add_cue("custom", start, duration, points=points, **settings)

    def add_behavior(self, kind: str, **settings: Any) -> Behavior:
        """Add a behavior that acts on the whole formation, after the morph."""
        with change(self.id_data) as edit:
            add_item(edit, self, "behavior", {"kind": kind, **settings})
        return self.behaviors[-1]

    def add_role(self, name: str, **settings: Any) -> Role:
        """Name a group of units. It takes `count` or `share`, `unit`, `color` and `place`."""
        if not isinstance(name, str) or not name or name != name.strip() or "," in name:
            raise validation.wrong("name", name, "text without commas or outer spaces")
        if any(role.name == name for role in self.roles):
            raise MusterError(f"There is a role named {name!r} already")
        with change(self.id_data) as edit:
            add_item(edit, self, "role", {"name": name, **settings})
        return self.roles[-1]

    def set_route(self, kind: str | None, **settings: Any) -> Route | None:
        """Replace the route. None leaves the object's own transform as the anchor."""
        with change(self.id_data) as edit:
            route = self.id_data.muster.route_settings
            if kind is None:
                edit.put(route, "kind", "none")
                edit.set(route, settings)
            else:
                edit.reset(route)
                edit.reset(getattr(route, route.REGISTRY.find(kind).name))
                set_values(edit, route, {"kind": kind, **settings})
                store.fill_defaults(route)
        return self.route

    def sample(self, frames: float | Iterable[float]) -> Sample:
        """World-space poses on any frames, whole or not. The scene's frame does not change.

        The result has `positions` (F, N, 3), `rotations` (F, N, 4) as wxyz, `scales` (F, N, 3),
        `colors` (F, N, 4) and `visible` (F, N).
        """
        asked = list(frames) if isinstance(frames, Iterable) else [frames]
        if not all(validation.is_number(frame) and abs(frame) <= MAX_FRAME for frame in asked):
            raise validation.wrong(
                "frames", frames, f"numbers from -{MAX_FRAME:,} to {MAX_FRAME:,}"
            )
        with probe.session():
            return finish(runtime.read(self.id_data).show.sample(np.array(asked, float)))

    def bake(
        self,
        start: float | None = None,
        end: float | None = None,
        step: float = 1,
        mode: str = "keyframes",
    ) -> Any:
        """Make real, keyed objects and return them in unit order. It replaces an earlier bake."""
        with probe.session():
            return finish(baking.bake(self.id_data, start, end, step, mode))

    def clear_bake(self) -> None:
        """Remove the bake and go back to the live preview."""
        with store.editing(self.id_data):
            records.clear(self.id_data)
