"""Read settings, and the objects that they point at, and keep track of what was read."""

from collections.abc import Callable, Mapping
from functools import cache, lru_cache
from typing import Any, NamedTuple

import numpy as np

from ...core.base.errors import MusterError
from ...core.base.signals import Clock, Constant, Signal
from ...core.geometry.splines import Curve
from ...core.model.sources import MeshShape
from ...core.schema.params import FILES, REFERENCES, Param
from ..blender import artwork, probe, shapes
from ..stored import references, store
from . import dependencies
from .animation import Channels, Probed, combined
from .problems import Problem


class Source(NamedTuple):
    """Something slow to read, which is kept until one of `blocks` is edited."""

    signal: Signal[Any]
    blocks: list[Any]
    stamps: list[Any]


class Reader:
    """Reads values from the scene, and notes all that they depend on and what was wrong."""

    def __init__(
        self,
        clock: Clock,
        edit_frame: float | None = None,
        reusable: Mapping[tuple[Any, ...], Source] | None = None,
    ) -> None:
        self.clock = clock
        self.problems: list[Problem] = []
        # Everything that was read, by session_uid.
        self.watched: dict[int, Any] = {}
        # Data that is too plentiful to stamp on every frame, whose edits Blender reports.
        self.listened: set[int] = set()
        # Objects that Blender must go on evaluating, even when they are hidden.
        self.needed: dict[int, Any] = {}
        # Data whose shape was read once, on the trust that it holds still.
        self.still_shapes: set[int] = set()
        self.probed: list[Probed] = []
        self.sources: dict[tuple[Any, ...], Source] = {}
        # Gives where a formation with a route is. Reading a snapshot sets it.
        self.anchor_of: Callable[[Any], Signal[Any]] = self.matrix
        self._reusable = reusable or {}
        self._edit_frame = edit_frame
        self._channels: dict[int, Channels] = {}

    @property
    def has_unkeyed_edit(self) -> bool:
        return any(channels.has_unkeyed_edit for channels in self._channels.values())

    @property
    def heard(self) -> set[int]:
        """The session_uids of all data whose edits matter."""
        return self.watched.keys() | self.listened

    def watch(self, *blocks: Any) -> None:
        self.watched |= {block.session_uid: block for block in blocks}

    def channels(self, obj: Any) -> Channels:
        if obj.session_uid not in self._channels:
            self.watch(obj)
            self._channels[obj.session_uid] = Channels(obj, self.clock, self._edit_frame)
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
                    values[name] = channels.setting(f"{prefix}.{name}", param, values[name])
                    if isinstance(values[name], Probed):
                        self.watch(*dependencies.closure(holder.id_data))
                        self.probed.append(values[name])
        return values

    def pointer(self, holder: Any, param: Param, label: str) -> Any:
        """What a setting points at. None if it is empty, unused or broken."""
        if not param.applies(lambda name: getattr(holder, name)):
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
            return artwork.Typeface(block)
        if block is None:
            return None
        if param.type == "image":
            try:
                return artwork.read_picture(block)
            except MusterError as error:
                self.problems.append(Problem.of("missing_reference", label, error.reason))
                return None
        if param.type == "mesh":
            return self.mesh(block, getattr(holder, param.weighted_by) if param.weighted_by else "")
        if param.type in ("collection", "action"):
            return True
        if param.type == "curve":
            return self.curve(block)
        routed = references.is_formation(block) and block.muster.route_settings.kind != "none"
        return self.anchor_of(block) if routed else self.matrix(block)

    def _kept(
        self, key: tuple[Any, ...], obj: Any, geometry: bool, make: Callable[[bool], Signal[Any]]
    ) -> Signal[Any]:
        """A signal that is read once. `make` is told whether the object may change with time."""
        key = (obj.session_uid, *key)
        source = self.sources.get(key) or self._reusable.get(key)
        if source is None:
            blocks = dependencies.closure(obj, geometry)
            signal = make(dependencies.moves(obj, blocks, geometry))
            source = Source(signal, blocks, [dependencies.stamp(block) for block in blocks])
        self.sources[key] = source
        self.watch(*source.blocks)
        self.needed[obj.session_uid] = obj
        if geometry and source.signal.static:
            self.still_shapes |= {block.session_uid for block in (obj, obj.data) if block}
        return source.signal

    def matrix(self, obj: Any) -> Signal[Any]:
        """An object's world matrix. `matrix_world` itself goes stale while an object is hidden."""
        basis = self.channels(obj).basis()
        parent = obj.parent
        plain_parent = parent is None or (
            obj.parent_type == "OBJECT" and not getattr(parent.data, "use_path_follow", False)
        )
        if basis and plain_parent and not obj.constraints and not obj.rigid_body:
            if parent is None:
                return basis
            inverse = Constant(np.array(obj.matrix_parent_inverse))
            return combined(lambda a, b, c: a @ b @ c, self.matrix(parent), inverse, basis)

        def make(moves: bool) -> Signal[Any]:
            if moves:
                return Probed(obj, probe.MATRIX, np.array, self.clock)
            return Constant(
                np.array(probe.evaluated(obj, self.clock.start, self.clock.fps).matrix_world)
            )

        signal = self._kept(("matrix",), obj, False, make)
        if isinstance(signal, Probed):
            self.probed.append(signal)
        return signal

    def _own_shape(self, obj: Any, key: tuple[Any, ...], read: Callable[[Any], Any]) -> Signal[Any]:
        """An object's geometry in its own space. `read` takes the original or evaluated object."""
        clock = self.clock
        # Blender must evaluate a mesh that is in Edit Mode, and anything else to make it a mesh.
        stored_type = "CURVE" if key[0] == "curve" else "MESH" if obj.mode != "EDIT" else ""

        # Realizing would lose the vertex group.
        has_instances = key == ("mesh", "") and (
            not obj.data or any(modifier.type == "NODES" for modifier in obj.modifiers)
        )

        @lru_cache(maxsize=4)
        def evaluated(frame: float) -> Any:
            if has_instances:
                return read(probe.evaluated(obj, frame, clock.fps, probe.REALIZED))
            ready = probe.at_hand(obj, frame, geometry=True)
            return read(ready or probe.evaluated(obj, frame, clock.fps, probe.GEOMETRY))

        def make(moves: bool) -> Signal[Any]:
            if moves:
                key_on = cache(lambda frame: evaluated(frame).key)
                return Signal(evaluated, lambda frames: list(map(key_on, frames.tolist())))
            as_stored = obj.type == stored_type and not obj.modifiers and not obj.data.shape_keys
            return Constant(read(obj) if as_stored else evaluated(clock.start))

        return self._kept(key, obj, True, make)

    def _in_world(self, obj: Any, local: Signal[Any]) -> Signal[Any]:
        placed = combined(lambda shape, matrix: shape.transformed(matrix), local, self.matrix(obj))
        return placed if placed.static else Signal(lru_cache(maxsize=4)(placed), placed.describe)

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

    def own_mesh(self, obj: Any, vertex_group: str = "") -> Signal[MeshShape]:
        """An object's mesh with its modifiers applied, in its own space."""
        return self._own_shape(obj, ("mesh", vertex_group), shapes.MeshReader(vertex_group))

    def mesh(self, obj: Any, vertex_group: str = "") -> Signal[MeshShape]:
        """An object's mesh with its modifiers applied, in the world."""
        return self._in_world(obj, self.own_mesh(obj, vertex_group))

    def rest_matrix(self, obj: Any) -> Any:
        """An object's world matrix on the scene's first frame."""
        return self.matrix(obj)(self.clock.start)
