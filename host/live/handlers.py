"""Every event enters Muster here."""

import os
import sys
import threading
from contextlib import suppress
from typing import Any

import bpy
from bpy.app.handlers import persistent

from ...core.base.cache import SHAPES, SOLUTIONS
from ...core.base.errors import MusterError
from .. import migrations
from ..blender import probe
from ..blender.scratch import is_removed, is_scratch
from ..read.reading import results_of
from ..stored import files, references, scripts, store, vault
from ..write import hidden_helpers
from . import checked, renders, runtime
from .preview import Hurry

# The session_uids of what was edited before this change of frame, and of the scenes that render.
_pending: set[int] = set()
_rendering: set[int] = set()
# While a file is written to another folder: each path that was remapped, and its earlier value.
_remapped: list[tuple[Any, str, str]] = []


def _frame_will_change(scene: Any, _depsgraph: Any = None) -> None:
    """Note what a script has edited since the last update.

    Blender sends no event for that, but its depsgraphs list it until they are evaluated.
    """
    if is_scratch(scene) or not runtime.has_work() or _rendering:
        return
    for layer in scene.view_layers:
        if layer.depsgraph:
            _pending.update(runtime.edited_in(layer.depsgraph))


def _hurry_of(depsgraph: Any, is_scripted: bool) -> Hurry:
    """Only the user may be shown a draft. A script, an exporter or a render waits for the frame."""
    context: Any = bpy.context
    is_shown = (
        depsgraph.mode == "VIEWPORT" and threading.current_thread() is threading.main_thread()
    )
    if bpy.app.background or not (is_shown and context.screen):
        return Hurry.NEVER
    if context.screen.is_scrubbing:
        return Hurry.AT_ONCE
    # An operator that steps through frames runs in an area, or else is modal.
    others = [each for each in context.window.modal_operators if "MUSTER" not in each.bl_idname]
    is_users = runtime.is_jump or context.screen.is_animation_playing or not context.area
    is_users = is_users and not (is_scripted or others)
    return (
        Hurry.WHEN_SLOW if is_users and depsgraph == context.view_layer.depsgraph else Hurry.NEVER
    )


def _in_a_window(hurry: Hurry) -> Hurry:
    return Hurry.NEVER if bpy.app.background else hurry


def _frame_changed(scene: Any, depsgraph: Any) -> None:
    if is_scratch(scene) or not runtime.has_work():
        return
    touched = set(_pending)
    _pending.clear()
    is_scripted = sys._getframe().f_back is not None and not runtime.is_jump
    runtime.refresh(scene, depsgraph, touched, False, _hurry_of(depsgraph, is_scripted))
    if depsgraph.mode == "RENDER":
        renders.tell_of_faults(scene, depsgraph)


def _render_begins(scene: Any, *_: Any) -> None:
    """A render builds a depsgraph of its own, which knows nothing of earlier edits."""
    _rendering.add(scene.session_uid)
    # Blender calls this from no script only for a render that its own command line has asked for.
    renders.begin(stops=bpy.app.background and sys._getframe().f_back is None)
    runtime.distrust()


def _render_ends(scene: Any, *_: Any) -> None:
    _rendering.discard(scene.session_uid)


def _edited(scene: Any, depsgraph: Any) -> None:
    if is_scratch(scene) or depsgraph.mode == "RENDER":
        return
    touched = set()
    for update in depsgraph.updates:
        block = update.id.original
        runtime.notice(block)
        touched.add(block.session_uid)
        checked.note_update(block, update)
    runtime.refresh(scene, depsgraph, touched, True, _in_a_window(Hurry.AT_ONCE))


def _refresh_all(is_edit: bool = True, hurry: Hurry = Hurry.NEVER) -> None:
    """After undo or loading, the points may be those of another frame."""
    runtime.forget()
    context = bpy.context
    if context.scene and runtime.previews():
        runtime.refresh(context.scene, context.evaluated_depsgraph_get(), set(), is_edit, hurry)


def _restored(*_: Any) -> None:
    _refresh_all(hurry=_in_a_window(Hurry.WHEN_SLOW))


def _loaded(*_: Any) -> None:
    scripts.forget(only_missing=True)
    scripts.catch_up_all()
    # At once, because a render's command line may next change the scene's range.
    migrations.upgrade_all()
    # As on a change of frame: the keys count, and not a value that was left beside them.
    is_scripted = sys._getframe().f_back is not None
    _refresh_all(False, Hurry.NEVER if is_scripted else _in_a_window(Hurry.WHEN_SLOW))


def _invalidated(*_: Any) -> None:
    runtime.forget()


def _closing(*_: Any) -> None:
    _rendering.clear()
    runtime.forget()
    SHAPES.clear()
    SOLUTIONS.clear()


def _imported(imported: Any, *_: Any) -> None:
    for item in imported.import_items:
        is_appended = item.append_action in ("MAKE_LOCAL", "COPY_LOCAL")
        if is_appended and references.is_formation(item.id):
            files.remap(item.id, bpy.path.abspath(item.source_library.filepath), bpy.data.filepath)
    hidden_helpers.put_away()
    scripts.catch_up_all()


def _saving_as(path: str, *_: Any) -> None:
    """Blender remaps its own relative paths, but not an extension's."""
    if path and os.path.dirname(path) != os.path.dirname(bpy.data.filepath):
        for obj in (each.obj for each in runtime.previews() if not store.why_read_only(each.obj)):
            _remapped.extend(files.remap(obj, bpy.data.filepath, path))


def _saved(path: str, *_: Any) -> None:
    """After Save Copy, or a failure, the open file is still where it was."""
    with store.quietly():
        for holder, name, before in _remapped if path != bpy.data.filepath else ():
            setattr(holder, name, before)
    _remapped.clear()


def _saving(*_: Any) -> None:
    """Match what is left, and store that with what has been simulated so far."""
    if not runtime.previews():
        return
    results = {}
    with probe.session():
        for preview in runtime.previews():
            watched = preview.watch.reader.watched if preview.watch else {}
            for block in watched.values():
                if isinstance(block, bpy.types.Image) and not is_removed(block):
                    references.pack(block)
            if preview.obj.is_editable and preview.obj.users_collection:
                # A broken formation keeps what it had saved.
                with suppress(MusterError):
                    results[preview.obj] = results_of(preview.obj, only_known=True)
        # Only now, because what formations have solved together is found by what each had stored.
        for obj, own in results.items():
            vault.save(obj, own)
    _refresh_all(hurry=_in_a_window(Hurry.AT_ONCE))


_HANDLERS = [
    (event, persistent(handler))
    for event, handler in (
        ("frame_change_pre", _frame_will_change),
        ("render_init", _render_begins),
        ("render_complete", _render_ends),
        ("render_cancel", _render_ends),
        ("frame_change_post", _frame_changed),
        ("depsgraph_update_post", _edited),
        ("undo_pre", _invalidated),
        ("redo_pre", _invalidated),
        ("undo_post", _restored),
        ("redo_post", _restored),
        ("load_pre", _closing),
        ("load_post", _loaded),
        ("blend_import_post", _imported),
        ("save_pre", _saving),
        ("save_pre", _saving_as),
        ("save_post", _saved),
        ("save_post_fail", _saved),
    )
]


def register() -> None:
    for event, handler in _HANDLERS:
        getattr(bpy.app.handlers, event).append(handler)


def unregister() -> None:
    for event, handler in _HANDLERS:
        getattr(bpy.app.handlers, event).remove(handler)
    if bpy.app.timers.is_registered(runtime.work_in_background):
        bpy.app.timers.unregister(runtime.work_in_background)
    _closing()
