"""A drone show's flight plan."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from ..core.base.arrays import Array
from ..core.base.errors import MusterError
from ..core.base.work import finish
from ..core.checks.report import Report
from ..core.formats.carried import ImportedShow
from ..core.formats.skyc import MAX_DRONES, reading
from ..core.formats.skyc_writer import Staging
from ..core.motion.player import Player
from ..core.motion.pyro import salvos_of
from ..core.papers import flight_map
from ..core.papers.flight_pages import flight_pages
from ..core.papers.flight_plan import FlightPlan, distance_to, flown, limit_rows
from ..core.papers.pages import PAPERS, minutes
from ..core.schema import validation
from ..host.baking.shown import Shown
from ..host.blender import pdf
from ..host.blender.scenes import playback_of, scene_of
from ..host.read.reading import read
from ..host.read.snapshots import limits_in
from . import checking
from .flight_files import viewpoint_of
from .papers import PAPER, path_ending_in
from .site import Site, site_of


def _imported(obj: Any) -> Staging | None:
    player = read(obj).player
    carried = finish(ImportedShow.of(player, player, playback_of(scene_of(obj))))
    return carried.staging() if carried else None


def _site(obj: Any, imported: Staging | None) -> Site | None:
    """The scene's, or else that of an imported show."""
    if (site := site_of(scene_of(obj))) or not (imported and imported.location):
        return site
    with reading(obj.name):
        latitude, longitude, *level = imported.location["origin"]
        heading = math.radians(imported.location.get("orientation", 0))
        return Site(latitude / 1e7, longitude / 1e7, heading, level[0] / 1000 if level else None)


def _imported_pyro(imported: Staging) -> Iterator[tuple[str, str]]:
    shots: dict[str, list[float]] = {}
    for pyro in (each["pyro"] for each in imported.drones if "pyro" in each):
        for time, _, payload in pyro["events"]:
            name = pyro.get("payloads", {}).get(payload, {}).get("name", payload)
            shots.setdefault(str(name), []).append(time)
    for name, times in shots.items():
        yield f"Pyro at {minutes(min(times))}", f"{len(times):,} of {name}, as imported"


def _facts(
    obj: Any, player: Player, report: Report, area: Array, imported: Staging | None
) -> Iterator[tuple[str, str]]:
    playback, site = playback_of(scene_of(obj)), _site(obj, imported)
    errors = len(report.errors)
    yield "Check", f"{errors} error{'s' * (errors > 1)}. Not safe to fly" if errors else "No errors"
    yield "Drones", f"{player.count:,}"
    yield "Duration", f"{minutes((playback.last - playback.first) / playback.fps)} min"
    yield "Flown area", "{:.0f} m along X, and {:.0f} m along Y".format(*np.ptp(area, axis=0))
    if site:
        north = f"+X is {np.degrees(site.heading) % 360:.1f}° from north"
        level = "" if site.altitude is None else f", {site.altitude:g} m above sea level"
        yield "Origin", f"{site.latitude:.7f}, {site.longitude:.7f}{level}. {north}"
    if seen := viewpoint_of(obj, player):
        yield "Audience", f"{distance_to(area, seen.place[:2]):.1f} m from the flown area"
    for own, units, frames in (each for each in salvos_of(player) if len(each.units)):
        time = minutes((frames.min() - playback.first) / playback.fps)
        yield f"Pyro at {time}", f"{len(units):,} of {own.payload}, for {own.burn_time:g} s"
    with reading(obj.name):
        yield from list(_imported_pyro(imported)) if imported else ()


def _plan(obj: Any, imported: Staging | None) -> FlightPlan:
    scene, own = scene_of(obj), read(obj)
    player, playback = own.player, playback_of(scene)
    if not 0 < player.count <= MAX_DRONES:
        raise MusterError(f"A flight plan is for 1 to {MAX_DRONES:,} drones, not {player.count:,}")
    (motion, notes), limits = Shown(own).for_file(scene), limits_in(obj, own.reader)
    report = finish(checking.check(scene, [obj], only_near=True))[0]
    pads, area, seconds, heights = finish(flown(motion, playback, report.max_speed_xy))
    fence, seen = limits.fence(player.snapshot.clock.origin), viewpoint_of(obj, player)
    notes += ["Nothing was checked, because it has no limits"] * limits.are_none
    return FlightPlan(
        obj.name,
        motion.unit_names(obj.name),
        pads,
        area,
        [(loop * playback.metres, holds) for loop, holds in fence.outlines] if fence else [],
        seen.place if seen else None,
        seconds,
        heights,
        list(_facts(obj, player, report, area, imported)),
        list(limit_rows(limits, report)),
        [*notes, *(f"{each.severity.title()}: {each.message}" for each in report.findings)],
    )


def export(obj: Any, path: Any, paper: Any) -> None:
    path, size = path_ending_in(path, ".pdf", ".kmz"), PAPERS[validation.checked(PAPER, paper)]
    imported = _imported(obj)
    if path.suffix.lower() == ".pdf":
        with pdf.document(obj.name) as document:
            document.save(path, flight_pages(_plan(obj, imported), size, document.width))
    elif site := _site(obj, imported):
        flight_map.write(path, _plan(obj, imported), site[:3])
    else:
        raise MusterError("A .kmz file needs to know where the show is. Call set_site first")
