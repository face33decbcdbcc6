"""The built-in units: a small dart that shows its facing and color, and a ball of light."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

import bmesh
import bpy
from mathutils import Matrix

from . import compat, nodes, scratch

_NAME, GLOW_NAME = ".Muster Marker", ".Muster Glow"
_GLOW_DATA = "Muster Glow"
# The halo's radius in metres, and the share of it that the bright core has.
_HALO, _CORE = 0.7, 0.25
GLOW_WIDTH = 2 * _HALO * _CORE
_CLEAR_SURFACES = 512
_VERTICES = [(0, -0.32, 0.03), (0.22, 0.24, 0), (0, 0.12, 0), (-0.22, 0.24, 0), (0, 0.14, 0.22)]
_FACES = [(0, 1, 4), (1, 2, 4), (2, 3, 4), (3, 0, 4), (0, 2, 1), (0, 3, 2)]


def marker() -> Any:
    """The marker object. It is in no scene."""
    found = bpy.data.objects.get((_NAME, None))
    if found:
        return found
    mesh = bpy.data.meshes.new("Muster Marker")
    mesh.from_pydata(_VERTICES, [], _FACES)
    mesh.shade_flat()
    return _made(_NAME, mesh, color_material())


def glow() -> Any:
    """The ball of light. It is in no scene."""
    found = bpy.data.objects.get((GLOW_NAME, None))
    if found:
        return found
    mesh, ball = bpy.data.meshes.new(_GLOW_DATA), bmesh.new()
    bmesh.ops.create_icosphere(ball, subdivisions=3, radius=_HALO)
    ball.to_mesh(mesh)
    ball.free()
    mesh.shade_smooth()
    return _made(GLOW_NAME, mesh, _glow_material())


def _glow_material() -> Any:
    """Light that is added to what lies behind, and fades from the middle to the rim."""
    material: Any = bpy.data.materials.new(_GLOW_DATA)
    material.surface_render_method, material.use_backface_culling = "BLENDED", True
    if hasattr(material, "cycles"):
        # Thousands of lamps would make a render slow, and light nothing in an empty sky.
        material.cycles.emission_sampling = "NONE"
    tree = compat.shader_tree(material)
    tree.nodes.clear()
    build = nodes.Writer(tree)
    surface = build.node("ShaderNodeNewGeometry").outputs
    facing = build.node(
        "ShaderNodeVectorMath",
        {0: surface["Normal"], 1: surface["Incoming"]},
        operation="DOT_PRODUCT",
    ).outputs["Value"]
    facing = build.math("MULTIPLY", facing, build.math("SUBTRACT", 1, surface["Backfacing"]))
    facing = build.math("MAXIMUM", facing, 0)
    core, halo = (build.math("POWER", facing, power) for power in (45, 9))
    strength = build.math("MULTIPLY_ADD", core, 9, build.math("MULTIPLY", halo, 0.6))
    light = build.out("ShaderNodeEmission", _unit_color(tree), strength)
    both = build.out("ShaderNodeAddShader", light, build.out("ShaderNodeBsdfTransparent"))
    build.lay_out(build.node("ShaderNodeOutputMaterial", {0: both}))
    return material


def _is_halo(obj: Any) -> bool:
    """Whether an object is a glow unit that has been given no other mesh or material."""
    blocks = (obj.data, *(slot.material for slot in obj.material_slots))
    return len(blocks) == 2 and all(each and each.name.startswith(_GLOW_DATA) for each in blocks)


@contextmanager
def glows_as_balls(objects: Sequence[Any]) -> Iterator[None]:
    """For the block, glow units are their bright cores alone. No file format has such a halo."""
    groups = {obj.instance_collection for obj in objects} - {None}
    parts = {*objects, *(part for group in groups for part in group.all_objects)}
    balls: dict[Any, Any] = {}
    with scratch.scratch() as blocks, ExitStack() as restore:
        for obj in filter(_is_halo, parts):
            if obj.data not in balls:
                ball, light = obj.data.copy(), _in_unit_color("Muster Light", emission=1)
                blocks += (ball, light)
                ball.transform(Matrix.Scale(_CORE, 4))
                ball.name, ball.materials[0], balls[obj.data] = light.name, light, ball
            restore.callback(setattr, obj, "data", obj.data)
            obj.data = balls[obj.data]
        yield


def _made(name: str, mesh: Any, material: Any) -> Any:
    mesh.materials.append(material)
    made = bpy.data.objects.new(name, mesh)
    # Appending puts it in the scene, also where no Muster is there to take it out.
    made.hide_render = True
    return made


def is_marker(obj: Any) -> bool:
    return bool(obj.name.startswith((_NAME, GLOW_NAME)))


def show_unit_colors(part: Any) -> None:
    """Have an object take each unit's color. Its own materials are copied for that, and kept."""
    if not part.material_slots:
        part.data.materials.append(None)
    for slot in part.material_slots:
        if takes_unit_colors(own := slot.material):
            continue
        # Other objects may share its mesh.
        slot.link = "OBJECT"
        slot.material = own.copy() if own else color_material()
        if own:
            own.use_fake_user = True
            slot.material.name, slot.material.use_fake_user = f"{own.name} with Unit Color", False
            _tint(compat.shader_tree(slot.material))


def takes_unit_colors(material: Any) -> bool:
    own = material.node_tree.nodes if material and material.node_tree else ()
    return any(node.type == "ATTRIBUTE" and node.attribute_type == "INSTANCER" for node in own)


def _unit_color(tree: Any) -> Any:
    # On a real object this attribute falls back to the object's own color, which a bake keys.
    color = tree.nodes.new("ShaderNodeAttribute")
    color.attribute_type, color.attribute_name, color.location = "INSTANCER", "color", (-500, 500)
    return color.outputs["Color"]


def _tint(tree: Any) -> None:
    """Multiply each shader's texture by the unit's color, which takes the place of a plain one."""
    color = _unit_color(tree)
    for node in [node for node in tree.nodes if node.outputs and node.outputs[0].type == "SHADER"]:
        if (socket := node.inputs.get("Base Color") or node.inputs.get("Color")) is None:
            continue
        source = color
        if socket.is_linked:
            product = tree.nodes.new("ShaderNodeVectorMath")
            product.operation, product.location = "MULTIPLY", (-250, 500)
            for given, taker in zip(
                (socket.links[0].from_socket, color), product.inputs, strict=False
            ):
                tree.links.new(given, taker)
            source = product.outputs[0]
        tree.links.new(source, socket)


def color_material() -> Any:
    """A material that shows each unit's color, live and baked."""
    found = bpy.data.materials.get(("Muster Color", None))
    return found or _in_unit_color("Muster Color", emission=0.25)


def _in_unit_color(name: str, emission: float) -> Any:
    material = bpy.data.materials.new(name)
    material.diffuse_color = (0.95, 0.55, 0.15, 1.0)
    tree = compat.shader_tree(material)
    shader = next(node for node in tree.nodes if node.type == "BSDF_PRINCIPLED")
    color = _unit_color(tree)
    for socket in ("Base Color", "Emission Color"):
        tree.links.new(color, shader.inputs[socket])
    shader.inputs["Emission Strength"].default_value = emission
    return material


def let_light_through(scene: Any) -> None:
    """Cycles turns black behind a few halos in a row, unless it may pass more clear surfaces."""
    cycles = getattr(scene, "cycles", None)
    if cycles and scene.is_editable and cycles.transparent_max_bounces < _CLEAR_SURFACES:
        cycles.transparent_max_bounces = _CLEAR_SURFACES
