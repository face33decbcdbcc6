"""The venue that a scene stores."""

import json
from dataclasses import asdict
from functools import lru_cache
from typing import Any

from ...core.base.errors import MusterError
from ...core.drill.venue import Venue


def _fixed(value: Any) -> Any:
    return tuple(map(_fixed, value)) if isinstance(value, list) else value


@lru_cache(maxsize=4)
def _from_text(text: str) -> Venue:
    return Venue(**{name: _fixed(value) for name, value in json.loads(text).items()})


def venue_of(scene: Any) -> Venue | None:
    return _from_text(text) if (text := scene.muster.venue_text) else None


def put(scene: Any, venue: Venue | None) -> None:
    if not scene.is_editable:
        raise MusterError(f"The scene {scene.name} is linked from another file. Edit it there")
    scene.muster.venue_text = json.dumps(asdict(venue)) if venue else ""
