"""Counts the edits to each formation's settings, so that a frame need not read them all again."""

from collections import Counter
from typing import Any

from ..blender import probe

_EDITS: Counter[int] = Counter()


def note_edit(obj: Any) -> None:
    _EDITS[obj.session_uid] += 1
    obj.update_tag()
    probe.expire()


def revision(obj: Any) -> int:
    return _EDITS[obj.session_uid]
