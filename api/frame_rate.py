"""Change a scene's frame rate, so that all plays as before in seconds."""

import json
from contextlib import ExitStack
from dataclasses import replace
from typing import Any

import numpy as np

from ..core.base.work import finish
from ..core.model.approval import Approval
from ..core.schema import params as p
from ..core.schema import validation
from ..host.baking import records
from ..host.blender import frame_rate, probe
from ..host.blender.frame_rate import Rescale
from ..host.blender.scenes import fps_of, objects_in, playback_of
from ..host.edits import retiming, timing
from ..host.read.reading import read
from ..host.stored import links, store, tempos, vault
from ..host.stored.references import is_formation
from . import baking, panels, signing_off

FPS = p.number(24, "Frames per second", low=1, high=1000).named("fps")
# In frames.
_ROUNDED = 0.2


def _move_settings(edit: store.Edit, moved: Rescale) -> None:
    formation = edit.obj.muster
    generator = [formation.generator_settings] * panels.is_in_use(formation, "generator")
    for item in (formation, *generator, *links.items_in(formation)):
        retiming.change_rate(edit, item, *moved)
    for name in () if formation.bake_scene_range else ("bake_start", "bake_end"):
        edit.put(formation, name, moved(getattr(formation, name)))


def _can_be_made_again(obj: Any) -> tuple[bool, bool]:
    """Whether its settings still give its frozen frames, and its bake."""
    bake, reading = records.bake_of(obj), read(obj)
    if reading.problems:
        return False, False
    frozen = reading.player.frozen
    return (
        bool(frozen and finish(frozen.first_difference()) is None),
        bool(bake and records.is_fresh(bake, reading) and not records.posed_by_hand(obj)),
    )


def _moved_approval(obj: Any, approval: Approval, moved: Rescale) -> Approval:
    """The duration that a speed gives is rounded, which is no change."""
    spans = {obj.muster.cue_list[each.at].uid: each[1:] for each in timing.read_spans(obj)}
    cues = {}
    for uid, cue in approval.cues.items():
        was = moved(cue.start), moved(cue.end)
        start, end = spans[uid] if np.allclose(spans.get(uid, np.nan), was, 0, _ROUNDED) else was
        cues[uid] = replace(cue, start=start, end=end)
    return replace(approval, cues=cues)


def _move_signed_off(obj: Any, moved: Rescale, freezes_again: bool) -> None:
    with store.editing(obj):
        if approval := vault.approval_of(obj):
            vault.sign_off(obj, vault.APPROVAL, _moved_approval(obj, approval, moved))
        if frozen := vault.frozen_of(obj):
            frozen = frozen.retimed(*moved)
            vault.sign_off(obj, vault.FROZEN, None if freezes_again else frozen)
    if frozen and freezes_again:
        finish(signing_off.freeze(obj, frozen.until))


def _bake_again(obj: Any, moved: Rescale) -> None:
    start, end, step, mode, near, angle = json.loads(records.bake_of(obj).muster.arguments)
    start, end = (None if frame is None else moved(frame) for frame in (start, end))
    finish(baking.bake(obj, start, end, step, mode, near, angle, overwrite=True))


def set_frame_rate(scene: Any, fps: Any) -> list[str]:
    whole, base = frame_rate.as_settings(fps := validation.checked(FPS, fps))
    moved = Rescale(playback_of(scene).first, whole / base / fps_of(scene))
    if abs(moved.factor - 1) < 1e-6:
        return []
    objects = sorted(filter(is_formation, objects_in(scene)), key=lambda obj: obj.name)
    own = {obj: _can_be_made_again(obj) for obj in objects if not store.why_read_only(obj)}
    notes = [f"{obj.name} {store.why_read_only(obj)}" for obj in objects if obj not in own]
    with ExitStack() as edits:
        for obj in own:
            _move_settings(edits.enter_context(store.editing(obj)), moved)
        for which in filter(
            lambda name: getattr(scene.muster, name), (tempos.OWN, tempos.OF_MARKERS)
        ):
            tempo = tempos.tempo_of(scene, which)
            tempos.put(scene, replace(tempo, first=moved(tempo.first)), which)
        notes += frame_rate.change(scene, fps, moved.factor)
    probe.expire()
    for obj, (freezes_again, _) in own.items():
        _move_signed_off(obj, moved, freezes_again)
    for obj, (_, bakes_again) in own.items():
        if bakes_again:
            _bake_again(obj, moved)
        elif records.bake_of(obj):
            notes.append(
                f"The bake of {obj.name} was edited or out of date, so it is not made again"
            )
    return notes
