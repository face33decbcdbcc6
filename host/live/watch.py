"""Whether what was read of a formation still holds."""

from collections.abc import Set
from functools import cached_property
from typing import Any

import bpy

from ..blender import sound
from ..blender.scenes import fps_of, markers_of, metres_of, stretch_of
from ..blender.scratch import is_removed
from ..read.company import Company
from ..read.reader import Reader, Source
from ..read.stamps import stamp
from ..stored import tempos

# Every formation of the file that has a preview, by session_uid.
known_formations: dict[int, Any] = {}


class Stamps:
    """The stamps of one update. Formations that share a curve or a model take its stamp once."""

    def __init__(self, scene: Any) -> None:
        self.timing = (scene.session_uid, fps_of(scene), stretch_of(scene), metres_of(scene))
        self.tempo = tempos.text_of(scene)
        self.company = Company(scene)
        self._taken: dict[int, list[Any]] = {}

    @cached_property
    def formations(self) -> list[tuple[int, int, bool]]:
        """Which formations there are, their users, and whether each is hidden from renders."""
        objects = (obj for obj in known_formations.values() if not is_removed(obj))
        # Asking a large scene for its objects would take too long for every frame.
        return [(o.session_uid, o.users, o.hide_render and not o.animation_data) for o in objects]

    def of(self, uid: int, block: Any) -> list[Any]:
        if uid not in self._taken:
            self._taken[uid] = stamp(block)
        return self._taken[uid]


class Watch:
    """All that one reading depended on, and its stamps as they were then."""

    def __init__(self, obj: Any, scene: Any, reader: Reader, has_members: bool) -> None:
        self.reader = reader
        self._has_unkeyed_edit = reader.has_unkeyed_edit
        self._reads_markers = reader.reads_markers
        # Blender says nothing when an adopted object is removed.
        self._object_count = len(bpy.data.objects) if has_members else 0
        self.restamp(scene)

    def _stamp_now(self, scene: Any, stamps: Stamps) -> list[Any]:
        watched = self.reader.watched
        markers = self._reads_markers and markers_of(scene)
        company = self.reader.has_company and stamps.formations
        own = map(stamps.of, watched, watched.values())
        strips = self.reader.reads_strips and sound.spans_in(scene)
        eyes = [each.hide_get() for each in self.reader.eyed.values()]
        return [stamps.timing, stamps.tempo, markers, strips, company, eyes, *own]

    def restamp(self, scene: Any) -> None:
        """Take the scene as it is now for what was read."""
        self._stamp = self._stamp_now(scene, Stamps(scene))

    def is_current(self, scene: Any, stamps: Stamps | None = None) -> bool:
        """Whether no stamp has changed. Only then do the F-curves that signals hold still exist."""
        try:
            return self._stamp == self._stamp_now(scene, stamps or Stamps(scene))
        except ReferenceError:
            return False

    def holds(
        self, scene: Any, frame: float, touched: Set[int], stamps: Stamps, is_edit: bool
    ) -> bool:
        """Whether the reading is good for this update. Blender reports `touched` as changed."""
        reader = self.reader
        if touched and not touched.isdisjoint(reader.heard):
            return False
        if self._object_count and self._object_count != len(bpy.data.objects):
            return False
        if not self.is_current(scene, stamps):
            return False
        # A frame change drops an edit that was not keyed, and brings fresh values to compare.
        return is_edit or not (self._has_unkeyed_edit or self._probes_are_outdated(frame))

    def _probes_are_outdated(self, frame: float) -> bool:
        for signal in self.reader.probed.values():
            if signal.is_outdated(frame):
                self.reader.sources.clear()
                return True
        return False

    def untouched_sources(self, scene: Any, touched: Set[int]) -> dict[Any, Source]:
        """What was slow to read and has not been edited, for the next reading to use again."""

        def holds(source: Source) -> bool:
            try:
                stamps = [stamp(block) for block in source.blocks]
            except ReferenceError:
                return False
            uids = (block.session_uid for block in source.blocks)
            return stamps == source.stamps and touched.isdisjoint(uids)

        if self._stamp[0] != Stamps(scene).timing:
            return {}
        return {key: source for key, source in self.reader.sources.items() if holds(source)}
