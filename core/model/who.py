"""Which units something is for: a cue, a clip, casualties, or a behavior's falloff."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np

from ..base.arrays import Array
from ..base.cache import memoized
from ..base.errors import MusterError
from ..base.signals import Signal
from ..schema.settings import FalloffSettings, ShareSettings, WhoSettings
from ..schema.validation import unknown
from .selections import Selection, units_in
from .snapshot import RoleSpec, Snapshot
from .sources import MeshShape

# Gives the numbers of a selection's units.
UnitsOf: TypeAlias = Callable[[Selection], Array]


def role_indices(roles: Sequence[RoleSpec], names: str) -> list[int]:
    """The indices of the roles that are named in a text, separated by commas."""
    known = [role.name for role in roles]
    wanted = [name.strip() for name in names.split(",") if name.strip()]
    for name in wanted:
        if name not in known:
            raise unknown("role", name, known)
    return [known.index(name) for name in wanted]


def selected(
    selections: Mapping[str, Selection], name: str, count: int, units_of: UnitsOf = units_in
) -> Array:
    """(count,): which units a stored selection holds."""
    if name not in selections:
        raise MusterError(f"There is no selection named {name!r}")
    return _among(units_of(selections[name]), count)


@memoized()
def _among(units: Array, count: int) -> Array:
    return np.isin(np.arange(count), units)


@dataclass(frozen=True)
class Who:
    """The units that meet all of some conditions, or a count or share of those. None is no rule."""

    # Names, separated by commas.
    roles: str | None = None
    selection: str | None = None
    # The first and the last unit's number.
    numbers: tuple[int, int] | None = None
    inside: Signal[MeshShape] | None = None
    count: int | None = None
    share: float | None = None

    @staticmethod
    def of(own: WhoSettings) -> "Who":
        who = Who(own.roles.strip() or None, own.selection or None, inside=own.inside)
        if not isinstance(own, ShareSettings):
            return who
        return (
            replace(who, share=own.share)
            if own.use_share
            else replace(who, count=own.count or None)
        )

    @staticmethod
    def of_falloff(own: FalloffSettings, frame: float) -> "Who | None":
        """None for a falloff that fades with a unit's place, and for no falloff."""
        if own.falloff == "role":
            return Who(roles=own.falloff_role)
        if own.falloff == "selection":
            return Who(selection=own.falloff_selection)
        if own.falloff == "index":
            return Who(numbers=(own.falloff_first(frame), own.falloff_last(frame)))
        return Who(share=own.falloff_share(frame)) if own.falloff == "random" else None

    @property
    def is_everyone(self) -> bool:
        return self == Who()

    @property
    def needs_frame(self) -> bool:
        """Whether it depends on where units are, or on who is there to be drawn."""
        return any(rule is not None for rule in (self.inside, self.count, self.share))

    def named(self, snapshot: Snapshot, role_of: Array, units_of: UnitsOf = units_in) -> Array:
        """(n,): the units of its roles, selection and numbers."""
        count = len(role_of)
        chosen = np.ones(count, bool)
        if self.roles is not None:
            chosen &= np.isin(role_of, role_indices(snapshot.roles, self.roles))
        if self.selection is not None:
            stored = {**snapshot.selections, **snapshot.color_selections}
            chosen &= selected(stored, self.selection, count, units_of)
        if self.numbers is not None:
            chosen[: self.numbers[0]] = chosen[self.numbers[1] + 1 :] = False
        return chosen

    def drawn_from(self, count: int) -> int:
        """How many it takes of so many."""
        return min(self.count or count, count) if self.share is None else round(self.share * count)

    def verify(self, snapshot: Snapshot, role_of: Array) -> None:
        """Raise if it names what is not there, or asks for more units than there are."""
        self.named(snapshot, role_of)
        if self.count and self.count > len(role_of):
            raise MusterError(f"count is {self.count}, but the formation has {len(role_of)} units")
