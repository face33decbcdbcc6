"""What an imported .skyc file brings that Muster does not play, and gives back in an export."""

import base64
import json
from collections.abc import Mapping
from typing import Any

import numpy as np

from ..base.arrays import Array
from ..base.work import Progress, Work
from ..geometry.tracks import Tracks
from ..model.curves import Curves
from ..model.excerpts import Excerpt
from ..model.playback import Playback
from ..motion.motion import Motion
from ..motion.player import Player
from ..plan.cues.planned_cue import PlannedCue
from .skyc import reading
from .skyc_writer import Staging

# In metres: single precision rounds no more.
_SAME = 2e-4


class ImportedShow:
    """The imported show of a formation's first recording cue, in the time of a new file."""

    def __init__(self, player: Player, cue: PlannedCue, motion: Motion, playback: Playback) -> None:
        self._player, self._cue, self._motion, self._playback = player, cue, motion, playback
        self._content: Mapping[str, Array] = cue.spec.params["path"]
        self._start = (player.snapshot.clock.origin - playback.first) / playback.fps
        self._stretch = player.snapshot.fps / cue.spec.params["pace"] / playback.fps
        seating, units = cue.seating, motion.unit_numbers
        # (n,): each unit's drone in the imported file, or -1.
        is_seated = seating.present & seating.moves & (seating.slot < len(cue.slots_at_rest))
        self._tracks = np.where(is_seated, seating.slot, -1).take(units, mode="clip")
        with reading(cue.label):
            self._parts = dict(json.loads(str(self._content.get("carried", ["{}"])[0])))
        # Whether each drone flies, and is lit, as it was imported. `compare` finds that out.
        self.has_same_ways = self.has_same_lights = False

    @staticmethod
    def of(player: Player, motion: Motion, playback: Playback) -> Work["ImportedShow | None"]:
        timeline = player.plan.timeline
        for cue in timeline.started():
            if cue.spec.kind.plays and not cue.reuses and "controls" in cue.spec.params["path"]:
                yield from timeline.seat(cue)
                yield from (carried := ImportedShow(player, cue, motion, playback))._compare()
                return carried
        return None

    def _time(self, seconds: Any) -> Any:
        times = self._start + self._stretch * (seconds := np.asarray(seconds, float))
        playback, fps = self._playback, self._player.snapshot.fps
        # What comes after a cut plays when its own cue does.
        for cue in self._player.plan.timeline.started():
            if cue.spec.kind.plays and any((own := Excerpt.of(cue.spec.params))[:2]):
                begins = cue.rest_frame if own.in_point else self._player.snapshot.clock.origin
                frames = begins + fps * np.vectorize(own.reaches, [float])(seconds)
                is_in = (seconds >= own.in_point) & (seconds <= (own.out_point or np.inf))
                times = np.where(is_in, (frames - playback.first) / playback.fps, times)
        return np.round(times, 3).tolist()

    @property
    def _has_its_ends(self) -> bool:
        """Whether the new file begins and ends as the imported one does."""
        playback, cues = self._playback, self._player.plan.timeline.started()
        length = (playback.last - playback.first) / playback.fps
        is_whole = 0 <= self._start <= length - self._content["times"].max() * self._stretch + 1e-3
        return bool(is_whole and cues[0].spec.kind.plays and cues[-1].root.spec.kind.plays)

    def _compare(self) -> Work[None]:
        playback, tracks = self._playback, Tracks(self._content)
        length = (playback.last - playback.first) / playback.fps
        if not (
            self._has_its_ends
            and np.array_equal(self._tracks, np.arange(len(self._content["names"])))
        ):
            return
        snapshot = self._player.snapshot
        is_lit = not (snapshot.all_behaviors or self._start) and abs(self._stretch - 1) < 1e-6
        for frame in np.arange(playback.first, playback.last + 1e-6, playback.step).tolist():
            yield from self._motion.prepare(frame)
            seconds = snapshot.clock.seconds(frame) * self._cue.spec.params["pace"]
            now, (places, colors) = self._motion.frame_at(frame), tracks.at(seconds)
            if np.abs(now.positions - places).max() * playback.metres > _SAME:
                return
            is_lit = is_lit and np.abs(now.colors - colors).max() < 1e-3 and now.scales.all()
            yield Progress(
                "Comparing with the import",
                (frame - playback.first) / playback.fps / max(length, 1),
            )
        self.has_same_ways, self.has_same_lights = True, bool(is_lit)

    def curves(self) -> Curves:
        """The imported segments themselves."""
        sizes, times, positions, controls = (self._content[name] for name in Curves._fields)
        units, times = np.repeat(np.arange(len(sizes)), sizes), np.array(self._time(times))
        positions, controls = (each * self._playback.metres for each in (positions, controls))
        firsts = np.cumsum(sizes) - sizes
        # A drone that begins later waits from time 0.
        late = firsts[times[firsts] > 0]
        waits = np.stack((positions[late],) * 2, axis=1)
        start = (units[late], np.zeros(len(late)), positions[late], waits)
        return Curves.of_rows(len(sizes), [start, (units, times, positions, controls)])

    def programs(self) -> list[bytes] | None:
        """The imported light programs themselves, with their loops, if they still hold."""
        drones = self._parts.get("drones", ())
        if not (self.has_same_lights and drones and all("lights" in own for own in drones)):
            return None
        with reading(self._cue.label):
            return [base64.b64decode(own["lights"]["data"]) for own in drones]

    def _drone(self, own: Mapping[str, Any]) -> dict[str, Any]:
        timed = (("yawControl", "setpoints"), ("pyro", "events"))
        return {
            name: own[name]
            | {rows: [[self._time(at), *rest] for at, *rest in own[name].get(rows, ())]}
            for name, rows in timed
            if name in own
        }

    def staging(self) -> Staging | None:
        """None for a show that an earlier release imported, which kept none of it."""
        if not (parts := self._parts):
            return None
        with reading(self._cue.label):
            audio = parts["audio"]
            if audio and (self._start or "startTime" in audio):
                audio = audio | {"startTime": self._time(audio.get("startTime", 0))}
            base64.b64decode(audio["data"] if audio else "")
            segments = {name: self._time(span) for name, span in parts["segments"].items()}
            drones = [self._drone(parts["drones"][at]) if at >= 0 else {} for at in self._tracks]
            return Staging(
                segments if self._has_its_ends else {},
                list(parts["cameras"]),
                dict(parts["location"]),
                audio,
                drones,
                dict(parts["meta"]),
            )

    def exact(self, cues: list[tuple[str, float]]) -> list[tuple[str, float]]:
        """Named times, with those that came from the import as it has them, between frames."""
        frame = self._playback.step / self._playback.fps
        with reading(self._cue.label):
            given = [
                (str(each.get("name", "")), float(each["time"]))
                for each in self._parts.get("cues", ())
            ]

        def timed(name: str, seconds: float) -> float:
            # Its marker stays where it was, if the show is moved in time.
            times = ((at, self._time(at)) for own, at in given if own == name)
            near = (now for at, now in times if min(abs(at - seconds), abs(now - seconds)) < frame)
            return float(next(near, seconds))

        return sorted(((name, timed(name, at)) for name, at in cues), key=lambda each: each[1])

    def doubtful(self, staging: Staging) -> list[str]:
        """The names of the parts that are carried, and that an edit may have made untrue."""
        is_retimed = abs(self._stretch - 1) > 1e-6
        parts = {
            "yaw": any("yawControl" in own for own in staging.drones),
            "pyro": any("pyro" in own for own in staging.drones),
            "cameras": staging.cameras,
            "music": staging.audio,
            "location": staging.location,
        }
        if self.has_same_ways:
            return ["music"] * bool(is_retimed and staging.audio)
        return [name for name, part in parts.items() if part]
