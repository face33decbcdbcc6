"""Format 1 stored an SVG file as outlines and triangles, and a text's slots without letters."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from ...core.base.arrays import Array
from ...core.formats.colors import linear_to_srgb
from ...core.geometry.neighbors import nearest_within, typical_spacing
from ...core.kinds.layouts import common, figures
from ...core.kinds.layouts.drawn import fitted
from ...core.model.saved import Results
from ...core.model.sources import lines_of
from ...core.plan.cues.cue_slots import CueSlots
from ...core.plan.plan import Plan
from ..blender.svg_art import read_svg
from ..stored import blobs

_INK = ("pixels", "shape")


def _as_svg(art: Mapping[str, Array]) -> bytes:
    low, size = art["line_points"].min(0)[:2], np.ptp(art["line_points"], axis=0).max() or 1.0

    def path(points: Array, closed: bool) -> str:
        corners = ((points[:, :2] - low) / size * (1000, -1000)).tolist()
        return "M" + " ".join(f"{x:.3f},{y:.3f}" for x, y in corners) + "Z" * closed

    # Art without colors is black in a file.
    colors = linear_to_srgb(art["colors"][:, :3]).clip(0, 1) * 255 * (art["colors"] != 1).any()
    lines, shapes = lines_of(art), []
    for figure, color in enumerate(colors.round().astype(int).tolist()):
        paint = "rgb({},{},{})".format(*color)
        if fill := "".join(path(t, True) for t in art["corners"][art["triangle_figure"] == figure]):
            shapes.append(f'<path d="{fill}" fill="{paint}"/>')
        else:
            own = (lines[at] for at in np.flatnonzero(art["line_figure"] == figure))
            line = "".join(path(each.points, each.closed) for each in own)
            shapes.append(f'<path d="{line}" fill="none" stroke="{paint}" stroke-width="6"/>')
    page = 'xmlns="http://www.w3.org/2000/svg" viewBox="-10 -1010 1020 1020"'
    return f"<svg {page}>{''.join(shapes)}</svg>".encode()


def _drawings(obj: Any) -> Iterator[tuple[Any, Any]]:
    for cue in obj.muster.cue_list:
        if "corners" in (content := blobs.from_text(cue.svg.path_content)):
            yield cue.svg, content


def _store(layout: Any, key: str, arrays: Mapping[str, Array]) -> None:
    """The content keeps its key, by which saved slots and bakes know it."""
    layout.path_content = f"{key}:{blobs.to_text(arrays).partition(':')[2]}"


def render_drawings(obj: Any) -> None:
    """Give each drawing its pixels. It stays beside them until its slots are stored."""
    for layout, art in _drawings(obj):
        _store(layout, art.key, {**art, **read_svg(_as_svg(art), "The stored drawing")})


def drop_drawings(obj: Any) -> None:
    for layout, art in _drawings(obj):
        _store(layout, art.key, {name: art[name] for name in _INK})


def slots(plan: Plan) -> Results:
    """The slots of drawings that the file lacks, and those of texts with their letters."""
    results: Results = {}
    for cue in (each for each in plan.timeline.cues if each.count and not each.reuses):
        kind, own = cue.spec.kind, cue.slots.as_laid_out
        if kind.writes and own.letters is None:
            # Those that are picked now may differ from the saved ones.
            fresh = CueSlots(cue.spec, cue.count, cue.rest_frame, plan.snapshot.clock).as_laid_out
            assert fresh.letters is not None
            near = nearest_within(
                own.positions, fresh.positions, 4 * typical_spacing(fresh.positions)
            )
            results |= dict.fromkeys(
                cue.slots.results(), replace(own, letters=fresh.letters[near]).arrays()
            )
        elif (
            kind.name == "svg"
            and "corners" in (values := cue.spec.params.at(cue.rest_frame))["path"]
        ):
            how = (values[name] for name in ("filled", "grid", "seed"))
            drawn = fitted(figures.slots_on(values["path"], cue.count, *how))
            for key in cue.slots.results().keys() - plan.saved.all().keys():
                results[key] = common.scaled(drawn, values["size"]).arrays()
    return results
