"""The places of an object's own pieces."""

from ...base.errors import MusterError
from ...model.slots import Slots
from ...model.sources import Pieces
from ...schema import params as p
from ...schema.registry import LAYOUTS
from ...schema.settings import ZERO
from ...schema.values import Vector

CUTS = {
    "letters": "Each letter of a text",
    "words": "Each word of a text",
    "islands": "Each part of a mesh that is not joined to the rest",
}


@LAYOUTS(36, group="Your Own", counts_itself=True, writes=True, cuts=True)
def pieces(
    count: int | None,
    *,
    source: Pieces = p.reference("pieces", "The object to cut up, as it is on the time origin"),
    by: str = p.choice("islands", "What a piece is", CUTS),
    origin: Vector = p.vector(
        ZERO, "The place in the world that is the formation's origin", keyable=False, hidden=True
    ),
) -> Slots:
    """The letters, words or islands of an object. With no other unit, each is one."""
    if count is not None and count > len(source.places):
        raise MusterError(f"count is {count:,}, but it has only {len(source.places):,} pieces")
    return Slots(source.places[:count] - origin, letters=source.letters[:count])
