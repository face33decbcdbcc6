"""Make a formation that is a library override the file's own."""

from typing import Any

from ...core.base.errors import MusterError
from ..blender.parts import strips_of
from .references import own_bake
from .revisions import note_edit


def _localize(block: Any) -> Any:
    is_foreign = block and (block.library or block.override_library)
    return block.make_local(clear_liboverride=True) if is_foreign else block


def make_local(obj: Any) -> None:
    """With it go its points, its keys, its bake and the objects that it has adopted."""
    if not (obj.is_editable and obj.override_library):
        raise MusterError(f"{obj.name} is not a library override")
    bake = own_bake(obj)
    members = [*obj.muster.member_list, *(bake.muster.members if bake else ())]
    objects = {obj, *filter(None, (member.target for member in members))}
    for block in (bake, *(each for each in objects if each.override_library)):
        _localize(block)
    obj.data = _localize(obj.data)
    for each in (each for each in objects if each.is_editable and each.animation_data):
        for user in (each.animation_data, *strips_of(each)):
            _localize(user.action)
    note_edit(obj)
