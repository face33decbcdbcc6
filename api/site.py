"""Where on Earth a scene's origin is."""

import json
from typing import Any, NamedTuple

from ..core.base.errors import MusterError
from ..core.schema import params as p
from ..core.schema import validation

_PARAMS = p.table(
    latitude=p.number(0, "Degrees north", low=-90, high=90),
    longitude=p.number(0, "Degrees east", low=-180, high=180),
    heading=p.angle(0, "The angle from north to +X, clockwise", low=-6.2832, high=6.2832),
    altitude=p.number(0, "Metres above sea level", low=-1000, high=10_000),
)


class Site(NamedTuple):
    """Degrees, degrees, radians and metres."""

    latitude: float
    longitude: float
    heading: float
    altitude: float | None


def site_of(scene: Any) -> Site | None:
    return Site(*json.loads(text)) if (text := scene.muster.site_text) else None


def set_site(scene: Any, site: Site) -> None:
    """A latitude and a longitude of None take the site away."""
    if not scene.is_editable:
        raise MusterError(f"{scene.name} is linked from another file. Edit it there")
    if all(each is None for each in site[:2]):
        scene.muster.site_text = ""
        return
    values = [
        None if name == "altitude" and value is None else validation.checked(_PARAMS[name], value)
        for name, value in site._asdict().items()
    ]
    # As text, because Blender's numbers would round a place by a metre.
    scene.muster.site_text = json.dumps(values)
