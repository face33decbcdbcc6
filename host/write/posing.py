"""Put a copy of a character in a pose, as its strips would, but with no animation left on it."""

from collections.abc import Sequence
from typing import Any

from ...core.motion.pose_table import FIRST_CLIP, WALK, Pose
from ..read.casting import player_in
from ..read.models import Model
from .object_moves import ObjectMoves, put

# A part's index, a data path, and the index in its array.
_Channel = tuple[int, str, int]


def _default(player: Any, path: str, index: int) -> float | None:
    """What Blender blends a setting from, or None for one that is missing or no number."""
    owner, _, name = path.rpartition(".")
    try:
        value = player.path_resolve(path)
        if path.endswith("]"):
            return 0.0 if isinstance(value, float) else None
        prop = player.path_resolve(owner).bl_rna.properties[name]
    except (ValueError, KeyError):
        return None
    if prop.type != "FLOAT":
        return None
    return float(prop.default_array[index] if prop.is_array else prop.default)


class Poser:
    """Poses copies of one model. Walks and runs stay on the spot."""

    def __init__(self, model: Model) -> None:
        self._model, self._moves = model, ObjectMoves(model)
        self._rest: dict[_Channel, float] = {}
        self._curves: list[list[tuple[_Channel, Any, float]]] = []
        self._known: dict[tuple[int, float], list[tuple[_Channel, float]]] = {}
        for number, act in enumerate(model.acts):
            self._curves.append(own := [])
            for share in act.shares if act else ():
                for curve in share.curves:
                    channel = (share.part, curve.data_path, curve.array_index)
                    if act and self._is_usable(channel):
                        own.append(
                            (channel, curve, act.drift(curve) * (WALK <= number < FIRST_CLIP))
                        )

    def _is_usable(self, channel: _Channel) -> bool:
        at, path, index = channel
        is_new = channel not in self._rest and path.startswith(("pose.", "key_blocks"))
        if is_new and (rest := _default(player_in(self._model.parts[at]), path, index)) is not None:
            self._rest[channel] = rest
        return channel in self._rest

    def _values(self, number: int, phase: float) -> list[tuple[_Channel, float]]:
        if (number, phase) not in self._known and (act := self._model.acts[number]):
            time = act.time(phase)
            self._known[number, phase] = [
                (channel, curve.evaluate(time) - drift * phase)
                for channel, curve, drift in self._curves[number]
            ]
        return self._known.get((number, phase), [])

    def put(self, parts: Sequence[Any], pose: Pose) -> None:
        """`parts` are those of `copy_model`."""
        values = dict(self._rest)
        for number, phase, influence in pose:
            for channel, value in self._values(number, phase):
                values[channel] += (value - values[channel]) * influence
        settings: dict[tuple[int, str], dict[int, float]] = {}
        for (at, path, index), value in values.items():
            settings.setdefault((at, path), {})[index] = value
        for (at, path), numbers in settings.items():
            _assign(player_in(parts[at + self._model.is_collection]), path, numbers)
        for at in self._moves.rests:
            put(parts[at + self._model.is_collection], self._moves.rows(at, pose)[0])


def _assign(player: Any, path: str, numbers: dict[int, float]) -> None:
    if path.endswith("]"):
        owner, _, name = path[:-2].rpartition('["')
        player.path_resolve(owner)[name] = numbers[0]
        return
    owner, _, name = path.rpartition(".")
    now = getattr(holder := player.path_resolve(owner), name)
    is_one = isinstance(now, float)
    setattr(holder, name, numbers[0] if is_one else [numbers.get(*each) for each in enumerate(now)])
