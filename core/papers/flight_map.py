"""A flight plan for a map program, as KMZ."""

import math
import re
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, tostring
from xml.sax.saxutils import escape

import numpy as np

from ..base.arrays import Array
from ..formats import archives
from .flight_plan import FlightPlan

# WGS 84: the radius at the equator, and the square of the eccentricity.
_RADIUS, _SQUASH = 6_378_137.0, 0.00669437999014
# As KML has them: opacity, blue, green and red.
_COLORS = {"Flown area": "af5f00", "Fence": "003cc8"}
_UNWRITABLE = re.compile("[\\x00-\\x08\\x0b-\\x1f\\ud800-\\udfff\\ufffe\\uffff]")


def on_earth(points: Array, latitude: float, longitude: float, heading: float) -> Array:
    """(p, 2) longitudes and latitudes. `heading` is the radians from north to +X, clockwise."""
    (x, y), sine = points[:, :2].T.astype(float), math.sin(math.radians(latitude))
    east, north = (
        x * math.sin(heading) - y * math.cos(heading),
        x * math.cos(heading) + y * math.sin(heading),
    )
    across = _RADIUS / math.sqrt(1 - _SQUASH * sine**2)
    along = across * (1 - _SQUASH) / (1 - _SQUASH * sine**2)
    turned = np.degrees(east / (across * max(math.cos(math.radians(latitude)), 1e-9)))
    return np.asarray(
        np.c_[(longitude + turned + 180) % 360 - 180, latitude + np.degrees(north / along)]
    )


def _add(parent: Element, tag: str, **texts: str) -> Element:
    made = SubElement(parent, tag)
    for name, text in texts.items():
        SubElement(made, name).text = _UNWRITABLE.sub("", text)
    return made


def write(path: Path, plan: FlightPlan, site: tuple[float, float, float]) -> None:
    def coordinates(points: Array, height: float = 0) -> str:
        return " ".join(f"{x:.8f},{y:.8f},{height:.2f}" for x, y in on_earth(points, *site))

    rows = [": ".join(row) for row in plan.facts]
    rows += [
        f"{name}: {measured}, with a limit of {limit}" for name, limit, measured in plan.limits
    ]
    # Map programs read a description as HTML.
    about = "<br>".join(map(escape, (*rows, *plan.findings)))
    root = Element("kml", xmlns="http://www.opengis.net/kml/2.2")
    whole = _add(root, "Document", name=plan.title, description=about)
    top = float(plan.heights.max() - plan.pads[:, 2].min())
    outlines = [("Flown area", plan.area, top), *(("Fence", loop, 0.0) for loop, _ in plan.fence)]
    for name, loop, height in outlines:
        style = _add(mark := _add(whole, "Placemark", name=name), "Style")
        _add(style, "LineStyle", color=f"ff{_COLORS[name]}", width="2")
        _add(style, "PolyStyle", color=f"30{_COLORS[name]}")
        mode = "relativeToGround" if height else "clampToGround"
        edge = _add(_add(mark, "Polygon", extrude="1", altitudeMode=mode), "outerBoundaryIs")
        _add(edge, "LinearRing", coordinates=coordinates(np.r_[loop, loop[:1]], height))
    if plan.audience is not None:
        _add(
            _add(whole, "Placemark", name="Audience"),
            "Point",
            coordinates=coordinates(plan.audience[None]),
        )
    pads = _add(whole, "Folder", name="Pads")
    for name, pad in zip(plan.names, plan.pads, strict=True):
        _add(_add(pads, "Placemark", name=name), "Point", coordinates=coordinates(pad[None]))
    with archives.created(path) as archive:
        archive.writestr("doc.kml", tostring(root, "utf-8", xml_declaration=True))
