"""Evaluate objects at any frame without touching the user's scene.

A scratch scene holds one helper that depends on the objects in question. Blender then evaluates
just them, hidden or not, with their parents, constraints, drivers and modifiers.
"""

import inspect
import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

import bpy

from ...core.base.cache import TALLY
from ...core.base.errors import MusterError
from . import nodes, scratch

T = TypeVar("T")

MATRIX, GEOMETRY, POSE = "matrix_world", "data", "pose"
# A stand-in for the object, whose mesh has its instances made real.
REALIZED = "instances"


class _Probe:
    """A scratch scene, with a helper that depends on all that was asked for."""

    def __init__(self, blocks: list[Any]) -> None:
        self._blocks = blocks
        self._scene: Any = None
        self.is_outdated = True
        self._pulled: set[tuple[int, str]] = set()
        self._stand_ins: dict[int, Any] = {}
        self._at: tuple[float, float] | None = None

    def _open(self) -> None:
        TALLY["probe"] += 1
        scratch.remove(self._blocks)
        self._pulled.clear()
        self._scene = bpy.data.scenes.new(scratch.NAME)
        self._blocks.append(self._scene)
        self._helper, self._builder = self._new_helper()
        self.is_outdated = False

    def _new_helper(self) -> tuple[Any, nodes.Builder]:
        mesh, tree = bpy.data.meshes.new(scratch.NAME), nodes.new_tree(scratch.NAME)
        helper: Any = bpy.data.objects.new(scratch.NAME, mesh)
        self._blocks += [helper, mesh, tree]
        self._scene.collection.objects.link(helper)
        helper.modifiers.new("Probe", "NODES").node_group = tree
        return helper, nodes.Builder(tree)

    def _pull(self, obj: Any, part: str) -> None:
        """Blender evaluates only what something in the scene depends on."""
        if part == GEOMETRY:
            self._builder.object_info(obj)
        elif part == REALIZED:
            self._stand_ins[obj.session_uid], build = self._new_helper()
            geometry = build.node("GeometryNodeObjectInfo", {0: obj}).outputs["Geometry"]
            build.finish(build.out("GeometryNodeRealizeInstances", geometry))
        elif part == POSE:
            self._scene.collection.objects.link(obj)
        elif part == MATRIX:
            self._helper.constraints.new("COPY_LOCATION").target = obj
        else:
            driver = self._helper.driver_add("location", 0).driver
            driver.type, target = "SUM", driver.variables.new().targets[0]
            is_array = hasattr(obj.path_resolve(part), "__len__")
            target.id, target.data_path = obj, part + "[0]" * is_array

    def evaluated(self, obj: Any, frame: float, fps: float, part: str) -> Any:
        if self.is_outdated:
            self._open()
        if (obj.session_uid, part) not in self._pulled:
            self._pulled.add((obj.session_uid, part))
            self._pull(obj, part)
            self._at = None
        if self._at != (frame, fps):
            if self._at is None or self._at[1] != fps:
                render = self._scene.render
                render.fps = max(round(fps), 1)
                render.fps_base = render.fps / fps
            self._at = (frame, fps)
            self._scene.frame_set(math.floor(frame), subframe=frame - math.floor(frame))
        wanted = self._stand_ins[obj.session_uid] if part == REALIZED else obj
        return wanted.evaluated_get(self.depsgraph)

    @property
    def depsgraph(self) -> Any:
        return self._scene.view_layers[0].depsgraph


_probe: _Probe | None = None
# The depsgraph that a frame handler was given, and its frame.
_current: tuple[Any, float] | None = None


@contextmanager
def session(depsgraph: Any = None, frame: float = 0.0) -> Iterator[None]:
    """Allows probing. The scratch scene is made on first use, and removed on leaving."""
    global _probe, _current
    if _probe is not None:
        yield
        return
    with scratch.scratch() as blocks:
        _probe, _current = _Probe(blocks), depsgraph and (depsgraph, frame)
        try:
            yield
        finally:
            _probe = _current = None


@contextmanager
def paused() -> Iterator[None]:
    """Lets previews update as usual, for a caller that sets the scene's frame in a session."""
    global _probe
    resume, _probe = _probe, None
    try:
        yield
    finally:
        _probe = resume


def expire() -> None:
    """Start afresh at the next use: after an edit, what the helper points at may be gone."""
    if _probe is not None:
        _probe.is_outdated = True


def distrust_handler() -> None:
    """Stop using the handler's depsgraph, where what it was not told to evaluate is stale."""
    global _current
    _current = None


def in_session() -> bool:
    return _probe is not None


def at_hand(obj: Any, frame: float, geometry: bool = False) -> Any:
    """The evaluated object, if the handler that is running has it for this frame."""
    if _current is None or _current[1] != frame:
        return None
    # A render subdivides differently, and slots must not depend on that.
    if geometry and _current[0].mode == "RENDER":
        return None
    evaluated = obj.evaluated_get(_current[0])
    return evaluated if evaluated.is_evaluated else None


def evaluated(obj: Any, frame: float, fps: float, part: str = MATRIX) -> Any:
    """The object with `part`, or a setting's path, evaluated. Good until the next call."""
    if _probe is None:
        raise MusterError(f"{obj.name} is not known at frame {frame:g} yet")
    return _probe.evaluated(obj, frame, fps, part)


def depsgraph_of(evaluated_object: Any) -> Any:
    """The depsgraph that `at_hand` or `evaluated` took an object from."""
    if _current and evaluated_object.original.evaluated_get(_current[0]) == evaluated_object:
        return _current[0]
    assert _probe is not None
    return _probe.depsgraph


def in_sessions(verbs: type[T]) -> type[T]:
    """Runs each public method and property of a class in a session."""
    for name, member in list(vars(verbs).items()):
        if isinstance(member, property) and member.fget:
            setattr(verbs, name, property(session()(member.fget), doc=member.__doc__))
        elif inspect.isfunction(member) and not name.startswith("_"):
            setattr(verbs, name, session()(member))
    return verbs
