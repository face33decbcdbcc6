"""Read settings, and the objects that they point at, and keep track of what was read."""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import cache, lru_cache, partial
from typing import Any, NamedTuple

import numpy as np

from ...core.base.errors import MusterError
from ...core.base.signals import Constant, Signal
from ...core.geometry.splines import Curve
from ...core.geometry.transform import Transform
from ...core.model.peers import Peer
from ...core.model.snapshot import Snapshot
from ...core.model.sources import MeshShape, as_one
from ...core.model.when import Time
from ...core.schema.params import FILES, REFERENCES, Param
from ..blender import cameras, coats, compat, cutting, probe, scatter, shapes, video
from ..blender.parts import has_mixed_vector
from ..blender.scenes import camera_cuts, fps_of
from ..blender.typeface import BlenderFont
from ..stored import references, store
from . import dependencies, physics
from .animation import Channels, combined
from .probed import Probed
from .problems import Problem
from .stamps import stamp


class Source(NamedTuple):
    """Something slow to read, which is kept until one of `blocks` is edited."""

    signal: Signal[Any]
    blocks: list[Any]
    stamps: list[Any]


def _probed_matrix(subject: probe.Evaluated, settles: float) -> Signal[Any]:
    if settles == -math.inf:
        return Constant(np.array(probe.evaluated(subject, 0).matrix_world))
    return Probed(subject, probe.MATRIX, np.array, settles)


class Reader:
    """Reads values from the scene, and notes all that they depend on and what was wrong."""

    def __init__(
        self,
        scene: Any,
        edit_frame: float | None = None,
        reusable: Mapping[tuple[Any, ...], Source] | None = None,
    ) -> None:
        self.scene, self.fps = scene, fps_of(scene)
        self.problems: list[Problem] = []
        # Everything that was read, by session_uid.
        self.watched: dict[int, Any] = {}
        # Data that is too plentiful to stamp on every frame, whose edits Blender reports.
        self.listened: dict[int, Any] = {}
        # Objects that Blender must go on evaluating, even when they are hidden.
        self.needed: dict[int, Any] = {}
        # Parts of models whose eye in the Outliner counts. Closing that tags no object.
        self.eyed: dict[int, Any] = {}
        self.probed: dict[int, Probed] = {}
        # Objects whose shape rests on a simulation that may not be baked.
        self.simulated: dict[int, Any] = {}
        self.sources: dict[tuple[Any, ...], Source] = {}
        # Gives where a formation with a route is. Reading a snapshot sets it.
        self.anchor_of: Callable[[Any, Param], Signal[Any]] = lambda obj, _: self.matrix(obj)
        # The formations that orders name, as far as they have been read.
        self.peers: dict[Any, Peer] = {}
        # Whether a formation that joins the scene may change what was read.
        self.has_company = False
        self.reads_markers = self.reads_strips = False
        # What each setting that follows something has come to, by its object and data path.
        self.times: dict[tuple[Any, str], Time] = {}
        # While another formation is read for a moment of its own: the edges that wait for that.
        self.waiting: frozenset[Any] = frozenset()
        # The frames of other formations' edges, and what gives more of each one's.
        self.frames_of_others: dict[Any, Any] = {}
        # Whether something was read as never coming, because it follows one of those edges.
        self.has_waited = False
        # Has the last word on each snapshot. A migration reads as an earlier format did with it.
        self.amend: Callable[[Any, Reader, Snapshot], Snapshot] = lambda _, __, snapshot: snapshot
        # While a formation aboard a moving object is read: that object, and where it is held.
        self.aboard: tuple[Any, Signal[Any]] | None = None
        # False for a migration that reads as an earlier format did.
        self.knows_decks = True
        self._reusable = reusable or {}
        self._edit_frame = edit_frame
        self._channels: dict[int, Channels] = {}

    @property
    def has_unkeyed_edit(self) -> bool:
        return any(channels.has_unkeyed_edit for channels in self._channels.values())

    @property
    def heard(self) -> set[int]:
        """The session_uids of all data whose edits matter."""
        return self.watched.keys() | self.listened.keys()

    def sibling(self) -> "Reader":
        """A reader for another formation, whose problems are not this one's."""
        other = Reader(self.scene, self._edit_frame, {**self._reusable, **self.sources})
        other.amend, other.knows_decks = self.amend, self.knows_decks
        return other

    def take_in(self, other: "Reader") -> None:
        """Depend on all that another has read."""
        self.watched |= other.watched
        self.listened |= other.listened
        self.probed |= other.probed
        self.reads_markers |= other.reads_markers
        self.reads_strips |= other.reads_strips
        self.sources = other.sources | self.sources
        self._channels = other._channels | self._channels

    def watch(self, *blocks: Any) -> None:
        self.watched |= {block.session_uid: block for block in blocks}

    def channels(self, obj: Any) -> Channels:
        if obj.session_uid not in self._channels:
            self.watch(obj)
            self._channels[obj.session_uid] = Channels(obj, self._edit_frame)
        return self._channels[obj.session_uid]

    def values(self, holder: Any, params: Mapping[str, Param], label: str) -> dict[str, Any]:
        """Each setting's value or Signal. One that cannot be read is None, and is a problem."""
        channels = self.channels(holder.id_data)
        prefix = holder.path_from_id() if channels else ""
        values = {}
        for name, param in params.items():
            if param.type in REFERENCES:
                block = self.pointer(holder, param, label)
                values[name] = self._referenced(holder, param, block, label)
            elif param.type in FILES:
                values[name] = store.content(holder, param)
            else:
                values[name] = store.read(holder, param)
                if channels and param.keyable:
                    path = f"{prefix}.{name}"
                    values[name] = self.animated(holder.id_data, path, values[name], param)
        return values

    def animated(self, obj: Any, path: str, value: Any, param: Param | None = None) -> Any:
        """A Signal if an object's property has keys or a driver, and else its plain `value`."""
        channels = self.channels(obj)
        if path not in channels.computed:
            return channels.setting(path, param, value)
        return self._kept(("value", path), obj, False, partial(Probed, path=path, cast=type(value)))

    def pointer(self, holder: Any, param: Param, label: str) -> Any:
        """What a setting points at. None if it is empty, unused or broken."""
        # A sound plays from its analysis.
        if param.type == "sound" or not param.applies(lambda name: getattr(holder, name)):
            return None
        block = getattr(holder, param.name)
        if block is not None:
            self.watch(block)
        if trouble := references.trouble(holder, param):
            unlinked = block and references.was_unlinked(
                block, getattr(holder, f"{param.name}_was_in")
            )
            repair = ("relink", holder.path_from_id(param.name)) if unlinked else ()
            self.problems.append(Problem.of("missing_reference", label, trouble, *repair))
            return None
        return block

    def _referenced(self, holder: Any, param: Param, block: Any, label: str) -> Any:
        if param.type == "font":
            return BlenderFont(block)
        if param.carries and holder.use_collection and holder.collection:
            block = holder.collection
        if block is None:
            return None
        if param.type == "pieces":
            return Constant(self.cut(block, holder.by, holder.id_data.muster.time_origin).pieces)
        if param.type == "image":
            try:
                if video.is_video(block) and "frame" not in holder.PARAMS:
                    return video.BlenderVideo(block)
                return video.picture_of(block, getattr(holder, "frame", 1))
            except MusterError as error:
                self.problems.append(Problem.of("missing_reference", label, error.reason))
                return None
        if param.type == "mesh":
            group = getattr(holder, param.weighted_by) if param.weighted_by else ""
            has_coat = param.carries and getattr(holder, "materials", False)
            if param.carries and not (getattr(block, "data", None) and block.type != "ARMATURE"):
                return self._whole(block, group, has_coat, label)
            return self.mesh(block, group, has_coat)
        if param.type in ("collection", "action"):
            return True
        if param.type == "curve":
            return self.curve(block)
        if param.type == "projector":
            return self._projection(block, param)
        if param.type == "volume":
            return (
                self.mesh(block)
                if block.data
                else self._in_world(block, Constant(shapes.volume_of(block)))
            )
        return (
            self.anchor_of(block, param) if references.is_formation(block) else self.matrix(block)
        )

    def _projection(self, obj: Any, param: Param) -> Signal[Any]:
        """The matrix that leads from the world into the picture that an object throws."""
        if obj.type != "CAMERA":
            place = self.anchor_of(obj, param) if references.is_formation(obj) else self.matrix(obj)
            return combined(lambda matrix: Transform(matrix).inverted.matrix, place)
        self.watch(obj.data)
        channels, lens = Channels(obj.data, None), []
        for name in cameras.LENS:
            if name in channels.computed:
                make = partial(Probed, path=f"data.{name}", cast=float)
                lens.append(self._kept(("value", name), obj, True, make))
            else:
                value = channels.setting(name, None, getattr(obj.data, name))
                lens.append(value if isinstance(value, Signal) else Constant(value))
        build = Constant(cameras.build_of(obj.data, self.scene))
        return combined(cameras.projection, self.matrix(obj), build, *lens)

    def subject(self, obj: Any, blocks: Sequence[Any] = ()) -> probe.Evaluated:
        """An object to probe. `blocks` are all that it depends on, if they are known."""
        blocks = blocks or dependencies.closure(obj, self.scene)
        passes = compat.PASSES_FOR_MIXED_VECTORS if any(map(has_mixed_vector, blocks)) else 1
        return probe.Evaluated(obj, self.scene, blocks if self.scene in blocks else (), passes)

    def _kept(
        self, key: tuple[Any, ...], obj: Any, geometry: bool, make: Callable[..., Signal[Any]]
    ) -> Signal[Any]:
        """A signal that is read once. `make` gets what to probe, and when it `settles`."""
        key, scene = (obj.session_uid, *key), self.scene
        if key in self.sources:
            return self.sources[key].signal
        source = self._reusable.get(key)
        if source is None:
            blocks = dependencies.closure(obj, scene, geometry)
            settles = dependencies.settles(obj, blocks, scene, geometry)
            signal = make(self.subject(obj, blocks), settles=settles)
            source = Source(signal, blocks, list(map(stamp, blocks)))
        self.sources[key] = source
        self.watch(*source.blocks)
        self._note_physics(obj, source.blocks, geometry)
        if key[1] != "value":
            self.needed[obj.session_uid] = obj
        if isinstance(source.signal, Probed):
            self.probed[id(source.signal)] = source.signal
        return source.signal

    def _note_physics(self, obj: Any, blocks: Sequence[Any], geometry: bool) -> None:
        for block in blocks:
            if trouble := physics.unbaked(block, self.scene, geometry or block != obj):
                problem = Problem.of("unbaked_physics", "", f"{block.name} {trouble}")
                if all(problem.cause != known.cause for known in self.problems):
                    self.problems.append(problem)
            if physics.has_simulation_zone(block):
                self.simulated[obj.session_uid] = obj

    def matrix(self, obj: Any) -> Signal[Any]:
        """An object's matrix in the world, or as seen from `aboard` a deck that holds still."""
        if self.aboard is None:
            return self.world_matrix(obj)
        deck, held = self.aboard
        if obj == deck:
            return held
        if basis := self.plain_basis(obj) if obj.parent else None:
            inverse = Constant(np.array(obj.matrix_parent_inverse))
            return combined(lambda a, b, c: a @ b @ c, self.matrix(obj.parent), inverse, basis)
        return self.seen_from_aboard(self.world_matrix(obj))

    def seen_from_aboard(self, matrix: Signal[Any]) -> Signal[Any]:
        if self.aboard is None:
            return matrix
        signals = (self.aboard[1], self.world_matrix(self.aboard[0]), matrix)
        return combined(
            lambda held, now, own: held @ Transform(now).inverted.matrix @ own, *signals
        )

    def plain_basis(self, obj: Any) -> Signal[Any] | None:
        """An object's own matrix, if that and a plain parent are all that place it."""
        basis = self.channels(obj).basis()
        is_plain = dependencies.has_plain_parent(obj) and not (obj.constraints or obj.rigid_body)
        return basis if is_plain else None

    def world_matrix(self, obj: Any) -> Signal[Any]:
        """An object's world matrix. `matrix_world` itself goes stale while an object is hidden.

        Keys and a plain parent are known to give what Blender does. All else is left to Blender.
        """
        if (basis := self.plain_basis(obj)) is None:
            return self._kept(("matrix",), obj, False, _probed_matrix)
        if obj.parent is None:
            return basis
        inverse = Constant(np.array(obj.matrix_parent_inverse))
        return combined(lambda a, b, c: a @ b @ c, self.world_matrix(obj.parent), inverse, basis)

    def _own_shape(self, obj: Any, key: tuple[Any, ...], read: Callable[[Any], Any]) -> Signal[Any]:
        """An object's geometry in its own space. `read` takes the original or evaluated object."""
        # Blender must evaluate a mesh that is in Edit Mode, and anything else to make it a mesh.
        stored_type = "CURVE" if key[0] == "curve" else "MESH" if obj.mode != "EDIT" else ""

        # Realizing would lose the vertex group.
        has_instances = key == ("mesh", "") and (
            not obj.data or any(modifier.type == "NODES" for modifier in obj.modifiers)
        )

        def make(subject: probe.Evaluated, settles: float) -> Signal[Any]:
            @lru_cache(maxsize=4)
            def evaluated(frame: float) -> Any:
                if has_instances:
                    return read(probe.evaluated(subject, frame, probe.REALIZED))
                is_cut = subject.blocks and camera_cuts(self.scene)
                ready = None if is_cut else probe.at_hand(obj, frame, geometry=True)
                return read(ready or probe.evaluated(subject, frame, probe.GEOMETRY))

            if settles == -math.inf:
                is_stored = (
                    obj.type == stored_type and not obj.modifiers and not obj.data.shape_keys
                )
                is_stored = is_stored and obj.parent_type not in ("ARMATURE", "LATTICE")
                return Constant(read(obj) if is_stored else evaluated(0))
            key_on = cache(lambda frame: evaluated(frame).key)
            return Signal(
                evaluated,
                lambda frames: list(map(key_on, np.minimum(frames, settles + 1).tolist())),
                settles,
            )

        return self._kept(key, obj, True, make)

    def _in_world(self, obj: Any, local: Signal[Any]) -> Signal[Any]:
        placed = combined(lambda shape, matrix: shape.transformed(matrix), local, self.matrix(obj))
        return (
            placed
            if placed.static
            else Signal(lru_cache(maxsize=4)(placed), placed.describe, placed.settles)
        )

    def own_curve(self, obj: Any) -> Signal[Curve]:
        """A curve object's splines, in its own space."""

        def read(source: Any) -> Any:
            if source.is_evaluated:
                return shapes.read_deformed_curve(source, probe.depsgraph_of(source))
            return shapes.read_curve(source.data)

        return self._own_shape(obj, ("curve",), read)

    def curve(self, obj: Any) -> Signal[Curve]:
        """A curve object's splines, in the world."""
        return self._in_world(obj, self.own_curve(obj))

    def own_mesh(
        self, obj: Any, vertex_group: str = "", has_coat: bool = False
    ) -> Signal[MeshShape]:
        """An object's mesh with its modifiers applied, in its own space."""
        looks = []
        for material in filter(None, shapes.materials_of(obj) if has_coat else ()):
            color, image = coats.look_of(material)
            self.watch(*filter(None, (material, image)))
            self.listened[material.session_uid] = material
            looks.append((color, image and video.picture_of(image).key))
        key = ("mesh", vertex_group, *looks)
        return self._own_shape(obj, key, shapes.MeshReader(vertex_group, has_coat))

    def _whole(
        self, block: Any, group: str, has_coat: bool, label: str
    ) -> Signal[MeshShape] | None:
        """A rig's or a collection's meshes as one, in the world."""
        if getattr(block, "instance_collection", None):
            return self.mesh(block, group, has_coat)
        parts = [each for each in shapes.meshes_of(block) if not references.is_formation(each)]
        if not parts:
            self.problems.append(
                Problem.of("missing_reference", label, f"{block.name!r} has no mesh")
            )
            return None
        whole = combined(as_one, *(self.mesh(each, group, has_coat) for each in parts))
        if whole.static:
            return whole
        return Signal(lru_cache(maxsize=4)(whole), whole.describe, whole.settles)

    def cut(self, obj: Any, by: str, frame: float) -> cutting.Cut:
        """An object's pieces, as it is on a frame."""
        subject = self.subject(obj, dependencies.closure(obj, self.scene, True))

        def make(_subject: probe.Evaluated, settles: float) -> Signal[Any]:
            return Constant(cutting.faces_of(subject, by, frame))

        faces = self._kept(("pieces", by, frame), obj, True, make)(frame)
        return cutting.Cut(faces, self.matrix(obj)(frame), subject, frame)

    def scattered(self, obj: Any) -> Signal[MeshShape]:
        """What an object scatters with particles, or on its faces or vertices, in the world."""

        def make(subject: probe.Evaluated, settles: float) -> Signal[Any]:
            evaluated = probe.evaluated(subject, 1, probe.SCATTERING)
            return Constant(scatter.read(evaluated, probe.depsgraph_of(evaluated)))

        return self._in_world(obj, self._kept(("scatter",), obj, True, make))

    def mesh(self, obj: Any, vertex_group: str = "", has_coat: bool = False) -> Signal[MeshShape]:
        """An object's mesh with its modifiers applied, in the world."""
        return self._in_world(obj, self.own_mesh(obj, vertex_group, has_coat))
