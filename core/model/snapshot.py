"""Everything that decides a formation's poses, as plain data read from the scene."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Generic, TypeAlias, TypeVar

import numpy as np

from ..base.arrays import Array, lengths, normalized
from ..base.limits import MAX_UNITS
from ..base.seeded import hashed
from ..base.signals import Clock, Constant, Signal
from ..base.streams import Stream
from ..base.tempo import Tempo
from ..geometry import quaternions
from ..geometry.quaternions import IDENTITY
from ..schema.params import Affects
from ..schema.parts import PartSettings
from ..schema.registry import Kind
from ..schema.settings import (
    FIRST_PART,
    BehaviorSettings,
    CasualtySettings,
    ClipSettings,
    CueSettings,
    FalloffSettings,
    FormationSettings,
    FurtherFalloffSettings,
    OrderSettings,
    PyroSettings,
    RoleSettings,
    RouteSettings,
    SteeringSettings,
)
from ..schema.values import Settings, Values
from .approval import Approval
from .body import Bodies
from .deck import Deck
from .frozen import Frozen
from .limits import Limits
from .selections import Selection
from .sources import MeshShape

if TYPE_CHECKING:
    from .saved import SavedResults

_FACING, _LOOK = {"affects": Affects.FACING}, {"affects": Affects.LOOK}

# The orders with which units leave their ranks.
BREAKING = ("engage", "scatter")
S = TypeVar("S", bound=Settings)


@dataclass(frozen=True)
class ItemSpec(Generic[S]):
    """A cue, behavior or route: its kind, the settings that all share, and the kind's own."""

    kind: Kind
    settings: S
    params: Values
    # For messages.
    label: str = field(default="", compare=False)
    # By which an edit finds the stored item.
    uid: int = field(default=0, compare=False, kw_only=True)
    further_falloffs: tuple[FurtherFalloffSettings, ...] = field(default=(), kw_only=True)

    @cached_property
    def falloffs(self) -> list[FalloffSettings]:
        """Those of a behavior that are in use, in the order that they join."""
        every = (self.settings, *self.further_falloffs)
        return [e for e in every if isinstance(e, FalloffSettings) and e.falloff != "none"]


BehaviorSpec: TypeAlias = ItemSpec[BehaviorSettings]
RouteSpec: TypeAlias = ItemSpec[RouteSettings]
OrderSpec: TypeAlias = ItemSpec[OrderSettings]


@dataclass(frozen=True)
class PartSpec(ItemSpec[PartSettings]):
    """A further shape of a cue."""

    name: str = ""

    @property
    def is_named(self) -> bool:
        """Whether it names its units."""
        return bool(self.settings.roles.strip() or self.settings.selection)


@dataclass(frozen=True)
class CueSpec(ItemSpec[CueSettings]):
    """A layout on the timeline, with its own behaviors, pins and swaps."""

    behaviors: tuple[BehaviorSpec, ...] = ()
    # (unit, slot)
    pins: tuple[tuple[int, int], ...] = ()
    # (unit, unit), applied in order after the matching.
    swaps: tuple[tuple[int, int], ...] = ()
    # For a detachment: the way that its roles then go.
    route: RouteSpec | None = None
    parts: tuple[PartSpec, ...] = field(default=(), kw_only=True)
    # Whether its duration was worked out from a speed.
    is_paced: bool = field(default=False, compare=False, kw_only=True)
    starts_on_beat: bool = field(default=False, compare=False, kw_only=True)

    def __post_init__(self) -> None:
        own = self.settings
        if own.easing == "keyed" and (span := own.progress.keyed_span):
            timing = {"trigger": "frame", "start": span[0], "duration": span[1] - span[0]}
            object.__setattr__(self, "settings", own.replace(speed=0, duration_beats=0, **timing))

    @property
    def beats(self) -> float:
        """The beats that its morph lasts, or 0 if something else says how long that is."""
        return 0.0 if self.settings.speed or self.is_paced else self.settings.duration_beats

    @property
    def has_delays(self) -> bool:
        return any(each.settings.delay or each.settings.delay_beats for each in self.parts)

    @cached_property
    def shapes(self) -> list["CueSpec"]:
        """Its own shape and then each part, as a cue of that alone."""

        def of_part(part: PartSpec) -> CueSpec:
            values = {n: e for n, e in part.settings.values.items() if n in CueSettings.PARAMS}
            values |= {
                name: self.settings.values[name] for name in ("duration", "mirror", "spread")
            }
            if part.settings.facing == "inherit":
                values |= {name: self.settings.values[name] for name in ("facing", "facing_angle")}
            return CueSpec(part.kind, CueSettings(**values), part.params, part.label, uid=part.uid)

        return [replace(self, parts=()), *map(of_part, self.parts)] if self.parts else [self]

    @property
    def part_names(self) -> list[str]:
        return [FIRST_PART, *(part.name for part in self.parts)]

    @property
    def counts_itself(self) -> bool:
        """Whether its layouts say how many slots it has."""
        return self.kind.counts_itself and all(
            each.kind.counts_itself or (each.settings.count and not each.settings.use_share)
            for each in self.parts
        )

    @property
    def follows(self) -> bool:
        """Whether any of its units come in single file."""
        return any(each.settings.way == "follow" for each in self.shapes)

    def starting(self, frame: float, tempo: Tempo) -> "CueSpec":
        """With the duration that its beats have from a frame on."""
        if not (self.beats and abs(frame) < np.inf):
            return self
        duration = max(tempo.after(frame, self.beats) - frame, 0.01)
        return replace(self, settings=self.settings.replace(duration=duration))


@dataclass(frozen=True)
class CasualtySpec:
    """Some units that fall, and which of the snapshot's clips they play, if any."""

    settings: CasualtySettings
    clip: int | None = field(default=None, metadata=_LOOK)
    label: str = field(default="Casualties", compare=False)
    uid: int = field(default=0, compare=False)


@dataclass(frozen=True)
class RoleSpec:
    """A named run of units."""

    name: str
    settings: RoleSettings
    # The models that its units choose among. Empty is the formation's.
    models: tuple[int, ...] = field(default=(), metadata=_LOOK)
    uid: int = field(default=0, compare=False)


@dataclass(frozen=True)
class Gait:
    """How a character moves. A `stride` of 0 cycles by time."""

    stride: float
    cycle_rate: float
    in_step: bool
    # The number of frozen poses in a cycle, or 0 without that action.
    walk_poses: int
    idle_poses: int
    idle_seconds: float
    # With a run: its stride, its phase where the walk's is 0, and the speed that each was made for.
    run_stride: float = 0
    run_offset: float = 0
    walk_speed: float = 0
    run_speed: float = 0
    # The length of each of the formation's clips, or 0 for one that it cannot play.
    clip_frames: tuple[float, ...] = ()
    # The clips that leave some bones or shape keys to the walk, by their indices.
    partial_clips: tuple[int, ...] = ()
    # The metres of a cycle to the left, to the right and back. 0 without that action.
    side_strides: tuple[float, ...] = ()
    # For wings: how much faster they beat in a climb.
    climb_effort: float = 0

    @property
    def sidesteps(self) -> bool:
        return bool(self.side_strides) and all(self.side_strides[:2])


@dataclass(frozen=True)
class Models:
    """The rotation and scale that each model has in the scene, and keeps as a unit."""

    # (models, 4) and (models, 3)
    rotations: Array = field(default_factory=lambda: IDENTITY, metadata=_LOOK)
    scales: Array = field(default_factory=lambda: np.ones((1, 3)), metadata=_LOOK)
    # The models that units without a role's own choose among.
    default: tuple[int, ...] = field(default=(0,), metadata=_LOOK)
    # For each model, or empty if none walks.
    gaits: tuple[Gait | None, ...] = field(default=(), metadata=_LOOK)
    # The rotation and scale of the user's own objects, which are the first units.
    own_rotations: Array = field(default_factory=lambda: np.empty((0, 4)), metadata=_FACING)
    own_scales: Array = field(default_factory=lambda: np.empty((0, 3)), metadata=_LOOK)
    own_names: tuple[str, ...] = field(default=(), compare=False)
    # Whether there are own objects.
    adopts: bool = False
    # For each model, the height of its feet over its origin. Empty if all have them there.
    feet: tuple[float, ...] = field(default=(), metadata=_LOOK)
    # For each model, its radius, length and height as shares of those set. Empty if all are whole.
    shares: tuple[tuple[float, ...], ...] = field(default=(), metadata=_LOOK)

    # The longest side of any, where units are fitted or have lines.
    width: float = field(default=0.0, metadata=_LOOK)
    # The number of pieces that the first model stands for, if it is cut into some.
    pieces: int = field(default=0, metadata=_LOOK)

    @property
    def has_characters(self) -> bool:
        return any(self.gaits)

    def rest_matrix(self, index: int) -> Array:
        """(4, 4): a model's rotation and scale in the scene."""
        matrix = np.eye(4)
        matrix[:3, :3] = quaternions.to_matrix(self.rotations[index]) * self.scales[index]
        return matrix


def own_headings(own_rotations: Array, count: int) -> Array:
    """(count, 4): each own object's turn about Z. A facing replaces that, and keeps the rest."""
    headings = np.repeat(IDENTITY, count, axis=0)
    own = own_rotations[:count] * (1, 0, 0, 1)
    headings[: len(own)] = np.where(lengths(own)[:, None] > 1e-3, normalized(own), IDENTITY)
    return headings


@dataclass(frozen=True)
class Foe:
    """Another formation in the same melee or rout."""

    snapshot: "Snapshot"
    saved: "SavedResults" = field(compare=False)


@dataclass(frozen=True)
class Emission:
    """What an emitter's bursts follow. The rest of its snapshot is that of one burst."""

    # The formation object's world matrix.
    place: Signal[Array]
    loop: float
    deck: Deck | None
    # For keys: the tempo, if it goes by beats.
    tempo: Array | None


@dataclass(frozen=True)
class Snapshot:
    """All that decides one formation's poses. Cues are in list order."""

    cues: tuple[CueSpec, ...]
    fps: float = 24.0
    settings: FormationSettings = field(default_factory=FormationSettings)
    behaviors: tuple[BehaviorSpec, ...] = ()
    route: RouteSpec | None = None
    # Empty unless they are the route.
    orders: tuple[OrderSpec, ...] = ()
    casualties: tuple[CasualtySpec, ...] = ()
    # These have no foes themselves.
    foes: tuple[Foe, ...] = field(default=(), kw_only=True)
    # No pose depends on it.
    pyro: tuple[PyroSettings, ...] = field(default=(), compare=False)
    roles: tuple[RoleSpec, ...] = ()
    models: Models = field(default_factory=Models)
    # The formation object's world matrix.
    anchor: Signal[Array] = field(default_factory=lambda: Constant(np.eye(4)))
    steering: SteeringSettings = field(default_factory=SteeringSettings)
    # Each gives a mesh in the world.
    obstacles: tuple[Signal[MeshShape], ...] = ()
    # Frames of the timeline markers that cues wait for.
    markers: Mapping[str, float] = field(default_factory=dict)
    # Keys have it only by the frames that follow from it.
    tempo: Tempo = field(default=Tempo(), compare=False)
    # The units of the stored selections that are in use.
    selections: Mapping[str, Selection] = field(default_factory=dict)
    # The same for those that only colors use, and all markers if something flashes on them.
    color_selections: Mapping[str, Selection] = field(default_factory=dict, metadata=_LOOK)
    flashes: tuple[tuple[str, float], ...] = field(default=(), metadata=_LOOK)
    clips: tuple[ClipSettings, ...] = field(default=(), metadata=_LOOK)
    # In the scene's own lengths and seconds. Only detours, hovering and layers read them.
    limits: Limits = field(default_factory=Limits, compare=False)
    deck: Deck | None = field(default=None, metadata=_LOOK)
    emission: Emission | None = field(default=None, metadata=_LOOK)
    # By which it knows itself among the formations that others name.
    uid: int = field(default=0, compare=False)
    # What was signed off. A plan's keys have these only where they make a difference.
    approval: Approval | None = field(default=None, compare=False)
    frozen: Frozen | None = field(default=None, compare=False)
    # The names that the user has given, by the units' lasting numbers.
    names: Mapping[int, str] = field(default_factory=dict, compare=False)

    @cached_property
    def clock(self) -> Clock:
        return Clock(self.fps, self.settings.time_origin)

    @cached_property
    def own_clock(self) -> Clock:
        """For the times that have no setting. Its seconds stretch with `time_scale`."""
        return Clock(self.fps * self.settings.time_scale, self.settings.time_origin)

    @cached_property
    def bodies(self) -> Bodies:
        """A row for each role, and last one for the units without a role."""
        return Bodies.of_roles(self)

    @property
    def has_links(self) -> bool:
        reach = self.settings.link_distance
        return bool(not reach.static or reach(0))

    @property
    def has_lines(self) -> bool:
        return self.has_links or bool(self.settings.trail_frames)

    def models_of(self, role_of: Array, ids: Array) -> Array:
        """(n,) model indices for units with some roles and lasting numbers, or (1,) for all."""
        pools = [*(role.models or self.models.default for role in self.roles), self.models.default]
        if len({model for pool in pools for model in pool}) == 1:
            return np.array(pools[0][:1])
        models, random = (
            np.zeros(len(role_of), np.intp),
            hashed(self.settings.seed, ids, Stream.MODEL),
        )
        for role, pool in enumerate(pools):
            units = role_of == role
            picks = (random[units] * len(pool)).astype(np.int64)
            if self.settings.member_order != "random":
                picks = (ids[units] - ids[units].min(initial=MAX_UNITS)) % len(pool)
            models[units] = np.array(pool)[picks]
        return models

    def carried(self, points: Array, frame: float) -> Array:
        """(..., 3) points of its plan in the world. They differ only aboard a deck."""
        if self.deck is None:
            return points
        return self.deck.on(frame).apply(points.reshape(-1, 3)).reshape(points.shape)

    @property
    def berth(self) -> float:
        """What aircraft keep from obstacles, with a little for rounding. 0 for other units."""
        return 1.002 * self.limits.min_distance * self.limits.aircraft

    @property
    def airfield(self) -> MeshShape | None:
        """The ground of aircraft. Their pads are on it, and it does not bend their figures."""
        ground = self.settings.ground
        return ground(self.clock.origin) if ground and self.limits.aircraft else None

    @cached_property
    def facings(self) -> set[str]:
        """The facing modes that any cue uses."""
        return {self.facing_of(shape) for cue in self.cues for shape in cue.shapes}

    def flashes_of(self, prefix: str) -> list[float]:
        """The frames of the markers whose names begin so, in any letter case."""
        return [at for name, at in self.flashes if name.casefold().startswith(prefix.casefold())]

    def facing_of(self, cue: CueSpec) -> str:
        """A cue's facing mode, which may be the formation's."""
        return self.settings.facing if cue.settings.facing == "inherit" else cue.settings.facing

    def facing_angle_of(self, cue: CueSpec) -> float:
        return (self if cue.settings.facing == "inherit" else cue).settings.facing_angle

    @property
    def all_behaviors(self) -> list[BehaviorSpec]:
        """The behaviors of the formation, and of every cue."""
        return [*self.behaviors, *(each for cue in self.cues for each in cue.behaviors)]

    @property
    def moving_behaviors(self) -> list[BehaviorSpec]:
        return [each for each in self.all_behaviors if not each.kind.paints]

    @cached_property
    def has_detachments(self) -> bool:
        return any(cue.route for cue in self.cues[1:])

    @cached_property
    def has_world_cues(self) -> bool:
        return any(cue.settings.space == "world" for cue in self.cues)

    @cached_property
    def may_break_ranks(self) -> bool:
        return bool(self.foes) or any(each.kind.name in BREAKING for each in self.orders)

    @property
    def is_loose(self) -> bool:
        """Whether its discipline may ever be under 1."""
        return not (self.settings.discipline.static and self.settings.discipline(0) == 1)

    @cached_property
    def has_boids(self) -> bool:
        return any(behavior.kind.steers for behavior in self.all_behaviors)

    @property
    def aims(self) -> bool:
        """Whether some units turn toward where they go, a target, or another route's front."""
        is_split = self.has_detachments or self.may_break_ranks
        return is_split or not self.facings.isdisjoint(("travel", "target"))
