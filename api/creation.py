"""Make a formation."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from ..core.schema import validation
from ..host.live import runtime
from ..host.stored import store
from ..host.write.creation import formation_object
from .changes import change
from .handles import add_item, set_values


@contextmanager
def new_formation(scene: Any, name: str) -> Iterator[store.Edit]:
    """A formation without cues, to be filled. If that fails, it is removed again."""
    if not isinstance(name, str) or not name:
        raise validation.wrong("name", name, "text that is not empty")
    with formation_object(scene, name) as obj, change(obj) as edit:
        yield edit
    runtime.notice(obj)


def with_first_cue(scene: Any, name: str, unit: Any, cue: Mapping[str, Any]) -> Any:
    with new_formation(scene, name) as edit:
        formation = edit.obj.muster
        add_item(edit, formation, "cue", cue)
        set_values(edit, formation, {"unit": unit})
    return formation
