"""Scene building and reading, for the tests that run inside Blender."""

import importlib
import json
import subprocess
import sys
import tempfile
import textwrap
from pathlib import Path

import bpy
import numpy as np
from measures import close, matrices

MODULE = "bl_ext.user_default.muster"


def muster(name):
    return importlib.import_module(f"{MODULE}.{name}")


def new(name="Formation", *arguments, **settings):
    return bpy.context.scene.muster.new(name, *arguments, **settings)


def linked(name, data=None, collection=None, **settings):
    obj = bpy.data.objects.new(name, data)
    (collection or bpy.context.scene.collection).objects.link(obj)
    for key, value in settings.items():
        setattr(obj, key, value)
    return obj


def collection(name, *objects):
    made = bpy.data.collections.new(name)
    bpy.context.scene.collection.children.link(made)
    for obj in objects:
        obj.users_collection[0].objects.unlink(obj)
        made.objects.link(obj)
    return made


def box(name="Box", size=(0.5, 0.5, 0.5), **settings):
    mesh = bpy.data.meshes.new(name)
    corners = [(x, y, z) for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)]
    faces = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
    mesh.from_pydata((np.array(corners) * size / 2).tolist(), [], faces)
    return linked(name, mesh, **settings)


def curve(points, kind="POLY", closed=False, name="Road"):
    data = bpy.data.curves.new(name, "CURVE")
    data.dimensions = "3D"
    spline = data.splines.new(kind)
    controls = spline.bezier_points if kind == "BEZIER" else spline.points
    controls.add(len(points) - 1)
    for control, point in zip(controls, points, strict=True):
        control.co = (*point, 0)[:3] + (() if kind == "BEZIER" else (1,))
        if kind == "BEZIER":
            control.handle_left_type = control.handle_right_type = "AUTO"
    spline.use_cyclic_u, spline.order_u = closed, 4
    return linked(name, data)


def rigged_walker():
    return muster("gallery.walker").make(muster("gallery").Stage(bpy.context.scene, "Models"))


def curves_of(obj):
    return list(muster("host.blender.compat").curves_in_use(obj.animation_data))


def key(obj, path, *keys, linear=True):
    for frame, value in keys:
        setattr(obj, path, value)
        obj.keyframe_insert(path, frame=frame)
    if linear:
        make_linear(obj.id_data)


def make_linear(obj):
    for fcurve in curves_of(obj):
        for point in fcurve.keyframe_points:
            point.interpolation = "LINEAR"


def select(*objects):
    bpy.context.view_layer.update()
    for obj in bpy.context.view_layer.objects:
        obj.select_set(obj in objects)
    bpy.context.view_layer.objects.active = objects[0]


def go(frame):
    bpy.context.scene.frame_set(int(frame // 1), subframe=frame % 1)


def instances(obj):
    """The source's name and the world matrix of everything that an object instances."""
    return [
        (each.object.original.name, np.array(each.matrix_world))
        for each in bpy.context.evaluated_depsgraph_get().object_instances
        if each.is_instance and each.parent.original == obj and each.object.type != "CURVES"
    ]


def shown(formation):
    return np.array([matrix for _, matrix in instances(formation.id_data)]).reshape(-1, 4, 4)


def assert_live(formation, *frames):
    """The viewport shows what `sample` gives: on each frame, or as the scene is now."""
    for frame in frames or [None]:
        if frame is not None:
            go(frame)
        seen = shown(formation)
        sample = formation.sample([bpy.context.scene.frame_current_final])
        assert len(seen) == sample.visible.sum()
        wanted = matrices(sample)[sample.visible[0]]
        close(seen[:, :3, :3], wanted[:, :3, :3], 2e-4)
        # A frozen pose stands up to half of its step ahead or behind.
        close(seen, wanted, 2e-4 if sample.phases is None else 0.3)


def world(objects):
    bpy.context.view_layer.update()
    return np.array([obj.matrix_world for obj in objects])


def problems(formation):
    bpy.context.view_layer.update()
    live = muster("host.live.runtime").peek(formation.id_data, bpy.context.scene)
    return " ".join(problem.message for problem in live.problems)


def census():
    """The names of all data in the file."""
    kinds = (
        "objects",
        "meshes",
        "curves",
        "actions",
        "collections",
        "node_groups",
        "materials",
        "scenes",
        "fonts",
        "images",
        "armatures",
    )
    return {kind: sorted(getattr(bpy.data, kind).keys()) for kind in kinds}


def tally():
    return muster("core.base.cache").TALLY.copy()


def save(folder, name="saved.blend"):
    path = str(Path(folder) / name)
    bpy.ops.wm.save_as_mainfile(filepath=path)
    return path


def in_fresh_blender(path, program, with_muster=True):
    """Open a file in another process and run `program`, which sets `result`."""
    with tempfile.TemporaryDirectory() as folder:
        answer = Path(folder) / "answer.json"
        lines = [
            f"import sys, json; sys.path += {sys.path!r}; from scenes import *",
            textwrap.dedent(program),
            f"json.dump(result, open({str(answer)!r}, 'w'), default=lambda array: array.tolist())",
        ]
        options = [] if with_muster else ["--factory-startup"]
        command = [
            bpy.app.binary_path,
            *options,
            "-b",
            path,
            "--python-exit-code",
            "1",
            "--python-expr",
            "\n".join(lines),
        ]
        done = subprocess.run(command, capture_output=True, text=True, timeout=300, check=False)
        assert done.returncode == 0 and "Traceback" not in done.stderr, done.stdout + done.stderr
        return json.loads(answer.read_text())


def top_camera(width=20, pixels=(100, 40), engine="CYCLES"):
    """Looks straight down on the origin, with a transparent background."""
    scene = bpy.context.scene
    scene.camera = linked("Camera", bpy.data.cameras.new("Camera"), location=(0, 0, 30))
    scene.camera.data.type, scene.camera.data.ortho_scale = "ORTHO", width
    scene.render.resolution_x, scene.render.resolution_y = pixels
    scene.render.film_transparent = True
    scene.view_settings.view_transform = "Standard"
    scene.cycles.samples, scene.cycles.use_denoising, scene.eevee.taa_render_samples = 32, False, 2
    try:
        scene.render.engine = engine
    except TypeError:
        scene.render.engine = f"{engine}_NEXT"


def read_picture(path):
    image = bpy.data.images.load(str(path))
    pixels = np.array(image.pixels).reshape(image.size[1], image.size[0], 4)
    bpy.data.images.remove(image)
    return pixels


def render():
    with tempfile.TemporaryDirectory() as folder:
        bpy.context.scene.render.filepath = path = f"{folder}/still.png"
        bpy.ops.render.render(write_still=True)
        return read_picture(path)


def covered_x(pixels, width=20):
    """The middle and the extent, along X in metres, of what a top camera's picture shows."""
    cover = pixels[..., 3].sum(0)
    x = ((np.arange(len(cover)) + 0.5) / len(cover) - 0.5) * width
    seen = x[cover > 0.02 * cover.max()]
    return (cover * x).sum() / cover.sum(), np.ptp(seen)
