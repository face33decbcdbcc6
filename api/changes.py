"""Apply an edit only if it leaves the formation working."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from ..core.base.errors import MusterError
from ..host.blender import probe
from ..host.read.problems import Problem, new_among
from ..host.read.reading import read
from ..host.stored import store
from ..host.stored.references import is_formation


def problems_of(obj: Any) -> list[Problem]:
    """What stops the formation from working, short of solving anything."""
    return read(obj).verified().problems


@contextmanager
def change(obj: Any) -> Iterator[store.Edit]:
    """A fault that the edit brings is an error, and the edit is taken back.

    Faults that were there before do not count, or they could never be mended one at a time.
    """
    if not is_formation(obj):
        raise MusterError(f"{obj.name} is not a formation")
    with probe.session(), store.editing(obj) as edit:
        before = problems_of(obj) if obj.muster.cue_list else []
        yield edit
        # Physics is baked last, once the scene is set up.
        after = [each for each in problems_of(obj) if each.error.code != "unbaked_physics"]
        if problem := new_among(after, before):
            raise problem.error
