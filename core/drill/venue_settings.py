"""Make a venue of a user's settings, and give those back."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from ..schema import params as p
from ..schema.validation import checked, declared, unknown, wrong
from .venue import VENUES, Lines, Venue, floor, with_true_hashes

_FAR, _MOST_LINES = 10_000, 200
_METRES = p.number(0, "", low=-_FAR, high=_FAR)
SETTINGS = p.table(
    size=p.number(1, "The width and the depth of a gym's floor or a stage", low=0.5, high=_FAR),
    step=p.number(0.5715, "The length of one step", low=0.01, high=100),
    rounding=p.number(0.25, "Places are told to this part of a step", low=0.01, high=10),
    sides=p.text("", "The names of the audience's left and right"),
    bounds=_METRES,
    side_lines=_METRES,
    depth_lines=_METRES,
    true_hashes=p.toggle(False, "Count from the painted hashes, not from those of the bands' grid"),
)


def _several(name: str, value: Any, count: int) -> tuple[Any, ...]:
    if isinstance(value, str) or not hasattr(value, "__len__") or len(value) != count:
        raise wrong(name, value, f"{count} values")
    return tuple(checked(SETTINGS[name], each) for each in value)


def _lines(name: str, value: Any) -> Lines:
    is_named = isinstance(value, Mapping) and all(isinstance(e, str) and e.strip() for e in value)
    if not is_named or not 0 < len(value) <= _MOST_LINES:
        raise wrong(name, value, f"a dict of 1 to {_MOST_LINES} names, with metres from the middle")
    lines = [(" ".join(each.split()), checked(SETTINGS[name], at)) for each, at in value.items()]
    if name == "side_lines" and min(at for _, at in lines) < 0:
        raise wrong(name, value, "distances of 0 or more, which hold for both sides")
    return tuple(sorted(lines, key=lambda line: line[1]))


def _refuse_twins(name: str, names: Sequence[str]) -> None:
    if len({each.strip().casefold() for each in names} - {""}) < len(names):
        raise wrong(name, names, "names that differ")


def venue_from(kind: Any, settings: Mapping[str, Any]) -> Venue:
    if not isinstance(kind, str) or kind not in VENUES:
        raise unknown("venue", kind, VENUES)
    venue, own = VENUES[kind], dict[str, Any]()
    for name, value in settings.items():
        param = declared(SETTINGS, name, "setting")
        if name.endswith("_lines"):
            own[name] = _lines(name, value)
        elif count := {"size": 2, "sides": 2, "bounds": 4}.get(name):
            own[name] = _several(name, value, count)
        else:
            own[name] = checked(param, value)
    if size := own.pop("size", None):
        if venue.hashes:
            raise wrong("size", size, "left out for a field. Give its bounds")
        venue = floor(kind, *size)
    if own.pop("true_hashes", False) and venue.hashes:
        venue = with_true_hashes(venue)
    left, front, right, back = (venue := replace(venue, **own)).bounds
    if left >= right or front >= back:
        raise wrong("bounds", venue.bounds, "the left, the front, the right and the back")
    _refuse_twins("sides", venue.sides)
    _refuse_twins("The lines", [name for name, _ in (*venue.side_lines, *venue.depth_lines)])
    return venue


def settings_of(venue: Venue) -> dict[str, Any]:
    """As `set_venue` takes them."""
    plain = {name: getattr(venue, name) for name in ("kind", "step", "rounding", "sides", "bounds")}
    return plain | {name: dict(getattr(venue, name)) for name in ("side_lines", "depth_lines")}
