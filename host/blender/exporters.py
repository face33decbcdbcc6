"""Blender's own exporters, with the settings that give one clip."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import bpy

from ...core.formats import gltf
from ...core.formats.clips import ExportedClip
from ...core.formats.files import written_whole
from ...core.formats.gltf_clip import shape_clip
from . import fbx, scratch, unit_colors
from .export_errors import run_exporter
from .marker import glows_as_balls
from .scenes import fps_of, metres_of
from .shared_meshes import sharing_meshes

_GLTF = {
    "use_selection": True,
    "use_active_scene": True,
    "export_animation_mode": "SCENE",
    "export_anim_scene_split_object": False,
    "export_apply": True,
    "export_anim_slide_to_zero": True,
    "export_lights": True,
}
_FBX = {
    "use_selection": True,
    "add_leaf_bones": False,
    # Paths would be this machine's, or lead out of the temporary folder.
    "path_mode": "COPY",
    "embed_textures": True,
    # Otherwise every object gets a take for every action.
    "bake_anim_use_all_actions": False,
    "bake_anim_use_nla_strips": False,
    "bake_anim_simplify_factor": 0,
}
_USD = ("wm.usd_export", {"selected_objects_only": True, "export_animation": True})
GLTF = (".glb", ".gltf")
# The operator and settings for each file ending.
FORMATS: dict[str, tuple[str, dict[str, Any]]] = {
    ".glb": ("export_scene.gltf", {**_GLTF, "export_format": "GLB"}),
    ".gltf": ("export_scene.gltf", {**_GLTF, "export_format": "GLTF_SEPARATE"}),
    ".fbx": ("export_scene.fbx", _FBX),
    ".abc": ("wm.alembic_export", {"selected": True, "as_background_job": False}),
    **dict.fromkeys((".usd", ".usda", ".usdc"), _USD),
}


def exporter(ending: str) -> Any:
    """The export operator for a file ending, or None where this Blender has none."""
    group, name = FORMATS[ending][0].split(".")
    operators = getattr(bpy.ops, group)
    return getattr(operators, name) if name in dir(operators) else None


@contextmanager
def _only_selected(scene: Any, objects: Sequence[Any]) -> Iterator[None]:
    """Select only `objects` for the block, then restore the selection, hiding and frame."""
    layer = bpy.context.view_layer
    selected, active, frame = (
        list(layer.objects.selected),
        layer.objects.active,
        scene.frame_current,
    )
    with scratch.scratch() as blocks:
        # In a collection of their own they can be selected, wherever else they are hidden.
        blocks.append(collection := bpy.data.collections.new(scratch.NAME))
        scene.collection.children.link(collection)
        for obj in objects:
            collection.objects.link(obj)
        layer.update()
        hidden = [obj for obj in objects if obj.hide_get()]
        try:
            for obj in (*selected, *hidden):
                obj.select_set(False)
                obj.hide_set(False)
            for obj in objects:
                obj.select_set(True)
            yield
        finally:
            for obj in objects:
                obj.select_set(False)
            for obj in selected:
                obj.select_set(True)
            for obj in hidden:
                obj.hide_set(True)
            layer.objects.active = active
            scene.frame_set(frame)


@contextmanager
def _playing(scene: Any, clip: ExportedClip) -> Iterator[None]:
    """For the block, the scene's range is the clip's, which is what exporters go by."""
    own = scene.frame_start, scene.frame_end
    try:
        scene.frame_start, scene.frame_end = clip.first, clip.last
        scene.frame_set(clip.first)
        yield
    finally:
        scene.frame_start, scene.frame_end = own


def export(scene: Any, objects: Sequence[Any], path: Path, clip: ExportedClip) -> list[str]:
    """Write `objects` in the format that the path's ending names. Returns what it cannot carry."""
    ending = path.suffix.lower()
    is_gltf = ending in GLTF
    with (
        written_whole(path) as temporary,
        _only_selected(scene, objects),
        glows_as_balls(objects),
        _playing(scene, clip),
    ):
        glows = unit_colors.glows_of(objects)
        colors = {obj.name: unit_colors.color_of(obj) for obj in objects}
        with ExitStack() as prepared:
            prepared.enter_context(unit_colors.as_plain_materials([] if is_gltf else objects))
            if is_gltf or ending == ".fbx":
                prepared.enter_context(sharing_meshes(objects))
            if is_gltf:
                # In a file without actions Blender 4.3 writes no clip, though adopted objects move.
                prepared.enter_context(scratch.scratch()).append(bpy.data.actions.new(scratch.NAME))
            if ending == ".fbx":
                prepared.enter_context(fbx.writing(clip))
            settings = FORMATS[ending][1]
            if is_gltf and clip.rest is not None:
                scene.frame_set(clip.rest)
                settings = settings | {"export_current_frame": True}
            run_exporter(exporter(ending), temporary.with_suffix(ending), settings)
        temporary.with_suffix(ending).replace(temporary)
        if is_gltf:
            document = gltf.GltfFile(temporary)
            shape_clip(document, clip, fps_of(scene))
            document.share_skins()
            document.compact()
            document.color(colors, glows)
            # Blender's other exporters apply the scene's unit scale themselves.
            if metres_of(scene) != 1:
                document.scale(metres_of(scene))
            document.save()
    return _lost(clip, objects, path, bool(glows), is_gltf)


def _lost(
    clip: ExportedClip, objects: Sequence[Any], path: Path, has_colors: bool, is_gltf: bool
) -> list[str]:
    lost = []
    if has_colors and unit_colors.change_with_time(objects):
        lost.append(f"{path.name} cannot animate colors. It has those of frame {clip.first}")
    if has_colors and not is_gltf and any(obj.instance_collection for obj in objects):
        lost.append(f"{path.name} cannot color units that are whole collections. glTF can")
    if has_colors and not is_gltf and unit_colors.tints_textures(objects):
        lost.append(f"{path.name} cannot tint a texture by a unit's color. glTF can")
    return lost
