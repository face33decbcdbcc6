"""A bake that has been worked out, and has not touched the scene yet."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from ..blender import compat, scratch
from ..write import keys
from ..write.keys import Keys
from .baked_units import BakedUnit, Channel, Original


@dataclass
class PendingBake:
    """What a bake has built, before it takes the place of the last one."""

    # The units of the last bake, by number, and its actions.
    earlier: dict[int, BakedUnit] = field(default_factory=dict)
    earlier_actions: set[Any] = field(default_factory=set)
    # For each of the user's own objects: its action from the last bake, and the record of that.
    earlier_adopted: dict[Any, tuple[Any, Original]] = field(default_factory=dict)
    # As JSON: the settings of the models that the last bake copied.
    earlier_copied: str = ""
    # Whether it replaces keys that the user has edited.
    overwrites: bool = False
    # The units with new objects, and those of the last bake that go on.
    made: list[BakedUnit] = field(default_factory=list)
    kept: list[BakedUnit] = field(default_factory=list)
    # What brings those up to date. None of it can be taken back, so it runs last.
    updates: list[Callable[[], None]] = field(default_factory=list)
    # New actions, and other new data that no object owns yet.
    actions: list[Any] = field(default_factory=list)
    data: list[Any] = field(default_factory=list)
    # The user's own objects, each with the action that it is to play, and the record of that.
    adopted: dict[Any, tuple[Any, Original]] = field(default_factory=dict)
    # Data and the names that it is to have, which the last bake's may still hold.
    names: list[tuple[Any, str]] = field(default_factory=list)
    # A new action for each set of F-curves and of their numbers of keys.
    _by_build: dict[Any, Any] = field(default_factory=dict)

    @property
    def objects(self) -> list[Any]:
        """The new objects."""
        return [part for unit in self.made for part in unit.parts]

    def action(self, name: str, curves: Sequence[Keys]) -> Any:
        """A new action with these keys."""
        build = tuple((*each[:2], len(each.frames), each.interpolation) for each in curves)
        if alike := self._by_build.get(build):
            # Copying F-curves takes a fraction of the time of making them.
            self.actions.append(action := alike.copy())
            for fcurve, each in zip(compat.curves_of(action), curves, strict=True):
                keys.move_keys(fcurve, each.frames, each.values)
        else:
            action, fcurves = compat.new_action(name)
            self.actions.append(self._by_build.setdefault(build, action))
            for each in curves:
                fcurve = fcurves.new(each.path, index=each.component)
                keys.fill_curve(fcurve, each.frames, each.values, each.interpolation)
        self.names.append((action, name))
        return action

    def copy_no_earlier_action(self) -> None:
        """One of them has got the user's keys, and is no pattern for other units any more."""
        self._by_build.clear()

    def key(self, obj: Any, name: str, curves: Sequence[Keys], old: Iterable[Channel] = ()) -> None:
        """Give an object keys, in place of the F-curves of the `old` channels.

        Its other F-curves stay, and so do the modifiers on these.
        """
        user = keys.attached(obj, self.earlier_actions) if self.earlier_actions else None
        if user is None:
            if curves:
                keys.attach(obj, self.action(name, curves))
            return
        fcurves = compat.curves_in_use(user)
        for path, index in {*old} - {(each.path, each.component) for each in curves}:
            if stale := fcurves.find(path, index=index):
                fcurves.remove(stale)
        for each in curves:
            fcurve = fcurves.find(each.path, index=each.component)
            fcurve = fcurve or fcurves.new(each.path, index=each.component)
            keys.fill_curve(fcurve, each.frames, each.values, each.interpolation)
        keys.fit_strip(user)

    def discard(self) -> None:
        scratch.remove([*self.objects, *self.actions, *self.data])
