"""The one line that says what state a formation is in, for the sidebar and the viewport."""

from typing import Any, NamedTuple

import bpy

from ..core.checks.report import ERROR
from ..host.live import checked, runtime
from ..host.live.preview import Preview
from ..host.stored.active import active_formation
from ..host.write import instancer
from . import highlights, pens


class Status(NamedTuple):
    """A few words, their icon, and whether the viewport differs from the settings."""

    text: str
    icon: str
    needs_notice: bool = True


def status_of(obj: Any, preview: Preview | None) -> Status:
    problems = [each.message for each in preview.problems] if preview else []
    if problems := [*filter(None, [instancer.damage(obj)]), *problems]:
        return Status(". ".join(problems), "ERROR")
    if preview is None:
        return Status("Live", "INFO", False)
    if preview.work:
        return Status(
            "Paused: this is a draft" if preview.paused else "Solving: this is a draft", "TIME"
        )
    if preview.bake_is_stale:
        return Status("Baked and out of date", "ERROR")
    if not preview.baked and not obj.data.is_editable:
        return Status("Linked and not baked, so it cannot move", "LINKED")
    words = ["Baked"] if preview.baked else ["Live", *filter(None, [preview.activity])]
    if (found := highlights.findings.get(obj.session_uid)) is not None:
        errors = sum(finding.severity == ERROR for finding in found)
        result = f"Check: {errors or 'no'} error{'s' * (errors != 1)}"
        words.append(result if checked.is_current(bpy.context.scene) else "edited since Check")
    return Status(", ".join(words), "KEYFRAME_HLT" if preview.baked else "INFO", False)


def draw() -> None:
    """The sidebar can be scrolled or closed, so the viewport says it too. Also any lasso."""
    context: Any = bpy.context
    if highlights.outline:
        pens.loop(highlights.outline, (1, 1, 1, 0.9))
    formation = active_formation(context)
    if (
        formation
        and context.space_data.overlay.show_overlays
        and not bpy.app.is_job_running("RENDER")
    ):
        obj, scale = formation.id_data, pens.ui_scale()
        if (status := status_of(obj, runtime.peek(obj, context.scene))).needs_notice:
            width = context.region.width - 340 * scale
            pens.text(f"{obj.name}: {status.text}", 70 * scale, 44 * scale, width, (1, 0.8, 0.3, 1))
