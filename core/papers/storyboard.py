"""A page for each cue, at night, as the audience sees it."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ..base.arrays import Array, normalized, spread
from ..base.work import Work
from ..formats.colors import linear_to_srgb
from ..model.playback import Playback
from ..model.rows import within_white
from ..motion.motion import Motion
from ..motion.view import CueView
from ..plan.cues.spreading import UNSEEN
from .pages import MARGIN, Band, Page, Spot, TextWidth, Trace, Words, fitted, minutes, wrapped

_NIGHT, _GROUND = (6, 8, 22), (40, 52, 48)
# In seconds: how far into its hold a cue is shown at most.
_INTO_HOLD = 4
_EYE_HEIGHT = 1.7


class Still(NamedTuple):
    """One cue: its texts, and the (m, 3) places in metres and (m, 3) colors of those seen."""

    title: str
    times: str
    notes: str
    places: Array
    colors: Array


def stills_of(
    motion: Motion, cues: Sequence[CueView], names: Sequence[str], playback: Playback
) -> Work[list[Still]]:
    def time(frame: float) -> str:
        return minutes((frame - playback.first) / playback.fps)

    stills = []
    for cue, name in zip(cues, names, strict=True):
        arrives = cue.end if cue.number else playback.first
        later = (each.start for each in cues[cue.number + 1 :] if each.start >= arrives - 1e-3)
        leaves = next(later, max(playback.last, arrives))
        frame = arrives + min((leaves - arrives) / 2, _INTO_HOLD * playback.fps)
        yield from motion.prepare(frame)
        now = motion.frame_at(frame)
        seen = spread(now.presence, motion.count) > 0.5
        times = f"Leaves {time(cue.start)}. Complete {time(arrives)}. " if cue.number else ""
        times += f"Holds until {time(leaves)}. Shown at {time(frame)}"
        colors = within_white(spread(now.colors, motion.count)[seen, :3])
        places = now.positions[seen] * playback.metres
        stills.append(Still(f"{cue.number + 1}. {name}", times, cue.settings.notes, places, colors))
    return stills


def usual_eye(stills: Sequence[Still]) -> Array:
    """On the -Y side, where all is in view."""
    points = np.concatenate([each.places for each in stills])
    low, high = points.min(0), points.max(0)
    far = 1.3 * max(float(np.linalg.norm(high - low)), 1)
    return np.array([(low[0] + high[0]) / 2, low[1] - far, low[2] + _EYE_HEIGHT])


class _Lens:
    """One view for all pages, so that the figures' sizes compare."""

    def __init__(self, stills: Sequence[Still], eye: Array, box: Array) -> None:
        points = np.concatenate([each.places for each in stills])
        ahead = normalized((points.min(0) + points.max(0)) / 2 - eye + (0, 1e-9, 0))
        right = normalized(np.cross(ahead, (0, 1e-6, 1)))
        self._eye, self._axes, self._box = (
            eye,
            np.array([right, np.cross(right, ahead), ahead]),
            box,
        )
        flat = self._flat(points)[0]
        low, high = (flat.min(0), flat.max(0)) if len(flat) else np.zeros((2, 2))
        self._middle = (low + high) / 2
        self._scale = float((0.92 * (box[1] - box[0]) / np.maximum(high - low, 1e-3)).min())
        level = self._axes @ normalized(ahead * (1, 1, 0) + (0, 1e-9, 0))
        self.horizon = float(self._on_page(np.array([[0, level[1] / max(level[2], 1e-6)]]))[0, 1])

    def _flat(self, points: Array) -> tuple[Array, Array]:
        """Where those ahead are in the picture, the farthest first, and who they are."""
        own = (points - self._eye) @ self._axes.T
        order = np.argsort(-own[:, 2], kind="stable")
        order = order[own[order, 2] > 0.15 * np.linalg.norm(own[order], axis=1)]
        return own[order, :2] / own[order, 2:], order

    def _on_page(self, flat: Array) -> Array:
        return np.asarray(self._box.mean(0) + (flat - self._middle) * self._scale * (1, -1))

    def spots(self, still: Still) -> Iterator[Spot]:
        flat, order = self._flat(still.places)
        inks = np.rint(255 * linear_to_srgb(still.colors[order])).astype(int)
        radius = float(np.clip(34 / max(len(order), 1) ** 0.5, 0.5, 2.6))
        for at in np.flatnonzero(still.colors[order].max(1) >= UNSEEN).tolist():
            (x, y), ink = self._on_page(flat[at]), np.maximum(inks[at], _NIGHT).tolist()
            yield Spot(x, y, radius, (ink[0], ink[1], ink[2]))


def storyboard_pages(
    title: str,
    stills: Sequence[Still],
    wanted: Sequence[bool],
    eye: Array | None,
    size: tuple[float, float],
    width: TextWidth,
) -> Iterator[Page]:
    size, room = size[::-1], size[1] - 2 * MARGIN
    box = np.array([(MARGIN, MARGIN + 56), (size[0] - MARGIN, size[1] - MARGIN)])
    lens = _Lens(stills, usual_eye(stills) if eye is None else eye, box)
    for still in (each for each, is_wanted in zip(stills, wanted, strict=True) if is_wanted):
        page, notes = Page(size), wrapped(still.notes, room / 9, width)
        page.marks += [
            fitted(MARGIN, MARGIN + 12, still.title, 15, 0.65 * room, width),
            fitted(MARGIN + 0.7 * room, MARGIN + 12, title, 11, 0.3 * room, width),
            Words(MARGIN, MARGIN + 27, still.times, 9),
            Band(box[0, 0], box[0, 1], room, box[1, 1] - box[0, 1], _NIGHT),
        ]
        pitch = min(11, 24 / max(len(notes), 1))
        page.marks += (
            fitted(MARGIN, MARGIN + 28 + pitch * at, line, 0.8 * pitch, room, width)
            for at, line in enumerate(notes, 1)
        )
        if box[0, 1] < lens.horizon < box[1, 1]:
            page.marks.append(Trace(np.c_[box[:, 0], [lens.horizon] * 2], 0.8, _GROUND))
        page.marks += lens.spots(still)
        yield page
