"""A show of all that clients ask for, and the models that it needs."""

from math import pi

import bpy
import numpy as np
from drone_shows import land, launched
from scenes import linked

UPRIGHT = (pi / 2, 0, 0)
LOGO = (
    '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 20 10"><circle cx="5" cy="5" r="5" '
    'fill="red"/><circle cx="5" cy="5" r="2.5"/><path d="M11 10L15.5 0L20 10z" fill="#08f"/></svg>'
)


def audience(place=(0, -250, 1.7), height=70):
    camera = linked("People", bpy.data.cameras.new("People"), location=place)
    way = np.subtract((0, 0, height), place)
    camera.rotation_euler = (
        pi / 2 + np.arctan2(way[2], np.hypot(*way[:2])),
        0,
        np.arctan2(-way[0], way[1]),
    )
    return camera


def bird(span=118, seconds=10, rise=5):
    """Upright, with wings whose tips beat for as long as the show lasts."""
    x, share = np.meshgrid(np.linspace(-0.5, 0.5, 25), np.linspace(0, 1, 5), indexing="ij")
    chord = 0.04 + 0.3 * (0.5 - np.abs(x)) + 0.15 * np.exp(-((x / 0.05) ** 2))
    z = 0.12 * np.sin(np.abs(x) * 5) + (share - 0.6) * chord
    mesh, first = bpy.data.meshes.new("Bird"), np.arange(125).reshape(25, 5)[:-1, :-1].ravel()
    vertices = np.c_[x.ravel(), 0 * x.ravel(), z.ravel()] * span
    mesh.from_pydata(vertices.tolist(), [], np.c_[first, first + 5, first + 6, first + 1].tolist())
    obj = linked("Bird", mesh)
    obj.shape_key_add()
    flap = obj.shape_key_add()
    for point in flap.data:
        point.co.z += 2 * rise * (2 * point.co.x / span) ** 2
    for at in range(400):
        flap.value = at % 2
        flap.keyframe_insert("value", frame=1 + 12 * seconds * at)
    return obj


def globe(radius=25):
    """Green north of the equator, and blue south of it."""
    bpy.ops.mesh.primitive_uv_sphere_add(radius=radius)
    ball, image = bpy.context.object, bpy.data.images.new("Earth", 8, 8)
    image.pixels = np.repeat([(0, 0, 1, 1), (0, 1, 0, 1)], 32, axis=0).ravel().tolist()
    image.pack()
    material = bpy.data.materials.new("Earth")
    if not material.node_tree:
        material.use_nodes = True
    tree = material.node_tree
    texture, shader = tree.nodes.new("ShaderNodeTexImage"), tree.nodes["Principled BSDF"]
    texture.image = image
    tree.links.new(texture.outputs["Color"], shader.inputs["Base Color"])
    ball.data.materials.append(material)
    return ball


def sold_show(folder):
    show, frame = launched(300, unit="glow")
    show.shift_timing(120)
    frame += 120
    show.set(audience=audience(), unit_scale=3)
    (logo := folder / "logo.svg").write_text(LOGO)
    upright = {"rotation": UPRIGHT, "offset": (0, 0, 60)}
    screen = upright | {"columns": 25, "spacing": 3.3}
    figures = [
        *(("text", upright | {"text": digit, "size": 70, "count": 90}) for digit in "321"),
        ("text", upright | {"text": "DREAM", "size": 150, "count": 300}),
        ("svg", upright | {"path": logo, "size": 100}),
        ("mesh", {"source": bird(), "stick": True, "offset": (0, 0, 60)}),
        ("mesh", {"source": globe(), "offset": (0, 0, 60)}),
        ("grid", screen),
        ("qr", upright | {"text": "MUSTER.SHOW", "spacing": 3.3, "perspective": True}),
    ]
    for layout, settings in figures:
        cue = show.add_cue(layout, frame + 240, 480, **settings)
        frame = cue.ends.frame
    show.cues[-3].add_behavior("far_side")
    show.cues[-2].add_behavior("project", text="HELLO WORLD", motion="scroll", pace=0.5)
    return land(show, 240)
