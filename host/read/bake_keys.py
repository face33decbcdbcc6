"""The key by which a bake is known to be up to date."""

from collections.abc import Mapping, Sequence
from typing import Any

from ...core.model.keys import stored_key
from ...core.motion.player import Player
from ...core.schema.params import Affects
from .carried import Carried
from .models import Model


def bake_key(poses: str, models: Sequence[Model], carried: Mapping[str, Any]) -> str:
    """A stored key that changes whenever a bake would, whose poses have a key of their own.

    `carried` describes what the formation's own object adds.
    """
    prints = [
        model.fingerprint() | ({"motion": model.motion()} if model.acts else {}) for model in models
    ]
    return stored_key("bake", {"poses": poses, "models": prints, **carried})


def key_of_bake(
    player: Player, models: Sequence[Model], carried: Carried, first: float, last: float
) -> str:
    """That key, and after a "+" the key of the formations that it keeps apart from."""
    own = bake_key(
        player.view.key(Affects.LOOK, last, first), models, carried.described(first, last)
    )
    return own + player.company_key(last)
