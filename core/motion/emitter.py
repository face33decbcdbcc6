"""A formation that plays again and again, with a pool of units."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeAlias

import numpy as np

from ..base.arrays import Array, spread
from ..base.errors import MusterError
from ..base.limits import MAX_UNITS
from ..base.work import Progress, Work, finish
from ..geometry.transform import decompose
from ..model.emission import Outside
from .acting import Stride
from .ages import ByAge, Rows
from .appearance import Appearance
from .bursts import Bursts, Pool
from .launches import Launches
from .live import Live
from .player import Player
from .ways import AtHand
from .world_poses import WorldPoses

# Gives some values of one burst's units, on a frame of its own.
Reader: TypeAlias = Callable[[Player, float], Rows]
_OF_POSES = ("positions", "rotations", "scales", "colors", "presence", "models")


def live_of(player: Player) -> Live:
    """All of a formation's units. For an emitter, its player has only those of one burst."""
    if player.snapshot.emission and player.emitter is None:
        player.emitter = Emitter(player)
    return player.emitter or player


def _poses(burst: Player, frame: float) -> Rows:
    now = burst.frame_at(frame)
    rows = {name: getattr(now, name) for name in _OF_POSES}
    if now.stride or burst.snapshot.bodies.are_driven.any() or burst.snapshot.casualties:
        rows["headings"] = now.headings
    return rows | (now.stride._asdict() if now.stride else {})


def _fates(burst: Player, frame: float) -> Rows:
    fallen, engaged = burst.fates(np.array([frame]))
    return {"fallen": fallen[0], "engaged": engaged[0]}


def _timed(burst: Player, frame: float) -> Rows:
    stride = burst.frame_at(frame).stride
    assert stride is not None
    return {"timed": burst.timed(frame, stride.walking)}


def _turned(turns: Array, rotations: Array) -> Array:
    """(4, b, n or 1) rotations, each burst's after one of the (b, 4) turns."""
    w, x, y, z = turns.T
    return _applied(
        np.array([[w, -x, -y, -z], [x, w, -z, y], [y, z, w, -x], [z, -y, x, w]]), rotations
    )


def _applied(matrices: Array, vectors: Array) -> Array:
    """(k, b, n) vectors, each burst's times one of the (k, k, b) matrices."""
    if vectors.shape[2] < 32:
        return np.asarray(np.einsum("ijb,jbn->ibn", matrices, vectors))
    result = np.empty_like(vectors)
    matrices = np.ascontiguousarray(matrices.transpose(2, 0, 1))
    np.matmul(matrices, vectors.swapaxes(0, 1), out=result.swapaxes(0, 1))
    return result


class Emitter(Live):
    """Unit u of the pool is unit u % n of a burst. `rest` is as a `Bursts`'s."""

    is_pooled = True

    def __init__(self, burst: Player, rest: float = 0) -> None:
        self.burst, self.snapshot = burst, burst.snapshot
        if self.snapshot.may_break_ranks:
            raise MusterError("Its bursts cannot engage, be engaged or scatter").about("Emitter")
        self.schedule = Bursts(self.snapshot, rest)
        self._size = size = self.schedule.size
        self.count = size * burst.count
        if max(self.count, size) > MAX_UNITS:
            raise MusterError(
                f"{size:,} bursts of {burst.count:,} units are alive at once, over the limit of "
                f"{MAX_UNITS:,} units. Emit less often, or shorten the lifetime",
                "over_limit",
            )
        view = burst.view
        self.appearance = Appearance(
            self.snapshot, *(np.tile(e, size) for e in (view.role_of, view.ids))
        )
        self._launches, self._outside = Launches(burst, self.schedule), Outside(self.snapshot)
        is_the_same = self._launches.are_alike and not self._outside.moves
        self._is_shared = is_the_same or burst.is_draft or not self._outside.is_seen
        self._tables: dict[object, ByAge] = {}
        self._players = AtHand[Player](2 * size + 8)
        # For each place of the pool: the burst that was last there, and its matrix, turn and scale.
        self._launched = np.full(size, np.iinfo(np.int64).min)
        self._places, self._turns, self._scales = (
            np.zeros((size, *e)) for e in ((4, 4), (4,), (3,))
        )

    @property
    def loop(self) -> float:
        return self.schedule.loop

    def unit_names(self, prefix: str) -> list[str]:
        names = self.burst.unit_names(prefix)
        return [f"{name} ({at + 1})" for at in range(self._size) for name in names]

    def _launch(self, pool: Pool) -> None:
        if (new := np.flatnonzero(pool.bursts != self._launched)).size:
            self._places[new] = places = self._launches.of(pool.bursts[new])
            _, self._turns[new], self._scales[new] = decompose(places)
            self._launched = pool.bursts

    def _own_players(self, pool: Pool) -> list[tuple[Player, float]]:
        """For bursts that each see the scene their own way: a player, and its frame."""
        self._launch(pool)
        origin, found = self.schedule.origin, []
        delays = (self._launches.frames(pool.bursts) - origin) * self._outside.moves
        for place, later, age in zip(
            self._places, delays.tolist(), pool.ages.tolist(), strict=True
        ):
            key: Any = ((place.round(6) + 0.0).tobytes(), later)
            if (player := self._players.pop(key, None)) is None:
                player = Player(self._outside.seen_from(place.copy(), later), self.burst.plan.saved)
            found.append((self._players.keep(key, player), origin + age))
        return found

    def _table(self, key: object) -> ByAge:
        if key not in self._tables:
            self._tables[key] = ByAge(self.burst.count, self._size)
        return self._tables[key]

    def _read(self, read: Reader, age: float) -> Rows:
        finish(self.burst.prepare(self.schedule.origin + age))
        return read(self.burst, self.schedule.origin + age)

    def _of_bursts(self, pool: Pool, key: object, read: Reader) -> dict[str, Array]:
        """By name, (..., b, n or 1) values, as each burst has them before it is placed."""
        if self._is_shared:
            return self._table(key).at(pool.ages, partial(self._read, read))
        own = [read(*each) for each in self._own_players(pool)]
        return {
            name: np.stack(np.broadcast_arrays(*(each[name].T for each in own)), axis=-2)
            for name in own[0]
        }

    def _of_units(self, values: Array) -> Array:
        """(..., b, n or 1) values as rows: one for each unit, or one if that holds for all."""
        if values.shape[-1] == 1 and (values == values[..., :1, :]).all():
            return values[..., 0, :].T
        whole = np.broadcast_to(values, (*values.shape[:-1], self.burst.count))
        return whole.reshape(*values.shape[:-2], self.count).T

    def rows(self, frame: float, key: str, read: Reader) -> dict[str, Array]:
        """What is read of each burst at its age, for all units. `key` names the reader."""
        found = self._of_bursts(self.schedule.pool_on(frame), key, read)
        return {name: self._of_units(values) for name, values in found.items()}

    def is_ready(self, frame: float) -> bool:
        return self._is_shared and self.burst.is_ready(
            self.schedule.origin + self.schedule.lifetime
        )

    def prepare(self, frame: float) -> Work[None]:
        pool, origin = self.schedule.pool_on(frame), self.schedule.origin
        if not self._is_shared:
            for player, own in self._own_players(pool):
                yield from player.prepare(own)
            return
        for done, age in enumerate(missing := (table := self._table("poses")).missing(pool.ages)):
            yield from self.burst.prepare(origin + age)
            table.add(age, _poses(self.burst, origin + age))
            yield Progress("Emitting", done / len(missing))

    def lives_on(self, frame: float) -> Array:
        return self.schedule.pool_on(frame).lives.repeat(self.burst.count)

    def ids_on(self, frame: float) -> Array:
        """(n,) numbers that stay with a unit from its birth to its death, and no longer."""
        count, bursts = self.burst.count, self.schedule.pool_on(frame).bursts
        return np.asarray((bursts[:, None] * count + np.arange(count)).ravel() & 0x7FFFFFFF)

    def velocities(self, frame: float) -> Array:
        """The units' (n, 3) velocities in the world, per second."""
        pool = self.schedule.pool_on(frame)
        own = self._of_bursts(pool, "velocity", lambda burst, at: {"v": burst.velocities(at)})["v"]
        self._launch(pool)
        own = _applied(self._places[:, :3, :3].transpose(1, 2, 0), own) * pool.is_alive[:, None]
        return spread(self._of_units(own), self.count)

    def fates(self, frames: Array) -> tuple[Array, Array]:
        fallen = np.zeros((len(frames), self.count), bool)
        for at, frame in enumerate(frames.tolist() if self.snapshot.casualties else ()):
            fallen[at] = self.rows(frame, "fates", _fates)["fallen"]
        return fallen, np.zeros_like(fallen)

    def timed(self, frame: float, walking: Array) -> Array:
        return spread(self.rows(frame, "timed", _timed)["timed"], self.count)

    def frame_at(self, frame: float) -> WorldPoses:
        if not self.count:
            return self.burst.frame_at(frame)._replace(lives=np.zeros(0, np.int64))
        pool = self.schedule.pool_on(frame)
        own = self._of_bursts(pool, "poses", _poses)
        if not self._launches.are_alike:
            self._launch(pool)
            places = self._places.transpose(1, 2, 0)
            own["positions"] = _applied(places[:3, :3], own["positions"])
            own["positions"] += places[:3, 3, :, None]
            for name in own.keys() & {"rotations", "headings"}:
                own[name] = _turned(self._turns, own[name])
            if not np.allclose(self._scales, 1):
                own["scales"] = own["scales"] * self._scales.T[..., None]
        if not pool.is_alive.all():
            for name in ("scales", "presence"):
                own[name] = own[name] * pool.is_alive[:, None]
        rows = {name: self._of_units(values) for name, values in own.items()}
        stride = None
        if "phases" in rows:
            stride = Stride(*(spread(rows[name], self.count) for name in Stride._fields))
        poses = WorldPoses(
            positions := spread(rows["positions"], self.count),
            rows["rotations"],
            rows["scales"],
            rows["colors"],
            rows["presence"],
            rows.get("headings", rows["rotations"]),
            positions,
            rows["models"],
            stride,
            pool.lives.repeat(self.burst.count),
        )
        assert self.snapshot.emission is not None
        deck = self.snapshot.emission.deck
        return poses.transformed(deck.on(frame)) if deck else poses
