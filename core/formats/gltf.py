"""Changes to a glTF file that Blender has written."""

import copy
import json
import struct
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote

import numpy as np

from ..base.arrays import Array

_BINARY, _TINY = b"glTF", 1e-4
_HEADER, _CHUNK = struct.Struct("<4sII"), struct.Struct("<I4s")

# A place in the JSON that holds the number of a buffer view, an accessor or a mesh.
Reference = tuple[Any, str]
_FLOAT, _WIDTHS = 5126, {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4}


class Sampled(NamedTuple):
    """The (k,) seconds and (k, c) values of one property of a node."""

    path: str
    times: Array
    values: Array
    is_linear: bool
    node: str = ""


class _Rig(NamedTuple):
    """A skin and its meshes' primitives, with their boxes as its first joint sees them."""

    key: Hashable
    skin: Any
    parts: list[Any]
    boxes: Array | None


class GltfFile:
    """A .glb file, or a .gltf file with the one buffer beside it."""

    def __init__(self, path: Path) -> None:
        self._path, data = path, path.read_bytes()
        self._is_binary, start = data.startswith(_BINARY), _HEADER.size + _CHUNK.size
        if self._is_binary:
            end = start + _CHUNK.unpack_from(data, _HEADER.size)[0]
            self._json, self._buffer = json.loads(data[start:end]), data[end + _CHUNK.size :]
        else:
            self._json = json.loads(data)
            self._buffer = self._beside.read_bytes() if self._all("buffers") else b""

    @property
    def _beside(self) -> Path:
        return self._path.with_name(unquote(self._json["buffers"][0]["uri"]))

    def _all(self, name: str) -> list[Any]:
        return self._json.get(name) or []

    def save(self) -> None:
        text = json.dumps(self._json, separators=(",", ":")).encode()
        if not self._is_binary:
            self._path.write_bytes(text)
            if self._buffer:
                self._beside.write_bytes(self._buffer)
            return
        chunks = ((b"JSON", text + b" " * (-len(text) % 4)), (b"BIN\0", self._buffer))
        body = b"".join(_CHUNK.pack(len(data), kind) + data for kind, data in chunks if data)
        self._path.write_bytes(_HEADER.pack(_BINARY, 2, _HEADER.size + len(body)) + body)

    def scale(self, factor: float) -> None:
        """Put each scene under one node that scales it."""
        nodes = self._all("nodes")
        for scene in (each for each in self._all("scenes") if each.get("nodes")):
            nodes.append({"name": "Unit Scale", "scale": [factor] * 3, "children": scene["nodes"]})
            scene["nodes"] = [len(nodes) - 1]

    def _samplers(self) -> Iterator[tuple[Any, Any]]:
        """Each with its target."""
        for clip in self._all("animations"):
            targets = {each["sampler"]: each["target"] for each in clip["channels"]}
            yield from ((each, clip["samplers"][number]) for number, each in targets.items())

    def _floats(self, accessor: int) -> Array:
        view = self._json["bufferViews"][self._json["accessors"][accessor]["bufferView"]]
        return np.frombuffer(self._content(view), "<f4")

    def _rigs(self) -> Iterator[_Rig]:
        meshes: dict[int, list[Any]] = {}
        for node in (each for each in self._all("nodes") if "skin" in each and "mesh" in each):
            meshes.setdefault(node["skin"], []).append(self._json["meshes"][node["mesh"]])
        for number, own in meshes.items():
            skin, parts = self._json["skins"][number], [e for m in own for e in m["primitives"]]
            bind = self._floats(skin["inverseBindMatrices"])[:16].reshape(4, 4)
            places = [self._floats(each["attributes"]["POSITION"]).reshape(-1, 3) for each in parts]
            at_rest = [each @ bind[:3, :3] + bind[3, :3] for each in places]
            boxes = np.array([(each.min(0), each.max(0)) for each in at_rest])
            sizes = (self._json["accessors"][each["indices"]]["count"] for each in parts)
            names = (self._json["nodes"][at].get("name") for at in skin["joints"])
            key = (*(each.get("name") for each in own), *sizes, *names)
            yield _Rig(
                key,
                skin,
                parts,
                boxes if all(np.ptp(each, axis=0).any() for each in places) else None,
            )

    def share_skins(self) -> None:
        """Give copies of a rig one set of meshes. Blender writes each as it stands in the world."""
        for node in (each for each in self._all("nodes") if not any(each.get("scale", [1]))):
            # Importers divide by a rig's size.
            node["scale"] = [_TINY] * 3
        rigs, firsts = list(self._rigs()), dict[Hashable, _Rig]()
        # One that has no size at first has lost its shape, and takes another's too.
        for rig in sorted(rigs, key=lambda each: each.boxes is None):
            first = firsts.setdefault(rig.key, rig)
            if (
                rig.boxes is None
                or first.boxes is None
                or np.allclose(rig.boxes, first.boxes, 1e-3, 1e-3)
            ):
                rig.skin["inverseBindMatrices"] = first.skin["inverseBindMatrices"]
                for part, shared in zip(rig.parts, first.parts, strict=True):
                    part |= copy.deepcopy({n: e for n, e in shared.items() if n != "material"})

    def curves(self) -> list[Sampled]:
        """The curves of its clip. Blender has sampled them, so they are plain floats."""
        curves, floats = [], self._floats
        for target, sampler in self._samplers():
            times, is_linear = floats(sampler["input"]), sampler.get("interpolation") != "STEP"
            values = floats(sampler["output"]).reshape(len(times), -1)
            name = self._json["nodes"][target["node"]].get("name", "")
            curves.append(Sampled(target["path"], times, values, is_linear, name))
        return curves

    def set_clip(self, name: str, curves: Sequence[Sampled]) -> None:
        """Name its clip, and put these in place of its `curves`. `compact` drops the old ones."""
        views, accessors, buffer = (
            self._all("bufferViews"),
            self._all("accessors"),
            bytearray(self._buffer),
        )

        def stored(values: Array, kind: str, **bounds: list[float]) -> int:
            data, count = values.astype("<f4").tobytes(), values.size // _WIDTHS[kind]
            views.append({"buffer": 0, "byteOffset": len(buffer), "byteLength": len(data)})
            buffer.extend(data)
            layout = {"componentType": _FLOAT, "count": count, "type": kind}
            accessors.append({"bufferView": len(views) - 1, **layout, **bounds})
            return len(accessors) - 1

        pairs = zip(self._samplers(), curves, strict=True)
        for (_, sampler), curve in pairs:
            first, last = curve.times[[0, -1]].astype("<f4").tolist()
            sampler["input"] = stored(curve.times, "SCALAR", min=[first], max=[last])
            sampler["output"] = stored(curve.values, accessors[sampler["output"]]["type"])
        self._buffer = bytes(buffer)
        for clip in self._all("animations"):
            clip["name"] = name

    def compact(self) -> None:
        """Store equal data once. Blender writes a mesh anew for each object with a modifier."""
        self._drop_unused("accessors", self._accessor_references())
        self._drop_unused("bufferViews", self._view_references())
        views, accessors, meshes = map(self._all, ("bufferViews", "accessors", "meshes"))
        if not views:
            return
        contents = [self._content(view) for view in views]
        traits = ((each.get("byteStride"), each.get("target")) for each in views)
        self._merge("bufferViews", zip(contents, traits, strict=True), self._view_references())
        parts, size = [], 0
        for view in self._all("bufferViews"):
            parts.append(self._content(view) + b"\0" * (-view["byteLength"] % 4))
            view["byteOffset"], size = size, size + len(parts[-1])
        self._buffer, self._json["buffers"][0]["byteLength"] = b"".join(parts), size
        self._merge("accessors", map(_unnamed, accessors), self._accessor_references())
        users = ((node, "mesh") for node in self._all("nodes"))
        self._merge("meshes", map(_unnamed, meshes), users)

    def _content(self, view: Mapping[str, Any]) -> bytes:
        start = view.get("byteOffset", 0)
        return self._buffer[start : start + view["byteLength"]]

    def _drop_unused(self, name: str, references: Iterable[Reference]) -> None:
        items, numbers = self._all(name), dict[int, int]()
        for holder, field in references:
            if field in holder:
                holder[field] = numbers.setdefault(holder[field], len(numbers))
        items[:] = [items[at] for at in numbers]

    def _merge(self, name: str, keys: Iterable[Hashable], references: Iterable[Reference]) -> None:
        """Of the items in one of its lists whose keys are equal, keep the first."""
        items, kept, numbers, new = self._all(name), list[Any](), dict[Hashable, int](), []
        for item, key in zip(items, keys, strict=True):
            new.append(numbers.setdefault(key, len(kept)))
            kept += [item] * (new[-1] == len(kept))
        for holder, field in references:
            if field in holder:
                holder[field] = new[holder[field]]
        items[:] = kept

    def _view_references(self) -> Iterator[Reference]:
        for each in (*self._all("accessors"), *self._all("images")):
            sparse = each.get("sparse", {})
            for holder in (each, sparse.get("indices", {}), sparse.get("values", {})):
                yield holder, "bufferView"

    def _accessor_references(self) -> Iterator[Reference]:
        for part in (part for mesh in self._all("meshes") for part in mesh["primitives"]):
            yield part, "indices"
            for named in (part["attributes"], *part.get("targets", ())):
                yield from ((named, name) for name in named)
        for sampler in (each for clip in self._all("animations") for each in clip["samplers"]):
            yield from ((sampler, "input"), (sampler, "output"))
        yield from ((skin, "inverseBindMatrices") for skin in self._all("skins"))

    def color(self, colors: Mapping[str, Sequence[float]], glows: Mapping[str, float]) -> None:
        """Give nodes, and those below them, their RGB `colors`. Both go by name.

        `glows` has each material that takes a unit's color, and how much of it that gives off.
        """
        nodes, meshes, materials = map(self._all, ("nodes", "meshes", "materials"))
        tinted: dict[Hashable, int] = {}

        def material_in(number: int, rgb: tuple[float, ...]) -> int:
            if (glow := glows.get(materials[number].get("name"))) is None:
                return number
            if ("material", number, rgb) not in tinted:
                tinted["material", number, rgb] = len(materials)
                materials.append(_tinted(materials[number], rgb, glow))
            return tinted["material", number, rgb]

        def mesh_in(number: int, rgb: tuple[float, ...]) -> int:
            if ("mesh", number, rgb) not in tinted:
                mesh = copy.deepcopy(meshes[number])
                for part in (each for each in mesh["primitives"] if "material" in each):
                    part["material"] = material_in(part["material"], rgb)
                is_new = mesh != meshes[number]
                tinted["mesh", number, rgb] = len(meshes) if is_new else number
                meshes.extend([mesh] * is_new)
            return tinted["mesh", number, rgb]

        roots = (at for scene in self._all("scenes") for at in scene.get("nodes", ()))
        waiting: list[tuple[int, Sequence[float]]] = [(at, (1, 1, 1)) for at in roots]
        for at, above in waiting:
            node = nodes[at]
            rgb = tuple(colors.get(node.get("name"), above))
            waiting += ((child, rgb) for child in node.get("children", ()))
            if "mesh" in node:
                node["mesh"] = mesh_in(node["mesh"], rgb)


def _unnamed(item: Mapping[str, Any]) -> str:
    return json.dumps({**item, "name": ""}, sort_keys=True)


def _tinted(material: Mapping[str, Any], rgb: Sequence[float], glow: float) -> dict[str, Any]:
    made = copy.deepcopy(dict(material))
    made["name"] += " " + "".join(f"{round(255 * each):02x}" for each in rgb)
    surface = made.setdefault("pbrMetallicRoughness", {})
    surface["baseColorFactor"] = [*rgb, surface.get("baseColorFactor", [1])[-1]]
    if glow:
        made["emissiveFactor"] = [each * min(glow, 1) for each in rgb]
    return made
