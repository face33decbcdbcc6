"""A formation's settings as plain data, for presets and copies."""

from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from ...core.base.errors import MusterError
from ...core.model.lists import PLAIN_LISTS, ItemList
from ...core.model.selections import SlotSelection
from ...core.schema.params import FILES, REFERENCES
from ..blender import compat
from ..read.moments import label_of
from ..read.reading import Reading, read
from ..read.selections import selection_of
from ..stored import links, options, store
from ..stored.links import Link


class Dump:
    """Settings as plain data. With `portable`, what points at this file's data is left out."""

    def __init__(self, obj: Any, portable: bool, whole: bool = True) -> None:
        """Unless it is of the `whole` formation, no other item is there to follow."""
        self._obj, self._portable, self._is_whole = obj, portable, whole
        self.omitted: list[str] = []
        # For the cues that go by an object to be inside: their units, as selections.
        self._picked: dict[str, list[int]] = {}
        self.referenced: set[Any] = set()
        animation = obj.animation_data
        curves = [*compat.curves_in_use(animation), *animation.drivers] if animation else []
        self._animated = {curve.data_path for curve in curves}
        self._animated_names = {path.rpartition(".")[2] for path in self._animated}

    def _is_animated(self, holder: Any, name: str) -> bool:
        # Blender finds a path by searching all of the object's items.
        return name in self._animated_names and holder.path_from_id(name) in self._animated

    def _values(self, settings: Mapping[str, store.Setting], label: str) -> dict[str, Any]:
        values = {}
        for name, (holder, param) in settings.items():
            value = store.read(holder, param)
            if param.keyable and self._is_animated(holder, name):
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
            elif value is not None and param.type != "sound":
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

    @cached_property
    def _reading(self) -> Reading:
        return read(self._obj, alone=True)

    def _is_carried(self, link: Link) -> bool:
        if not self._portable or link.when.event in ("marker", "beat") or link.is_to_own_cue:
            return True
        return self._is_whole and not link.formation and link.when.noun != "clip"

    def _item(self, item: Any, label: str) -> dict[str, Any]:
        """Any item of a list, or a route. A link stands beside the frame that it gives."""
        if item.REGISTRY and store.kind_of(item) is None:
            raise MusterError(f"{label}: this version of Muster does not know its kind")
        settings, follows = store.settings_of(item), {}
        values = self._values(settings, label)
        for name, (holder, param) in settings.items():
            if link := links.link_of(holder, param):
                if abs(frame := self._reading.frame_of(holder, name)) < param.high:
                    values[name] = _tidy(frame)
                if self._is_carried(link):
                    follows[name] = link.when.stored() | (
                        {"of": link.formation} if link.formation else {}
                    )
                    self.referenced.add(link.formation)
                else:
                    self.omitted.append(f"{label}: what its {name} follows")
        own = {} if item.NOUN == "route" else {"id": item.uid, "name": store.own_name(item)}
        return (
            own
            | ({"kind": item.kind} if item.REGISTRY else {})
            | {"settings": values, "follows": follows}
        )

    def _plain(self, declared: ItemList) -> list[dict[str, Any]]:
        """Without its object, an item would be for other units."""
        items = enumerate(getattr(self._obj.muster, f"{declared.noun}_list"))
        dumped = ((item, self._item(item, f"{declared.label} {at + 1}")) for at, item in items)
        return [
            data for item, data in dumped if not (self._portable and getattr(item, "inside", None))
        ]

    def _route(self, owner: Any, label: str) -> dict[str, Any] | None:
        route = owner.route_settings
        way = None if route.kind == "none" else self._item(route, label)
        return None if way and self._needs_reference(route) else way

    def _orders(self) -> list[dict[str, Any]]:
        """One that needs an object becomes a wait of no time, so the others keep their numbers."""
        found = []
        for at, item in enumerate(self._obj.muster.order_list):
            order = self._item(item, f"Order {at + 1} ({item.label})")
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

    def behaviors(self, owner: Any) -> list[dict[str, Any]]:
        found = []
        for item in owner.behavior_list:
            found.append(self._item(item, f"Behavior {item.label}"))
            found[-1]["settings"]["mute"] |= any(
                map(self._needs_reference, (item, *item.falloff_list))
            )
            found[-1]["falloffs"] = [
                self._item(each, f"Behavior {item.label}") for each in item.falloff_list
            ]
        return found

    def cue(self, index: int) -> dict[str, Any]:
        item = self._obj.muster.cue_list[index]
        cue = self._item(item, f"Cue {index + 1} ({item.label})")
        cue["behaviors"] = self.behaviors(item)
        cue |= {
            f"{name}s": [[pair.first, pair.second] for pair in getattr(item, f"{name}_list")]
            for name in ("pin", "swap")
        }
        settings = cue["settings"]
        if way := self._route(item, f"Cue {index + 1} ({item.label}), route"):
            cue["route"] = way
        if self._portable and index and item.inside and self._is_whole:
            settings["selection"] = name = f"Inside {item.inside.name}, cue {index + 1}"
            self._picked[name] = self._reading.player.view.listed[index].units
        if self._needs_reference(item, "falloff_object"):
            settings["falloff"] = "none"
        if item.easing == "keyed" and self._is_animated(item, "progress"):
            handle = self._obj.muster.cues[index]
            settings |= {"easing": "smooth", "progress": 1, "speed": 0, "duration": handle.duration}
            settings |= {"trigger": "frame", "start": handle.start_frame or item.start}
        if self._needs_reference(item, "trigger_object"):
            settings |= {
                "trigger": "frame",
                "start": self._obj.muster.cues[index].start_frame or item.start,
            }
        cue["parts"] = [self._item(part, label_of(part)) for part in item.part_list]
        shapes = zip((item, *item.part_list), (cue, *cue["parts"]), strict=True)
        for number, (shape, data) in enumerate(shapes):
            if self._portable and data["settings"]["facing"] == "target":
                data["settings"]["facing"] = "inherit"
            if self._needs_reference(shape, *shape.REGISTRY[shape.kind].params):
                self._as_points(data, shape, index, number)
        return cue

    def _as_points(self, data: dict[str, Any], shape: Any, index: int, number: int) -> None:
        """The slots themselves can go where their source cannot."""
        laid = self._reading.player.view.listed[index]
        slots, own = laid.unarranged(laid.rest_frame, number), data["settings"]
        data["kind"] = "custom"
        data["settings"] = {name: own[name] for name in shape.PARAMS if name in own} | {
            "points": slots.positions,
            "colors": () if slots.colors is None else slots.colors[:, :3],
            "directions": () if slots.directions is None else slots.directions,
            **({} if number or shape.part_list else {"auto_count": True}),
        }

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
        if any(slot.material for slot in self._obj.material_slots):
            self.omitted.append("Formation: the material of its object")
        if formation.member_list:
            self.omitted.append("Formation: your own objects as its units")
        if any(not path.startswith("muster.") for path in self._animated):
            self.omitted.append("Formation: the keys or drivers of its object")
        if self._portable and formation.clip_list:
            self.omitted.append("Formation: its clips, which need their actions")
        lists = {
            each.plural: self._plain(each)
            for each in PLAIN_LISTS
            if not (self._portable and each.noun == "clip")
        }
        self.omitted += ["Formation: its approval"] * bool(formation.approval_vault)
        self.omitted += ["Formation: its frozen frames"] * bool(formation.frozen_vault)
        uids = [cue.uid for cue in formation.cue_list]
        cues = [self.cue(index) for index in range(len(formation.cue_list))]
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
            "cues": cues,
            "behaviors": self.behaviors(formation),
            "selections": formation.selections | self._picked,
            "slot_selections": {
                name: {"cue": tie.cue, "slots": tie.slots, "letters": tie.letters}
                for name, item in formation.selection_list.items()
                if isinstance(tie := selection_of(item, uids), SlotSelection)
            },
            "route": self._route(formation, "Route"),
            "orders": self._orders(),
            **lists,
        }


def _tidy(value: Any) -> Any:
    """The shortest decimal that is the same single-precision number."""
    return tuple(map(_tidy, value)) if isinstance(value, tuple) else float(str(np.float32(value)))
