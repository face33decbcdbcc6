"""The arrays that a preset holds of a cue's file."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ..model.ink import Ink

# For each type of file, the arrays that are stored for it: their type, and the shape of a row.
CONTENT: dict[str, dict[str, tuple[Any, tuple[int, ...]]]] = {
    "table": {
        "positions": (float, (3,)),
        "colors": (float, (4,)),
        **dict.fromkeys(("names", "groups", "tags"), (str, ())),
    },
    "svg": {
        "pixels": (np.uint8, ()),
        "shape": (np.int64, ()),
        # A `drawing`, which a migration renders.
        "corners": (float, (3, 3)),
        "line_points": (float, (3,)),
        "line_closed": (bool, ()),
        "colors": (float, (4,)),
        **dict.fromkeys(("piece", "triangle_figure", "line_sizes", "line_figure"), (int, ())),
    },
    "trajectories": {
        "names": (str, ()),
        "sizes": (int, ()),
        "times": (float, ()),
        "positions": (np.float32, (3,)),
        "colors": (np.uint8, (3,)),
        "stride": (float, ()),
        "controls": (np.float32, (2, 3)),
        "light_sizes": (int, ()),
        "light_times": (float, ()),
        "carried": (str, ()),
    },
}
_OF_SKYC = {"controls", "light_sizes", "light_times"}
_OF_INK = {"pixels", "shape"}


def is_whole(file_type: str, content: Mapping[str, Any]) -> bool:
    rows = {name: len(array) for name, array in content.items()}
    if file_type == "table":
        return "positions" in rows and len(set(rows.values())) == 1
    if rows.keys() == _OF_INK:
        return bool(Ink.from_arrays(content).shown.any())
    lacking = CONTENT[file_type].keys() - rows.keys() - _OF_INK - {"carried"}
    if lacking not in (set(), _OF_SKYC, {*_OF_SKYC, "stride"}):
        return False

    def equal(count: int, *names: str) -> bool:
        return all(rows[name] == count for name in names)

    def within(name: str, low: float, high: float) -> bool:
        return bool(((content[name] >= low) & (content[name] < high)).all())

    if file_type == "trajectories":
        return (
            within("sizes", 1, np.inf)
            and equal(rows["sizes"], "names")
            and equal(
                content["sizes"].sum(), "times", "positions", "colors" if lacking else "controls"
            )
            and rows.get("stride", 1) == rows.get("carried", 1) == 1
            and ("stride" in lacking or not content["stride"][0] or within("stride", 0.1, 2))
            and (
                bool(lacking)
                or (
                    within("light_sizes", 1, np.inf)
                    and equal(rows["sizes"], "light_sizes")
                    and equal(content["light_sizes"].sum(), "light_times", "colors")
                )
            )
        )
    return (
        within("line_sizes", 2, np.inf)
        and within("piece", 0, 3 * rows["corners"] + rows["line_points"])
        and all(within(name, 0, rows["colors"]) for name in ("triangle_figure", "line_figure"))
        and equal(rows["corners"], "piece", "triangle_figure")
        and equal(rows["line_sizes"], "line_closed", "line_figure")
        and equal(content["line_sizes"].sum(), "line_points")
    )
