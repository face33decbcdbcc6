"""The nodes that look up a cache's stored frames."""

from collections.abc import Callable
from typing import Any, NamedTuple

from ...core.base.arrays import Array
from ..blender import nodes

# For each attribute: its node type, and the Mix node's.
TYPES = {
    "position": ("FLOAT_VECTOR", "Vector"),
    "rotation": ("QUATERNION", "Rotation"),
    "scale": ("FLOAT_VECTOR", "Vector"),
    "color": ("FLOAT_COLOR", "Color"),
    "model": ("INT", ""),
    # An emitter's: as `WorldPoses.lives`, and a number for each unit of each burst.
    "life": ("INT", ""),
    "id": ("INT", ""),
    "role": ("INT", ""),
    "letter": ("INT", ""),
    "progress": ("FLOAT", "Float"),
    "velocity": ("FLOAT_VECTOR", "Vector"),
    **dict.fromkeys(("line_size", "line_age", "line_reach"), ("FLOAT", "Float")),
    **{f"line_to_{at}": ("INT", "") for at in range(16)},
}


class Stored(NamedTuple):
    """A cache's frames. `places` has each attribute's domain, or its one value."""

    build: nodes.Builder
    # The socket with the mesh.
    mesh: Any
    frames: Array
    units: int
    places: dict[str, Any]

    def of(self, unit: Any, back: Any = 0) -> Callable[[str], Any]:
        """What gives the socket of an attribute: for a field of units, some frames `back`."""
        build, mesh, frames, count, places = self
        step, last = (frames[1] - frames[0]) if len(frames) > 1 else 1, len(frames) - 1
        now = build.node("GeometryNodeInputSceneTime").outputs["Frame"]
        gone = build.math("SUBTRACT", build.math("SUBTRACT", now, frames[0]), back)
        place = build.out("ShaderNodeClamp", build.math("DIVIDE", gone, step), 0, last)
        share = build.math("FRACT", place)
        # Float math would pick the wrong point past 16.7 million of them.
        before, nearest, after = (
            build.whole("MULTIPLY_ADD", build.math(way, place), count, unit)
            for way in ("FLOOR", "ROUND", "CEIL")
        )

        def stored(name: str, index: Any) -> Any:
            how = {"data_type": TYPES[name][0], "domain": places[name]}
            values = build.attribute(name, how["data_type"])
            return build.out("GeometryNodeSampleIndex", mesh, values, index, **how)

        if places.get("life") == "POINT":
            # A birth or a death is a step, half way between two stored frames.
            is_step = build.whole("SUBTRACT", stored("life", before), stored("life", after))
            is_step = build.whole("ABSOLUTE", is_step)
            before, after = (
                build.out("GeometryNodeSwitch", is_step, each, nearest, input_type="INT")
                for each in (before, after)
            )

        def played(name: str) -> Any:
            socket = TYPES[name][1]
            if places[name] != "POINT":
                return stored(name, unit) if places[name] == "EDGE" else places[name]
            if not socket:
                return stored(name, nearest)
            data_type, earlier = (
                "RGBA" if socket == "Color" else socket.upper(),
                stored(name, before),
            )
            inputs = {
                "Factor_Float": share,
                f"A_{socket}": earlier,
                f"B_{socket}": stored(name, after),
            }
            outputs = build.node("ShaderNodeMix", inputs, data_type=data_type).outputs
            mixed = next(output for output in outputs if output.identifier == f"Result_{socket}")
            # On a stored frame there is nothing to mix.
            return build.out("GeometryNodeSwitch", share, earlier, mixed, input_type=data_type)

        return played
