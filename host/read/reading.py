"""The one way to read a formation."""

from collections.abc import Callable, Set
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self

from ...core.base.errors import MusterError
from ...core.base.work import finish
from ...core.model.saved import Results
from ...core.motion.emitter import live_of
from ...core.motion.live import Live
from ...core.motion.player import Player
from ..blender import probe
from ..blender.scenes import playback_of, scene_of
from ..stored import vault
from ..stored.properties import is_current
from ..stored.references import is_formation
from . import bake_keys, snapshots
from .adoption import Member
from .attribute_use import attributes_in_use
from .carried import Carried, carried_by
from .company import Company
from .foes import with_foes
from .models import Model
from .moments import StoredEdge
from .problems import Problem
from .reader import Reader

# Brings older formations up to today's format. That takes the layers above, which put it here.
upgrades: list[Callable[[], None]] = []
# The same for what measures a formation's models again, once they have changed.
catch_ups: list[Callable[[Any], None]] = []


@dataclass
class Reading:
    """A formation as it was at one moment: what plays it, and what is wrong with it."""

    obj: Any
    reader: Reader
    problems: list[Problem]
    # None if nothing can be played. With other problems, what is broken is left out.
    partial_player: Player | None = None
    models: list[Model] = field(default_factory=list)
    members: list[Member | None] = field(default_factory=list)

    @property
    def player(self) -> Player:
        """The player of the whole formation. Raises the first problem, if there is one."""
        if self.problems or self.partial_player is None:
            raise self.problems[0].error
        return self.partial_player

    @property
    def live(self) -> Live:
        """All of its units, which for an emitter are more than its player's."""
        return live_of(self.player)

    @cached_property
    def carried(self) -> Carried:
        return carried_by(self.obj, self.reader)

    @cached_property
    def attributes(self) -> list[str]:
        """The further attributes that its instances must carry."""
        return attributes_in_use(self.obj, self.models, self.reader)

    def bake_key(self, first: float, last: float) -> str:
        """The key of a bake between two frames, also while there are problems."""
        assert self.partial_player is not None
        return bake_keys.key_of_bake(self.partial_player, self.models, self.carried, first, last)

    def frame_of(self, holder: Any, name: str) -> float:
        """The frame on which a start or an end falls, whatever it follows. Infinite for never."""
        time = self.reader.times.get((self.obj, holder.path_from_id(name)))
        if time is None or self.partial_player is None:
            return float(getattr(holder, name))
        return self.partial_player.view.frame_of(time)

    def frame_on(self, edge: StoredEdge) -> float:
        """The frame on which an item begins or ends. Raises the first problem, if there is one."""
        view, time = self.player.view, snapshots.moments_of(self.reader).time_of(edge)
        assert time is not None
        return view.frame_of(time)

    def note(self, error: MusterError) -> None:
        """Add an error to the problems, unless it is one of them."""
        if all(problem.error is not error for problem in self.problems):
            self.problems.append(Problem(error))

    def verified(self) -> Self:
        """The reading, with those problems too that only a later cue would meet."""
        try:
            if self.partial_player:
                self.partial_player.view.verify()
        except MusterError as error:
            self.note(error)
        return self


@probe.session()
def read(
    obj: Any,
    scene: Any = None,
    reader: Reader | None = None,
    company: Company | None = None,
    without_cues: Set[int] = frozenset(),
    alone: bool = False,
    upgrade: bool = True,
) -> Reading:
    """A formation as it is now, in its own scene or another.

    Its player reads the scene as it plays, so it is good until the next edit, in a probe session.
    To look for problems, it may be read `alone`, with no other to keep apart from, and in part.
    A migration reads it without an `upgrade`.
    """
    if not is_formation(obj):
        raise MusterError(f"{obj.name} is not a formation")
    scene = scene or scene_of(obj)
    for step in upgrades if upgrade and not is_current(obj) else ():
        step()
    for follow in catch_ups if upgrade else ():
        follow(obj)
    reader = reader or Reader(scene)
    reading = Reading(obj, reader, reader.problems)
    try:
        snapshot, reading.models, reading.members = snapshots.take(
            obj, reader, without_cues=without_cues
        )
        snapshot = with_foes(obj, snapshot, reader)
        live_of(player := Player(snapshot, vault.load(obj)))
        reading.partial_player = player
        if not alone:
            (company or Company(scene)).introduce(obj, player, reader)
    except MusterError as error:
        reading.note(error)
    return reading


def player_of(obj: Any) -> Player:
    """The player of a formation as it is now. Raises its first problem, if it has one."""
    return read(obj).player


@probe.session()
def results_of(obj: Any, only_known: bool = False) -> Results:
    """All that a formation saves with the file: as far as its scenes play, or as is known."""
    last = max(playback_of(scene).last for scene in (scene_of(obj), *obj.users_scene))
    return finish(player_of(obj).results(last, only_known))
