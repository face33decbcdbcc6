"""Scenes for timing live frames. Each is in a scene of its own, so that they can take turns."""

import bpy
import numpy as np


def road(scene):
    data = bpy.data.curves.new("Road", "CURVE")
    spline = data.splines.new("NURBS")
    spline.points.add(3)
    for point, (x, y) in zip(
        spline.points, ((0, 0), (900, 0), (900, 900), (2000, 900)), strict=True
    ):
        point.co = (x, y, 0, 1)
    spline.order_u, spline.use_endpoint_u = 4, True
    obj = bpy.data.objects.new("Road", data)
    scene.collection.objects.link(obj)
    return obj


def marching(count, formations=1, turn="rigid", behavior="wave", **settings):
    """Morph, wave and path. The match is by index, which costs the same to play."""
    scene = bpy.data.scenes.new("Marching")
    curve = road(scene)
    for _ in range(formations):
        formation = scene.muster.new("Army", count=count)
        formation.add_cue("circle", 1, 249, assignment="index")
        formation.add_behavior(behavior)
        formation.set(**settings)
        formation.set_route("path", curve=curve, turn=turn)
    return scene


def _instancer(scene, count):
    """Points with a stock Instance on Points tree. Returns the mesh, the tree and that node."""
    mesh = bpy.data.meshes.new("Points")
    mesh.vertices.add(count)
    obj = bpy.data.objects.new("Points", mesh)
    scene.collection.objects.link(obj)
    tree = obj.modifiers.new("Instancer", "NODES").node_group = bpy.data.node_groups.new(
        "Tree", "GeometryNodeTree"
    )
    for side in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
    model = node(
        tree,
        "GeometryNodeObjectInfo",
        bpy.data.objects.new("Unit", bpy.data.meshes.new("Unit")),
        True,
    )
    place = node(
        tree,
        "GeometryNodeInstanceOnPoints",
        node(tree, "NodeGroupInput").outputs[0],
        True,
        model.outputs["Geometry"],
    )
    node(tree, "NodeGroupOutput", place.outputs[0])
    return mesh, tree, place


def node(tree, kind, *inputs, **settings):
    made = tree.nodes.new(kind)
    for name, value in settings.items():
        setattr(made, name, value)
    for socket, value in zip(made.inputs, inputs, strict=False):
        if isinstance(value, bpy.types.NodeSocket):
            tree.links.new(value, socket)
        elif value is not None:
            socket.default_value = value
    return made


def bare(count):
    """A handler that only writes ready positions, rotations and scales."""
    scene = bpy.data.scenes.new("Bare")
    mesh, tree, place = _instancer(scene, count)
    random = np.random.default_rng(0)
    ready = [("position", "vector", random.random(3 * count, np.float32))]
    for name, kind, prop, width in (
        ("Rotation", "QUATERNION", "value", 4),
        ("Scale", "FLOAT_VECTOR", "vector", 3),
    ):
        mesh.attributes.new(name, kind, "POINT")
        tree.links.new(
            node(tree, "GeometryNodeInputNamedAttribute", name, data_type=kind).outputs[0],
            place.inputs[name],
        )
        ready.append((name, prop, random.random(width * count, np.float32)))

    def write(changed, _depsgraph):
        if changed == scene:
            for name, prop, values in ready:
                mesh.attributes[name].data.foreach_set(prop, values)
            mesh.update()

    bpy.app.handlers.frame_change_post.append(write)
    return scene


def stock_nodes(count):
    """An index morph and a wave, in Geometry Nodes alone."""
    scene = bpy.data.scenes.new("Nodes")
    mesh, tree, place = _instancer(scene, count)
    mesh.attributes.new("goal", "FLOAT_VECTOR", "POINT").data.foreach_set(
        "vector", np.random.default_rng(0).random(3 * count, np.float32)
    )

    def out(kind, *inputs, **settings):
        return node(tree, kind, *inputs, **settings).outputs[0]

    seconds, position = out("GeometryNodeInputSceneTime"), out("GeometryNodeInputPosition")
    way = out(
        "ShaderNodeVectorMath",
        out("GeometryNodeInputNamedAttribute", "goal", data_type="FLOAT_VECTOR"),
        position,
        operation="SUBTRACT",
    )
    share = out("ShaderNodeMapRange", seconds, 0, 10, interpolation_type="SMOOTHSTEP")
    morphed = out("ShaderNodeVectorMath", way, share, position, operation="MULTIPLY_ADD")
    phase = out("ShaderNodeMath", out("ShaderNodeSeparateXYZ", morphed), seconds, operation="ADD")
    swing = out("ShaderNodeCombineXYZ", 0, 0, out("ShaderNodeMath", phase, operation="SINE"))
    tree.links.new(
        out("GeometryNodeSetPosition", out("NodeGroupInput"), None, morphed, swing), place.inputs[0]
    )
    return scene


def players(*scenes):
    """A function for each scene that plays a frame, after warming up."""
    for scene in scenes:
        scene.frame_set(2)
        scene.frame_set(3)
    return [scene.frame_set for scene in scenes]
