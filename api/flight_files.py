"""Export a drone show as Skybrush's ZIP or its .skyc file."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ..core.base.errors import MusterError
from ..core.base.signals import Constant, Signal
from ..core.base.work import Work
from ..core.checks import written
from ..core.checks.cues import fleet_findings
from ..core.checks.fitting import curves_of
from ..core.checks.flight import early_takeoff
from ..core.checks.report import WARNING, Finding
from ..core.checks.spectacle import pyro_findings
from ..core.checks.subjects import Subject
from ..core.formats import payloads, skyc, skyc_writer
from ..core.formats.carried import ImportedShow
from ..core.formats.lights import Lights
from ..core.formats.trajectories import write_trajectories
from ..core.geometry.transform import Transform
from ..core.model.curves import BLOCK_BYTES, Curves
from ..core.model.limits import Limits
from ..core.motion.motion import Motion
from ..core.motion.player import Player
from ..core.motion.pyro import salvos_of
from ..core.schema import params as p
from ..core.schema import validation
from ..host.baking.shown import Shown
from ..host.blender.music import music_of
from ..host.blender.paths import as_path
from ..host.blender.scenes import markers_of, playback_of, scene_of
from ..host.read.reading import Reading, read
from ..host.read.snapshots import limits_in
from ..host.stored import store
from .checking import Checked, other_fleets
from .site import site_of

RATE = p.number(
    written.USUAL_RATE, "Rows per second in a ZIP", low=0.01, high=1000, keyable=False
).named("rate")
FORCE = p.toggle(False, "Write the file even if it breaks the limits").named("force")
YAW = p.toggle(False, "Write each drone's yaw, which needs a license on the server").named("yaw")
_MOST_TOLD = 4
# In degrees.
_LAG = 5
_FORCED = " (forced, not safe to fly)"
# In levels of 255: how far lights may stray, and how far if they would not fit otherwise.
_LEVELS = (1.5, 5)


def lights_of(reading: Reading, motion: Motion) -> Lights:
    objects = {unit: member.obj for unit, member in enumerate(reading.members) if member}
    colors = (reading.reader.animated(obj, "color", tuple(obj.color)) for obj in objects.values())
    signals = (color if isinstance(color, Signal) else Constant(color) for color in colors)
    shown, own = Shown(reading), dict(zip(objects, signals, strict=True))
    is_fresh = motion.is_keyed and not shown.is_stale
    unedited = set(range(reading.player.count)) - shown.posed_by_hand.keys() if is_fresh else set()
    return Lights(reading.player, motion, own, unedited)


def viewpoint_of(obj: Any, player: Player) -> skyc_writer.Viewpoint | None:
    if not (audience := player.snapshot.settings.audience):
        return None
    playback, eye = playback_of(scene_of(obj)), obj.muster.audience
    place = Transform(audience(playback.first))
    if eye.type != "CAMERA":
        return skyc_writer.Viewpoint(place.position * playback.metres)
    lens = eye.data.lens * 36 / eye.data.sensor_width
    return skyc_writer.Viewpoint(place.position * playback.metres, place.rotation[0], lens)


def _settings(obj: Any, player: Player, limits: Limits) -> skyc.ShowSettings:
    scene = scene_of(obj)
    playback, items = playback_of(scene), obj.muster.cue_list
    named = [
        (store.display_name(items[cue.index]), cue.start if cue.number else playback.first)
        for cue in player.view.started
        if not cue.kind.plays
    ]
    cues = [
        (name, (frame - playback.first) / playback.fps)
        for name, frame in sorted({*named, *markers_of(scene)}, key=lambda each: each[::-1])
        if playback.first <= frame <= playback.last
    ]
    names = (name for name, param in Limits.PARAMS.items() if param.real)
    values = {name: limits.on(name) for name in names} | {"floor": limits.floor * limits.use_floor}
    fence, outlines = limits.fence(player.snapshot.clock.origin), []
    if fence:
        outlines = [(loop * playback.metres, holds) for loop, holds in fence.outlines]
        top = min(limits.max_altitude or np.inf, fence.top * playback.metres)
        values["max_altitude"] = top if top < np.inf else 0
    return skyc.ShowSettings(obj.name, limits.are_indoors, cues, values, outlines)


class _Export:
    """One export, and its report."""

    def __init__(self, obj: Any, path: Path, force: bool) -> None:
        self._obj, self._path, self._force, self._scene = obj, path, force, scene_of(obj)
        reading, self._playback = read(obj), playback_of(self._scene)
        self.report = Checked(obj.name)
        self._player, self._limits = reading.player, limits_in(obj, reading.reader)
        motion, self.notes = Shown(reading).for_file(self._scene)
        self._motion, self._names = motion, motion.unit_names(obj.name)
        self._lights = lights_of(reading, motion)
        self._own = Subject(obj.name, self._player, self._limits, None, self._playback, motion)
        self._fleets = [self._own, *(other_fleets(obj) if self._limits.aircraft else ())]

    def _warn(self, code: str, message: str, **more: Any) -> None:
        self.report.findings.append(Finding(code, WARNING, message, **more))

    def _judge(self) -> Work[None]:
        """After the check of what is to be written: raise if it has errors, unless it is forced."""
        report, name = self.report, self._path.name
        report.findings[:0] = fleet_findings(self._player, self._limits)
        report.findings += yield from early_takeoff(self._own)
        report.findings += yield from pyro_findings(self._own)
        if self._limits.are_none:
            self._warn("unchecked", f"Nothing was checked, because {self._obj.name} has no limits")
        if report.errors and not self._force:
            told = [finding.message for finding in report.errors[:_MOST_TOLD]]
            told += [f"{more} more errors"] if (more := len(report.errors) - len(told)) else []
            heading = f"{name} would break the limits, and was not written. Mend that, or force it"
            raise MusterError("\n".join((heading, *told)), "unsafe")
        if report.errors:
            self.notes.append(f"{name} is not safe to fly: {report.errors[0].message}")

    def as_rows(self, rate: float) -> Work[None]:
        playback = self._playback
        rows = yield from written.rows_of(self._motion, playback, rate, self._lights.of)
        if not self._limits.are_none:
            yield from written.check_rows(rows, rate, self._fleets, self.report)
        yield from self._judge()
        if lost := (yield from self._lights.lost_flash(rows, playback)):
            message = (
                f"At {rate:g} rows a second the file loses flashes, first of "
                f"{self._names[lost[0]]} after {lost[1]:.2f} s. Raise the rate, or write .skyc"
            )
            self._warn("lost_flashes", message, frame=playback.first + lost[1] * playback.fps)
        for cue in self._player.view.started[1:]:
            if rate < 1 and cue.settings.duration / playback.fps * rate < 1:
                self.notes.append(f"At this rate the file skips the morph into {cue.label}")
        yield from write_trajectories(self._path, self._names, rows)

    def _curves(self, carried: ImportedShow | None) -> Work[Curves]:
        if carried and carried.has_same_ways:
            curves = carried.curves()
            if not self._limits.are_none:
                yield from written.check_curves(curves, self._fleets, self.report)
            return curves
        if self._limits.are_none:
            return (yield from curves_of(self._fleets))
        return (yield from written.checked_curves(self._fleets, self.report))

    def _programs(self) -> Work[list[bytes]]:
        for levels in _LEVELS:
            programs = yield from self._lights.programs(self._playback, levels)
            if (most := max(map(len, programs))) <= BLOCK_BYTES or most > 4 * BLOCK_BYTES:
                break
        if levels > _LEVELS[0]:
            self.notes.append(f"To fit, the lights stray by up to {levels} levels of 255")
        return programs

    def _segments(self, curves: Curves) -> dict[str, list[float]]:
        playback, cues = self._playback, self._player.view.started[1:]
        aloft = next((cue.end for cue in cues if cue.settings.phase == "takeoff"), None)
        down = [cue for cue in cues[-2:] if cue.settings.phase in ("return", "landing")]
        frames = (aloft, down[0].start if down else None)
        times = (None if at is None else (at - playback.first) / playback.fps for at in frames)
        return skyc_writer.segments_of(curves, *times)

    def _staging(self, curves: Curves, carried: ImportedShow | None) -> skyc_writer.Staging:
        """The scene's site and music take the place of those that were imported."""
        (audio, notes), site = music_of(self._scene), site_of(self._scene)
        segments, location = self._segments(curves), skyc_writer.location_of(*site) if site else {}
        for note in notes:
            self._warn("music", note)
        seen = viewpoint_of(self._obj, self._player)
        camera = skyc_writer.audience_camera(curves, segments["show"], seen)
        if not (carried and (old := carried.staging())):
            if carried:
                self._warn("carried", "Reload the imported show to keep its yaw, pyro and the like")
            return skyc_writer.Staging(segments, [camera], location, audio, [{}] * len(self._names))
        kept = old._replace(audio={} if audio else old.audio, location={} if site else old.location)
        if doubtful := carried.doubtful(kept):
            listed = ", ".join(doubtful)
            self._warn(
                "carried", f"The imported show was edited. These may no longer fit: {listed}"
            )
        if site and old.location not in ({}, location):
            self._warn("carried", "The file has the scene's site, and not the imported location")
        return old._replace(
            segments=old.segments or segments,
            cameras=[camera, *({**e, "default": False} for e in old.cameras)]
            if seen
            else old.cameras,
            location=location or old.location,
            audio=audio or old.audio,
        )

    def _allow_for_ground(
        self, curves: Curves, settings: skyc.ShowSettings, staging: skyc_writer.Staging
    ) -> None:
        """A file knows no ground: its heights, and its limit on them, count from the origin."""
        if not self._player.snapshot.airfield:
            return
        heights = curves.positions[:, 2]
        level = float(heights[curves.firsts].mean())
        if ceiling := self._limits.max_altitude:
            roof = self._own.fence.top * self._playback.metres if self._own.fence else np.inf
            settings.limits["max_altitude"] = min(max(ceiling + level, heights.max() + 0.1), roof)
        if abs(level) > 1 and len(staging.location.get("origin", ())) < 3:
            message = f"The pads are at Z = {level:.1f} m. Give the site the altitude at Z = 0"
            self._warn("site", message)

    def _payloads(self, drones: Sequence[Any], has_yaw: bool) -> Work[list[dict[str, Any]]]:
        salvos, units = salvos_of(self._player), self._motion.unit_numbers
        found = payloads.with_pyro(drones, units, salvos, self._playback)
        for name, own in zip(self._names, found, strict=True):
            channels = [event[1] for event in own.get("pyro", {}).get("events", ())]
            if salvos and len({*channels}) < len(channels) and not self._force:
                raise MusterError(f"{name} would fire a channel that its imported show fires too")
        if has_yaw:
            most = math.degrees(self._limits.max_turn_rate) or payloads.USUAL_YAW_RATE
            controls, lag = yield from payloads.yaw_controls(self._motion, self._playback, most)
            found = [own | {"yawControl": each} for own, each in zip(found, controls, strict=True)]
            if lag > _LAG:
                self._warn(
                    "yaw", f"At {most:.3g} degrees a second, the yaw lags by up to {lag:.0f}"
                )
        return found

    def as_show(self, yaw: bool) -> Work[None]:
        if not 0 < (count := self._motion.count) <= skyc.MAX_DRONES:
            raise MusterError(f"A .skyc file holds 1 to {skyc.MAX_DRONES:,} drones, not {count:,}")
        carried = yield from ImportedShow.of(self._player, self._motion, self._playback)
        curves = yield from self._curves(carried)
        yield from self._judge()
        advice = "Shorten the show, or calm its motion"
        skyc_writer.refuse_too_large("trajectory", self._names, curves.bytes_taken, advice)
        self.report.findings += written.crazyflie_findings(self._own, curves)
        programs = (carried and carried.programs()) or (yield from self._programs())
        advice = "Let them flash or change color more slowly, or for less time"
        skyc_writer.refuse_too_large("lights", self._names, list(map(len, programs)), advice)
        staging = self._staging(curves, carried)
        staging = staging._replace(drones=(yield from self._payloads(staging.drones, yaw)))
        settings = _settings(self._obj, self._player, self._limits)
        title = str(staging.meta.get("title", settings.title)).removesuffix(_FORCED)
        settings = settings._replace(
            title=title + _FORCED * bool(self.report.errors),
            cues=carried.exact(settings.cues) if carried else settings.cues,
        )
        self._allow_for_ground(curves, settings, staging)
        yield from skyc_writer.write(self._path, self._names, curves, programs, settings, staging)


def export(obj: Any, path: Any, rate: float, force: bool, yaw: bool = False) -> Work[Checked]:
    """Write the file if what it holds keeps the limits, and return the check of that."""
    path, rate = as_path(path), validation.checked(RATE, rate)
    job = _Export(obj, path, validation.checked(FORCE, force))
    is_show, yaw = path.suffix.lower() == ".skyc", validation.checked(YAW, yaw)
    if not is_show and (yaw or obj.muster.pyro_list):
        job.notes.append("Only a .skyc file carries yaw and pyro")
    yield from job.as_show(yaw) if is_show else job.as_rows(rate)
    report = job.report
    warnings = (each.message for each in report.findings if each.severity == WARNING)
    report.notes = [*warnings, *job.notes]
    for finding in report.findings:
        finding.formation = obj.name
    return report
