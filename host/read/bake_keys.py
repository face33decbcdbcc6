"""The key by which a bake is known to be up to date."""

from collections.abc import Sequence

from ...core.model.keys import stored_key
from ...core.plan.plan import Plan
from ...core.schema.params import Affects
from .models import Model


def bake_key(plan: Plan, models: Sequence[Model], first: float, last: float) -> str:
    """A stored key that changes whenever a bake between two frames would."""
    poses = plan.key(Affects.LOOK, last, first)
    return stored_key("bake", {"poses": poses, "models": [each.fingerprint() for each in models]})
