"""One formation's live preview: read it when it was edited, and show the current frame."""

import itertools
import time
from collections.abc import Set
from contextlib import suppress
from typing import Any

import bpy
import numpy as np

from ...core.assignment.matcher import DraftMatcher, Matcher
from ...core.base.errors import MusterError
from ...core.base.work import Progress, Work, advance, finish
from ...core.checks.instant import Instant, instant
from ...core.checks.measures import LIMITS
from ...core.frame import inspection
from ...core.model.poses import ONE
from ...core.motion.player import Player, WorldPoses
from ..baking import records
from ..blender import probe
from ..read import adoption, dependencies, snapshots
from ..read.adoption import Member
from ..read.models import Model
from ..read.reader import Problem, Reader, Source, clock_of
from ..stored import vault
from ..stored.references import is_formation
from ..write import instancer, rigs
from ..write.points import PointWriter

# Longer than this, in seconds, and a drag would stutter.
_PATIENCE = 0.03
_SERIALS = itertools.count(1)
_NOTHING = {"position": np.empty((0, 3))}


class Stamps:
    """The stamps of one update. Formations that share a curve or a model take its stamp once."""

    def __init__(self, scene: Any) -> None:
        self.clock = clock_of(scene)
        self._taken: dict[int, list[Any]] = {}

    def of(self, uid: int, block: Any) -> list[Any]:
        if uid not in self._taken:
            self._taken[uid] = dependencies.stamp(block)
        return self._taken[uid]


class Preview:
    def __init__(self, obj: Any) -> None:
        self.obj = obj
        self.player: Player | None = None
        self.models: list[Model] = []
        self.reader: Reader | None = None
        self.members: list[Member | None] = []
        self.baked = self.bake_is_stale = False
        # What the viewport shows: the exact show, or a draft while `work` runs.
        self.shown: Player | None = None
        self.frame: float | None = None
        self.poses: WorldPoses | None = None
        # Changes whenever what is shown does.
        self.serial = 0
        self.error = ""
        self.work: Work[None] | None = None
        self.progress = Progress("", 0.0)
        self.paused = False
        self.edited_at = 0.0
        self._read_seconds, self._marks = 0.0, (0.0, 0.0, 0.0, 0.0)
        self._stamp: list[Any] = []
        self._state: object = None
        self._writer = PointWriter()
        self._earlier_matches: list[Any] = []
        self._object_count = 0
        self._has_unkeyed_edit = self._waits_for_markers = self._can_write = False
        self._draws_ways = False
        self._instant: tuple[object, Instant | None] = (None, None)

    @property
    def problems(self) -> list[Problem]:
        found = list(self.reader.problems) if self.reader else []
        if self.error and all(problem.message != self.error for problem in found):
            found.append(Problem("bad_setting", self.error))
        return found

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
                return inspection.activity(self.player.plan, self.frame)
        return ""

    def instant(self) -> Instant | None:
        """The figures of the frame that is shown, if they are known without probing."""
        if self.player is None or self.frame is None or self.work or self.baked:
            return None
        if self._instant[0] != (self.player, self.frame):
            limits = {name: getattr(self.obj.muster.limits_settings, name) for name in LIMITS}
            self._instant = ((self.player, self.frame), None)
            with suppress(MusterError):
                self._instant = (
                    (self.player, self.frame),
                    instant(self.player, self.frame, limits),
                )
        return self._instant[1]

    def _current_stamp(self, scene: Any, stamps: Stamps) -> list[Any]:
        assert self.reader is not None
        watched = self.reader.watched
        markers = self._waits_for_markers and snapshots.markers_of(scene)
        return [stamps.clock, markers, *map(stamps.of, watched, watched.values())]

    def restamp(self, scene: Any) -> None:
        self._stamp = self._current_stamp(scene, Stamps(scene))

    def is_current(self, scene: Any, stamps: Stamps | None = None) -> bool:
        """Whether what was read still holds. Until this says so, `player` must not be used."""
        try:
            return self.reader is not None and self._stamp == self._current_stamp(
                scene, stamps or Stamps(scene)
            )
        except ReferenceError:
            return False

    def update(
        self,
        scene: Any,
        frame: float,
        touched: Set[int],
        stamps: Stamps,
        is_edit: bool,
        hurry: bool,
    ) -> bool:
        """`touched` is what Blender reports as changed. Returns whether it had to read again."""
        reader = self.reader
        if (
            reader is None
            or (
                touched and not touched.isdisjoint(reader.heard if is_edit else reader.still_shapes)
            )
            or (self.members and len(bpy.data.objects) != self._object_count)
            or not self.is_current(scene, stamps)
            or (
                not is_edit
                and (self._has_unkeyed_edit or (reader.probed and self._probes_are_outdated(frame)))
            )
        ):
            self._read(scene, frame if is_edit else None, touched)
        self.display(frame, hurry)
        return self.reader is not reader

    def _probes_are_outdated(self, frame: float) -> bool:
        assert self.reader is not None
        if not any(signal.is_outdated(frame) for signal in self.reader.probed):
            return False
        self.reader.sources.clear()
        return True

    def _untouched_sources(self, scene: Any, touched: Set[int]) -> dict[Any, Source]:
        def holds(source: Source) -> bool:
            try:
                stamps = [dependencies.stamp(block) for block in source.blocks]
            except ReferenceError:
                return False
            return stamps == source.stamps and touched.isdisjoint(
                b.session_uid for b in source.blocks
            )

        if self.reader is None or self.reader.clock != clock_of(scene):
            return {}
        return {key: source for key, source in self.reader.sources.items() if holds(source)}

    def _read(self, scene: Any, edit_frame: float | None, touched: Set[int]) -> None:
        began, obj = time.perf_counter(), self.obj
        if obj.data.users - obj.data.use_fake_user > 1 and obj.is_editable and obj.data.is_editable:
            # A linked duplicate would write into the original's points.
            obj.data = obj.data.copy()
        probe.distrust_handler()
        reader = Reader(clock_of(scene), edit_frame, self._untouched_sources(scene, touched))
        reader.watch(obj, *filter(None, [obj.muster.bake_collection]))
        if self.shown:
            self._earlier_matches = [match for _, match in self.shown.plan.timeline.matches()]
        self.reader = reader
        self.player = self.shown = self.work = self._state = None
        self.error, self.paused, self.edited_at = "", False, time.monotonic()
        bake = records.bake_of(obj)
        self.baked, self.bake_is_stale, self._object_count = (
            bake is not None,
            False,
            len(bpy.data.objects),
        )
        try:
            snapshot, self.models, self.members = snapshots.take(obj, scene, reader)
            if obj.is_editable and not obj.override_library:
                needed = [other for other in reader.needed.values() if not is_formation(other)]
                instancer.update(obj, rigs.posed_models(obj, self.models), needed)
            self.player = Player(snapshot, Matcher(vault.load(obj)))
            if bake:
                self.bake_is_stale = (
                    bake.muster.digest
                    != snapshots.Reading(self.player, self.models, self.members).digest()
                )
        except MusterError as error:
            self.error = str(error)
        finally:
            self._has_unkeyed_edit = reader.has_unkeyed_edit
            self._waits_for_markers = any(cue.trigger == "marker" for cue in obj.muster.cue_list)
            self._can_write, self._draws_ways = obj.data.is_editable, obj.muster.show_assignment
            self.restamp(scene)
        self._read_seconds = time.perf_counter() - began

    def display(self, frame: float, hurry: bool = False) -> None:
        """Show a frame. In a `hurry`, slow work is left in `work` and a draft stands in."""
        obj, player = self.obj, self.player
        self.frame = frame
        if obj.mode == "EDIT" or not self._can_write:
            self._writer = PointWriter()
            return
        if self.baked:
            self.poses = self.shown = None
            self._writer.write(obj.data, _NOTHING)
        elif player is not None:
            try:
                self._display(player, frame, hurry)
                self.error = ""
            except MusterError as error:
                self.error, self.work = str(error), None

    def _display(self, player: Player, frame: float, hurry: bool) -> None:
        began = time.perf_counter()
        if not hurry and not self._draws_ways and player.is_ready(frame):
            self.work = None
        elif not hurry:
            finish(self._preparation(player, frame))
            self.work = None
        elif not self._prepared_in_time(player, frame):
            player = Player(
                player.snapshot,
                DraftMatcher(player.plan.timeline.matcher.saved, self._earlier_matches),
            )
        state = (player, player.state(frame))
        if state == self._state:
            return
        prepared = time.perf_counter()
        poses = player.frame_at(frame)
        computed = time.perf_counter()
        attributes = {
            "position": poses.positions,
            "rotation": poses.rotations,
            "scale": poses.scales,
            "color": poses.colors,
            "model": poses.models,
        }
        if self.members:
            adoption.pose(self.members, frame, poses)
            attributes["scale"] = poses.scales * (player.unit_numbers >= len(self.members))[:, None]
        if poses.presence is not ONE:
            attributes["id"] = player.unit_numbers
        self._writer.write(self.obj.data, attributes)
        self._state, self.shown, self.poses, self.serial = state, player, poses, next(_SERIALS)
        self._marks = (began, prepared, computed, time.perf_counter())

    def _preparation(self, player: Player, frame: float) -> Work[None]:
        yield from player.prepare(frame)
        timeline = player.plan.timeline
        if self._draws_ways and (index := self.obj.muster.active_cue) in timeline.order:
            yield from timeline.cast(timeline.order.index(index) + 1)

    def _prepared_in_time(self, player: Player, frame: float) -> bool:
        self.work = self._preparation(player, frame)
        return self.work_a_little(_PATIENCE)

    def work_a_little(self, seconds: float) -> bool:
        """Whether the work is done."""
        assert self.work is not None
        try:
            self.progress = advance(self.work, seconds)
        except StopIteration:
            self.work = None
        return self.work is None
