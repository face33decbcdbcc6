"""Evaluate objects at any frame without touching the user's scene.

A scratch scene holds one helper that depends on the objects in question. Blender then evaluates
just them, hidden or not, with their parents, constraints, drivers and modifiers.
"""

import inspect
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple, TypeVar

import bpy

from ...core.base.cache import TALLY
from ...core.base.errors import MusterError
from . import nodes, scatter, scratch, stand_ins
from .scenes import camera_cuts, go_to

T = TypeVar("T")

MATRIX, GEOMETRY, POSE = "matrix_world", "data", "pose"
# A stand-in for the object, whose mesh has its instances made real.
REALIZED = "instances"
# A stand-in that is in the scratch scene, so that its instances are listed.
SCATTERING = "scatter"


class Evaluated(NamedTuple):
    """An object to evaluate, and the scene that it plays in."""

    obj: Any
    scene: Any
    # All that it depends on, if its physics or its drivers depend on the scene itself.
    blocks: Sequence[Any] = ()
    # How often it must be evaluated to be right.
    passes: int = 1


class _Probe:
    """A scratch scene, with a helper that depends on all that was asked for.

    One that is `alike` is a copy of the real scene, with its properties and baked physics.
    """

    def __init__(self, owned: list[Any], real: Any, alike: bool) -> None:
        TALLY["probe"] += 1
        self._owned, self._real = owned, real
        self._scene = scene = _emptied_copy(real) if alike else bpy.data.scenes.new(scratch.NAME)
        owned.append(scene)
        for name in ("fps", "fps_base"):
            setattr(scene.render, name, getattr(real.render, name))
        self._helper, self._builder = self._new_helper()
        self._pulled: dict[tuple[int, str], Any] = {}
        self._at: float | None = None
        self._passes = 1
        self._cuts = camera_cuts(scene)
        for marker in scene.timeline_markers:
            marker.camera = None

    def _new_helper(self) -> tuple[Any, nodes.Builder]:
        mesh, tree = bpy.data.meshes.new(scratch.NAME), nodes.new_tree(scratch.NAME)
        helper: Any = bpy.data.objects.new(scratch.NAME, mesh)
        self._owned += [helper, mesh, tree]
        self._scene.collection.objects.link(helper)
        helper.modifiers.new("Probe", "NODES").node_group = tree
        return helper, nodes.Builder(tree)

    def _pull(self, subject: Evaluated, part: str) -> Any:
        """The object to read. Blender evaluates only what something in the scene depends on."""
        obj = subject.obj
        if stand_ins.reads_scene(subject.blocks, self._real):
            obj = stand_ins.make(subject.blocks, self._real, self._scene, self._owned).get(obj, obj)
        if part == GEOMETRY:
            self._builder.object_info(obj)
        elif part == REALIZED:
            helper, build = self._new_helper()
            geometry = build.node("GeometryNodeObjectInfo", {0: obj}).outputs["Geometry"]
            build.finish(build.out("GeometryNodeRealizeInstances", geometry))
            return helper
        elif part == SCATTERING:
            return scatter.as_rendered(obj, self._scene, self._owned)
        elif part == POSE:
            self._scene.collection.objects.link(obj)
        elif part == MATRIX:
            self._helper.constraints.new("COPY_LOCATION").target = obj
        else:
            driver = self._helper.driver_add("location", 0).driver
            driver.type, target = "SUM", driver.variables.new().targets[0]
            is_array = hasattr(obj.path_resolve(part), "__len__")
            target.id, target.data_path = obj, part + "[0]" * is_array
        return obj

    def evaluated(self, subject: Evaluated, frame: float, part: str) -> Any:
        key = (subject.obj.session_uid, part)
        if key not in self._pulled:
            self._pulled[key], self._at = self._pull(subject, part), None
            self._passes = max(self._passes, subject.passes)
        if self._at != frame:
            self._at = frame
            _keep_physics_asleep(self._scene, frame)
            self._cut_to_camera(frame)
            for _ in range(self._passes):
                go_to(self._scene, frame)
        return self._pulled[key].evaluated_get(self.depsgraph)

    def _cut_to_camera(self, frame: float) -> None:
        """Playback and renders switch cameras before they evaluate. `frame_set` does it after."""
        if self._cuts:
            begun = [cut for cut in self._cuts if cut[0] <= frame] or self._cuts[:1]
            camera = next(camera for at, camera in begun if at == begun[-1][0])
            if self._scene.camera != camera:
                self._scene.camera = camera

    @property
    def depsgraph(self) -> Any:
        return self._scene.view_layers[0].depsgraph


def _emptied_copy(real: Any) -> Any:
    scene = real.copy()
    scene.name, scene.background_set, scene.render.use_simplify = scratch.NAME, None, False
    scene.sequence_editor_clear()
    for members in (scene.collection.objects, scene.collection.children):
        for member in list(members):
            members.unlink(member)
    if (world := scene.rigidbody_world) and not world.point_cache.is_baked:
        world.enabled = False
    return scene


def _keep_physics_asleep(scene: Any, frame: float) -> None:
    """A copy may only read baked physics. To simulate, it would take the real scene's bodies.

    Blender then crashes. It starts to simulate on the step from a cache's first frame to its
    second, so the second is reached from the third.
    """
    world = scene.rigidbody_world
    if world and world.enabled and abs(frame - world.point_cache.frame_start - 1) < 0.01:
        go_to(scene, round(frame) + 1)


class _Session:
    """The probes that are open, and the data that they own."""

    def __init__(self, owned: list[Any]) -> None:
        self._owned = owned
        self._probes: dict[tuple[int, bool], _Probe] = {}
        self.is_outdated = False

    def probe_for(self, subject: Evaluated) -> _Probe:
        if self.is_outdated:
            scratch.remove(self._owned)
            self._probes, self.is_outdated = {}, False
        key = (subject.scene.session_uid, bool(subject.blocks))
        if key not in self._probes:
            self._probes[key] = _Probe(self._owned, subject.scene, alike=bool(subject.blocks))
        self.latest = self._probes[key]
        return self.latest


_session: _Session | None = None
# The depsgraph that a frame handler was given, and its frame.
_current: tuple[Any, float] | None = None


@contextmanager
def session(depsgraph: Any = None, frame: float = 0.0) -> Iterator[None]:
    """Allows probing. The scratch scene is made on first use, and removed on leaving."""
    global _session, _current
    if _session is not None:
        yield
        return
    with scratch.scratch() as blocks:
        _session, _current = _Session(blocks), depsgraph and (depsgraph, frame)
        try:
            yield
        finally:
            _session = _current = None


@contextmanager
def paused() -> Iterator[None]:
    """Lets previews update as usual, for a caller that sets the scene's frame in a session."""
    global _session
    resume, _session = _session, None
    try:
        yield
    finally:
        _session = resume


def expire() -> None:
    """Start afresh at the next use: after an edit, what the helper points at may be gone."""
    if _session is not None:
        _session.is_outdated = True


def distrust_handler() -> None:
    """Stop using the handler's depsgraph, where what it was not told to evaluate is stale."""
    global _current
    _current = None


def in_session() -> bool:
    return _session is not None


def at_hand(obj: Any, frame: float, geometry: bool = False) -> Any:
    """The evaluated object, if the handler that is running has it for this frame."""
    if _current is None or _current[1] != frame:
        return None
    # A render subdivides differently, and slots must not depend on that.
    if geometry and _current[0].mode == "RENDER":
        return None
    evaluated = obj.evaluated_get(_current[0])
    return evaluated if evaluated.is_evaluated else None


def evaluated(subject: Evaluated, frame: float, part: str = MATRIX) -> Any:
    """The object with `part`, or a setting's path, evaluated. Good until the next call."""
    if _session is None:
        raise MusterError(f"{subject.obj.name} is not known at frame {frame:g} yet", "not_probed")
    return _session.probe_for(subject).evaluated(subject, frame, part)


def depsgraph_of(evaluated_object: Any) -> Any:
    """The depsgraph that `at_hand` or `evaluated` took an object from."""
    if _current and evaluated_object.original.evaluated_get(_current[0]) == evaluated_object:
        return _current[0]
    assert _session is not None
    return _session.latest.depsgraph


def in_sessions(verbs: type[T]) -> type[T]:
    """Runs each public method and property of a class in a session."""
    for name, member in list(vars(verbs).items()):
        if isinstance(member, property) and member.fget:
            setattr(verbs, name, property(session()(member.fget), doc=member.__doc__))
        elif inspect.isfunction(member) and not name.startswith("_"):
            setattr(verbs, name, session()(member))
    return verbs
