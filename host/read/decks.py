"""Whether a formation is aboard something that moves, such as a ship."""

from typing import Any

from ...core.base.signals import Constant, Signal
from ...core.geometry.transform import Transform
from ...core.model.deck import Deck
from .animation import combined
from .reader import Reader
from .world import grounds_of


def _mover(reader: Reader, obj: Any) -> Any:
    """The object whose own motion is all of another's, which may be that itself. Or None."""
    while obj and (basis := reader.plain_basis(obj)) and basis.static:
        obj = obj.parent
    return obj if obj and not reader.world_matrix(obj).static else None


def aboard_of(reader: Reader, obj: Any) -> tuple[Any, Signal[Any]] | None:
    """As `Reader.aboard`. A parent that only carries a formation over still ground is no deck."""
    formation, grounds = obj.muster, grounds_of(obj.muster)
    has_orders = formation.route_settings.kind == "orders"
    stays = has_orders or (obj.parent and obj.parent.type == "MESH" and formation.casualty_list)
    if not (reader.knows_decks and obj.parent and (grounds or stays)):
        return None
    if formation.limits_settings.aircraft or (deck := _mover(reader, obj.parent)) is None:
        return None
    if grounds and _mover(reader, grounds[0]) != deck:
        return None
    return deck, Constant(reader.world_matrix(deck)(formation.time_origin))


def deck_of(reader: Reader) -> Deck | None:
    if reader.aboard is None:
        return None
    deck, held = reader.aboard
    signals = (reader.world_matrix(deck), held)
    motion = combined(lambda now, still: now @ Transform(still).inverted.matrix, *signals)
    return Deck(motion, deck.session_uid)


def as_seen(reader: Reader, anchor: Signal[Any], deck: Deck | None) -> Signal[Any]:
    """Another formation's anchor, which is aboard a `deck` or not, for the one that is read."""
    if (deck and deck.uid) == (reader.aboard and reader.aboard[0].session_uid):
        return anchor
    return reader.seen_from_aboard(
        combined(lambda a, b: a @ b, deck.motion, anchor) if deck else anchor
    )
