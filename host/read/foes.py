"""The formations that one fights or flees from, and those that they do."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from ...core.model.snapshot import Foe, Snapshot
from ..stored import vault
from ..stored.references import is_formation
from .reader import Reader
from .snapshots import take


def _named(obj: Any, only_in_use: bool = True) -> Iterator[Any]:
    formation = obj.muster
    for order in formation.order_list:
        is_in_use = formation.route_settings.kind == "orders" or not only_in_use
        if is_in_use and order.kind in ("engage", "scatter"):
            other = (
                order.engage.target if order.kind == "engage" else order.scatter.away_from_object
            )
            if other and is_formation(other):
                yield other


def with_foes(obj: Any, snapshot: Snapshot, reader: Reader) -> Snapshot:
    """An order that newly names a formation gives it one more user, which its stamp shows."""
    # Bakes can make a scene's objects many.
    known = (each for each in reader.scene.objects if each.is_property_set("muster"))
    formations = [each for each in known if is_formation(each) and each.muster.order_list]
    found = [obj]
    for each in found:
        reader.watch(*(other for other in formations if each in _named(other, only_in_use=False)))
        naming = (other for other in formations if each in _named(other))
        found += [other for other in dict.fromkeys((*_named(each), *naming)) if other not in found]
    foes = []
    for other in sorted(found[1:], key=lambda each: each.name):
        own = reader.sibling()
        own.watch(other)
        try:
            foes.append(Foe(take(other, own).snapshot, vault.load(other)))
        finally:
            reader.take_in(own)
    return replace(snapshot, foes=tuple(foes)) if foes else snapshot
