"""Pointers to the user's data: what each accepts, and noticing when its target is deleted."""

import os
import uuid
from typing import Any

import bpy

from ...core.base.errors import MusterError
from ...core.schema.params import OBJECTS, REFERENCES, Param
from ...core.schema.validation import wrong
from ..blender import shapes, video
from ..blender.scratch import is_removed

# The custom property that marks the instancer's node tree.
INSTANCER_MARK = "muster_recipe"
ID_TYPES = {
    **dict.fromkeys(OBJECTS, "Object"),
    "collection": "Collection",
    "font": "VectorFont",
    "image": "Image",
    "action": "Action",
    "sound": "Sound",
}
_OBJECT_TYPES = {
    "curve": ("CURVE",),
    "mesh": ("MESH", "CURVE", "FONT", "SURFACE"),
    "pieces": ("MESH", "CURVE", "FONT", "SURFACE"),
    "volume": ("MESH", "EMPTY"),
}
_LOADERS = {"font": "fonts", "image": "images", "sound": "sounds"}


def is_object(value: Any) -> bool:
    """Whether a value is an object that still exists."""
    return isinstance(value, bpy.types.Object) and not is_removed(value)


def is_formation(obj: Any) -> bool:
    # Reading `obj.muster` would add empty settings to every object that is asked.
    return bool(is_object(obj) and obj.is_property_set("muster") and obj.muster.version)


def adopter_of(obj: Any) -> Any:
    """The formation object that moves one of the user's objects, or None."""
    return obj.muster.adoption.owner if obj.is_property_set("muster") else None


def accepts(param: Param, owner: Any, value: Any) -> bool:
    """Whether a pointer setting of the object `owner` may take a value."""
    if not isinstance(value, getattr(bpy.types, ID_TYPES[param.type])) or value == owner:
        return False
    if param.type == "formation":
        return is_formation(value)
    if param.carries and value.type in ("ARMATURE", "EMPTY") and shapes.meshes_of(value):
        return True
    if param.type == "mesh" and value.type == "EMPTY":
        return bool(value.instance_type == "COLLECTION" and value.instance_collection)
    if param.type in _OBJECT_TYPES:
        return value.type in _OBJECT_TYPES[param.type] and not is_formation(value)
    return not (param.name == "unit_object" and is_formation(value))


def checked(param: Param, owner: Any, value: Any) -> Any:
    """The data-block for a user's value. A font or image may be given as a path."""
    if isinstance(value, bpy.types.PropertyGroup):
        value = value.id_data
    if isinstance(value, bpy.types.ID) and is_removed(value):
        raise MusterError(f"{param.name} has been deleted")
    if param.type in _LOADERS and isinstance(value, str | os.PathLike):
        return _loaded(param, bpy.path.abspath(os.fspath(value)))
    if value is not None and not accepts(param, owner, value):
        other = " other than the formation" if value == owner or is_formation(value) else ""
        raise wrong(param.name, value, REFERENCES[param.type] + other)
    return value


def _loaded(param: Param, path: str) -> Any:
    blocks = getattr(bpy.data, _LOADERS[param.type])
    try:
        return blocks.load(path, check_existing=True)
    except RuntimeError:
        raise MusterError(
            f"{param.name}: cannot read {path!r} as {REFERENCES[param.type]}"
        ) from None


def scene_token(block: Any) -> str:
    """A text that names the scene that an object is in, which an appended object lacks."""
    scenes = block.users_scene if isinstance(block, bpy.types.Object) else ()
    scene: Any = next((scene for scene in scenes if scene.is_editable), None)
    if scene and not scene.muster.token:
        scene.muster.token = uuid.uuid4().hex
    return str(scene.muster.token) if scene else ""


def was_unlinked(obj: Any, token: str) -> bool:
    """Whether an object was deleted in the viewport, which only unlinks one that is in use."""
    scenes: Any = bpy.data.scenes
    return bool(token and any(s.muster.token == token for s in scenes) and not obj.users_collection)


def remember(holder: Any, param: Param) -> None:
    """Note what a pointer was set to. Blender clears pointers without a word."""
    block = getattr(holder, param.name)
    setattr(holder, f"{param.name}_was", block.name if block else "")
    setattr(holder, f"{param.name}_was_in", scene_token(block))
    if param.type in ("font", "image") and block:
        pack(block)


def pack(block: Any) -> None:
    """Store a font or image in the .blend, with any painting that was done on it."""
    on_disk = os.path.isfile(bpy.path.abspath(block.filepath, library=block.library))
    # Blender cannot pack a movie or a sequence.
    if (
        block.is_editable
        and not video.is_video(block)
        and (getattr(block, "is_dirty", False) or (on_disk and not block.packed_file))
    ):
        block.pack()


def trouble(holder: Any, param: Param) -> str:
    """Why a pointer cannot be used, or nothing."""
    block, was = getattr(holder, param.name), getattr(holder, f"{param.name}_was")
    what = param.name.replace("_", " ")
    if block is None:
        if was:
            return f"the {what} {was!r} has been deleted. Pick another"
        return "" if param.optional else f"pick {REFERENCES[param.type]} as the {what}"
    for part in (block, getattr(block, "data", None)):
        if part and part.is_missing:
            return f"the {what} {part.name!r} is missing from the library {part.library.filepath}"
    is_file = (
        param.type in _LOADERS and block.filepath not in ("", "<builtin>") and not block.packed_file
    )
    if is_file and not os.path.isfile(bpy.path.abspath(block.filepath, library=block.library)):
        return f"the file {block.filepath!r} of the {what} is missing"
    if was_unlinked(block, getattr(holder, f"{param.name}_was_in")):
        return f"the {what} {block.name!r} has been deleted. Pick another"
    return ""


def users_of(blocks: list[Any]) -> dict[Any, set[Any]]:
    """The data-blocks that use each of `blocks`."""
    return bpy.data.user_map(subset=blocks) if blocks else {}  # type: ignore[call-arg]


def own_bake(obj: Any) -> Any:
    """A formation's bake collection, or None. A duplicate points at its original's."""
    collection = obj.muster.bake_collection
    return collection if collection and collection.muster.owner == obj else None


def bakes_within(collection: Any) -> set[Any]:
    """The bakes, and their objects, of the formations in a collection.

    A bake goes where its formation is, but stands for that, and so is no model or obstacle.
    """
    bakes = [
        bake for obj in collection.all_objects if is_formation(obj) and (bake := own_bake(obj))
    ]
    made = (member for bake in bakes for member in bake.muster.members if not member.action)
    return {*bakes, *(member.target for member in made)}


def is_instancer(modifier: Any) -> bool:
    """Whether a modifier is the one that puts a formation's units on its points."""
    return bool(
        modifier.type == "NODES" and modifier.node_group and INSTANCER_MARK in modifier.node_group
    )
