"""Keeps every formation's preview current."""

import time
import traceback
from collections.abc import Callable, Iterator, Set
from contextlib import contextmanager
from typing import Any

import bpy

from ...core.base.errors import MusterError
from ..baking import records
from ..blender import probe
from ..blender.scenes import scene_of
from ..blender.scratch import is_removed
from ..read import adoption
from ..stored.references import is_formation, was_unlinked
from ..write import deltas
from .preview import REDRAWS, Hurry, Preview
from .watch import Stamps, known_formations

# Seconds without an edit after which a drag counts as over.
_SETTLE = 0.25

# A depsgraph has no copy of such data, so once one is removed, listing updates is not safe.
_UNCOPIED = ("IMAGE", "FONT", "BRUSH", "PALETTE", "LIBRARY")

# Called between slices of background work.
while_working: list[Callable[[], None]] = []

is_jump = False

_previews: dict[int, Preview] = {}
_objects_seen = -1
# Adopted objects whose formation has been removed.
_orphans: list[Any] = []


@contextmanager
def without_waiting() -> Iterator[None]:
    """For the block, a change of frame is the user's, though a script makes it."""
    global is_jump
    is_jump = True
    try:
        yield
    finally:
        is_jump = False


def forget() -> None:
    """Drop every reference to Blender data, which undo and loading make invalid."""
    global _objects_seen
    _previews.clear()
    known_formations.clear()
    _orphans.clear()
    _objects_seen = -1


def distrust() -> None:
    """Have every formation read afresh at the next update."""
    for preview in _previews.values():
        preview.watch = None


def edited_in(depsgraph: Any) -> Set[int]:
    """The session_uids of what previews have read, and a depsgraph has yet to evaluate anew."""
    readers = [preview.watch.reader for preview in _previews.values() if preview.watch]
    if depsgraph.scene_eval is None or any(map(depsgraph.id_type_updated, _UNCOPIED)):
        return {uid for reader in readers for uid in reader.heard}
    # By address, because asking for the original of data that was removed crashes Blender.
    edited = {update.id.as_pointer() for update in depsgraph.updates}
    # Every change of frame is an edit of the scene.
    edited.discard(depsgraph.scene_eval.as_pointer())
    return {
        uid
        for reader in (readers if edited else ())
        for uid, block in (reader.watched | reader.listened).items()
        if is_removed(block) or block.evaluated_get(depsgraph).as_pointer() in edited
    }


def notice(obj: Any) -> None:
    if obj.session_uid not in _previews and is_formation(obj):
        _previews[obj.session_uid], known_formations[obj.session_uid] = Preview(obj), obj


def previews() -> list[Preview]:
    """Every formation's preview, newest first, so that it is a duplicate that gets its own data."""
    global _objects_seen
    if _objects_seen != len(bpy.data.objects):
        _objects_seen = len(bpy.data.objects)
        _orphans.clear()
        objects: Any = bpy.data.objects
        for obj in objects:
            notice(obj)
            if (
                obj.is_property_set("muster")
                and obj.muster.adoption.active
                and not obj.muster.adoption.owner
            ):
                _orphans.append(obj)
    for uid in [uid for uid, preview in _previews.items() if is_removed(preview.obj)]:
        del _previews[uid], known_formations[uid]
    return [_previews[uid] for uid in sorted(_previews, reverse=True)]


def peek(obj: Any, scene: Any) -> Preview | None:
    """A formation's preview if it is current. Changes nothing, so it is safe while drawing."""
    preview = _previews.get(obj.session_uid)
    return preview if preview and preview.is_current(scene) else None


def catch_up(scene: Any) -> None:
    """Ask for an update of the previews that have missed an edit."""
    for preview in previews():
        if preview.watch and not preview.is_current(scene):
            preview.obj.update_tag()


def _note_fault(preview: Preview, error: Exception) -> None:
    """One formation's fault must not stop the others, or go unseen."""
    if not isinstance(error, MusterError):
        traceback.print_exception(error)
    preview.error = (
        error
        if isinstance(error, MusterError)
        else MusterError(f"Muster failed: {error!r}", "internal")
    )
    preview.work = None


def _takes_part(preview: Preview, scene: Any, depsgraph: Any, is_edit: bool) -> bool:
    obj = preview.obj
    has_members = bool(obj.muster.member_list if is_edit or not preview.watch else preview.members)
    if has_members and is_edit and was_unlinked(obj, obj.muster.home):
        release(obj)
        return False
    # The user's own objects go on moving while the formation's is hidden.
    return bool(
        obj.evaluated_get(depsgraph).is_evaluated
        or (has_members and scene.objects.get(obj.name) == obj)
    )


def refresh(scene: Any, depsgraph: Any, touched: Set[int], is_edit: bool, hurry: Hurry) -> None:
    """Show the scene's current frame in every formation that `depsgraph` evaluates."""
    if probe.in_session():
        return
    frame = scene.frame_current_final
    updated: dict[Preview, bool] = {}
    stamps = Stamps(scene)
    with probe.session(None if is_edit else depsgraph, frame):
        for preview in previews():
            try:
                if _takes_part(preview, scene, depsgraph, is_edit):
                    updated[preview] = preview.update(scene, frame, touched, stamps, is_edit, hurry)
                elif preview.watch and not touched.isdisjoint(preview.watch.reader.heard):
                    preview.watch = None
            except Exception as error:
                _note_fault(preview, error)
    _give_back_orphans()
    # Reading one formation adds users to data that others watch, as does probing.
    if any(updated.values()):
        for preview in updated:
            if preview.watch:
                preview.watch.restamp(scene)
    if hurry or (is_edit and not bpy.app.background):
        start_background_work()


def release(obj: Any) -> None:
    """Give a formation's own objects back, as they were."""
    members = adoption.members_of(obj)
    records.clear(obj)
    for member in filter(None, members):
        deltas.give_back(member)
    obj.muster.member_list.clear()


def _give_back_orphans() -> None:
    orphans = {obj for obj in _orphans if not is_removed(obj) and obj.is_editable}
    _orphans.clear()
    if not orphans:
        return
    collections: list[Any] = list(bpy.data.collections)
    for collection in collections:
        if collection.is_property_set("muster") and any(
            m.target in orphans for m in collection.muster.members
        ):
            records.drop(collection)
    for obj in orphans:
        deltas.give_back(obj)


def has_work() -> bool:
    return bool(previews() or _orphans)


def start_background_work() -> None:
    if pending() and not bpy.app.timers.is_registered(work_in_background):
        REDRAWS.begin()
        bpy.app.timers.register(work_in_background)


def pending() -> list[Preview]:
    return [preview for preview in _previews.values() if preview.work and not preview.paused]


def work_in_background() -> float | None:
    """A timer that finishes, a slice at a time, what a drag left undone."""
    if bpy.app.is_job_running("RENDER"):
        return _SETTLE
    REDRAWS.resumed()
    bpy.context.view_layer.update()
    is_done = has_worked = False
    for preview in pending():
        if is_removed(preview.obj) or not preview.is_current(scene_of(preview.obj)):
            preview.work, is_done = None, True
        elif not preview.is_dragged or time.monotonic() - preview.edited_at > _SETTLE:
            try:
                with probe.session():
                    if preview.work_a_little(0.08) and preview.frame is not None:
                        preview.display(preview.frame)
            except Exception as error:
                _note_fault(preview, error)
            # Blender takes the end of probing for an edit, which would start the work over.
            with probe.session():
                bpy.context.view_layer.update()
            if preview.work:
                for callback in while_working:
                    callback()
            is_done, has_worked = is_done or not preview.work, True
            break
    if (REDRAWS.is_due() and has_worked) or is_done or not pending():
        for window in bpy.context.window_manager.windows:
            for area in window.screen.areas:
                if area.type == "VIEW_3D":
                    area.tag_redraw()
    return (0.0 if has_worked else 0.02) if pending() else None
