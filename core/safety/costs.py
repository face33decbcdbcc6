"""Warn of what Make Safe has changed so much that it shows, with the other ways out."""

from collections.abc import Iterator
from typing import Any

from ..checks.report import WARNING, Finding
from ..model.snapshot import ItemSpec
from ..motion.player import Player
from .editable import Changes
from .figures import dimensions

_SHOWS = 0.15


def _resized(player: Player, changes: Changes, metres: float) -> Iterator[Finding]:
    distance = player.snapshot.limits.min_distance * metres
    for cue in player.plan.timeline.started():
        if (share := changes.total(("count", cue.index))) < 1 - _SHOWS:
            message = (
                f"To keep its size, {cue.label} has only {cue.count:,} of its "
                f"{round(cue.count / share):,} units. For more, make it larger"
            )
            yield Finding("resized", WARNING, message, cue.rest_frame, value=share)
        if abs((factor := changes.total(("scale", cue.index))) - 1) <= _SHOWS:
            continue
        size = float(cue.slots_at_rest.extents.max()) * cue.flight.airspace.scale * metres
        message = f"{cue.label} was {size / factor:.3g} m across, and is now {size:.3g} m. "
        if factor < 1:
            message += f"At its own size it needs an airspace {1 / factor:.2g} times as large"
        elif (factor_alone := factor / changes.total(("with others", cue.index))) < 1 + _SHOWS:
            message += "It has grown with another text of its size. Keep Size on that ends it"
        else:
            fewer = max(int(cue.count / factor_alone ** dimensions(cue)), 1)
            message += f"With Keep Size it may have as few as {fewer:,} of its {cue.count:,} units"
            message += f", and with all it needs a limit of {distance / factor_alone:.2g} m" * bool(
                distance
            )
        yield Finding("resized", WARNING, message, cue.rest_frame, value=factor)


def _slowed(player: Player, changes: Changes) -> Iterator[Finding]:
    snapshot = player.snapshot
    rates: list[tuple[ItemSpec[Any], list[str]]] = [(cue, ["pace"]) for cue in snapshot.cues]
    rates += [
        (each, [name for name, param in each.params.params.items() if param.period])
        for each in snapshot.all_behaviors
    ]
    for item, names in rates:
        factor = min((changes.total((item.uid, name)) for name in names), default=1)
        if factor < 1 - _SHOWS:
            message = (
                f"{item.label} now moves {factor:.2g} times as fast. At its own pace it can move "
                f"{factor:.0%} as far or less, or it needs speeds {1 / factor:.2g} times as high"
            )
            yield Finding("slowed", WARNING, message, value=factor)
    if (factor := changes.total("keys")) > 1 / (1 - _SHOWS):
        message = (
            f"Keyed motion now takes up to {factor:.2g} times as long. In its own time it can go "
            f"{1 / factor:.0%} as far, or it needs speeds {factor:.2g} times as high"
        )
        yield Finding("slowed", WARNING, message, value=1 / factor)


def costs_of(player: Player, changes: Changes, metres: float) -> list[Finding]:
    return [*_resized(player, changes, metres), *_slowed(player, changes)]
