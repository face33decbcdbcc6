"""A formation's settings as plain data, for presets and copies."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from ...core.base.errors import MusterError
from ...core.schema.params import FILES, REFERENCES
from ..blender import compat
from ..read.reading import player_of
from ..stored import options, store


class Dump:
    """Settings as plain data. With `portable`, what points at this file's data is left out."""

    def __init__(self, obj: Any, portable: bool) -> None:
        self._obj, self._portable = obj, portable
        self.omitted: list[str] = []
        self.referenced: set[Any] = set()
        animation = obj.animation_data
        curves = [*compat.curves_in_use(animation), *animation.drivers] if animation else []
        self._animated = {curve.data_path for curve in curves}

    def _values(self, settings: Mapping[str, store.Setting], label: str) -> dict[str, Any]:
        values = {}
        for name, (holder, param) in settings.items():
            value = store.read(holder, param)
            if param.keyable and holder.path_from_id(name) in self._animated:
                self.omitted.append(f"{label}: the keys or driver of {name}")
            if param.type in FILES:
                values[name] = {
                    "path": Path(value).name if self._portable else value,
                    "content": dict(store.content(holder, param)),
                }
            elif param.type not in REFERENCES:
                values[name] = _tidy(value) if param.type in ("float", "vector", "color") else value
            elif not self._portable:
                values[name] = value
                self.referenced.add(value)
            elif value is not None:
                self.omitted.append(f"{label}: the {name.replace('_', ' ')} {value.name!r}")
        return values

    def _needs_reference(self, item: Any, *names: str) -> bool:
        return self._portable and any(
            param.type in REFERENCES
            and not param.optional
            and param.applies(lambda other, h=holder: getattr(h, other))
            and (not names or name in names)
            for name, (holder, param) in store.settings_of(item).items()
        )

    def _item(self, item: Any, label: str) -> dict[str, Any]:
        if store.kind_of(item) is None:
            raise MusterError(f"{label}: this version of Muster does not know its kind")
        return {"kind": item.kind, "settings": self._values(store.settings_of(item), label)}

    def _route(self, owner: Any, label: str) -> dict[str, Any] | None:
        route = owner.route_settings
        way = None if route.kind == "none" else self._item(route, label)
        return None if way and self._needs_reference(route) else way

    def _orders(self) -> list[dict[str, Any]]:
        """One that needs an object becomes a wait of no time, so the others keep their numbers."""
        found = []
        for at, item in enumerate(self._obj.muster.order_list):
            order = {
                "name": store.own_name(item),
                **self._item(item, f"Order {at + 1} ({item.label})"),
            }
            names_object = any(
                getattr(holder, name)
                for name, (holder, param) in store.settings_of(item).items()
                if param.peer
            )
            if self._portable and (
                self._needs_reference(item) or (names_object and item.kind != "wait")
            ):
                shared = {name: order["settings"][name] for name in item.PARAMS}
                order |= {"kind": "wait", "settings": shared | {"duration": 0}}
            found.append(order)
        return found

    def _casualties(self) -> list[dict[str, Any]]:
        found = []
        for at, item in enumerate(self._obj.muster.casualty_list):
            settings = self._values(store.own_settings(item), f"Casualties {at + 1}")
            if not (self._portable and item.inside):
                found.append({"name": store.own_name(item), "settings": settings})
        return found

    def behaviors(self, owner: Any) -> list[dict[str, Any]]:
        found = []
        for item in owner.behavior_list:
            found.append(
                {"name": store.own_name(item), **self._item(item, f"Behavior {item.label}")}
            )
            found[-1]["settings"]["mute"] |= self._needs_reference(item)
        return found

    def cue(self, index: int) -> dict[str, Any]:
        item = self._obj.muster.cue_list[index]
        cue = {
            "name": store.own_name(item),
            **self._item(item, f"Cue {index + 1} ({item.label})"),
            "behaviors": self.behaviors(item),
        }
        cue |= {
            f"{name}s": [[pair.first, pair.second] for pair in getattr(item, f"{name}_list")]
            for name in ("pin", "swap")
        }
        settings = cue["settings"]
        if way := self._route(item, f"Cue {index + 1} ({item.label}), route"):
            cue["route"] = way
        if self._portable and settings["facing"] == "target":
            settings["facing"] = "inherit"
        if self._needs_reference(item, "falloff_object"):
            settings["falloff"] = "none"
        if item.easing == "keyed" and item.path_from_id("progress") in self._animated:
            handle = self._obj.muster.cues[index]
            settings |= {"easing": "smooth", "progress": 1, "speed": 0, "duration": handle.duration}
            settings |= {"trigger": "frame", "start": handle.start_frame or item.start}
        if self._needs_reference(item, "trigger_object"):
            settings |= {
                "trigger": "frame",
                "start": self._obj.muster.cues[index].start_frame or item.start,
            }
        if self._needs_reference(item, *item.REGISTRY[item.kind].params):
            # The slots themselves can go where their source cannot.
            laid = player_of(self._obj).view.listed[index]
            slots = laid.unarranged(laid.rest_frame)
            colors = () if slots.colors is None else slots.colors[:, :3]
            cue["kind"], cue["settings"] = (
                "custom",
                {name: settings[name] for name in item.PARAMS if name in settings}
                | {"points": slots.positions, "colors": colors, "auto_count": True}
                | {"directions": () if slots.directions is None else slots.directions},
            )
        return cue

    def formation(self) -> dict[str, Any]:
        formation = self._obj.muster
        own = {
            name: each
            for name, each in store.own_settings(formation).items()
            if name not in {**options.DISPLAY, **options.BAKE}
        }
        settings = self._values(own, "Formation")
        if self._portable and settings["facing"] == "target":
            settings["facing"] = "formation"
        if formation.member_list:
            self.omitted.append("Formation: your own objects as its units")
        if any(not path.startswith("muster.") for path in self._animated):
            self.omitted.append("Formation: the keys or drivers of its object")
        if self._portable and formation.clip_list:
            self.omitted.append("Formation: its clips, which need their actions")
        clips = [
            {"name": store.own_name(item), "settings": self._values(store.own_settings(item), "")}
            for item in (() if self._portable else formation.clip_list)
        ]
        return {
            "settings": settings,
            "steering": self._values(store.own_settings(formation.steering_settings), "Steering"),
            "limits": self._values(store.own_settings(formation.limits_settings), "Limits"),
            "roles": [
                {
                    "name": role.name,
                    "settings": self._values(store.own_settings(role), f"Role {role.name}"),
                }
                for role in formation.role_list
            ],
            "cues": [self.cue(index) for index in range(len(formation.cue_list))],
            "behaviors": self.behaviors(formation),
            "selections": formation.selections,
            **({} if self._portable else {"clips": clips}),
            "route": self._route(formation, "Route"),
            "orders": self._orders(),
            "casualties": self._casualties(),
        }


def _tidy(value: Any) -> Any:
    """The shortest decimal that is the same single-precision number."""
    return tuple(map(_tidy, value)) if isinstance(value, tuple) else float(str(np.float32(value)))
