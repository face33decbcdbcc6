"""One formation's live preview: read it when it was edited, and show the current frame."""

import itertools
import time
from collections.abc import Set
from contextlib import suppress
from enum import IntEnum
from typing import Any

import bpy
import numpy as np

from ...core.base.errors import MusterError
from ...core.base.work import Progress, Redraws, Work, advance, finish
from ...core.checks.instant import Instant, instant
from ...core.model.limits import Limits
from ...core.model.poses import ONE
from ...core.motion.attributes import attributes_on
from ...core.motion.emitter import live_of
from ...core.motion.live import Live
from ...core.motion.player import Player
from ...core.motion.view import Drawn
from ...core.motion.world_poses import WorldPoses
from ..baking import records
from ..blender import probe
from ..blender.scenes import playback_of, scene_of
from ..read.adoption import Member
from ..read.company import Company
from ..read.models import Model
from ..read.problems import Problem
from ..read.reader import Reader
from ..read.reading import Reading, read
from ..stored import store
from ..stored.references import is_formation
from ..write import deltas, frozen, instancer, lines
from ..write.points import PointWriter
from . import checked
from .watch import Stamps, Watch

# Longer than this, in seconds, and a drag would stutter.
_PATIENCE = 0.03
# The seconds that a jump to a frame is waited for.
_WAIT = 1.0
# Edits that are nearer in time than this, in seconds, are steps of a drag.
_DRAG_STEP = 0.3
# An edit does not wait for a bake of more frames to be compared with what only Blender knows.
_LONG_BAKE = 300
REDRAWS = Redraws()
_SERIALS = itertools.count(1)
_NOTHING = {"position": np.empty((0, 3))}


def _is_playing() -> bool:
    return bool(bpy.context.screen and bpy.context.screen.is_animation_playing)


def _first_burst(live: Any, frame: float) -> WorldPoses | None:
    """The units of an emitter that can be picked and nudged."""
    is_alive = 0 <= frame - live.schedule.origin < live.schedule.lifetime
    return live.burst.frame_at(frame) if is_alive and not bpy.app.background else None


class Hurry(IntEnum):
    """Whether a draft may stand in for a frame that takes long to solve."""

    NEVER = 0
    # After a moment's wait, as for a jump to a frame.
    WHEN_SLOW = 1
    # As for a drag.
    AT_ONCE = 2


class Preview:
    """One formation as the viewport and renders show it."""

    def __init__(self, obj: Any) -> None:
        self.obj = obj
        self.watch: Watch | None = None
        self._reading: Reading | None = None
        self.player: Player | None = None
        self.baked = self.bake_is_stale = False
        # What the viewport shows: the exact player, or a draft while `work` runs.
        self.shown: Player | None = None
        self.frame: float | None = None
        self.poses: WorldPoses | None = None
        # Changes whenever what is shown does.
        self.serial = 0
        # What went wrong in showing the frame.
        self.error: MusterError | None = None
        self.work: Work[None] | None = None
        self.progress = Progress("", 0.0)
        self.paused = False
        # When it was last edited, and whether that came right after another edit.
        self.edited_at, self.is_dragged = 0.0, False
        self._read_seconds, self._marks = 0.0, (0.0, 0.0, 0.0, 0.0)
        self._state: object = None
        self._writer = PointWriter()
        # The objects that hold its trails and its links.
        self._holders: dict[str, Any] = {}
        self._lines: lines.LineWriter | None = None
        self._earlier_matches: list[Any] = []
        self._attributes: list[str] = []
        self._can_write = self._draws_ways = False
        self._instant: tuple[object, Instant | None] = (None, None)

    @property
    def members(self) -> list[Member | None]:
        return self._reading.members if self._reading else []

    @property
    def models(self) -> list[Model]:
        return self._reading.models if self._reading else []

    def frame_of(self, holder: Any, name: str) -> float:
        """As `Reading.frame_of`, or the stored frame while that is not known without probing."""
        with suppress(MusterError):
            if self._reading:
                return self._reading.frame_of(holder, name)
        return float(getattr(holder, name))

    @property
    def problems(self) -> list[Problem]:
        found = list(self._reading.problems) if self._reading else []
        return [*found, Problem(self.error)] if self.error else found

    @property
    def timings(self) -> dict[str, float]:
        """Milliseconds of each stage, the last time that it ran."""
        seconds = (self._read_seconds, *np.diff(self._marks))
        return {
            stage: 1000 * each
            for stage, each in zip(("Read", "Solve", "Poses", "Write"), seconds, strict=True)
        }

    @property
    def activity(self) -> str:
        """What the group is doing on the frame that is shown, if that is known without probing."""
        with suppress(MusterError):
            if self.player and self.frame is not None:
                return self.player.view.activity(self.frame)
        return ""

    @property
    def arrival(self) -> float | None:
        """The frame on which the group arrives, if that is known without probing."""
        with suppress(MusterError):
            if self.player and self.frame is not None:
                return self.player.view.arrival_by(self.frame)
        return None

    @property
    def orders(self) -> list[Drawn]:
        """The formation's orders, as far as they are known."""
        return self.player.view.orders if self.player else []

    def instant(self) -> Instant | None:
        """The figures of the frame that is shown, if they are known without probing."""
        if not (self.player and self.poses) or self.frame is None or self.work:
            return None
        if self._instant[0] != (self.player, self.frame):
            limits = Limits(
                **store.plain_values(self.obj.muster.limits_settings, Limits.PARAMS)
                | {"geofence": self.player.snapshot.limits.geofence}
            )
            self._instant = ((self.player, self.frame), None)
            with suppress(MusterError):
                self._instant = (
                    (self.player, self.frame),
                    instant(self.player, self.frame, limits, playback_of(scene_of(self.obj))),
                )
        return self._instant[1]

    def is_current(self, scene: Any) -> bool:
        """Whether what was read still holds. Until this says so, `player` must not be used."""
        return self.watch is not None and self.watch.is_current(scene)

    def update(
        self,
        scene: Any,
        frame: float,
        touched: Set[int],
        stamps: Stamps,
        is_edit: bool,
        hurry: Hurry,
    ) -> bool:
        """Show a frame, after reading the formation if it was edited. Returns whether it was."""
        holds = self.watch and self.watch.holds(scene, frame, touched, stamps, is_edit)
        if not holds:
            self._read(scene, frame if is_edit else None, touched, stamps.company)
        self.display(frame, hurry)
        return not holds

    def _read(
        self, scene: Any, edit_frame: float | None, touched: Set[int], company: Company
    ) -> None:
        began, obj = time.perf_counter(), self.obj
        if obj.data.users - obj.data.use_fake_user > 1 and obj.is_editable and obj.data.is_editable:
            # A linked duplicate would write into the original's points.
            obj.data = obj.data.copy()
        probe.distrust_handler()
        reusable = self.watch.untouched_sources(scene, touched) if self.watch else {}
        reader = Reader(scene, edit_frame, reusable)
        reader.watch(obj, *filter(None, [obj.muster.bake_collection]))
        if self.shown:
            self._earlier_matches = self.shown.view.matches()
        self.player = self.shown = self.work = self.error = self._state = self._lines = None
        self._holders = {}
        self.is_dragged = time.monotonic() - self.edited_at < _DRAG_STEP + 2 * REDRAWS.cost
        self.paused, self.edited_at = False, time.monotonic()
        bake = records.bake_of(obj)
        self.baked, self.bake_is_stale = bake is not None, False
        try:
            self._reading = reading = read(obj, scene, reader, company)
            self.player, self._attributes = reading.partial_player, reading.attributes
            if reading.models and obj.is_editable and not obj.override_library:
                needed = [other for other in reader.needed.values() if not is_formation(other)]
                acting = self.player.acting if self.player else None
                if acting or not any(model.gait for model in reading.models):
                    models = frozen.posed_models(reading, acting)
                    self._holders = (
                        lines.holders_of(obj, self.player.snapshot) if self.player else {}
                    )
                    instancer.update(obj, models, needed, list(self._holders.values()))
                    lines.remove_unused()
            if bake and self.player:
                self.work = self._comparison(bake, reading)
                if (
                    edit_frame is None
                    or not reader.probed
                    or np.ptp(bake.muster.frames) <= _LONG_BAKE
                ):
                    finish(self.work)
                    self.work = None
            self._lay_out_selected_cue()
            checked.compare(reading, scene)
        except MusterError as error:
            self.error, self.work = error, None
        finally:
            self._can_write, self._draws_ways = obj.data.is_editable, obj.muster.show_assignment
            self.watch = Watch(obj, scene, reader, bool(self.members))
        self._read_seconds = time.perf_counter() - began

    def _comparison(self, bake: Any, reading: Reading) -> Work[None]:
        first, last = bake.muster.frames
        for start in np.arange(np.floor(first), last, 100).tolist():
            for signal in reading.reader.probed.values():
                signal.describe(start + np.arange(100))
                yield Progress("Comparing the bake", (start + 1 - first) / (last + 1 - first))
        self.bake_is_stale = not records.is_fresh(bake, reading)

    def _lay_out_selected_cue(self) -> None:
        """Its ghost and handles are drawn later, when its source can no longer be probed."""
        formation = self.obj.muster
        if (
            self.player
            and not bpy.app.background
            and (formation.show_ghost or formation.show_handles)
        ):
            with suppress(MusterError, IndexError):
                _ = self.player.view.listed[formation.active_cue].slots_at_rest

    def display(self, frame: float, hurry: Hurry = Hurry.NEVER) -> None:
        """Show a frame. In a `hurry`, slow work is left in `work` and a draft stands in."""
        obj, player = self.obj, self.player
        self.paused &= frame == self.frame or _is_playing()
        self.frame = frame
        if obj.mode == "EDIT" or not self._can_write:
            self._writer = PointWriter()
            return
        if self.baked:
            self.poses = self.shown = None
            self._writer.write(obj.data, _NOTHING)
            with suppress(MusterError):
                self._lines_of_bake(player, frame)
        elif player is not None:
            try:
                self._display(player, frame, hurry)
                self.error = None
            except MusterError as error:
                self.error, self.work = error, None

    def _draw_lines(self, player: Live, frame: float, poses: WorldPoses) -> None:
        if not (self._lines and self._lines.player is player):
            self._lines = lines.LineWriter(player, self._holders)
        self._lines.write(frame, poses)

    def _lines_of_bake(self, player: Player | None, frame: float) -> None:
        """Keyed objects have no lines of their own, as a cache has."""
        if not (self._holders and player and (bake := records.bake_of(self.obj))):
            return
        if bake.muster.mode == "cache" or self.bake_is_stale:
            lines.clear(self._holders.values())
        elif self._state != (player, frame):
            self._draw_lines(live := live_of(player), frame, live.frame_at(frame))
            self._state = (player, frame)

    def _display(self, player: Player, frame: float, hurry: Hurry) -> None:
        began = time.perf_counter()
        if hurry < Hurry.AT_ONCE and not self._draws_ways and live_of(player).is_ready(frame):
            self.work = None
        elif not hurry:
            finish(self._preparation(player, frame))
            self.work = None
        elif not self._prepared_in_time(player, frame, hurry):
            player = player.as_draft(self._earlier_matches)
        looks_around = self._holders or "velocity" in self._attributes
        live = live_of(player)
        state = (player, frame if looks_around else live.state(frame))
        if state == self._state:
            return
        prepared = time.perf_counter()
        poses = live.frame_at(frame)
        computed = time.perf_counter()
        attributes = {
            "position": poses.instance_positions,
            "rotation": poses.rotations,
            "scale": poses.scales,
            "color": poses.colors,
            "model": poses.models,
            **attributes_on(live, frame, self._attributes),
        }
        if self.members:
            deltas.pose(self.members, frame, poses)
            attributes["scale"] = poses.scales * (player.unit_numbers >= len(self.members))[:, None]
        if poses.presence is not ONE:
            attributes |= attributes_on(live, frame, ["id"])
        self._writer.write(self.obj.data, attributes)
        if self._holders:
            self._draw_lines(live, frame, poses)
        self._state, self.shown, self.serial = state, player, next(_SERIALS)
        self.poses = poses if live is player else _first_burst(live, frame)
        self._marks = (began, prepared, computed, time.perf_counter())

    def _preparation(self, player: Player, frame: float) -> Work[None]:
        yield from live_of(player).prepare(frame)
        if self._draws_ways and (index := self.obj.muster.active_cue) < len(player.view.listed):
            yield from player.view.listed[index].seat()

    def _prepared_in_time(self, player: Player, frame: float, hurry: Hurry) -> bool:
        was_busy, self.work = self.work is not None, self._preparation(player, frame)
        if hurry == Hurry.WHEN_SLOW:
            return self.work_a_little(_PATIENCE if was_busy else _WAIT)
        # Where drawing is slow, a draft would only put off the result.
        is_edit = self._state is None and not self.is_dragged
        return self.work_a_little(max(_PATIENCE, min(3 * REDRAWS.cost, 1.5) * is_edit))

    def work_a_little(self, seconds: float) -> bool:
        """Go on with the work for some seconds. Returns whether it is done."""
        assert self.work is not None
        try:
            self.progress = advance(self.work, seconds)
        except StopIteration:
            self.work = None
        return self.work is None
