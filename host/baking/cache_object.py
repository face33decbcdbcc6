"""The one object of a cache bake: its data, its modifiers and its render settings."""

from collections.abc import Mapping, Sequence, Set
from contextlib import suppress
from typing import Any

from ..blender import modifiers, scratch
from ..blender.parts import drivers_of
from ..read.reading import Reading
from ..write import keys
from ..write.keys import Keys
from . import rendering
from .baked_units import BakedUnit, Original
from .pending import PendingBake

_OWN_MODIFIERS = ("Muster Cache", "Muster Units")

# On a cache's mesh: the names of the further attributes that it has.
CARRIES = "muster_attributes"
# On its first tree: the data that draws its trails and links.
HELPERS = "muster_helpers"


def private_data(obj: Any) -> list[Any]:
    """The mesh and the node trees that a bake made for just this object."""
    blocks = (obj.data, *(getattr(each, "node_group", None) for each in obj.modifiers))
    return [block for block in blocks if block and block.get("muster_baked")]


def remove_unused(blocks: Sequence[Any]) -> None:
    """Those that nothing uses, with the hidden objects that only they took in."""
    scratch.remove(
        [e for block in blocks if not block.users for e in block.get(HELPERS, {}).values()]
    )
    scratch.remove(block for block in blocks if not block.users)


def is_own(modifier: Any) -> bool:
    """Whether a modifier is one of those that play a cache."""
    return bool((tree := getattr(modifier, "node_group", None)) and tree.get("muster_baked"))


def fit(
    pending: PendingBake,
    unit: BakedUnit,
    reading: Reading,
    mesh: Any,
    trees: Sequence[Any],
    render_keys: Mapping[str, Keys],
) -> None:
    """Make a cache object play a new mesh. What the user has added to it stays."""
    cache, original, carried = unit.parts[0], unit.original, reading.carried
    if original.is_spare:
        unit.bring_back(1)
    old_data = private_data(cache)
    if cache.data != mesh:
        for material in cache.data.materials:
            mesh.materials.append(material)
        cache.data = mesh
    names = _replace_modifiers(cache, original, reading, trees)
    remove_unused(old_data)
    # The user's modifiers work in the formation's own space.
    if cache.parent in (None, reading.obj):
        cache.parent = reading.obj if len(trees) > 1 else None
    values = rendering.still_values(carried, original.values)
    before = original.values | {path: None for path, _ in original.channels}
    rendering.set_changed(cache, values, before)
    pending.key(cache, cache.name, list(render_keys.values()), original.channels)
    original.values = values
    original.note_keys(render_keys.values(), lambda: keys.curves_played(cache))
    for made in original.parts:
        made |= {"modifiers": names, "has_parent": len(trees) > 1}
    original.model = "cache"


def _replace_modifiers(
    cache: Any, original: Original, reading: Reading, trees: Sequence[Any]
) -> list[str]:
    """Put the bake's modifiers at the top of the stack. Returns their names."""
    earlier = original.parts[0]["modifiers"] if original.model else _OWN_MODIFIERS
    for modifier in [each for each in cache.modifiers if each.name in earlier]:
        for curve in drivers_of(cache):
            if curve.data_path.startswith(modifier.path_from_id()):
                cache.animation_data.drivers.remove(curve)
        cache.modifiers.remove(modifier)
    users_own, carried = len(cache.modifiers), reading.carried
    for name, tree, following in zip(
        _OWN_MODIFIERS, trees, (carried.before, carried.after), strict=False
    ):
        cache.modifiers.new(name, "NODES").node_group = tree
        for modifier in following:
            _follow(cache, modifier, carried.animated)
    for at in range(len(cache.modifiers) - users_own):
        cache.modifiers.move(users_own + at, at)
    return cache.modifiers.keys()[: len(cache.modifiers) - users_own]


def _follow(cache: Any, modifier: Any, animated: Set[str]) -> None:
    """Copy a modifier of the formation. Plain drivers take its animated settings from there."""
    formation, prefix = modifier.id_data, modifier.path_from_id()
    copy = modifiers.copy_onto(cache, modifier)
    for path in (each for each in animated if each.startswith(prefix)):
        # Keys may be left on a setting that is gone.
        with suppress(TypeError, ValueError):
            made = cache.driver_add(copy.path_from_id() + path.removeprefix(prefix))
            for curve in made if isinstance(made, list) else [made]:
                curve.driver.type, target = "SUM", curve.driver.variables.new().targets[0]
                index = f"[{curve.array_index}]" if isinstance(made, list) else ""
                target.id, target.data_path = formation, path + index
