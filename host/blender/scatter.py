"""What an object scatters with particles, or on its faces or vertices."""

from typing import Any

import numpy as np

from ...core.base.errors import MusterError
from ...core.model.sources import MeshShape, joined
from .shapes import MeshReader

_MOST_TRIANGLES = 3_000_000
_HAVE_FACES = ("MESH", "CURVE", "FONT", "SURFACE")


def _is_scatter(settings: Any) -> bool:
    """Particles that fly about are no scenery."""
    stands = settings.type == "HAIR" or settings.physics_type == "NO"
    return stands and settings.render_type in ("OBJECT", "COLLECTION")


def is_on_parent(obj: Any) -> bool:
    """Whether an object is shown on its parent's faces or vertices, and not where it stands."""
    return bool(obj.parent and obj.parent.instance_type in ("VERTS", "FACES"))


def sources_of(obj: Any) -> list[Any]:
    """The data that an object's scatter depends on. Empty if it has none."""
    found = list(obj.children) if obj.instance_type in ("VERTS", "FACES") else []
    for settings in filter(_is_scatter, (each.settings for each in obj.particle_systems)):
        found += [settings, settings.instance_object, settings.instance_collection]
    return list(filter(None, found))


def as_rendered(obj: Any, scene: Any, owned: list[Any]) -> Any:
    """A copy in a scratch scene, which shows all that a render has. New data joins `owned`."""

    def shown(original: Any) -> Any:
        owned.append(copy := original.copy())
        copy.hide_viewport = False
        scene.collection.objects.link(copy)
        return copy

    copy = shown(obj)
    for child in map(shown, obj.children if obj.instance_type in ("VERTS", "FACES") else ()):
        inverse, child.parent = child.matrix_parent_inverse.copy(), copy
        child.matrix_parent_inverse = inverse
    for modifier in (each for each in copy.modifiers if each.type == "PARTICLE_SYSTEM"):
        system = modifier.particle_system
        modifier.show_viewport = modifier.show_render and _is_scatter(system.settings)
        owned.append(settings := system.settings.copy())
        system.settings = settings
        settings.display_method, settings.display_percentage = "RENDER", 100
        settings.child_percent, settings.show_unborn, settings.use_dead = (
            settings.rendered_child_count,
            True,
            True,
        )
        if settings.instance_object:
            settings.instance_object = shown(settings.instance_object)
    return copy


def read(evaluated: Any, depsgraph: Any) -> MeshShape:
    """The instances of an evaluated object as one mesh, in its own space."""
    inverse, meshes, parts, count = np.array(evaluated.matrix_world.inverted_safe()), {}, [], 0
    for each in depsgraph.object_instances:
        if each.is_instance and each.parent == evaluated and each.object.type in _HAVE_FACES:
            if (key := each.object.data.as_pointer()) not in meshes:
                mesh = MeshReader()(each.object)
                meshes[key] = MeshShape(mesh.vertices, mesh.triangles, mesh.edges[:0])
            if (count := count + len(meshes[key].triangles)) > _MOST_TRIANGLES:
                raise MusterError(
                    f"An obstacle scatters over the limit of {_MOST_TRIANGLES:,} triangles. "
                    "Scatter a simple trunk with the same seed as the obstacle",
                    "over_limit",
                )
            parts.append(meshes[key].transformed(inverse @ np.array(each.matrix_world)))
    return joined(*parts)
