"""A demo's own collection and origin, and simple props to put there."""

import tempfile
import wave
from collections.abc import Callable, Sequence
from typing import Any

import bpy
import numpy as np

from .props import RATE

WHITE = (1.0, 1.0, 1.0)
_CORNERS = np.array([(x, y, z) for x in (-0.5, 0.5) for y in (-0.5, 0.5) for z in (-0.5, 0.5)])
_FACES = np.array(
    [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
)


class Stage:
    """A demo's collection and origin, with methods that add props and formations to it."""

    def __init__(self, scene: Any, name: str, x: float = 0) -> None:
        self.scene, self.origin = scene, np.array([x, 0.0, 0.0])
        self.collection = bpy.data.collections.new(name)
        scene.collection.children.link(self.collection)

    def frames(self, seconds: float) -> float:
        """The number of whole frames in `seconds`."""
        return float(round(seconds * self.scene.render.fps / self.scene.render.fps_base))

    def frame(self, second: float) -> float:
        """The frame that is `second` seconds after the scene's start."""
        render = self.scene.render
        start = self.scene.frame_start * render.frame_map_old / render.frame_map_new
        return float(start + self.frames(second))

    def when(self, second: float, seconds: float) -> dict[str, float]:
        """A cue's `start` and `duration` in frames, from both in seconds."""
        return {"start": self.frame(second), "duration": self.frames(seconds)}

    def place(self, *points: Sequence[float]) -> Any:
        """The (n, 3) world positions of points on the stage. A missing z is 0."""
        return self.origin + np.array([(*point, 0)[:3] for point in points])

    def formation(
        self, name: str, layout: str, at: Sequence[float] = (0, 0), **settings: Any
    ) -> Any:
        formation = self.scene.muster.new(name, layout, **settings)
        formation.id_data.location = self.place(at)[0]
        return self.taken(formation)

    def taken(self, formation: Any) -> Any:
        """A formation, after moving it into the collection."""
        obj = formation.id_data
        obj.users_collection[0].objects.unlink(obj)
        self.collection.objects.link(obj)
        formation.set(show_slots=False)
        return formation

    def object(self, name: str, data: Any = None, at: Sequence[float] = (0, 0)) -> Any:
        obj = bpy.data.objects.new(name, data)
        obj.location = self.place(at)[0]
        self.collection.objects.link(obj)
        return obj

    def mesh(self, name: str, vertices: Any, faces: Any, color: Sequence[float] = WHITE) -> Any:
        data = bpy.data.meshes.new(name)
        data.from_pydata(
            np.asarray(vertices).tolist(), [], [list(map(int, face)) for face in faces]
        )
        data.shade_flat()
        material = self.scene.muster.color_material()
        if color != WHITE:
            # Solid shading shows only a material's own color.
            material = material.copy()
            material.name, material.diffuse_color = name, (*color, 1)
        data.materials.append(material)
        obj = self.object(name, data)
        obj.color = (*color, 1)
        return obj

    def text(self, name: str, body: str, at: Sequence[float], size: float) -> Any:
        """Upright letters with depth, which take their units' colors."""
        data: Any = bpy.data.curves.new(name, "FONT")
        data.body, data.size, data.align_x, data.align_y = body, size, "CENTER", "CENTER"
        data.extrude, data.bevel_depth, data.space_character = size / 12, size / 70, 1.08
        data.materials.append(self.scene.muster.color_material())
        obj = self.object(name, data, at)
        obj.rotation_euler.x = np.pi / 2
        return obj

    def sound(self, name: str, samples: Callable[[], Any]) -> Any:
        """A packed sound. It gets a strip, and so is heard, if the scene has no other strips."""
        with tempfile.TemporaryDirectory() as folder:
            with wave.open(path := f"{folder}/{name}.wav", "wb") as file:
                file.setparams((1, 2, RATE, 0, "NONE", ""))
                file.writeframes((samples().clip(-1, 1) * 32_000).astype("<i2").tobytes())
            editor = self.scene.sequence_editor or self.scene.sequence_editor_create()
            strips = editor.strips if hasattr(editor, "strips") else editor.sequences
            strip = None if strips else strips.new_sound(name, path, 1, self.scene.frame_start)
            (sound := strip.sound if strip else bpy.data.sounds.load(path)).pack()
        sound.filepath = f"//{name}.wav"
        return strip or sound

    def boxes(
        self, name: str, parts: Sequence[tuple[Any, Any]], color: Sequence[float] = WHITE
    ) -> Any:
        """One mesh of boxes, each a center and a size."""
        vertices = np.concatenate([_CORNERS * size + center for center, size in parts])
        return self.mesh(
            name, vertices, np.concatenate([_FACES + 8 * at for at in range(len(parts))]), color
        )

    def gem(self, name: str, radius: float, color: Sequence[float] = WHITE) -> Any:
        """An octahedron, which is round enough at a unit's size."""
        faces = [
            (x, y, z) if (x + y + z) % 2 else (x, z, y)
            for x in (0, 3)
            for y in (1, 4)
            for z in (2, 5)
        ]
        return self.mesh(name, np.r_[np.eye(3), -np.eye(3)] * radius, faces, color)

    def terrain(
        self,
        name: str,
        size: tuple[float, float],
        height: Callable[[Any, Any], Any],
        color: Sequence[float],
    ) -> Any:
        """A mesh object of `size` metres whose z is `height(x, y)`."""
        x, y = np.meshgrid(*(np.linspace(-side / 2, side / 2, 61) for side in size), indexing="ij")
        first = np.arange(x.size).reshape(x.shape)[:-1, :-1].ravel()
        faces = np.c_[first, first + 61, first + 62, first + 1]
        obj = self.mesh(name, np.c_[x.ravel(), y.ravel(), height(x, y).ravel()], faces, color)
        obj.data.shade_smooth()
        return obj

    def curve(self, name: str, points: Sequence[Sequence[float]]) -> Any:
        """A smooth curve through the points."""
        data: Any = bpy.data.curves.new(name, "CURVE")
        data.dimensions = "3D"
        knots = data.splines.new("BEZIER").bezier_points
        knots.add(len(points) - 1)
        for knot, point in zip(knots, points, strict=True):
            knot.co, knot.handle_left_type, knot.handle_right_type = (*point, 0)[:3], "AUTO", "AUTO"
        return self.object(name, data)

    def group(self, name: str, *objects: Any) -> Any:
        """A new child collection, with the objects moved into it."""
        collection = bpy.data.collections.new(name)
        self.collection.children.link(collection)
        for obj in objects:
            self.collection.objects.unlink(obj)
            collection.objects.link(obj)
        return collection

    def keyed(self, obj: Any, *keys: tuple[float, Sequence[float]]) -> Any:
        """`obj`, after giving it location keys, each a second and a place on the stage."""
        for second, point in keys:
            obj.location = self.place(point)[0]
            obj.keyframe_insert("location", frame=self.frame(second))
        return obj


def hidden(obj: Any) -> Any:
    """`obj`, hidden with its children, for a model that is only there to be copied."""
    for part in (obj, *obj.children):
        part.hide_render = part.hide_viewport = True
    return obj
