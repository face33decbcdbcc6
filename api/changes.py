"""Apply an edit only if it leaves the formation working."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from ..core.assignment.matcher import Matcher
from ..core.base.errors import MusterError
from ..core.motion.player import Player
from ..host.blender import probe
from ..host.live import runtime
from ..host.read import snapshots
from ..host.read.reader import Reader, clock_of
from ..host.stored import store, vault
from ..host.stored.references import is_formation


def faults(obj: Any) -> list[str]:
    """What stops the formation from working, short of solving anything."""
    scene = runtime.scene_of(obj)
    reader = Reader(clock_of(scene))
    found = []
    try:
        Player(snapshots.take(obj, scene, reader)[0], Matcher(vault.load(obj))).plan.verify()
    except MusterError as error:
        found.append(str(error))
    return [problem.message for problem in reader.problems] + found


def _cause(fault: str) -> str:
    """Without the label of the cue or behavior, which an edit may renumber."""
    return fault.split(": ", 1)[-1]


@contextmanager
def change(obj: Any) -> Iterator[store.Edit]:
    """A fault that the edit brings is an error, and the edit is taken back.

    Faults that were there before do not count, or they could never be mended one at a time.
    """
    if not is_formation(obj):
        raise MusterError(f"{obj.name} is not a formation")
    with probe.session(), store.editing(obj) as edit:
        before = set(map(_cause, faults(obj))) if obj.muster.cue_list else set()
        yield edit
        for fault in faults(obj):
            if _cause(fault) not in before:
                raise MusterError(fault)
