"""Sounds and videos whose content is known."""

import wave

import bpy
import numpy as np


def sound(path, *tones, seconds=4, rate=44_100, channels=(1,)):
    """Each tone has its hertz, its first and last second, and its amplitude."""
    at = np.arange(seconds * rate) / rate
    mix = sum(a * np.sin(2 * np.pi * hz * at) * (at >= t0) * (at < t1) for hz, t0, t1, a in tones)
    with wave.open(str(path), "wb") as file:
        file.setparams((len(channels), 2, rate, 0, "NONE", ""))
        file.writeframes(np.outer(mix * 32_000, channels).astype("<i2").tobytes())
    return bpy.data.sounds.load(str(path))


def strips_of(scene):
    editor = scene.sequence_editor or scene.sequence_editor_create()
    return editor.strips if hasattr(editor, "strips") else editor.sequences


def video(folder, frames=30, fps=30, is_movie=True):
    """Frame k, from 1, has k / frames of red as a screen shows it."""
    scene = bpy.data.scenes.new("Film")
    length = {"length": frames} if bpy.app.version >= (5, 0) else {"frame_end": frames + 1}
    strip = strips_of(scene).new_effect("Red", "COLOR", 1, 1, **length)
    for frame in range(1, frames + 1):
        strip.color = (frame / frames, 0, 0)
        strip.keyframe_insert("color", frame=frame)
    render, scene.frame_end, scene.view_settings.view_transform = scene.render, frames, "Standard"
    render.fps, render.resolution_x, render.resolution_y, render.dither_intensity = fps, 64, 32, 0
    render.filepath = str(folder / ("red.mp4" if is_movie else "red_"))
    if is_movie:
        if hasattr(render.image_settings, "media_type"):
            render.image_settings.media_type = "VIDEO"
        render.image_settings.file_format, render.ffmpeg.format = "FFMPEG", "MPEG4"
    bpy.ops.render.render(animation=True, scene=scene.name)
    bpy.data.scenes.remove(scene)
    image = bpy.data.images.load(str(folder / ("red.mp4" if is_movie else "red_0001.png")))
    image.source = "MOVIE" if is_movie else "SEQUENCE"
    return image


def frames_shown(colors, frames=30):
    red = colors[..., 0]
    return np.rint(frames * np.where(red > 0.0031, 1.055 * red ** (1 / 2.4) - 0.055, 12.92 * red))
