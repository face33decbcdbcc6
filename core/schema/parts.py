"""The settings of a further shape in a cue."""

from dataclasses import replace
from typing import Any

from ..base.limits import MAX_UNITS
from ..base.signals import Signal
from . import params as p
from .settings import FACINGS, CueSettings
from .values import Settings, Vector


def _as_on_a_cue(name: str, **changes: Any) -> Any:
    return replace(CueSettings.PARAMS[name], **changes)


class PartSettings(Settings):
    """What every part has, whatever its layout. Its placement is in the formation's own space."""

    roles: str = _as_on_a_cue("roles")
    selection: str = _as_on_a_cue("selection")
    count: int = p.whole(
        0,
        "Its number of slots. 0 shares the cue's so that the spacing is equal",
        high=MAX_UNITS,
        keyable=False,
        when={"use_share": (False,)},
    )
    use_share: bool = p.toggle(False, "Take a share of the cue's slots", label="By Share")
    share: float = p.factor(0.5, "That share", keyable=False, when={"use_share": (True,)})
    way: str = _as_on_a_cue("way")
    delay: float = p.length(
        0, "Frames by which its units leave and arrive later", when={"delay_beats": (0.0,)}
    )
    delay_beats: float = p.beats("Beats by which its units leave and arrive later")
    offset: Signal[Vector] = _as_on_a_cue("offset")
    rotation: Signal[Vector] = _as_on_a_cue("rotation")
    scale: Signal[float] = _as_on_a_cue("scale")
    jitter: Signal[float] = _as_on_a_cue("jitter")
    cue_seed: int = _as_on_a_cue("cue_seed", tip="Picks another jitter")
    min_spacing: Signal[float] = _as_on_a_cue("min_spacing")
    coloring: str = _as_on_a_cue("coloring")
    color: Signal[Vector] = _as_on_a_cue("color")
    color_end: Signal[Vector] = _as_on_a_cue("color_end")
    gradient: str = _as_on_a_cue("gradient")
    facing: str = _as_on_a_cue(
        "facing", tip="Where its units look", choices={"inherit": "As the cue says", **FACINGS}
    )
    facing_angle: float = _as_on_a_cue("facing_angle")
