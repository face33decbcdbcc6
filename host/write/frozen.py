"""Characters' frozen poses, which the preview and caches instance.

Nodes make them from the bones' matrices. What nodes cannot bend has a still copy for each pose.
"""

from collections.abc import Sequence
from typing import Any

import bpy
from mathutils import Matrix

from ...core.base.digest import digest, rounded
from ...core.motion.acting import Acting
from ...core.motion.pose_table import Pose
from ..blender import scratch, shapes
from ..read.copied import settings_copied
from ..read.models import Model
from ..read.reading import Reading
from . import pieces, pose_nodes
from .copies import copy_model, own_shapes, silence
from .instancer import is_seen
from .posing import Poser
from .skinning import rigs_of, skinning_of

_MARK, _HOLDER = "muster_recipe", "muster_holder"


def holds_poses(collection: Any) -> bool:
    return _MARK in collection


def release_poses(holder: Any) -> None:
    """Let go of frozen poses, and remove them unless a duplicate or a cache still uses them."""
    collection, holder.pose_collection = holder.pose_collection, None
    if collection and not collection.users:
        objects = list(collection.all_objects)
        meshes = [each.data for each in objects if each.data and each.data.get("muster_baked")]
        trees = [getattr(own, "node_group", None) for each in objects for own in each.modifiers]
        trees = [each for each in trees if each and each.get("muster_baked")]
        scratch.remove([*objects, *meshes, *trees, *collection.children_recursive, collection])


def posed_models(reading: Reading, acting: Acting | None) -> list[Model]:
    """The models, with each character replaced by its frozen poses. These are in no scene."""
    formation, models = reading.obj.muster, reading.models
    tables = zip(models, acting.tables, strict=True) if acting else ()
    cast = [(model, table.poses) for model, table in tables if model.gait]
    cuts = [model.cut for model in models if model.cut]
    recipe = digest(
        *(each.key for each in cuts),
        [
            (
                [part.name_full for part in model.parts],
                model.fingerprint(),
                settings_copied(model),
                model.motion(),
                repr(poses),
                _rests_of(model),
            )
            for model, poses in cast
        ],
    )
    if formation.pose_collection and formation.pose_collection.get(_MARK) != recipe:
        release_poses(formation)
    if (cast or cuts) and not formation.pose_collection:
        collection: Any = bpy.data.collections.new(".Muster Poses")
        collection[_MARK] = recipe
        # Appending puts it in the scene, also where no Muster is there to take it out.
        collection.hide_render = collection.hide_viewport = True
        # Nothing else points at a rig's children, so appending would leave them behind.
        parts = (part for model, _ in cast for part in model.parts)
        collection["muster_parts"] = {str(at): part for at, part in enumerate(parts)}
        shared: dict[Any, dict[int, Any]] = {}
        for model, poses in cast:
            character = _child_of(collection, ".Muster Character")
            if not _in_nodes(character, model, poses, reading, shared):
                _freeze(character, model, poses)
        for cut in cuts:
            collection.objects.link(pieces.holder_of(cut))
        formation.pose_collection = collection
    characters = iter(formation.pose_collection.children if cast else ())
    posed = [_as_model(next(characters)) if each.gait else each for each in models]
    if cuts:
        holder = formation.pose_collection.objects[0]
        posed[0] = Model(
            holder, (holder,), material=posed[0].material, pieces=len(cuts[0].pieces.places)
        )
        posed[0] = posed[0]._replace(attributes=("color", *reading.attributes))
    return posed


def _rests_of(model: Model) -> Any:
    """All else that the matrices of poses in nodes follow from."""
    if (rigs := rigs_of(model)) is None:
        return None
    bones = (each.data.bones for each in model.parts if each.type == "ARMATURE")
    return repr(rigs), [
        (
            each.keys(),
            rounded(shapes.rows(each, "matrix_local", 16)),
            shapes.rows(each, "use_deform", 1, bool),
        )
        for each in bones
    ]


def _as_model(character: Any) -> Model:
    holder = character.get(_HOLDER)
    return Model(holder, (holder,), is_many=True) if holder else Model(character, (), is_many=True)


def _in_nodes(
    character: Any,
    model: Model,
    poses: Sequence[Pose],
    reading: Reading,
    shared: dict[Any, dict[int, Any]],
) -> bool:
    """Whether that could be done. `shared` has the parts of the models that were done before."""
    if (skinning := skinning_of(model)) is None:
        return False
    table = pose_nodes.Table(model, skinning, poses, reading.reader, reading.obj.muster.time_origin)
    if not table.is_exact:
        return False
    if model.source not in shared:
        shared[model.source] = pose_nodes.bare_parts(model, skinning)
        for part in shared[model.source].values():
            character.objects.link(part)
    character[_HOLDER] = pose_nodes.holder_of(table, shared[model.source])
    character.objects.link(character[_HOLDER])
    return True


def _child_of(parent: Any, name: str) -> Any:
    parent.children.link(child := bpy.data.collections.new(name))
    child[_MARK] = ""
    return child


def _freeze(character: Any, model: Model, poses: Sequence[Pose]) -> None:
    poser, manager = Poser(model), bpy.context.window_manager
    manager.progress_begin(0, len(poses))
    with scratch.scratch() as blocks:
        # Copied once, because a downloaded rig can have a track for each of a hundred clips.
        blocks += (bare := copy_model(model))
        silence(bare, model)
        bare[0].matrix_basis = Matrix()
        for part in bare:
            part.name = ".Muster Pose"
        plain = Model(bare[0], tuple(bare))
        for at, pose in enumerate(poses):
            # Nodes take the children of a collection in the order of their names.
            collection, parts = _child_of(character, f".Muster Pose {at:05} "), copy_model(plain)
            own_shapes(parts, model)
            poser.put(parts, pose)
            for part in parts:
                part.hide_viewport = part.hide_render = not is_seen(part)
                collection.objects.link(part)
            manager.progress_update(at)
    manager.progress_end()
