"""Make Safe, on a stored formation."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from ..core.base.work import Work, finish
from ..core.checks.report import Report
from ..core.drill.venue import Venue
from ..core.model.playback import Playback
from ..core.model.snapshot import ItemSpec
from ..core.motion.player import Player
from ..core.safety import drill
from ..core.safety import make_safe as mending
from ..core.safety.scheduling import Schedule
from ..core.schema import params as p
from ..core.schema import validation
from ..host.baking import records
from ..host.baking.shown import showings_in
from ..host.blender.scenes import play_at_least_to, playback_of, scene_of
from ..host.edits import keys, retiming
from ..host.read.reading import player_of, read
from ..host.read.snapshots import limits_in
from ..host.stored import links, store
from ..host.stored.venues import venue_of
from . import baking, checking
from .drill import is_drill

SHORTEN = p.toggle(False, "Also shorten the morphs that are longer than they must be").named(
    "shorten"
)


class _StoredFormation:
    """A formation within one edit, which takes all back if it is stopped."""

    def __init__(self, edit: store.Edit) -> None:
        self._edit, self._obj, self._scene = edit, edit.obj, scene_of(edit.obj)
        edit.on_failure(lambda end=self._scene.frame_end: setattr(self._scene, "frame_end", end))

    def _item(self, spec: ItemSpec[Any]) -> Any:
        formation = self._obj.muster
        return next(e for e in links.items_in(formation) if getattr(e, "uid", None) == spec.uid)

    def player(self) -> Player:
        return player_of(self._obj)

    def playback(self) -> Playback:
        return playback_of(self._scene)

    def venue(self) -> Venue | None:
        return venue_of(self._scene)

    def other_drills(self) -> list[Player]:
        others = [e for e in checking.formations_in(self._scene) if e != self._obj and is_drill(e)]
        shown = (obj for obj, ways in showings_in(self._scene, others).items() if () in ways)
        return [each.player for each in map(read, shown) if not each.problems and each.player.count]

    def swap(self, cue: ItemSpec[Any], pairs: Sequence[tuple[int, int]]) -> None:
        for first, second in pairs:
            pair = self._item(cue).swap_list.add()
            pair.first, pair.second = first, second
            self._edit.on_failure(partial(self._drop_last_swap, cue))

    def _drop_last_swap(self, cue: ItemSpec[Any]) -> None:
        swaps = self._item(cue).swap_list
        swaps.remove(len(swaps) - 1)

    def check(self) -> Work[Report]:
        # A drill's check lists each pair.
        to_mend = not is_drill(self._obj) or bool(records.bake_of(self._obj))
        work = checking.check(self._scene, [self._obj], only_near=True, to_mend=to_mend)
        return (yield from work)[0]

    def verdict(self, live: Report) -> Work[Report]:
        obj, notes = self._obj, []
        bake, ways = records.bake_of(obj), showings_in(self._scene, [obj])[obj]
        has_more = obj.muster.limits_settings.aircraft
        if live.ok and not bake and not any(ways):
            live.findings += (yield from checking.spectacle(obj, live)) if has_more else ()
            return live
        if any(finding.code == "stale_bake" for finding in live.findings):
            yield from baking.bake_again(obj)
            notes.append("It is baked again")
        work = checking.check(self._scene, [obj], only_near=True)
        # A new bake cannot be taken back, so nothing stops the work after it.
        report = (finish(work) if notes else (yield from work))[0]
        report.notes = notes
        return report

    def set(self, item: ItemSpec[Any], **values: Any) -> None:
        self._edit.set(self._item(item), values)

    def adjust(self, item: ItemSpec[Any], name: str, factor: float = 1, shift: Any = 0) -> None:
        keys.adjust(self._edit, self._item(item), name, factor, shift)

    def keys_around(self, item: ItemSpec[Any] | None, frame: float) -> tuple[float, float] | None:
        return keys.keys_around(self._obj, item and self._item(item), frame)

    def retime(self, schedule: Schedule) -> None:
        cues = self.player().view.listed
        starts = {cue.index: cue.start for cue in cues}
        for index, (start, duration) in schedule.timings.items():
            is_same = abs(duration - cues[index].settings.duration) < 1e-3
            retiming.set_timing(
                self._edit, index, starts[index], start, None if is_same else duration
            )
        retiming.warp_items(self._edit, schedule.warp, schedule.cue_warps, starts)
        keys.warp_all_keys(self._edit, schedule.warp, schedule.cue_warps)

    def play_to(self, frame: float) -> None:
        play_at_least_to(self._scene, frame)


def make_safe(obj: Any, shorten: bool, changes: Mapping[str, Any]) -> Work[Any]:
    """The check after the edits. If it is stopped early, nothing has changed."""
    shorten, notes = validation.checked(SHORTEN, shorten), []
    with store.editing(obj) as edit:
        stored = checking.limits_of(obj)
        checking.store_limits(edit, changes)
        if checking.limits_of(obj) != stored:
            notes.append("The limits are stored")
        reading = read(obj)
        if not (is_drill(obj) or all(cue.kind.plays for cue in reading.player.snapshot.cues)):
            notes += ["Keep Apart is now on"] * (not reading.player.view.keeps_apart[0])
            edit.put(obj.muster, "keep_apart", "on")
        show, limits = _StoredFormation(edit), limits_in(obj, reading.reader)
        report = yield from (
            drill.make_safe(show, obj.name)
            if is_drill(obj)
            else mending.make_safe(show, limits, shorten)
        )
    report.notes[:0] = notes
    return report
