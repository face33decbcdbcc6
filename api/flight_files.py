"""Drone shows out and in: Skybrush's ZIP and its .skyc file."""

from typing import Any

import numpy as np

from ..core.base.errors import MusterError
from ..core.base.limits import MAX_FRAME
from ..core.base.signals import Constant, Signal
from ..core.base.work import Work
from ..core.checks.report import WARNING, Finding
from ..core.checks.subjects import Subject
from ..core.checks.written import USUAL_RATE, check_rows, rows_of
from ..core.formats import skyc
from ..core.formats.files import read_bytes
from ..core.formats.lights import Lights
from ..core.formats.trajectories import write_trajectories
from ..core.model.limits import LIMIT_SETS, Limits
from ..core.motion.motion import Motion
from ..core.motion.player import Player
from ..core.schema import params as p
from ..core.schema import validation
from ..host.baking.shown import Shown
from ..host.blender import shapes
from ..host.blender.paths import as_path
from ..host.blender.scenes import (
    collection_for,
    markers_of,
    metres_of,
    play_at_least_to,
    playback_of,
    scene_of,
)
from ..host.read.reading import Reading, read
from ..host.read.snapshots import limits_in
from ..host.stored import store
from .checking import Checked

RATE = p.number(USUAL_RATE, "Samples per second", low=0.01, high=1000, keyable=False).named("rate")
FORCE = p.toggle(False, "Write the file even if it breaks the limits").named("force")
_MOST_TOLD = 4
# In metres: around a fence that only keeps drones out.
_FAR = 5000


def lights_of(reading: Reading, motion: Motion) -> Lights:
    objects = {unit: member.obj for unit, member in enumerate(reading.members) if member}
    colors = (reading.reader.animated(obj, "color", tuple(obj.color)) for obj in objects.values())
    signals = (color if isinstance(color, Signal) else Constant(color) for color in colors)
    return Lights(reading.player, motion, dict(zip(objects, signals, strict=True)))


def _settings(obj: Any, player: Player, limits: Limits) -> skyc.Settings:
    scene = scene_of(obj)
    playback, items = playback_of(scene), obj.muster.cue_list
    named = [
        (store.display_name(items[cue.index]), cue.start if cue.number else playback.first)
        for cue in player.plan.timeline.started()
        if not cue.spec.kind.plays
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
    return skyc.Settings(obj.name, 0 < limits.min_distance < 1, cues, values, outlines)


def export(obj: Any, path: Any, rate: float, force: bool) -> Work[Checked]:
    """Write the file if its rows keep the limits, and return their check."""
    path, rate, force = (
        as_path(path),
        validation.checked(RATE, rate),
        validation.checked(FORCE, force),
    )
    reading, playback, report = read(obj), playback_of(scene_of(obj)), Checked(obj.name)
    player, limits = reading.player, limits_in(obj, reading.reader)
    motion, notes = Shown(reading).for_file(scene_of(obj))
    lights = lights_of(reading, motion)
    is_skyc = path.suffix.lower() == ".skyc"
    if is_skyc and not 0 < motion.count <= skyc.MAX_DRONES:
        raise MusterError(
            f"A .skyc file holds 1 to {skyc.MAX_DRONES:,} drones, not {motion.count:,}"
        )
    rows = yield from rows_of(motion, playback, rate, lights.of)
    if limits.are_none:
        message = f"Nothing was checked, because {obj.name} has no limits"
        report.findings.append(Finding("unchecked", WARNING, message))
    else:
        yield from check_rows(
            rows, Subject(obj.name, player, limits, None, playback, motion), report
        )
    if report.errors and not force:
        told = [finding.message for finding in report.errors[:_MOST_TOLD]]
        told += [f"{more} more errors"] if (more := len(report.errors) - len(told)) else []
        heading = f"{path.name} would break the limits, and was not written. Mend that, or force it"
        raise MusterError("\n".join((heading, *told)), "unsafe")
    names = motion.unit_names(obj.name)
    if is_skyc:
        programs = yield from lights.programs(rows, playback)
        yield from skyc.write(path, names, rows, programs, _settings(obj, player, limits))
    else:
        yield from write_trajectories(path, names, rows)
    report.notes = [finding.message for finding in report.findings if finding.code == "unchecked"]
    report.notes += notes
    for cue in player.plan.timeline.started()[1:]:
        if rate < 1 and cue.settings.duration / playback.fps * rate < 1:
            report.notes.append(f"At this rate the file skips the morph into {cue.label}")
    if report.errors:
        report.notes.append(f"{path.name} is not safe to fly: {report.errors[0].message}")
    for finding in report.findings:
        finding.formation = obj.name
    return report


def read_settings(path: Any) -> skyc.Settings | None:
    return skyc.read_settings(read_bytes(as_path(path)), as_path(path).name)


def set_up_import(obj: Any, settings: skyc.Settings | None) -> None:
    """Make the scene long enough for a recording, and take over a show's cues, limits and fence."""
    scene, recording = scene_of(obj), obj.muster.cue_list[0].recording
    times = store.content(recording, recording.PARAMS["path"])["times"]
    origin, fps = obj.muster.time_origin, playback_of(scene).fps
    play_at_least_to(scene, origin + times.max() * fps)
    if settings is None:
        return
    for name, seconds in settings.cues:
        if abs(frame := round(origin + seconds * fps)) <= MAX_FRAME and (
            name,
            frame,
        ) not in markers_of(scene):
            scene.timeline_markers.new(name, frame=frame)
    if limits := dict(settings.limits):
        usual = LIMIT_SETS["indoor_drones" if settings.is_indoor else "outdoor_drones"]
        down = limits.pop("max_speed_down", 0)
        up = limits.pop("max_speed_up", down)
        own = {"max_speed_z": down, "max_speed_up": up * (up != down), "aircraft": True}
        own["fence_margin"] = limits.get("min_distance", 0)
        obj.muster.set_limits(**{"floor": usual["floor"]} | limits | own)
    if loops := [loop for loop, _ in settings.fence if len(loop) > 2]:
        if not any(holds for _, holds in settings.fence):
            loops.append(_FAR * np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]))
        fence = shapes.outline_object(
            f"{obj.name} Fence", [loop / metres_of(scene) for loop in loops]
        )
        collection_for(scene_of(obj), obj.users_collection).objects.link(fence)
        with store.editing(obj) as edit:
            edit.set(obj.muster.limits_settings, {"geofence": fence})
