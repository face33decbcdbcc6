"""What a falloff can name in a cue: letters, words, one color, one part."""

import re
from collections.abc import Sequence

import numpy as np

from ...base.arrays import Array, clamped, lengths, lerp
from ...base.cache import memoized
from ...model.slots import Slots
from ...schema.settings import FalloffSettings
from ...schema.validation import unknown, wrong
from ..seating.seater import Seating
from .cue_slots import Letters
from .planned_cue import PlannedCue, Playing

BY_SLOT = ("letters", "words", "color", "part")
# Between colors as a screen shows them, from 0 to 1 in each of three: the farthest that the art's
# may be from the one that is asked for, and those that count as the same from that.
_NEAR, _SAME = 0.45, 0.12
_RUN = re.compile(r"(\d{1,9})(?:\s*[-\u2013]\s*(\d{1,9}))?")


@memoized()
def runs_in(name: str, text: str) -> Array:
    """(k, 2): the first and last number of each run in a text such as "2, 5-7", counted from 0."""
    runs = [(int(first), int(last or first)) for first, last in _RUN.findall(text)]
    if _RUN.sub("", text).strip(",; ") or not runs or min(map(min, runs)) < 1:
        raise wrong(name, text, 'numbers from 1 up and ranges, such as "2, 5-7"')
    return np.sort(runs, axis=1) - 1


def runs_of(own: FalloffSettings) -> Array:
    """Those of a falloff by letters or words."""
    return runs_in(name := f"falloff_{own.falloff}", getattr(own, name))


def _seated_in(slots: Array, seating: Seating) -> Array:
    """(n,) 1 for each unit in one of the slots of an (s,) mask. A spare goes with its neighbor."""
    return np.r_[slots, False][np.minimum(seating.slot, len(slots))] * 1.0


@memoized()
def _in_runs(letters: Letters, column: int, runs: Array, seating: Seating) -> Array:
    numbers = letters.numbers[:, column, None]
    return _seated_in(
        np.asarray(((numbers >= runs[:, 0]) & (numbers <= runs[:, 1])).any(1)), seating
    )


@memoized()
def _of_color(slots: Slots, color: Sequence[float], seating: Seating) -> Array:
    assert slots.colors is not None
    shown, wanted = (np.clip(each, 0, 1) ** (1 / 2.2) for each in (slots.colors[:, :3], color[:3]))
    gaps = lengths(shown - wanted)
    same = (lengths(shown - shown[gaps.argmin()]) < _SAME) & (gaps.min() < _NEAR)
    return _seated_in(np.broadcast_to(same, len(slots)), seating)


def part_number(name: str, cue: PlannedCue) -> int:
    """That of one of a cue's parts, or -1."""
    names = cue.root.spec.part_names
    return names.index(name) if name in names else -1


@memoized()
def _in_part(slots: Slots, number: int, seating: Seating) -> Array:
    parts = np.zeros(len(slots)) if slots.parts is None else slots.parts
    return _seated_in(np.asarray(parts == number), seating)


def in_part(name: str, cue: PlannedCue) -> Array:
    """(n,) 1 for each unit in a cue's part."""
    return _in_part(cue.slots.uncolored(cue.rest_frame), part_number(name, cue), cue.seating)


def verify_parts(cue: PlannedCue) -> None:
    """Raise if one of its behaviors names a part that it does not have."""
    for each in () if cue.reuses else cue.spec.behaviors:
        picked = (own.falloff_part for own in each.falloffs if own.falloff == "part")
        for name in (*filter(None, [each.settings.part]), *picked):
            if part_number(name, cue) < 0:
                raise unknown("part", name, cue.spec.part_names).about(cue.label)


def _in_cue(own: FalloffSettings, cue: PlannedCue) -> Array:
    own_slots = cue.root.slots
    if own.falloff == "part":
        return in_part(own.falloff_part, cue)
    if own.falloff != "color" and (text := cue.lettered) and (letters := text.root.slots.letters):
        return _in_runs(letters, BY_SLOT.index(own.falloff), runs_of(own), text.seating)
    if own.falloff == "color" and own_slots.art.colors is not None and cue.count:
        return _of_color(own_slots.art, own.falloff_color, cue.seating)
    return np.zeros(len(cue.moves))


def in_section(own: FalloffSettings, playing: Sequence[Playing], seats: Array | None) -> Array:
    """(n,) strengths, which morphs blend. `seats` is as for a `Canvas`."""
    strength = _in_cue(own, playing[0].cue)
    for cue, share in playing[1:]:
        strength = lerp(strength, _in_cue(own, cue), clamped(share))
    return strength if seats is None else strength[seats]
