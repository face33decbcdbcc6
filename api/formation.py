"""The verbs of `obj.muster`."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from ..core.base.errors import MusterError
from ..core.base.limits import MAX_FRAME, refuse_too_many_poses
from ..core.base.work import finish
from ..core.checks.report import Finding
from ..core.motion.world_poses import Sample
from ..core.schema import params as p
from ..core.schema import validation
from ..host.baking import records
from ..host.blender import probe, shapes
from ..host.blender.scenes import play_at_least_to, scene_of
from ..host.edits import gaits, timing
from ..host.live import runtime
from ..host.read.reading import player_of, read
from ..host.stored import lists, overrides, store, vault
from ..host.stored.tempos import tempo_of
from . import (
    baking,
    checking,
    demos,
    drill,
    editor,
    flight_files,
    flight_plans,
    game_files,
    generator,
    members,
    orders,
    pads,
    panels,
    papers,
    presets,
    props,
    roster,
    safety,
    scene_files,
    selections,
    signing_off,
    slots,
    splitting,
)
from .changes import ANY_TIME, change
from .cue import Cue
from .handles import (
    FRAME,
    Behavior,
    Casualties,
    Clip,
    Order,
    Pyro,
    Role,
    Route,
    Steering,
    add_item,
    handles,
    key_values,
    replace_route,
    set_values,
)
from .moments import Beats, Moment

_BURST = p.length(1, "", low=0.01)


def _printed(notes: list[str]) -> list[str]:
    for note in notes:
        print(note)
    return notes


@probe.in_sessions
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
        """The number of units: the largest cue's count, or for aircraft the first cue's.

        An emitter has that for each burst that is ever alive at once.
        """
        return read(self.id_data).live.count

    @property
    def unit_names(self) -> list[str]:
        """Each unit's name, in unit order."""
        return read(self.id_data).live.unit_names(self.id_data.name)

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
        self,
        layout: str,
        start: float | Moment | None = None,
        duration: float | Beats | None = None,
        **settings: Any,
    ) -> Cue:
        """Morph into a layout, from the frame or moment `start` over `duration` frames.

        The layout "home" returns every unit to its own slot of the first cue. Leave `start` out
        for a cue that has a trigger. A `speed` takes the place of the duration, which is 48 frames
        unless given. In a drill it is 16 counts, and a cue without a start follows the last.
        """
        obj = self.id_data
        values: dict[str, Any] = {"reuse": "home"} if layout == "home" else {"layout": layout}
        timing = {"start": start, "duration": duration}
        settings |= {name: value for name, value in timing.items() if value is not None}
        values |= drill.cue_defaults(obj, settings) | settings
        start = values.get("start")
        when: Any = None if "trigger" in values else start
        is_free = start is None or isinstance(start, Moment)
        if is_free and not values.keys() & {"count", "reuse", "points", "path"}:
            when = ANY_TIME
        with change(obj, when) as edit:
            item = add_item(edit, self, "cue", values)
            if start is None and item.trigger == "frame":
                raise validation.wrong("start", start, "a frame, unless the cue has a trigger")
        cues = obj.muster.cue_list
        last = len(cues) - 1
        starts = shapes.rows(cues, "start", 1).ravel()
        later = (
            at
            for at in np.flatnonzero(starts > starts[last]).tolist()
            if at and cues[at].trigger == "frame"
        )
        index = next(later, last) if cues[last].trigger == "frame" else last
        lists.move(self, "cue", last, index)
        if drill.is_drill(obj):
            play_at_least_to(scene_of(obj), editor.end_of_morphs(obj))
        return Cue(obj, (("cue", cues[index].uid),))

    def insert_cue(self, layout: str, frame: float | None = None, **settings: Any) -> Cue:
        """Add a two-second cue on a frame, or at the playhead. Later cues move on to make room."""
        frame = None if frame is None else validation.checked(FRAME, frame)
        editor.add_cue(self, layout, editor.playhead(self) if frame is None else frame, settings)
        return self.cues[-1]

    def add_cue_from(
        self,
        sources: Any,
        start: float | Moment,
        duration: float | Beats | None = None,
        **settings: Any,
    ) -> Cue:
        """Add a custom cue whose slots are at these objects, or these points in the world."""
        frame: Any = start.frame if isinstance(start, Moment) else start
        lasts = (
            drill.cue_defaults(self.id_data, settings)["duration"] if duration is None else duration
        )
        if isinstance(lasts, Beats) and validation.is_number(frame):
            lasts = tempo_of(scene_of(self.id_data)).after(frame, lasts.count) - frame
        arrival = frame + lasts if all(map(validation.is_number, (frame, lasts))) else 0
        points = slots.local_points(self.id_data, sources, arrival)
        return self.add_cue("custom", start, duration, points=points, **settings)

    def assemble(self, start: Any = None, duration: Any = None, **settings: Any) -> Cue:
        """Add a cue that brings all units home. If they have not left, they start scattered."""
        cue: Cue = splitting.assemble(self, start, duration, settings)
        return cue

    def scatter(self, start: Any = None, duration: Any = None, **settings: Any) -> Cue:
        """Add a cue in which the units tumble out into a cloud."""
        cue: Cue = splitting.scatter(self, start, duration, settings)
        return cue

    def set_trails(self, frames: float = 12, width: float = 0.5) -> Any:
        """Draw each unit's way of some frames behind it, as a share of its `width`. 0 is none."""
        return self.set(trail_frames=frames, trail_width=width)

    def set_links(self, distance: float, count: int = 4, width: float = 0.2) -> Any:
        """Join each unit to at most `count` others that are within a distance. 0 is none."""
        return self.set(link_distance=distance, link_count=count, link_width=width)

    def set_emitter(
        self,
        every: float | Beats | None,
        lifetime: float | Beats = 48,
        bursts: int = 0,
        turn: float = 0,
        aim: Any = None,
    ) -> Any:
        """Play the formation `every` so many frames or beats, each time for a `lifetime`.

        `bursts=0` never ends. `turn` is added from burst to burst, in radians, and `aim` points
        each at an object as it starts. With None for `every`, it is no emitter any more.
        """
        if every is None:
            return self.set(emit_every=0, emit_every_beats=0)
        values: dict[str, Any] = {"bursts": bursts, "turn": turn}
        for name, length in (("every", every), ("lifetime", lifetime)):
            if isinstance(length, Beats):
                values[f"{name}_beats"] = validation.checked(_BURST.named(name), length.count)
            else:
                values |= {name: validation.checked(_BURST.named(name), length), f"{name}_beats": 0}
        return self.set(emit_aim=aim, **{f"emit_{name}": each for name, each in values.items()})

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

    @property
    def selections(self) -> dict[str, list[int]]:
        """The unit numbers of each stored selection."""
        return selections.stored(self.id_data)

    def add_selection(self, name: str, units: Any, cue: Cue | None = None) -> None:
        """Store some units under a name, in place of any that had it.

        With a `cue`, it is whoever stands in their slots of that cue, or in their letters.
        """
        selections.add(self.id_data, name, units, cue)

    def remove_selection(self, name: str) -> None:
        """Forget a stored selection that nothing uses."""
        selections.remove(self.id_data, name)

    def remove_units(self, units: Any, respace: bool = False) -> None:
        """Let units leave. In approved cues each leaves a hole, unless you `respace` its shapes."""
        roster.remove(self.id_data, units, respace)

    def add_units(self, names: Any, respace: bool = False) -> list[int]:
        """Let units join, and return their numbers. In approved cues they are spare."""
        return roster.add(self.id_data, names, respace)

    def rename_unit(self, unit: int | str, name: str) -> None:
        """Give a unit, by number or name, another name."""
        roster.rename(self.id_data, unit, name)

    def approve(self) -> None:
        """Record who stands where in each cue, and when. A cue keeps that until it is edited."""
        finish(signing_off.approve(self.id_data))

    @property
    def is_approved(self) -> bool:
        """Whether it has an approval."""
        return bool(self.id_data.muster.approval_vault)

    def changes(self) -> list[signing_off.Change]:
        """What differs from the approval, cue by cue.

        Each has `cue`, `units`, `distances`, `distance`, `shift`, `left` and `message`.
        """
        return finish(signing_off.changes(self.id_data))

    def clear_approval(self) -> None:
        """Take the approval back. All cues are matched anew."""
        signing_off.take_back(self.id_data, vault.APPROVAL)

    def freeze(self, until: float | Moment) -> None:
        """Store the poses up to a frame. They play so whatever is edited."""
        finish(signing_off.freeze(self.id_data, until))

    @property
    def frozen_until(self) -> int | None:
        """The last frozen frame, or None."""
        return frozen.until if (frozen := vault.frozen_of(self.id_data)) else None

    def unfreeze(self) -> None:
        """Play what the settings give on all frames again."""
        signing_off.take_back(self.id_data, vault.FROZEN)

    def shift_timing(self, frames: float, after: float | None = None) -> None:
        """Move all cues, keys, ranges and route times, or those later than the frame `after`."""
        timing.shift(self.id_data, frames, after)

    def scale_timing(self, factor: float) -> None:
        """Stretch all cues, keys, ranges and route times about the time origin."""
        timing.scale(self.id_data, factor)

    def set_route(self, kind: str | None, **settings: Any) -> Route | None:
        """Replace the route. None leaves the object's own transform as the anchor."""
        with change(self.id_data) as edit:
            replace_route(edit, self.id_data.muster.route_settings, kind, settings)
        return self.route

    def add_path(self) -> Any:
        """Make a curve that leads forward from the formation its route. Returns the curve."""
        return props.add_path(self.id_data)

    @property
    def orders(self) -> list[Order]:
        """The orders, in the order that they are carried out."""
        return handles(Order, self.id_data, self, "order")

    def add_order(self, kind: str, start: float | Moment | None = None, **settings: Any) -> Order:
        """Append an order, and make the orders the route. It begins when the one before ends.

        The kinds are "move", "face", "wheel", "about_face", "wait", "follow", "engage" and
        "scatter".
        """
        with change(self.id_data) as edit:
            orders.add(edit, kind, settings | ({} if start is None else {"start": start}))
        return self.orders[-1]

    @property
    def casualties(self) -> list[Casualties]:
        """Each lot of units that fall."""
        return handles(Casualties, self.id_data, self, "casualty")

    def add_casualties(
        self, start: float | Moment, duration: float = 48, **settings: Any
    ) -> Casualties:
        """Have units fall, and stay where they fell.

        `roles`, `selection`, `inside`, and `count` or `share` pick them. They can play an `action`.
        """
        with change(self.id_data) as edit:
            add_item(edit, self, "casualty", {"start": start, "duration": duration, **settings})
        return self.casualties[-1]

    @property
    def pyro(self) -> list[Pyro]:
        """The salvos of fireworks."""
        return handles(Pyro, self.id_data, self, "pyro")

    def add_pyro(
        self, start: float | Moment, channel: int = 1, units: Any = None, **settings: Any
    ) -> Pyro:
        """Have drones fire a channel: these `units`, or those picked as `add_casualties` does."""
        obj = self.id_data
        with change(obj) as edit:
            item = add_item(edit, self, "pyro", {"start": start, "channel": channel, **settings})
            if units is not None:
                chosen = selections.units_of(obj, player_of(obj), units)
                selections.put_units(edit, name := f"Units of pyro ({item.uid})", chosen)
                edit.set(item, {"selection": name})
        return self.pyro[-1]

    def export_flight_plan(self, path: Any, paper: str = "letter") -> None:
        """Write the fleet, the flown area, the limits and the findings, as .pdf or .kmz."""
        flight_plans.export(self.id_data, path, paper)

    def set_steering(self, enabled: bool = True, **settings: Any) -> Any:
        """Let units chase their slots, and avoid each other and obstacles.

        It takes `max_speed`, `acceleration`, `turn_speed`, `arrival` and `trade`.
        """
        with change(self.id_data) as edit:
            if "turn_speed" in settings:
                edit.set(self, {"turn_speed": settings.pop("turn_speed")})
            edit.set(self.id_data.muster.steering_settings, {"enabled": enabled, **settings})
        return self.steering

    @property
    def steering(self) -> Steering:
        """The steering settings, to read, set or key."""
        return Steering(self.id_data, ())

    def state(self, frame: float | None = None) -> str:
        """Whether the group is "holding", "morphing", "moving" or has "arrived"."""
        scene = scene_of(self.id_data)
        frame = scene.frame_current_final if frame is None else validation.checked(FRAME, frame)
        return player_of(self.id_data).view.activity(frame)

    def sample(self, frames: float | Iterable[float]) -> Sample:
        """World-space poses on any frames, whole or not. The scene's frame does not change.

        The result has `positions` (F, N, 3), `rotations` (F, N, 4) as wxyz, `scales` (F, N, 3),
        `colors` (F, N, 4), and `visible` and `fallen` (F, N).
        """
        if isinstance(frames, range) and len(frames) > MAX_FRAME:
            refuse_too_many_poses(len(frames), max(self.count, 1))
        asked = list(frames) if isinstance(frames, Iterable) else [frames]
        if not all(validation.is_number(frame) and abs(frame) <= MAX_FRAME for frame in asked):
            raise validation.wrong(
                "frames", frames, f"numbers from -{MAX_FRAME:,} to {MAX_FRAME:,}"
            )
        return finish(read(self.id_data).live.sample(np.array(asked, float)))

    def bake(
        self,
        start: float | None = None,
        end: float | None = None,
        step: float = 1,
        mode: str = "keyframes",
        tolerance: float = 0,
        angle_tolerance: float = 0.01,
        overwrite: bool = False,
    ) -> Any:
        """Make the animation permanent, in place of any earlier bake.

        "keyframes" returns a keyed object for each unit, and "cache" the one object that plays them
        all. With a `tolerance` in metres, keys are dropped while units stay within it.
        A unit whose keys you have edited keeps them, unless you `overwrite`.
        """
        options = (mode, tolerance, angle_tolerance, overwrite)
        return finish(baking.bake(self.id_data, start, end, step, *options))

    def clear_bake(self) -> None:
        """Remove the bake and go back to the live preview."""
        with store.editing(self.id_data):
            records.clear(self.id_data)

    def make_local(self) -> None:
        """Make a library override this file's own, so that it can be edited and baked."""
        overrides.make_local(self.id_data)

    def add_objects(self, objects: Iterable[Any]) -> None:
        """Let more of your own objects join an adopted formation, where they stand."""
        members.add(self.id_data, objects)

    def remove_objects(self, objects: Iterable[Any]) -> None:
        """Let some adopted objects leave. They go back to where they were."""
        members.remove(self.id_data, objects)

    def release(self) -> None:
        """Give back all adopted objects as they were. The formation goes on with markers."""
        with store.editing(self.id_data):
            runtime.release(self.id_data)

    def measure_stride(self, role: Role | None = None) -> float:
        """Set the stride from how the feet move in the walk action, and return it."""
        if not isinstance(role, Role | None):
            raise validation.wrong("role", role, "one of the formation's roles")
        return gaits.measure_stride(self.id_data.muster.role_list[role.index] if role else self)

    @property
    def clips(self) -> list[Clip]:
        """The clips. Where two play at once, the later in the list shows."""
        return handles(Clip, self.id_data, self, "clip")

    def add_clip(
        self,
        action: Any,
        start: float | Moment,
        end: float | Moment | None = None,
        loop: bool = False,
        blend: float = 6,
        delay: float = 0,
        **settings: Any,
    ) -> Clip:
        """Have the characters play an action. It picks them as `add_casualties` does."""
        if not action:
            raise validation.wrong("action", action, "an action")
        values = {"action": action, "start": start, "loop": loop, "blend": blend, "delay": delay}
        with change(self.id_data) as edit:
            add_item(edit, self, "clip", values | ({} if end is None else {"end": end}) | settings)
        return self.clips[-1]

    def show_unit_colors(self) -> None:
        """Have the models take each unit's color. Their own materials are copied for that."""
        props.show_unit_colors(self.id_data)

    def export(self, path: Any) -> list[str]:
        """Write the units as objects with one clip: .glb, .gltf, .fbx, .abc or .usd.

        Prints and returns what the format cannot carry.
        """
        return _printed(finish(scene_files.scene_file(self.id_data, path)))

    def export_instanced(self, folder: Any) -> list[str]:
        """Write the models, the units' motion, and players for Godot and three.js into a folder.

        Prints and returns what that cannot carry.
        """
        return _printed(finish(game_files.instanced_files(self.id_data, folder)))

    def export_layouts(self, path: Any, up: str = "z") -> list[str]:
        """Write the cues' slots, timing and matches, and the anchor's track, as JSON.

        Prints and returns what else moves the units.
        """
        return _printed(finish(game_files.layouts(self.id_data, path, up)))

    def export_trajectories(
        self, path: Any, rate: float = 4, force: bool = False, yaw: bool = False
    ) -> checking.Checked:
        """Write the scene's range as a .skyc file, or as a Skybrush ZIP of `rate` rows a second.

        Returns the check of the file. If that has errors, it raises instead, unless `force` is set.
        """
        report = finish(flight_files.export(self.id_data, path, rate, force, yaw))
        for note in report.notes:
            print(note)
        return report

    def export_sheet(self, path: Any, changed: bool = False, paper: str = "letter") -> None:
        """Write each unit's place in every set, as .pdf or .csv. `paper` can be "a4".

        With `changed`, it has only what differs from the approval.
        """
        papers.export_sheet(self.id_data, path, changed, paper)

    def export_charts(
        self, path: Any, units: Any = None, changed: bool = False, paper: str = "letter"
    ) -> None:
        """Write a PDF with a page for each set. With `units`, each of those gets its own."""
        papers.export_charts(self.id_data, path, units, changed, paper)

    def add_name_labels(self, size: float | None = None) -> Any:
        """An object with each unit's name over it, for renders. Again brings it up to date."""
        return drill.add_name_labels(self.id_data, size)

    @property
    def import_notes(self) -> list[str]:
        """What `import_drill` could not carry."""
        return str(self.id_data.muster.import_text).splitlines()

    @property
    def limits(self) -> dict[str, Any]:
        """The limits that Check and Make Safe go by."""
        return checking.limits_of(self.id_data)

    def set_limits(self, limits: str | None = None, **changes: Any) -> None:
        """Store a ready set of limits, single limits, or both.

        The sets are "none", "outdoor_drones", "indoor_drones" and "marching".
        """
        with change(self.id_data) as edit:
            checking.store_limits(edit, {"limits": limits, **changes})

    def check(
        self,
        start: float | None = None,
        end: float | None = None,
        require_baked: bool = False,
        **limits: Any,
    ) -> checking.Checked:
        """Look for a broken set-up and for broken limits. Limits given here are not stored.

        The result has `ok`, `findings`, the measured `min_distance`, `max_speed_xy`, `max_speed_z`,
        `max_speed_up`, `max_speed_down`, `max_acceleration`, `max_turn_rate` and `max_altitude`,
        and `save(path)`.
        """
        obj = self.id_data
        return finish(checking.check(scene_of(obj), [obj], start, end, limits, require_baked))[0]

    def fix(self, finding: Finding) -> None:
        """Repair a finding whose `fix` is not empty."""
        if not isinstance(finding, Finding):
            raise validation.wrong("finding", finding, "one of a report's findings")
        checking.repair(self.id_data, finding)

    def make_safe(self, shorten: bool = False, **limits: Any) -> checking.Checked:
        """Store the limits, and change as little as it takes to keep them.

        `shorten` also shortens the morphs that are longer than they must be. Returns the check,
        with `notes` on what has changed.
        """
        report: checking.Checked = finish(safety.make_safe(self.id_data, shorten, limits))
        return report

    def add_takeoff(
        self, start: float | Moment, height: float | None = None, duration: float | None = None
    ) -> Cue:
        """Climb `height`, or 6 m, up from the first cue's slots, as fast as the limits allow.

        Pads that are nearer than the limit on distance launch in layers, from that height up.
        """
        return pads.takeoff(self.id_data, start, height, duration)

    def add_landing(
        self,
        start: float | Moment,
        height: float | None = None,
        duration: float | None = None,
        own_pads: bool = True,
    ) -> tuple[Cue, Cue]:
        """Return to `height` over the first cue's slots, then descend straight onto them.

        Without `own_pads`, each unit takes the pad that makes the least travel in all.
        """
        return pads.landing(self.id_data, start, height, duration, own_pads)

    @property
    def panels(self) -> list[str]:
        """The names of the panels of the Add menu that it shows: those added, or in use."""
        return [name for name in panels.PANELS if panels.is_shown(self, name)]

    def add_panel(self, name: str) -> None:
        """Show a panel in the sidebar, such as "orders", before anything in it is set."""
        panels.add(self.id_data, name)

    def remove_panel(self, name: str) -> None:
        """Take a panel away, with all that was set, listed or keyed in it."""
        panels.remove(self.id_data, name)

    def save_preset(self, path: Any, behaviors_only: bool = False) -> list[str]:
        """Write the formation, or just its behaviors, as JSON. Returns what that cannot carry."""
        return presets.save(self.id_data, path, "behaviors" if behaviors_only else "formation")

    def apply_preset(self, path: Any) -> list[str]:
        """Replace the settings, the selected cue or the behaviors. Returns what was not carried."""
        return presets.apply([self.id_data], presets.load(path))

    def copy_to(self, formations: Iterable[Any]) -> list[str]:
        """Give other formations this one's settings. Returns what was not copied, such as keys."""
        return presets.copy(self.id_data, formations)

    def generate(self, count: int = 4, **settings: Any) -> list[Cue]:
        """Append cues from a seeded sequence. Another call goes on from where this one ends.

        It takes `seed`, `layouts`, `spacing` as a number or (least, most), `pace` or `on_markers`,
        `duration`, `turn`, `tilt`, `advance`, `details` and `colors`, and remembers them.
        """
        generator.generate(self.id_data, count, settings)
        return self.cues[-int(count) :]

    def frame_camera(self, direction: Any = (0.25, -1, 0.9)) -> Any:
        """Add a camera that sees the whole animation from a direction, and make it the scene's."""
        return demos.frame_camera(self.id_data, direction)
