"""One declaration for each of a formation's lists.

Its stored group, its reading, presets, retiming, bars, and for a plain list its panel and its
buttons, all follow from that.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from ..schema import params as p
from ..schema.params import Param
from ..schema.parts import PartSettings
from ..schema.registry import BEHAVIORS, LAYOUTS, ORDERS, Registry
from ..schema.settings import (
    BehaviorSettings,
    CasualtySettings,
    ClipSettings,
    CueSettings,
    FurtherFalloffSettings,
    OrderSettings,
    PyroSettings,
    RoleSettings,
)
from ..schema.values import Settings

_MOST_ACTIONS = 4


def with_others(name: str) -> list[str]:
    """The names of an action's setting, and of those for the others that units pick among."""
    return [name, *(f"{name}_{number}" for number in range(2, _MOST_ACTIONS + 1))]


def other_actions(name: str) -> dict[str, Any]:
    tip = "Another action for the same. Each unit gets one of them"
    return {
        each: p.reference("action", tip, optional=True, label="Or")
        for each in with_others(name)[1:]
    }


_ACTION = p.table(
    action=p.reference("action", "What the characters play", optional=True),
    **other_actions("action"),
)


@dataclass(frozen=True)
class ItemList:
    """A list of items. Files store it by its `noun`, and snapshots and presets by `plural`."""

    noun: str
    plural: str
    # The name of one item.
    label: str
    settings: type[Settings]
    # The kinds that its items have, if any.
    registry: Registry | None = None
    # Settings that only the host reads.
    more: Mapping[str, Param] = field(default_factory=dict)
    # The color of its bars.
    color: tuple[float, float, float] = (0.5, 0.5, 0.5)
    # For a plain list: the tooltips of its panel and of its Add button, and its icon.
    tip: str = ""
    add_tip: str = ""
    icon: str = "TIME"

    @property
    def is_timed(self) -> bool:
        """Whether its items begin and end."""
        return "start" in self.settings.PARAMS

    @property
    def is_plain(self) -> bool:
        """Whether it is timed, and its items have no kinds."""
        return self.is_timed and self.registry is None


# A preset is applied in this order. Orders come first, because cues name them by number.
LISTS = {
    each.noun: each
    for each in (
        ItemList("order", "orders", "Order", OrderSettings, ORDERS, color=(0.22, 0.55, 0.33)),
        ItemList("role", "roles", "Role", RoleSettings),
        ItemList("cue", "cues", "Cue", CueSettings, LAYOUTS, color=(0.2, 0.47, 0.78)),
        ItemList(
            "behavior",
            "behaviors",
            "Behavior",
            BehaviorSettings,
            BEHAVIORS,
            color=(0.55, 0.33, 0.68),
        ),
        ItemList(
            "clip",
            "clips",
            "Clip",
            ClipSettings,
            more=_ACTION,
            color=(0.15, 0.55, 0.58),
            tip="Actions that the characters play for a while",
            add_tip="Have the characters play an action, from the playhead on",
            icon="ACTION",
        ),
        ItemList(
            "casualty",
            "casualties",
            "Casualties",
            CasualtySettings,
            more=_ACTION,
            color=(0.55, 0.22, 0.25),
            tip="Units that fall, and stay where they fell",
            add_tip="Have a tenth of the units fall, from the playhead on",
            icon="GHOST_ENABLED",
        ),
        ItemList(
            "pyro",
            "pyro",
            "Pyro",
            PyroSettings,
            color=(0.8, 0.45, 0.1),
            tip="Fireworks that drones carry",
            add_tip="Have the drones fire, at the playhead",
            icon="PARTICLES",
        ),
    )
}
# A list of each cue.
PARTS = ItemList("part", "parts", "Part", PartSettings, LAYOUTS)
# A list of each behavior.
FURTHER_FALLOFFS = ItemList("falloff", "falloffs", "Falloff", FurtherFalloffSettings)
PLAIN_LISTS = [each for each in LISTS.values() if each.is_plain]
